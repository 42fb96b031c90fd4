// What the model APIs have in common, in writing a request and in reading a reply.
#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include <boost/json/monotonic_resource.hpp>

#include "base/overloaded.hpp"
#include "model/apis/api.hpp"

namespace mortise::model {

const Api& responsesApi();
const Api& anthropicApi();

// Requests.

net::Headers bearerHeaders(const std::string& key);
bool streams(const Prompt& prompt, const manifest::ModelSettings& settings);

/// Adds the temperature and the manifest's `extra` to a request's small fields. `extra` overrules
/// what is there, but cannot set the fields that are `ours`.
void addSettings(JsonObject& options, const Prompt& prompt, const manifest::ModelSettings& settings,
                 std::initializer_list<std::string_view> ours);

/// The object at `key`, which is made if there is none.
JsonObject& objectAt(JsonObject& parent, std::string_view key);

/// A request's body as far as its small fields, with room for the rest and no closing brace.
std::string openBody(const JsonObject& options, const Prompt& prompt, std::string_view tools);

bool hasSystemText(const Prompt& prompt);
void appendSystemText(std::string& out, const Prompt& prompt);

/// Appends the prompt's steps to the JSON array that `out` has open, and closes the array.
void appendSteps(std::string& out, const Prompt& prompt);

/// The items of an array, without its brackets.
std::string encodeItems(const JsonArray& items);

/// A tool's description, followed by its examples.
std::string descriptionOf(const types::Signature& tool);

/// `{"type": "text", "text": ...}`, as both the Chat Completions and the Messages API have it.
JsonObject textPart(std::string_view text);

std::string dataUrl(const Image& image);

/// A plain text as a string, and any other content as a list with what `encode` makes of each part.
Json encodeContent(const Content& content, const auto& encode) {
  if (content.isText()) return Json(content.text());
  JsonArray parts;
  for (const Part& part : content.parts()) parts.emplace_back(std::visit(encode, part));
  return parts;
}

/// Works out from a server's error which quirk to adopt, among those that are not yet in force.
class Diagnosis {
 public:
  /// It begins with what any API may be refused for. `options` are the request's small fields.
  Diagnosis(const ApiError& fault, const Prompt& prompt, JsonObject options);

  /// The first quirk that is `blamed`, and is not in force, becomes the remedy.
  void suspect(Quirk quirk, bool blamed);

  /// Whether the request had this field, and the server names it.
  bool blames(std::string_view field) const;

  /// If nothing else is blamed but a tool's schema is, the schemas become simpler, step by step.
  std::optional<Quirk> remedy();

 private:
  const ApiError& fault_;
  Quirks quirks_;
  bool has_tools_;
  JsonObject options_;
  std::optional<Quirk> remedy_;
};

// Replies.

/// Arguments that the gate refuses as cut short.
inline constexpr std::string_view unfinished_arguments = "{";

/// Notes in `reply` what a server's reason for ending it means, in any API's spelling. Throws an
/// ApiError if the reason is a fault.
void readFinishReason(std::string_view reason, Reply& reply);

/// Throws an ApiError if `data` is not JSON, or reports an error.
Json readMessage(std::string_view data);

/// Parses an event as `readMessage` does. A reply has hundreds, so the JSON is kept on the stack.
/// Assigning a part of it to another value makes a copy that lasts; constructing a value from a
/// part does not.
class EventMessage {
 public:
  explicit EventMessage(const net::Event& event);

  /// Null for an event that holds no JSON at all, such as a keep-alive.
  const Json& json() const { return json_; }

 private:
  std::array<unsigned char, 2 * kibibyte> room_;
  boost::json::monotonic_resource memory_{room_.data(), room_.size()};
  Json json_;
};

std::int64_t tokensField(const Json& json, std::string_view key);

/// Usage as both of OpenAI's APIs give it, under these names.
Usage usageOf(const Json& json, const std::string& input_key, std::string_view output_key);

void appendToField(Json& value, std::string_view text);

/// Sets the reply's refusal if `data`, in which arguments came as an object, fails strict parsing.
/// Lenient reading would hide a repeated property or a rounded integer from the gate.
void refuseIfMisread(std::string_view data, Reply& reply);

}  // namespace mortise::model
