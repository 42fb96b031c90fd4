// The parts of a transcript.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/apis/quirks.hpp"
#include "model/reply.hpp"

namespace mortise::model {

class Api;

struct Image {
  std::string media_type;
  std::string base64;
};

struct ToolResult {
  std::string text;
  bool failed = false;
  std::vector<Image> images;
};

/// A reply and all that the model was told after it. Only the first step has no reply, so the two
/// sides always take turns, whichever steps are left out.
struct Step {
  std::string text;
  std::vector<ToolCall> calls;  ///< with ids, names and arguments that a strict server accepts
  JsonObject provider;

  std::vector<ToolResult> results;  ///< of the first so many calls
  std::string user;
  std::vector<Image> images;  ///< of results that have become the user's text

  bool hasReply() const { return !text.empty() || !calls.empty(); }

  /// A result's text. Some servers refuse a user's message after a result, so that joins the last.
  std::string toldAt(std::size_t result) const;
};

/// What stands for the result of a call that never got one.
ToolResult missingResult();

/// A call as a model that has no field for calls writes it.
std::string callAsJson(const ToolCall& call);

/// A result for a model that gets it as a user's text.
std::string labelResult(std::string_view tool, std::string_view text);

/// Adds to `text`, with a blank line between them if both have something.
void appendParagraph(std::string& text, std::string_view paragraph);

/// `text` as it stands between the quotes of a JSON string. Such texts can be joined as they are.
std::string escapeForJson(std::string_view text);

/// Whether every API allows `c` in a tool's name and in a call's id.
bool isNameCharacter(char c);

/// A tool's name without the `functions.` that models copy from the listing of tools.
std::string_view withoutNamespace(std::string_view name);

/// Nine letters and digits, which every server accepts as a call's id. They depend on `seed` alone.
std::string plainId(std::string_view seed);

/// How calls and their results travel.
enum class Protocol {
  native,
  prompt,
  constrained,
  narrated,  ///< as prose, when a constrained model has made its calls and is to answer
};

/// All that decides how a step is encoded.
struct StepForm {
  const Api* api = nullptr;
  Protocol protocol = Protocol::native;
  Quirks quirks;
  bool with_provider = false;    ///< it goes to the server that its reply came from
  bool opening = false;          ///< it comes first, so its reply and results are left out
  bool before_gap = false;       ///< the steps after it were dropped
  std::size_t result_bytes = 0;  ///< if not 0, longer results are cut to this, and lose images

  bool operator==(const StepForm&) const = default;
};

/// What is left out of a transcript so that it fits a context window. The numbers count steps.
struct Trim {
  std::size_t first = 0;      ///< earlier conversation before this one is dropped
  std::size_t resumed = 0;    ///< those between the task and this one are dropped
  std::size_t shortened = 0;  ///< the results of those before this one are cut to a few lines
  std::size_t squeezed = 0;   ///< if not 0, the results of step `shortened` are cut to these bytes
  std::size_t stale = 0;      ///< those before this one go without their reasoning

  bool operator==(const Trim&) const = default;
};

}  // namespace mortise::model
