// /v1/runs
#include <charconv>

#include <mortise/text.hpp>

#include "net/http.hpp"
#include "run/context/attachments.hpp"
#include "run/context/files.hpp"
#include "run/later_turns.hpp"
#include "run/record_json.hpp"
#include "serve/events/follower.hpp"
#include "serve/http/encoding.hpp"
#include "serve/routes/routes.hpp"

namespace mortise::serve {
namespace {

using run::Verdict;
using store::Status;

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
  request.attachments = run::attachmentsFromJson(field(call.body, "attachments"));
  answerLaunched(call, call.start(agent, std::move(request)));
}

std::vector<run::Decision> decisionsIn(const Json& body) {
  std::vector<run::Decision> decisions;
  if (auto decision = run::readDecision(body.as_object())) {
    if (findField(body, "decisions"))
      throw Error(ErrorKind::usage, "give one decision or `decisions`, not both");
    decisions.push_back(std::move(*decision));
  }
  for (const Json& item : arrayField(body, "decisions")) {
    // Each has an id, for which `readDecision` insists on a verdict.
    if (auto decision = run::readDecision(item.as_object()))
      decisions.push_back(std::move(*decision));
  }
  return decisions;
}

void resumeRun(Call& call) {
  const std::vector<run::Decision> decisions = decisionsIn(call.body);
  const store::RunRecord record = call.findRun(call.id);
  if (decisions.empty() && record.status == Status::paused &&
      std::ranges::none_of(run::reportOf(record).pending, run::hasExpired) &&
      !call.backend.supervisor().hasNewMessage(record.id)) {
    call.exchange.answerJson(toJson(run::currentReport(call.backend.store(), record)));
    return;
  }
  for (const run::Decision& decision : decisions) {
    if (decision.verdict == Verdict::approve || decision.verdict == Verdict::edit)
      call.needAnyOf({Right::approve});
  }
  answerLaunched(call, call.resume(call.id, decisions));
}

/// The message is safe by now. If the run cannot go on, whoever next resumes it lets it hear.
void resumeForMessage(Call& call) {
  const Cancellation patience = Cancellation().within(std::chrono::seconds(2));
  call.body.as_object()["wait"] = false;
  // The job that paused the run may hold it for a moment more.
  while (call.backend.supervisor().hasNewMessage(call.run_id) &&
         call.findRun(call.run_id).status != Status::running) {
    try {
      call.resume(call.run_id, {});
      return;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::conflict || !patience.sleep(Duration(20))) return;
    }
  }
}

void sendMessage(Call& call) {
  call.run_id = call.findRun(call.id).id;
  if (call.backend.supervisor().post(call.run_id, textField(call.body, "text")) != Status::running)
    resumeForMessage(call);
  call.exchange.answerJson(JsonObject{{"run", call.run_id}}, 202);
}

/// A tool chose the bytes and their type, so a browser must never take them for a page of ours.
void downloadFile(Call& call) {
  call.run_id = call.findRun(call.id).id;
  const auto [file, bytes] = run::readFileOfRun(call.backend.store(), call.run_id, call.file);
  call.exchange.setHeader("Content-Disposition",
                          "attachment; filename*=UTF-8''" + net::escapeUrl(file.name));
  call.exchange.setHeader("Content-Security-Policy", "sandbox; default-src 'none'");
  const bool is_script = file.media_type.find("script") != std::string::npos;
  call.exchange.answer(200, is_script ? "application/octet-stream" : file.media_type, bytes);
}

void cancelRun(Call& call) {
  call.run_id = call.findRun(call.id).id;
  call.exchange.answerJson(toJson(call.backend.supervisor().cancel(call.run_id, call.caller.name)));
}

void forgetRun(Call& call) {
  call.run_id = call.findRun(call.id).id;
  if (call.backend.supervisor().forget({.id = call.run_id}).still_running > 0) {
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
       "/v1/runs/{id}/messages",
       sendMessage,
       "sendMessage",
       "Say something to a run that has not ended. Calls that have not started are withdrawn.",
       {.rights = {Right::run}},
       {.body = "Message", .answer = "Accepted", .only_accepts = true}},
      {"GET",
       "/v1/runs/{id}/files/{file}",
       downloadFile,
       "downloadFile",
       "Download one of the `files` of a run's report.",
       {.rights = {Right::run, Right::read}},
       {.other_answer = "*/*"}},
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
