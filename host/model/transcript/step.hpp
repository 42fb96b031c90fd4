// The parts of a transcript.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/reply.hpp"
#include "model/transcript/content.hpp"

namespace mortise::model {

struct ToolResult {
  Content content;
  bool failed = false;

  /// The call was a guess at what a read beside it was about to show, and was refused for that.
  bool premature = false;

  std::int64_t handle = 0;  ///< by which the whole of it can be read, or 0
  std::size_t size = 0;     ///< of the whole, if `content` is only its start
};

/// A reply and all that the model was told after it. Only the first step has no reply, so the two
/// sides always take turns, whichever steps are left out.
struct Step {
  std::string text;
  std::vector<ToolCall> calls;  ///< with ids, names and arguments that a strict server accepts
  JsonObject provider;

  std::vector<ToolResult> results;  ///< of the first so many calls
  Content user;

  /// What must be known even once the step is dropped, such as a write or a decision, a line each.
  std::vector<std::string> deeds;

  bool hasReply() const { return !text.empty() || !calls.empty(); }
};

/// What stands for the start of a conversation that is left out.
inline constexpr std::string_view turns_removed =
    "[Earlier turns were removed to fit the context.]";

/// "r7"
std::string handleName(std::int64_t handle);

/// What follows the start of a text whose whole has this handle and size.
std::string truncationMark(std::int64_t handle, std::size_t size);

/// What stands for the result of a call that never got one.
ToolResult missingResult();

/// A call as a model that has no field for calls writes it.
std::string callAsJson(const ToolCall& call);

/// A result for a model that gets it as a user's text.
std::string labelResult(std::string_view tool, std::string_view text);

/// `text` as it stands between the quotes of a JSON string. Such texts can be joined as they are.
std::string escapeForJson(std::string_view text);

/// Whether every API allows `c` in a tool's name and in a call's id.
bool isNameCharacter(char c);

/// A tool's name without the `functions.` that models copy from the listing of tools.
std::string_view withoutNamespace(std::string_view name);

/// Nine letters and digits, which every server accepts as a call's id. They depend on `seed` alone.
std::string plainId(std::string_view seed);

}  // namespace mortise::model
