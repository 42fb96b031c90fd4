#include <array>

#include <mortise/context.hpp>
#include <mortise/convert.hpp>

#include "request.hpp"

namespace mortise {
namespace {

void writeNoteStep(std::string& out, const NoteStep& step) {
  constexpr std::array<std::string_view, 4> actions = {"get", "set", "erase", "list"};
  detail::ObjectWriter item(out);
  item.text(actions.at(static_cast<std::size_t>(step.action)), step.key);
  if (step.action == NoteStep::Action::set) item.json("value", step.value);
  item.close();
}

NoteResult readNoteResult(Json& item) {
  NoteResult result;
  if (findField(item, "value")) result.value = detail::takeField(item, "value");
  for (const Json& note : arrayField(item, "notes")) {
    const std::chrono::milliseconds time(integerField(note, "time").value_or(0));
    result.notes.push_back(
        {std::string(textField(note, "key")), field(note, "value"), decltype(Note::time)(time)});
  }
  return result;
}

Validation requestValidation(mortise_context* host, const JsonObject& request) {
  Json verdict = detail::requestJson(host, "validate", writeJson(request));
  return {.valid = flagField(verdict, "valid"),
          .value = detail::takeField(verdict, "value"),
          .errors = textsField(verdict, "errors"),
          .paths = textsField(verdict, "paths")};
}

std::string writeHttpRequest(const HttpRequest& request) {
  std::string out;
  detail::ObjectWriter fields(out);
  fields.text("url", request.url).text("method", request.method);
  if (!request.query.empty()) fields.json("query", toJson(request.query));
  if (!request.headers.empty()) fields.json("headers", toJson(request.headers));
  if (!request.body.empty()) fields.text("body", request.body);
  if (request.timeout) fields.json("timeout_ms", request.timeout->count());
  if (request.max_bytes) fields.json("max_bytes", *request.max_bytes);
  if (request.max_redirects != 0) fields.json("max_redirects", request.max_redirects);
  if (request.interval) fields.json("interval_ms", request.interval->count());
  if (request.max_age) fields.json("max_age_ms", request.max_age->count());
  if (!request.hosts.empty()) fields.texts("hosts", request.hosts);
  if (request.public_only) fields.json("public_only", true);
  fields.close();
  return out;
}

}  // namespace

std::optional<Json> Notes::get(std::string key) const {
  return performOne({NoteStep::Action::get, std::move(key)}).value;
}

void Notes::set(std::string key, Json value) const {
  performOne({NoteStep::Action::set, std::move(key), std::move(value)});
}

void Notes::erase(std::string key) const {
  performOne({NoteStep::Action::erase, std::move(key)});
}

std::vector<Note> Notes::list(std::string prefix) const {
  return performOne({NoteStep::Action::list, std::move(prefix)}).notes;
}

std::vector<Outcome<NoteResult>> Notes::perform(std::span<const NoteStep> steps) const {
  return detail::requestBatch(host_, "notes", steps, writeNoteStep, readNoteResult);
}

NoteResult Notes::performOne(const NoteStep& step) const {
  return detail::only(perform({&step, 1}));
}

std::optional<std::string> BasicContext::value(std::string_view name) const {
  const Json* found = findField(facts().values, name);
  if (!found) return std::nullopt;
  return toText(*found);
}

void BasicContext::log(Severity severity, std::string_view message) const {
  const std::string_view level = detail::severity_names.at(static_cast<std::size_t>(severity));
  request("log", JsonObject{{"level", level}, {"message", message}});
}

void BasicContext::progress(double done, std::optional<double> total,
                            std::string_view message) const {
  JsonObject fields = {{"done", done}};
  if (total) fields["total"] = *total;
  if (!message.empty()) fields["message"] = message;
  request("progress", fields);
}

Validation BasicContext::validate(const Json& type, const Json& value) const {
  return requestValidation(host_, {{"type", type}, {"value", value}});
}

Validation BasicContext::validateText(const Json& type, std::string_view text) const {
  return requestValidation(host_, {{"type", type}, {"text", text}});
}

std::optional<std::vector<Part>> BasicContext::request(std::string_view operation,
                                                       const Json& input) const {
  return detail::tryRequest(host_, operation, writeJson(input));
}

const BasicContext::Facts& BasicContext::facts() const {
  const std::scoped_lock lock(mutex_);
  if (!facts_) {
    Json given = detail::requestJson(host_, "context", "{}");
    facts_ = Facts{.run = std::string(textField(given, "run")),
                   .scope = std::string(textField(given, "scope")),
                   .user = std::string(textField(given, "user")),
                   .agent = std::string(textField(given, "agent")),
                   .conversation = std::string(textField(given, "conversation")),
                   .key = std::string(textField(given, "key")),
                   .values = detail::takeField(given, "values")};
  }
  return *facts_;
}

std::optional<std::chrono::milliseconds> Context::timeLeft() const {
  const auto left = integerField(detail::requestJson(host(), "context", "{}"), "time_left_ms");
  if (!left) return std::nullopt;
  return std::chrono::milliseconds(*left);
}

HttpResponse Context::http(const HttpRequest& request) const {
  std::vector<Part> parts = detail::requestParts(host(), "http", writeHttpRequest(request));
  const Json head = detail::jsonIn(parts);
  HttpResponse response = {.status = static_cast<int>(integerField(head, "status").value_or(0)),
                           .url = std::string(textField(head, "url"))};
  for (const auto& header : objectField(head, "headers")) {
    response.headers.emplace(header.key(), toText(header.value()));
  }
  if (parts.size() > 1) response.body = std::move(parts[1].data);
  return response;
}

void Context::uncache(const HttpRequest& request) const {
  detail::requestParts(host(), "uncache", writeHttpRequest(request));
}

std::optional<Embeddings> Context::embed(const std::vector<std::string>& texts,
                                         std::string_view role) const {
  const auto parts = request("embed", JsonObject{{"texts", toJsonArray(texts)}, {"model", role}});
  if (!parts) return std::nullopt;

  const Json response = detail::jsonIn(*parts);
  Embeddings embeddings = {.model = std::string(textField(response, "model"))};
  for (const Json& numbers : arrayField(response, "vectors")) {
    std::vector<float>& vector = embeddings.vectors.emplace_back();
    vector.reserve(numbers.as_array().size());
    for (const Json& number : numbers.as_array()) vector.push_back(number.to_number<float>());
  }
  return embeddings;
}

}  // namespace mortise
