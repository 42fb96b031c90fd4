#include "loader/mcp/interview.hpp"

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "loader/mcp/inbox.hpp"
#include "types/print/print.hpp"
#include "types/schema/from_schema.hpp"
#include "types/validate/repair.hpp"

namespace mortise::loader::mcp {
namespace {

constexpr std::size_t max_question_bytes = 16 * kibibyte;

const JsonObject& fieldsOf(const Json& form) {
  return objectField(field(form, "requestedSchema"), "properties");
}

/// What the person gives: yes or no if the form has no field, the value if it has one, and
/// otherwise an object.
types::TypePtr answerType(const Json& form) try {
  const JsonObject& fields = fieldsOf(form);
  if (fields.empty()) return types::fromSchema(JsonObject{{"type", "boolean"}});
  return types::fromSchema(fields.size() == 1 ? fields.begin()->value()
                                              : field(form, "requestedSchema"));
} catch (const Error&) {
  return std::make_shared<const types::Type>();  // the server will judge
}

types::Reading readAnswer(const types::Type& type, std::string_view answer) {
  if (types::fits(type, Json(answer)) && !type.kinds.empty()) return {.value = Json(answer)};
  const std::string word = toLower(trim(answer));
  if (types::isOnly(type, types::Kind::boolean)) {
    if (word == "yes" || word == "y") return {.value = true};
    if (word == "no" || word == "n") return {.value = false};
  }
  const bool is_json = tryParseJson(answer) || word.starts_with('{');
  return types::readValue(type, is_json ? std::string(answer) : writeJson(Json(answer)),
                          types::Repair::on);
}

JsonObject acceptance(const Json& form, const Json& value) {
  const JsonObject& fields = fieldsOf(form);
  if (fields.empty() && value == false) return {{"action", "decline"}};
  Json content = fields.size() > 1 ? value : Json(JsonObject());
  if (fields.size() == 1) content.get_object()[fields.begin()->key()] = value;
  return {{"action", "accept"}, {"content", std::move(content)}};
}

std::string howToAnswer(const types::Type& type) {
  if (types::isOnly(type, types::Kind::boolean)) return " (yes or no)";
  if (types::isOnly(type, types::Kind::string) && !type.choices) return "";
  return "\nAnswer with: " + types::printType(type);
}

}  // namespace

Interview::Interview(std::string server, const Json& reply)
    : server_(std::move(server)),
      required_(field(field(reply, "state"), "required")),
      responses_(objectField(field(reply, "state"), "responses")) {
  const Json& state = field(reply, "state");
  if (state.is_null()) return;

  const Json& form = field(state, "form");
  const std::string key(textField(state, "key"));
  const bool restarts = required_.is_null();
  if (!findField(reply, "answer")) {
    responses_[key] = JsonObject{{"action", "decline"}};
    declined_restart_ = restarts;
    return;
  }
  const types::Reading reading = readAnswer(*answerType(form), textField(reply, "answer"));
  if (!reading.faults.empty()) ask(form, key, restarts, types::describe(reading.faults));
  responses_[key] = acceptance(form, reading.value);
}

JsonObject Interview::fill(const Json& form) {
  // With the text in the key, an answer never goes to a question that has changed since.
  return responseTo(form, fmt::format("{} {}", legacy_forms_++, textField(form, "message")), true);
}

void Interview::require(const Json& result) {
  required_ = result;
  responses_.clear();
}

void Interview::addInput(JsonObject& params) {
  JsonObject responses;
  for (const auto& [key, request] : objectField(required_, "inputRequests")) {
    const std::string_view method = textField(request, "method");
    if (method != "elicitation/create") {
      throw McpClientError(Status::failed,
                           fmt::format("it needs {}, which is not supported", method));
    }
    responses[key] = responseTo(field(request, "params"), key, false);
  }

  params.erase("inputResponses");
  params.erase("requestState");
  if (!responses.empty()) params["inputResponses"] = std::move(responses);
  if (const Json* state = findField(required_, "requestState")) params["requestState"] = *state;
}

JsonObject Interview::responseTo(const Json& form, const std::string& key, bool restarts) {
  if (textField(form, "mode") == "url") return {{"action", "cancel"}};  // which we did not declare
  if (const Json* known = responses_.if_contains(key)) return known->as_object();
  ask(form, key, restarts);
}

void Interview::ask(const Json& form, const std::string& key, bool restarts,
                    std::string_view fault) const {
  std::string question = fmt::format("The MCP server {} asks: {}{}", server_,
                                     textField(form, "message"), howToAnswer(*answerType(form)));
  if (!fault.empty()) question = fmt::format("That answer does not fit:\n{}\n{}", fault, question);

  const JsonObject state{
      {"required", required_}, {"responses", responses_}, {"form", form}, {"key", key}};
  Outcome outcome = Outcome::ofJson(JsonObject{{"question", shorten(question, max_question_bytes)},
                                               {"state", state},
                                               {"restarts", restarts}});
  outcome.status = Status::asks;
  throw Question{std::move(outcome)};
}

}  // namespace mortise::loader::mcp
