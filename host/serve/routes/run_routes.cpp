// /v1/runs
#include <charconv>

#include <mortise/text.hpp>

#include "run/record_json.hpp"
#include "serve/events/follower.hpp"
#include "serve/http/encoding.hpp"
#include "serve/routes/routes.hpp"

namespace mortise::serve {
namespace {

using run::Verdict;
using store::Status;

constexpr std::size_t max_listed_text = 1000;

void answerLaunched(Call& call, const Launched& launched) {
  call.exchange.setHeader("Location", "/v1/runs/" + launched.id);
  if (flagField(call.body, "wait")) {
    call.exchange.answerJson(toJson(awaitOutcome(call.backend, launched, call.exchange)));
    return;
  }
  const run::Report report =
      launched.report.valid() ? run::Report{.run = launched.id}
                              : run::currentReport(call.backend.store(), call.findRun(launched.id));
  call.exchange.answerJson(toJson(report), report.status == Status::running ? 202 : 200);
}

void startRun(Call& call) {
  const agent::AgentPtr agent = call.agentNamed(textField(call.body, "agent"));
  run::Request request = call.newRequest(*agent);
  request.input = textField(call.body, "input");
  answerLaunched(call, call.start(agent, std::move(request)));
}

void resumeRun(Call& call) {
  const std::optional<run::Decision> decision = run::readDecision(call.body.as_object());
  const store::RunRecord record = call.findRun(call.id);
  if (!decision && record.status == Status::paused) {
    call.exchange.answerJson(toJson(run::currentReport(call.backend.store(), record)));
    return;
  }
  if (decision && (decision->verdict == Verdict::approve || decision->verdict == Verdict::edit)) {
    call.needAnyOf({Right::approve});
  }
  answerLaunched(call, call.resume(call.id, decision));
}

void cancelRun(Call& call) {
  call.run_id = call.findRun(call.id).id;
  call.exchange.answerJson(toJson(call.backend.supervisor().cancel(call.run_id)));
}

void forgetRun(Call& call) {
  call.run_id = call.findRun(call.id).id;
  if (call.backend.store().forget({.id = call.run_id}).still_running > 0) {
    throw Error(ErrorKind::conflict, "the run is still running; cancel it first");
  }
  call.exchange.answerJson(JsonObject{{"run", call.run_id}, {"forgotten", true}});
}

void showRun(Call& call) {
  const store::RunRecord record = call.findRun(call.id);
  call.exchange.answerJson(flagField(call.query, "entries")
                               ? run::runWithJournalToJson(call.backend.store(), record)
                               : run::runToJson(call.backend.store(), record));
}

JsonObject listedRun(store::Store& store, const store::RunRecord& record) {
  JsonObject json = run::runToJson(store, record);
  json.stable_erase("history");
  for (const std::string_view name : {"input", "answer"}) {
    if (Json* text = json.if_contains(name)) *text = shorten(text->as_string(), max_listed_text);
  }
  return json;
}

std::optional<std::string> onlyAgentOf(const manifest::Token& token) {
  if (!token.agents || token.agents->size() != 1) return std::nullopt;
  return *token.agents->begin();
}

void listRuns(Call& call) {
  const auto given = [&](std::string_view name) -> std::optional<std::string> {
    if (!findField(call.query, name)) return std::nullopt;
    return std::string(textField(call.query, name));
  };
  const store::RunFilter filter{.scope = call.scopeFor(call.query),
                                .agent = given("agent") ? given("agent") : onlyAgentOf(call.caller),
                                .conversation = given("conversation"),
                                .of_any_user = true,
                                .status = enumNamed<store::Status>(textField(call.query, "status")),
                                .number_below = integerField(call.query, "cursor")};
  const auto limit = static_cast<std::size_t>(*integerField(call.query, "limit"));
  std::vector<store::RunRecord> records = call.backend.store().list(filter, limit + 1);
  Json next;
  if (records.size() > limit) {
    records.pop_back();
    next = records.back().number;
  }
  JsonArray runs;
  for (const store::RunRecord& record : records) {
    if (call.caller.mayUse(record.agent)) runs.push_back(listedRun(call.backend.store(), record));
  }
  call.exchange.answerJson(JsonObject{{"runs", std::move(runs)}, {"next", next}});
}

std::size_t lastEventId(const RequestHead& head) {
  const std::string_view text = head.header("Last-Event-ID");
  std::uint32_t id = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), id);
  if (text.empty() || (error == std::errc() && end == text.end())) return id;
  throw Error(ErrorKind::usage, "Last-Event-ID must be the id of an event, which is a number");
}

/// A notice goes out in the form of an entry, but has no id.
store::Entry asEntry(const FeedEvent& event) {
  if (const auto* entry = std::get_if<store::Entry>(&event.what)) return *entry;
  const auto* notice = std::get_if<run::Notice>(&event.what);
  if (!notice) return {event.key, "gap", "{}", event.time};
  return {event.key, std::string(journal::kindOf(*notice)), encodeText(*notice), event.time};
}

std::string runEvents(const std::vector<FeedEvent>& news) {
  std::string events;
  for (const FeedEvent& event : news) {
    const store::Entry entry = asEntry(event);
    JsonObject data = run::entryToJson(entry);
    if (entry.kind == run::Draft::entry_kind) data["draft"] = true;
    if (std::holds_alternative<store::Entry>(event.what)) {
      events += fmt::format("id: {}\n", event.position);
    }
    events += sentEvent(entry.kind, writeJson(data));
  }
  return events;
}

void streamEvents(Call& call) {
  const std::size_t skipped = lastEventId(call.exchange.head());
  call.run_id = call.findRun(call.id).id;
  EventWriter writer(call.exchange);
  const store::RunRecord record =
      follow(call.backend, call.run_id, skipped,
             [&](const std::vector<FeedEvent>& news) { writer.write(runEvents(news)); });
  writer.write(
      sentEvent("report", writeJson(toJson(run::currentReport(call.backend.store(), record)))));
}

}  // namespace

std::vector<Route> runRoutes() {
  return {
      {"POST",
       "/v1/runs",
       startRun,
       "startRun",
       "Start a run, and wait until it ends or pauses.",
       {.rights = {Right::run}},
       {.body = "NewRun", .answer = "Report", .headers = {"Idempotency-Key", "traceparent"}}},
      {"GET",
       "/v1/runs",
       listRuns,
       "listRuns",
       "List runs. The paused ones wait for a person.",
       {.rights = {Right::read}},
       {.query = "ListQuery", .answer = "RunList"}},
      {"GET",
       "/v1/runs/{id}",
       showRun,
       "showRun",
       "Read a run and its journal.",
       {.rights = {Right::read}},
       {.query = "RunQuery", .answer = "Run"}},
      {"DELETE",
       "/v1/runs/{id}",
       forgetRun,
       "forgetRun",
       "Delete a run that is not running.",
       {.rights = {Right::run}},
       {.answer = "Forgotten"}},
      {"GET",
       "/v1/runs/{id}/events",
       streamEvents,
       "followRun",
       "Stream a run's entries and drafts, and then its `report`.",
       {.rights = {Right::read}},
       {.other_answer = "text/event-stream", .headers = {"Last-Event-ID"}}},
      {"POST",
       "/v1/runs/{id}/resume",
       resumeRun,
       "resumeRun",
       "Decide a call that waits. `run` is enough only for a question or an external call.",
       {.rights = {Right::run, Right::approve}},
       {.body = "Decision", .answer = "Report", .headers = {"traceparent"}}},
      {"POST",
       "/v1/runs/{id}/cancel",
       cancelRun,
       "cancelRun",
       "End a run for good.",
       {.rights = {Right::run, Right::approve}},
       {.answer = "Report"}},
  };
}

}  // namespace mortise::serve
