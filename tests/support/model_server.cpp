#include "support/model_server.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <gtest/gtest.h>

#include <mortise/text.hpp>

namespace mortise::test {
namespace {

void need(bool holds, const char* fault) {
  if (!holds) throw std::invalid_argument(fault);
}

bool isToolName(std::string_view name) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  return !name.empty() && name.size() <= 64 && name.find_first_not_of(allowed) == std::string::npos;
}

void checkTools(const Json& body) {
  const bool has_tools = findField(body, "tools") != nullptr;
  need(!has_tools || !arrayField(body, "tools").empty(), "tools is an empty array");
  need(has_tools || findField(body, "tool_choice") == nullptr, "tool_choice without tools");
  for (const Json& tool : arrayField(body, "tools")) {
    const Json& function = field(tool, "function");
    need(isToolName(textField(function, "name")), "a tool's name is not allowed");
    need(textField(field(function, "parameters"), "type") == "object",
         "parameters is not an object schema");
  }
}

void checkCall(const Json& made, std::set<std::string_view>& ids) {
  const Json& function = field(made, "function");
  const std::string_view id = textField(made, "id");
  need(!id.empty() && ids.insert(id).second, "a call's id is missing or used twice");
  need(isToolName(textField(function, "name")), "a call's name is not allowed");
  need(tryParseJson(textField(function, "arguments")).value_or(nullptr).is_object(),
       "arguments are not a JSON object");
}

void checkMessages(const JsonArray& messages) {
  std::set<std::string_view> ids;
  std::deque<std::string_view> waiting;
  std::string_view before = "system";
  for (const Json& message : messages) {
    const std::string_view role = textField(message, "role");
    const Json& content = field(message, "content");
    const JsonArray& made = arrayField(message, "tool_calls");
    if (role == "tool") {
      need(!waiting.empty() && textField(message, "tool_call_id") == waiting.front(),
           "a result is orphaned or out of order");
      need(content.is_string(), "a result is not text");
      waiting.pop_front();
    } else {
      need(waiting.empty(), "a call has no result");
      need(role != "system" || &message == messages.data(), "a system message is not the first");
      need(role != "user" || before != "user", "a user's message follows another");
      need(role != "assistant" || before == "user" || before == "tool", "a reply follows nothing");
      need(findField(message, "tool_calls") == nullptr || !made.empty(), "tool_calls is empty");
      need((!content.is_null() && content != "") || !made.empty(), "a message has no content");
    }
    for (const Json& one : made) {
      checkCall(one, ids);
      waiting.push_back(textField(one, "id"));
    }
    before = role;
  }
  need(waiting.empty(), "a call has no result");
  need(before == "user" || before == "tool", "the history does not end with the user's turn");
}

std::string asEvent(const Json& chunk) {
  return "data: " + writeJson(chunk) + "\n\n";
}

JsonObject withChoice(std::string_view key, Json said, std::string_view finish) {
  JsonObject choice{{"index", 0}, {"finish_reason", finish.empty() ? Json() : Json(finish)}};
  choice[key] = std::move(said);
  JsonObject message{{"id", "c"}, {"created", 1}, {"model", "m"}};
  message["choices"].emplace_array().emplace_back(std::move(choice));
  return message;
}

std::vector<std::string_view> piecesOf(std::string_view text) {
  const std::size_t size = std::max<std::size_t>(5, text.size() / 200);
  std::vector<std::string_view> pieces;
  for (; !text.empty(); text.remove_prefix(pieces.back().size())) {
    pieces.push_back(cutUtf8(text, size));
  }
  return pieces;
}

JsonObject wireCall(const ModelRequest& request, std::size_t index, const ScriptedCall& made) {
  return {{"index", index},
          {"id", "call_" + std::to_string(request.number) + "_" + std::to_string(index)},
          {"type", "function"},
          {"function", JsonObject{{"name", made.name}, {"arguments", made.arguments}}}};
}

JsonObject usageOf(const ScriptedReply& scripted, const ModelRequest& request) {
  const std::size_t input = scripted.input_tokens.value_or(request.tokens());
  return {{"prompt_tokens", input}, {"completion_tokens", 10}, {"total_tokens", input + 10}};
}

std::string wholeReply(const ScriptedReply& scripted, const ModelRequest& request) {
  JsonObject message{{"role", "assistant"}, {"content", nullptr}};
  if (!scripted.text.empty()) message["content"] = scripted.text;
  JsonArray made;
  for (const ScriptedCall& one : scripted.calls)
    made.emplace_back(wireCall(request, made.size(), one));
  if (!made.empty()) message["tool_calls"] = made;
  JsonObject body = withChoice("message", message, scripted.finish);
  body["usage"] = usageOf(scripted, request);
  return writeJson(body);
}

void streamReply(const ScriptedReply& scripted, const ModelRequest& request, HttpResponder& out) {
  out.chunk(deltaEvent(R"({"role": "assistant"})"));
  for (const std::string_view piece : piecesOf(scripted.text)) out.chunk(textEvent(piece));
  for (std::size_t index = 0; index < scripted.calls.size(); ++index) {
    const ScriptedCall& made = scripted.calls[index];
    out.chunk(callEvent(writeJson(wireCall(request, index, {.name = made.name, .arguments = ""}))));
    for (const std::string_view piece : piecesOf(made.arguments)) {
      const JsonObject function{{"arguments", piece}};
      out.chunk(callEvent(writeJson(JsonObject{{"index", index}, {"function", function}})));
    }
  }
  out.chunk(deltaEvent("{}", scripted.finish));
  out.chunk(asEvent(JsonObject{{"choices", JsonArray()}, {"usage", usageOf(scripted, request)}}));
  out.chunk("data: [DONE]\n\n");
}

}  // namespace

std::vector<std::string> ModelRequest::roles() const {
  std::vector<std::string> all;
  for (const Json& message : messages()) all.emplace_back(textField(message, "role"));
  return all;
}

std::string ModelRequest::text() const {
  std::vector<std::string> all;
  for (const Json& message : messages()) all.emplace_back(textField(message, "content"));
  return join(all, "\n");
}

std::string ModelRequest::lastText() const {
  return std::string(textField(messages().at(messages().size() - 1), "content"));
}

std::vector<std::string> ModelRequest::results() const {
  std::vector<std::string> all;
  for (const Json& message : messages()) {
    if (textField(message, "role") == "tool") all.emplace_back(textField(message, "content"));
  }
  return all;
}

std::vector<std::string> ModelRequest::tools() const {
  std::vector<std::string> names;
  if (textField(body, "tool_choice") == "none") return names;
  for (const Json& tool : arrayField(body, "tools")) {
    names.emplace_back(textField(field(tool, "function"), "name"));
  }
  return names;
}

bool isProbe(const HttpRequest& request) {
  return request.method == "GET" || request.target.starts_with("/api/");
}

std::string faultInRequest(const Json& body) {
  try {
    need(body.is_object(), "the body is not a JSON object");
    need(findField(body, "stream_options") == nullptr || flagField(body, "stream"),
         "stream_options without stream");
    need(arrayField(body, "stop").size() <= 4, "more than four stop sequences");
    checkTools(body);
    checkMessages(arrayField(body, "messages"));
    return {};
  } catch (const std::invalid_argument& fault) {
    return fault.what();
  }
}

ModelServer::ModelServer(const std::vector<ModelReply>& replies)
    : replies_(replies.begin(), replies.end()),
      http_([this](const HttpRequest& http, HttpResponder& out) { answer(http, out); }) {}

ModelServer::~ModelServer() {
  http_.stop();
  EXPECT_TRUE(unused_allowed_ || replies_.empty())
      << replies_.size() << " of the model's replies were never asked for";
}

void ModelServer::script(const std::vector<ModelReply>& replies) {
  const std::scoped_lock lock(mutex_);
  replies_.insert(replies_.end(), replies.begin(), replies.end());
}

void ModelServer::repeat(std::size_t times, const ModelReply& reply) {
  script(std::vector<ModelReply>(times, reply));
}

void ModelServer::describe(const std::string& path, std::string json) {
  const std::scoped_lock lock(mutex_);
  descriptions_[path] = std::move(json);
}

std::vector<std::string> ModelServer::probes() const {
  std::vector<std::string> paths;
  for (const HttpRequest& request : http_.requests()) {
    if (isProbe(request)) paths.push_back(request.target);
  }
  return paths;
}

void ModelServer::allowUnusedReplies() {
  unused_allowed_ = true;
}

std::size_t ModelServer::count() const {
  const std::scoped_lock lock(mutex_);
  return requests_.size();
}

const ModelRequest& ModelServer::request(std::size_t number) const {
  const std::scoped_lock lock(mutex_);
  return requests_.at(number);
}

bool ModelServer::awaitRequests(std::size_t count) const {
  std::unique_lock lock(mutex_);
  return requested_.wait_for(lock, std::chrono::seconds(10),
                             [&] { return requests_.size() >= count; });
}

void ModelServer::summarise(ModelReply reply) {
  const std::scoped_lock lock(mutex_);
  summariser_ = std::move(reply);
}

std::vector<ModelRequest> ModelServer::summaries() const {
  const std::scoped_lock lock(mutex_);
  return summaries_;
}

void ModelServer::answer(const HttpRequest& http, HttpResponder& responder) {
  if (isProbe(http)) {
    const std::scoped_lock lock(mutex_);
    const auto found = descriptions_.find(http.target);
    const bool known = found != descriptions_.end();
    responder.answerJson(known ? found->second : "{}", known ? 200 : 404);
    return;
  }
  Json body = tryParseJson(http.body).value_or(nullptr);
  const std::string_view path = split(http.target, '?').front();
  std::string fault = path == "/v1/chat/completions" ? faultInRequest(body) : "no such route";

  std::unique_lock lock(mutex_);
  if (fault.empty() && http.header("X-Mortise-Purpose") == "summary") {
    const ModelRequest asked = summaries_.emplace_back(ModelRequest{http, body, summaries_.size()});
    const ModelReply summariser = summariser_ ? summariser_ : say("Nothing of note.");
    lock.unlock();
    summariser(asked, responder);
    return;
  }
  requests_.push_back({.http = http, .body = std::move(body), .number = requests_.size()});
  const ModelRequest& asked = requests_.back();
  if (fault.empty() && replies_.empty()) fault = "it is one more than the script has";
  ModelReply next = refuse(400, fault, "invalid_request_error");
  if (fault.empty()) {
    next = std::move(replies_.front());
    replies_.pop_front();
  }
  lock.unlock();
  requested_.notify_all();

  EXPECT_EQ(fault, "") << "request " << asked.number << ": " << shorten(http.body, 4000);
  next(asked, responder);
}

ModelReply reply(ScriptedReply scripted) {
  if (scripted.finish.empty()) scripted.finish = scripted.calls.empty() ? "stop" : "tool_calls";
  return [scripted = std::move(scripted)](const ModelRequest& request, HttpResponder& out) {
    if (flagField(request.body, "stream")) {
      streamReply(scripted, request, out);
    } else {
      out.answerJson(wholeReply(scripted, request));
    }
  };
}

ModelReply say(std::string text) {
  return reply({.text = std::move(text)});
}

ModelReply call(std::string name, std::string arguments) {
  return calls({{.name = std::move(name), .arguments = std::move(arguments)}});
}

ModelReply calls(std::vector<ScriptedCall> made) {
  return reply({.calls = std::move(made)});
}

ModelReply byMarker(std::map<std::string, ModelReply> choices) {
  return [choices = std::move(choices)](const ModelRequest& request, HttpResponder& out) {
    const std::string text = request.text();
    const auto is_in_text = [&](const auto& choice) {
      return text.find(choice.first) != std::string::npos;
    };
    if (std::ranges::count_if(choices, is_in_text) == 1) {
      std::ranges::find_if(choices, is_in_text)->second(request, out);
      return;
    }
    ADD_FAILURE() << "request " << request.number << " should hold exactly one marker: " << text;
    refuse(400, "no one marker")(request, out);
  };
}

ModelReply refuse(int status, std::string_view message, std::string_view code,
                  const HttpHeaders& headers) {
  JsonObject body;
  body["error"] = JsonObject{{"message", message}, {"code", code.empty() ? Json() : Json(code)}};
  return rawBody(writeJson(body), status, headers);
}

ModelReply rawBody(std::string body, int status, HttpHeaders headers) {
  return [body = std::move(body), status, headers = std::move(headers)](
             const ModelRequest&, HttpResponder& out) { out.answer(status, body, headers); };
}

ModelReply rawStream(std::vector<std::string> pieces, ModelReply then) {
  return [pieces = std::move(pieces), then = std::move(then)](const ModelRequest& request,
                                                              HttpResponder& out) {
    out.beginStream();
    for (const std::string& piece : pieces) out.chunk(piece);
    if (then) then(request, out);
  };
}

ModelReply silence() {
  return [](const ModelRequest&, HttpResponder& out) { out.stall(); };
}

ModelReply hangUp() {
  return [](const ModelRequest&, HttpResponder& out) { out.hangUp(); };
}

std::string deltaEvent(std::string_view delta, std::string_view finish) {
  return asEvent(withChoice("delta", parseJson(delta), finish));
}

std::string textEvent(std::string_view text) {
  return asEvent(withChoice("delta", JsonObject{{"content", text}}, ""));
}

std::string callEvent(std::string_view fragment) {
  return deltaEvent(R"({"tool_calls": [)" + std::string(fragment) + "]}");
}

std::string endEvents(std::string_view finish) {
  return deltaEvent("{}", finish) + "data: [DONE]\n\n";
}

}  // namespace mortise::test
