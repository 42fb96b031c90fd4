#include <algorithm>
#include <variant>

#include <mortise/strategy.hpp>

#include "request.hpp"

namespace mortise {
namespace {

using detail::copyText;
using detail::ObjectWriter;
using detail::takeField;

std::int64_t openTranscript(mortise_context* host, std::string_view request) {
  const auto handle = integerField(detail::requestJson(host, "transcript", request), "transcript");
  if (!handle) throw FatalError("the host gave no handle for a transcript");
  return *handle;
}

Reply readReply(Json& item) {
  Reply reply = {.text = copyText(item, "text"), .value = takeField(item, "value")};
  if (Json calls = takeField(item, "calls"); calls.is_array()) {
    reply.calls.reserve(calls.get_array().size());
    for (Json& call : calls.get_array()) {
      reply.calls.push_back(
          {copyText(call, "id"), copyText(call, "name"), takeField(call, "arguments")});
    }
  }
  return reply;
}

void writeCall(std::string& out, const Call& call) {
  ObjectWriter item(out);
  if (!call.id.empty()) item.text("id", call.id);
  if (call.by_operator) item.json("by_operator", true);
  item.text("name", call.name).json("arguments", call.arguments).close();
}

CallResult readCallResult(Json& item) {
  const bool has_value = findField(item, "value") != nullptr;
  return {.text = copyText(item, "text"),
          .value = takeField(item, "value"),
          .failed = flagField(item, "failed"),
          .ran = flagField(item, "ran"),
          .unknown = flagField(item, "unknown"),
          .cut = flagField(item, "cut"),
          .edited = flagField(item, "edited"),
          .from_model = flagField(item, "from_model"),
          .has_value = has_value,
          .superseded = flagField(item, "superseded")};
}

void writeSearch(std::string& out, const Search& search) {
  ObjectWriter item(out);
  item.text("query", search.query);
  if (search.top) item.json("top", *search.top);
  if (search.sources) item.texts("sources", *search.sources);
  item.close();
}

Retrieval readRetrieval(const Json& item) {
  Retrieval retrieval = {.failures = textsField(item, "failures")};
  for (const Json& hit : arrayField(item, "hits")) {
    retrieval.hits.push_back({.id = copyText(hit, "id"),
                              .title = copyText(hit, "title"),
                              .text = copyText(hit, "text"),
                              .url = copyText(hit, "url"),
                              .score = numberField(hit, "score"),
                              .source = copyText(hit, "source")});
  }
  return retrieval;
}

void writeQuestion(std::string& out, const std::string& question) {
  ObjectWriter(out).text("question", question).close();
}

std::string readAnswerText(const Json& item) {
  return copyText(item, "answer");
}

void writeSubRun(std::string& out, const SubRun& sub_run) {
  ObjectWriter item(out);
  item.json("strategy", sub_run.strategy);
  if (sub_run.task) item.text("task", *sub_run.task);
  if (!sub_run.instructions.empty()) item.text("instructions", sub_run.instructions);
  if (!sub_run.hints.empty()) item.text("hints", sub_run.hints);
  if (sub_run.model) item.text("model", *sub_run.model);
  if (sub_run.tools) item.texts("tools", *sub_run.tools);
  if (sub_run.sources) item.texts("sources", *sub_run.sources);
  if (sub_run.final) item.json("final", true);
  item.close();
}

SubRunResult readSubRunResult(const Json& item) {
  SubRunResult result = {.answer = {readAnswerText(item), flagField(item, "unconfirmed")},
                         .wrote = flagField(item, "wrote")};
  for (const Json& seen : arrayField(item, "evidence")) {
    result.evidence.push_back({copyText(seen, "origin"), copyText(seen, "text"),
                               flagField(seen, "failed"), flagField(seen, "ran", true),
                               flagField(seen, "wrote"), flagField(seen, "no_hits"),
                               copyText(seen, "detail")});
  }
  return result;
}

void writeStep(std::string& out, const Step& step) {
  ObjectWriter item(out);
  item.text("kind", step.kind).text("text", step.text);
  if (!step.data.is_null()) item.json("data", step.data);
  item.close();
}

}  // namespace

Transcript Transcript::fork() const {
  return {host_, openTranscript(host_, writeJson(JsonObject{{"from", handle_}}))};
}

void Transcript::append(Role role, std::string_view text) const {
  std::string request;
  ObjectWriter fields(request);
  fields.json("transcript", handle_).text("role", role == Role::user ? "user" : "assistant");
  fields.text("text", text).close();
  detail::requestParts(host_, "append", request);
}

void Transcript::append(const Call& call, const CallResult& result) const {
  std::string request;
  ObjectWriter fields(request);
  fields.json("transcript", handle_).text("role", "tool");
  fields.text("id", call.id).text("name", call.name);
  fields.text("text", result.text).json("failed", result.failed).close();
  detail::requestParts(host_, "append", request);
}

bool Run::hasRole(std::string_view role) const {
  const std::vector<std::string> roles = textsField(input(), "roles");
  return std::ranges::find(roles, role) != roles.end();
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): "all" is this run's
Tools Run::tools() const {
  Tools tools;
  tools.all_ = true;
  return tools;
}

std::vector<ToolSummary> Run::toolSummaries() const {
  std::vector<ToolSummary> summaries;
  for (const Json& tool : arrayField(input(), "tools")) {
    summaries.push_back(
        {copyText(tool, "name"), copyText(tool, "description"), copyText(tool, "effect")});
  }
  return summaries;
}

ToolDetails Run::toolDetails(std::string_view name) const {
  Json details = detail::requestJson(host(), "tool", writeJson(JsonObject{{"name", name}}));
  return {copyText(details, "signature"), takeField(details, "parameters")};
}

Transcript Run::transcript(const TranscriptOptions& options) const {
  std::string request;
  ObjectWriter fields(request);
  if (options.blank) fields.text("from", "blank");
  if (!options.instructions.empty()) fields.text("instructions", options.instructions);
  if (options.task) fields.text("task", *options.task);
  if (!options.hints.empty()) fields.text("hints", options.hints);
  if (!options.typed) fields.json("typed", false);
  fields.close();
  return {host(), openTranscript(host(), request)};
}

void Run::writeCompletion(std::string& out, Transcript transcript, const ReplyOptions& options) {
  ObjectWriter item(out);
  item.json("transcript", transcript.handle_);
  if (options.tools.all_) {
    item.json("tools", true);
  } else if (!options.tools.names_.empty()) {
    item.texts("tools", options.tools.names_);
  }
  if (options.tools.ask_user_) item.json("ask_user", true);
  JsonArray routines;
  for (const auto& [signature, strategy] : options.tools.routines_) {
    routines.push_back(JsonObject{{"signature", signature}, {"strategy", strategy}});
  }
  if (!routines.empty()) item.json("routines", routines);
  if (options.model) item.text("model", *options.model);
  if (!options.type.is_null()) item.json("type", options.type);
  if (options.temperature) item.json("temperature", *options.temperature);
  if (!options.stop.empty()) item.texts("stop", options.stop);
  if (!options.keep) item.json("keep", false);
  item.close();
}

Reply Run::complete(Transcript transcript, const ReplyOptions& options) const {
  const auto write = [&](std::string& out, const ReplyOptions& item) {
    writeCompletion(out, transcript, item);
  };
  return detail::only(
      detail::requestBatch(host(), "complete", std::span(&options, 1), write, readReply));
}

std::vector<Outcome<Reply>> Run::complete(std::span<const Completion> completions) const {
  const auto write = [](std::string& out, const Completion& item) {
    writeCompletion(out, item.transcript, item.options);
  };
  return detail::requestBatch(host(), "complete", completions, write, readReply);
}

CallResult Run::call(const Call& call) const {
  return detail::only(this->call(std::span(&call, 1)));
}

std::vector<Outcome<CallResult>> Run::call(std::span<const Call> calls) const {
  return detail::requestBatch(host(), "call", calls, writeCall, readCallResult);
}

CallResult Run::call(Transcript transcript, const Call& call) const {
  return detail::only(this->call(transcript, std::span(&call, 1)));
}

std::vector<Outcome<CallResult>> Run::call(Transcript transcript,
                                           std::span<const Call> calls) const {
  return detail::requestBatch(host(), "call", calls, writeCall, readCallResult,
                              R"(,"transcript":)" + std::to_string(transcript.handle_));
}

Retrieval Run::retrieve(const Search& search) const {
  return detail::only(retrieve(std::span(&search, 1)));
}

std::vector<Outcome<Retrieval>> Run::retrieve(std::span<const Search> searches) const {
  return detail::requestBatch(host(), "retrieve", searches, writeSearch, readRetrieval);
}

std::string Run::ask(const std::string& question) const {
  return detail::only(ask(std::span(&question, 1)));
}

std::vector<Outcome<std::string>> Run::ask(std::span<const std::string> questions) const {
  return detail::requestBatch(host(), "ask", questions, writeQuestion, readAnswerText);
}

SubRunResult Run::run(const SubRun& sub_run) const {
  return detail::only(run(std::span(&sub_run, 1)));
}

std::vector<Outcome<SubRunResult>> Run::run(std::span<const SubRun> sub_runs) const {
  return detail::requestBatch(host(), "run", sub_runs, writeSubRun, readSubRunResult);
}

void Run::beginAttempt() const {
  request("attempt", JsonObject());
}

std::int64_t Run::writes() const {
  return integerField(detail::requestJson(host(), "writes", "{}"), "writes").value_or(0);
}

ClockReading Run::readClock() const {
  Json response = detail::requestJson(host(), "clock", R"({"items":[{}]})");
  const JsonArray items = detail::takeItems(response, "items", 1);
  const std::chrono::milliseconds time(integerField(items[0], "time").value_or(0));
  return {std::chrono::sys_time<std::chrono::milliseconds>(time), copyText(items[0], "seed")};
}

BatchOutcomes Run::together(const Batches& batches) const {
  std::string request = R"({"call":)";
  detail::writeItems(request, batches.calls, writeCall);
  detail::writeItems(request += R"(,"retrieve":)", batches.searches, writeSearch);
  detail::writeItems(request += R"(,"ask":)", batches.questions, writeQuestion);
  detail::writeItems(request += R"(,"run":)", batches.sub_runs, writeSubRun);
  Json response = detail::requestJson(host(), "together", request += '}');

  const auto outcomes = [&](std::string_view effect, const auto& items, auto read) {
    return detail::readItems(detail::takeItems(response, effect, items.size()), read);
  };
  return {outcomes("call", batches.calls, readCallResult),
          outcomes("retrieve", batches.searches, readRetrieval),
          outcomes("ask", batches.questions, readAnswerText),
          outcomes("run", batches.sub_runs, readSubRunResult)};
}

void Run::step(std::string kind, std::string text, Json data) const {
  const Step item = {std::move(kind), std::move(text), std::move(data)};
  step(std::span(&item, 1));
}

void Run::step(std::span<const Step> steps) const {
  const auto read_nothing = [](const Json& /*item*/) { return std::monostate(); };
  for (const auto& outcome : detail::requestBatch(host(), "step", steps, writeStep, read_nothing)) {
    if (!outcome) throw ToolError(outcome.error());
  }
}

}  // namespace mortise
