// Each agent as a model of OpenAI's API.
#include "run/later_turns.hpp"
#include "run/stored_forms.hpp"
#include "serve/events/follower.hpp"
#include "serve/http/encoding.hpp"
#include "serve/routes/chat.hpp"
#include "serve/routes/chat_match.hpp"
#include "serve/routes/routes.hpp"
#include "serve/routes/tries.hpp"

namespace mortise::serve {
namespace {

constexpr std::size_t max_questions_searched = 200;

std::int64_t unixTime() {
  return std::chrono::floor<std::chrono::seconds>(store::now()).time_since_epoch().count();
}

struct OpenQuestion {
  std::string run;
  std::string id;
};

/// Finds the paused run whose question the dialogue answers. If two fit, it gives neither,
/// since an answer must never go to another's run.
std::optional<OpenQuestion> findQuestion(const Call& call, const agent::AgentPtr& agent,
                                         const run::Request& request, Dialogue dialogue) {
  store::Store& store = call.backend.store();
  const store::RunFilter asking{.scope = request.scope,
                                .agent = agent->manifest().name,
                                .status = store::Status::paused,
                                .waiting_for = std::string(nameOf(run::PendingKind::question))};
  const std::vector<store::RunRecord> records =
      store.list(asking, max_questions_searched, store::Detail::brief);
  if (records.empty()) return std::nullopt;
  // The runs were stored with what the policies made of their messages.
  run::Request sent = request;
  sent.input = dialogue.input;
  sent.history = dialogue.history;
  dialogue.history = call.backend.supervisor().reviewed(agent, std::move(sent)).history;
  std::vector<OpenQuestion> fitting;
  for (const store::RunRecord& brief : records) {
    const run::Request asked = run::requestOf(brief);
    const run::Report report = run::reportOf(brief);
    const run::Pending* question = firstQuestion(report);
    const bool is_same_chat = asked.context == request.context && asked.user == request.user &&
                              asked.conversation == request.conversation;
    if (!is_same_chat || !question || !endsWithQuestion(dialogue, question->question)) continue;
    const std::optional<store::RunRecord> record = run::inWhole(store, brief);
    if (!record || !run::LaterTurns(store, *record).empty()) continue;
    const run::Request whole = run::requestOf(*record);
    std::vector<run::PastTurn> turns = whole.history;
    std::ranges::move(run::turnsWithin(store, whole), std::back_inserter(turns));
    turns.back().answer = question->question;
    if (goesOnFrom(dialogue, std::move(turns))) fitting.push_back({brief.id, question->id});
  }
  return fitting.size() == 1 ? std::optional(fitting.front()) : std::nullopt;
}

bool isSentAgain(const RequestHead& head) {
  return !head.header("Idempotency-Key").empty() || retryCountOf(head) > 0;
}

/// Once a question is answered, the same request would start a second run. So for one that may be
/// sent again, a note first says which question it answers.
std::optional<Launched> answerQuestion(Call& call, const agent::AgentPtr& agent,
                                       const run::Request& request, const Dialogue& dialogue) {
  if (dialogue.history.empty()) return std::nullopt;
  const std::optional<OpenQuestion> question = findQuestion(call, agent, request, dialogue);
  const RequestHead& head = call.exchange.head();
  if (const std::string_view key = head.header("Idempotency-Key");
      !key.empty() || retryCountOf(head)) {
    store::Store& kept = call.backend.store();
    const store::NoteSpace space{request.scope, "(chat answers)"};
    const std::string name =
        digest(writeJson(call.body).append(key.empty() ? call.caller.name : key));
    const std::string open = question ? question->run + ' ' + question->id : "";
    const auto note = isSentAgain(head) ? kept.note(space, name) : std::nullopt;
    if (note && note->value != open &&
        (!key.empty() || store::now() - note->time <= retry_window)) {
      if (const auto answered = kept.find(note->value.substr(0, note->value.find(' ')))) {
        call.run_id = answered->id;
        return Launched{answered->id};
      }
    }
    if (question) kept.setNote(space, name, open);
  }
  if (!question) return std::nullopt;
  return call.resume(question->run,
                     {run::Decision{question->id, run::Verdict::answer, dialogue.input}});
}

/// A tool's message is always text, so `12345` may be a number or a string: the tool's type
/// decides.
Launched giveResult(Call& call, const Dialogue::ToolResult& result) {
  const auto& [id, pending, text] = result;
  try {
    return call.resume(id, {run::Decision{pending, run::Verdict::result, text}});
  } catch (const Error& as_value) {
    if (as_value.kind() != ErrorKind::usage) throw;
    try {
      return call.resume(id, {run::Decision{pending, run::Verdict::result, writeJson(Json(text))}});
    } catch (const Error& as_string) {
      if (as_string.kind() != ErrorKind::usage) throw;
    }
    throw;
  }
}

Launched giveResults(Call& call, const Dialogue& dialogue) {
  Launched launched;
  for (const Dialogue::ToolResult& result : dialogue.results) {
    if (launched.report.valid()) awaitOutcome(call.backend, launched, call.exchange);
    try {
      launched = giveResult(call, result);
    } catch (const Error& error) {
      // A client that mends one result sends those before it again, and they have been taken.
      const bool may_be_taken =
          &result != &dialogue.results.back() || isSentAgain(call.exchange.head());
      if (error.kind() != ErrorKind::conflict || !may_be_taken) throw;
      launched = {call.run_id};
    }
  }
  return launched;
}

Launched launchChat(Call& call, const agent::AgentPtr& agent) {
  Dialogue dialogue(arrayField(call.body, "messages"));
  if (!dialogue.results.empty()) return giveResults(call, dialogue);
  run::Request request = call.newRequest(*agent);
  std::vector<run::Attachment> attachments = std::exchange(dialogue.attachments, {});
  // The answer to a question is only text, so a message with a file starts a run of its own.
  if (std::ranges::all_of(attachments, &run::Attachment::is_resent)) {
    if (auto resumed = answerQuestion(call, agent, request, dialogue)) return std::move(*resumed);
  }
  if (!request.conversation.empty())
    std::erase_if(attachments, std::mem_fn(&run::Attachment::is_resent));
  request.attachments = std::move(attachments);
  request.input = dialogue.input;
  if (request.conversation.empty()) request.history = dialogue.history;
  return call.start(agent, std::move(request));
}

JsonObject completionHead(const Call& call, std::string_view object) {
  return {{"id", "chatcmpl-" + call.run_id},
          {"object", object},
          {"created", unixTime()},
          {"model", textField(call.body, "model")}};
}

JsonObject withLinks(const run::Report& report) {
  JsonObject json = toJson(report);
  for (Json& file : json["files"].as_array()) {
    file.as_object()["url"] =
        fmt::format("/v1/runs/{}/files/{}", report.run, textField(file, "id"));
  }
  return json;
}

void answerWhole(Call& call, const run::Report& report) {
  const ChatAnswer answer(report);
  JsonObject message{{"role", "assistant"}, {"content", answer.text}};
  if (!answer.tool_calls.empty()) {
    message["content"] = nullptr;
    message["tool_calls"] = answer.tool_calls;
  }
  JsonObject completion = completionHead(call, "chat.completion");
  completion["choices"].emplace_array().push_back(
      JsonObject{{"index", 0}, {"message", message}, {"finish_reason", answer.finish_reason}});
  completion["usage"] = chatUsage(report.usage);
  completion["mortise"] = withLinks(report);
  call.exchange.answerJson(completion);
}

JsonObject chunkWith(JsonObject head, const JsonObject& delta, const Json& finish_reason = {}) {
  head["choices"].emplace_array().push_back(
      JsonObject{{"index", 0}, {"delta", delta}, {"finish_reason", finish_reason}});
  return head;
}

std::string textChunk(const JsonObject& head, const std::string& text) {
  return text.empty() ? "" : sentEvent("", writeJson(chunkWith(head, {{"content", text}})));
}

std::string lastChunks(const Call& call, const JsonObject& head, const run::Report& report,
                       ChatText& text) {
  ChatAnswer answer(report);
  std::string events = textChunk(head, text.finish(answer.text, report.ended()));
  JsonObject delta;
  for (std::size_t index = 0; Json & tool_call : answer.tool_calls) {
    tool_call.as_object()["index"] = index++;
  }
  if (!answer.tool_calls.empty()) delta["tool_calls"] = answer.tool_calls;
  JsonObject last = chunkWith(head, delta, Json(answer.finish_reason));
  last["mortise"] = withLinks(report);
  events += sentEvent("", writeJson(last));
  if (flagField(field(call.body, "stream_options"), "include_usage")) {
    JsonObject usage = head;
    usage["choices"] = JsonArray();
    usage["usage"] = chatUsage(report.usage);
    events += sentEvent("", writeJson(usage));
  }
  return events + sentEvent("", "[DONE]");
}

void answerInChunks(Call& call, const agent::Agent& agent) {
  const JsonObject head = completionHead(call, "chat.completion.chunk");
  EventWriter writer(call.exchange);
  writer.write(sentEvent("", writeJson(chunkWith(head, {{"role", "assistant"}, {"content", ""}}))));
  ChatText text(agent);
  const auto pass_on = [&](const std::vector<FeedEvent>& news) {
    std::string events;
    for (const FeedEvent& event : news) events += textChunk(head, text.add(event));
    writer.write(events);
  };
  const store::RunRecord record = follow(call.backend, call.run_id, 0, pass_on);
  writer.write(lastChunks(call, head, run::currentReport(call.backend.store(), record), text));
}

void completeChat(Call& call) {
  const agent::AgentPtr agent = call.agentNamed(textField(call.body, "model"));
  const Launched launched = launchChat(call, agent);
  if (flagField(call.body, "stream")) {
    answerInChunks(call, *agent);
  } else {
    answerWhole(call, awaitOutcome(call.backend, launched, call.exchange));
  }
}

JsonObject asModel(const agent::Agent& agent) {
  static const std::int64_t created = unixTime();
  return {{"id", agent.manifest().name},
          {"object", "model"},
          {"created", created},
          {"owned_by", "mortise"}};
}

void listModels(Call& call) {
  JsonArray models;
  for (const agent::AgentPtr& agent : call.agents()) models.push_back(asModel(*agent));
  call.exchange.answerJson(JsonObject{{"object", "list"}, {"data", std::move(models)}});
}

void showModel(Call& call) {
  call.exchange.answerJson(asModel(*call.agentNamed(call.id)));
}

}  // namespace

std::vector<Route> chatRoutes() {
  return {
      {"POST",
       "/v1/chat/completions",
       completeChat,
       "completeChat",
       "Talk to an agent as to a model.",
       {.rights = {Right::run}},
       {.body = "ChatRequest",
        .answer = "ChatCompletion",
        .other_answer = "text/event-stream",
        .headers = {"Idempotency-Key", "x-stainless-retry-count", "traceparent"}}},
      {"GET",
       "/v1/models",
       listModels,
       "listModels",
       "List the agents as models.",
       {},
       {.answer = "ModelList"}},
      {"GET",
       "/v1/models/{id}",
       showModel,
       "showModel",
       "Read an agent as a model.",
       {},
       {.answer = "Model"}},
  };
}

}  // namespace mortise::serve
