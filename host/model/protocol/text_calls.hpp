// Tool calls that a model wrote into its text, in any of the forms that models are trained on.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/reply.hpp"
#include "types/type.hpp"

namespace mortise::model {

struct TextCalls {
  std::string text;             ///< what is left, trimmed
  std::vector<ToolCall> calls;  ///< with no ids yet
};

enum class CallsExpected {
  no,   ///< the API has fields for calls: take only a call to one of `tools`
  yes,  ///< the prompt asked for them: markup is a call even if its name or its JSON is wrong
};

/// Bare JSON, or a Python-style list, is a call only if it is the whole text and names one of
/// `tools`. Their signatures give a type to arguments that were written as bare text. `text` must
/// have had its reasoning removed. Markup in a code fence or in inline code is only quoted, unless
/// the fence is the whole text. Closing tags are optional, so the last call of a reply that was
/// cut short may look whole.
TextCalls takeCalls(std::string_view text, std::span<const types::Signature> tools,
                    CallsExpected expected);

/// How much of the start of a text that is still growing is sure to be prose, not a call. (Of a
/// call that lacks its opening tag, the name may slip through.)
std::size_t proseLength(std::string_view text);

}  // namespace mortise::model
