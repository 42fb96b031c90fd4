// The tags that models put around their calls.
#pragma once

#include <array>
#include <string_view>

namespace mortise::model::markup {

template <typename... Words>
constexpr auto tagList(const Words&... words) {
  return std::array{std::string_view(words)...};
}

/// A call follows, in any form: models mix one family's tags with another's contents.
inline constexpr auto opening_tags =
    tagList("<tool_call>", "<|tool_call>", "<|python_tag|>", "<|python_start|>", "[TOOL_CALLS]",
            "<｜tool▁call▁begin｜>", "<|tool_call_begin|>");

/// The tool's name is in the tag.
inline constexpr auto naming_tags =
    tagList("<function=", "<function name=", "<invoke name=", "<｜DSML｜invoke name=");

/// Between a tool's name and its JSON.
inline constexpr auto separating_tags =
    tagList("[ARGS]", "<｜tool▁sep｜>", "<|tool_call_argument_begin|>");

inline constexpr auto closing_tags =
    tagList("</tool_call>", "<tool_call|>", "</function>", "</invoke>", "</｜DSML｜invoke>",
            "<｜tool▁call▁end｜>", "<|tool_call_end|>", "<|call|>", "<|python_end|>", "<|eom_id|>");

/// Around a group of calls, or around a message.
inline constexpr auto framing_tags =
    tagList("<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>", "<｜DSML｜tool_calls>",
            "</｜DSML｜tool_calls>", "<｜DSML｜function_calls>", "</｜DSML｜function_calls>",
            "<minimax:tool_call>", "</minimax:tool_call>", "<function_calls>", "</function_calls>",
            "<|tool_calls_section_begin|>", "<|tool_calls_section_end|>", "<|start|>assistant",
            "<|channel|>commentary", "<|channel|>analysis", "<|message|>", "<|end|>");

}  // namespace mortise::model::markup
