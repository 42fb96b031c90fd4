#include "run/gate/gate.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/base64.hpp"
#include "base/concurrency/threads.hpp"
#include "run/effects/execution.hpp"
#include "run/effects/retrieval.hpp"
#include "run/effects/selection.hpp"
#include "run/entry_kinds.hpp"
#include "run/gate/dispatch.hpp"
#include "run/gate/tool_result.hpp"
#include "run/messages.hpp"

namespace mortise::run {
namespace {

using Phase = CallState::Phase;

/// Throws if the journal's `first` entry is about another call than `request`.
void checkSameCall(const Record& first, const CallRequest& request) {
  const std::string_view tool = textField(first.body, "tool");
  const std::string asked = findField(first.body, "asked")
                                ? std::string(textField(first.body, "asked"))
                                : writeJson(field(first.body, "arguments"));
  if (model::withoutNamespace(tool) == model::withoutNamespace(request.name)) {
    if (asked == mendUtf8(request.arguments)) return;
    const auto was = tryParseJson(asked);
    const auto now = tryParseJson(request.arguments);
    if (was && now && sameJson(*was, *now)) return;
  }
  diverge(first.key, fmt::format("{}({})", tool, shorten(asked, 200)),
          fmt::format("{}({})", request.name, shorten(request.arguments, 200)));
}

/// The next entry of `call`, which it takes to heart at once.
NewEntry advance(Call& call, std::string_view kind, JsonObject body) {
  JsonObject opening = std::exchange(call.opening, {});
  if (body.empty()) std::swap(body, opening);
  for (auto& member : opening) body[member.key()] = std::move(member.value());
  if (!body.contains("tool")) body["tool"] = call.state.tool;
  NewEntry entry{call.key, kind, std::move(body)};
  call.state.apply(kind, entry.body);
  return entry;
}

JsonObject refusal(std::string_view reason, std::string text) {
  JsonObject body = toJson(CallResult{.text = std::move(text), .failed = true});
  body["reason"] = reason;
  return body;
}

JsonObject limitRefusal(const Call& call, const Limit& limit) {
  JsonObject body = refusal("limit", messages::pastLimit(call.tool->name(), limit));
  body["limit"] = limit.name;
  return body;
}

CallResult denial(const CallState& call) {
  const std::string reason = toText(call.decided);
  const std::string because = reason.empty() ? "." : ". Their reason: " + reason;
  switch (call.pending.kind) {
    case PendingKind::approval:
      return {.text = messages::notRun(call.tool, "a person denied it" + because), .failed = true};
    case PendingKind::question:
      return {.text = messages::notRun(call.tool, "the user would not answer" + because),
              .failed = true};
    default:
      return {.text = messages::failed(call.tool, reason), .failed = true, .ran = true};
  }
}

/// Whether two calls that follow each other may be under way at once. The caller of a run gets
/// external calls in their order, and keeps to it itself.
bool goTogether(const Call& left, const Call& right) {
  const auto reads = [](const Call& call) {
    return !call.tool || call.tool->effect == manifest::Effect::read;
  };
  const auto external = [](const Call& call) {
    return call.tool && call.tool->kind == agent::ToolKind::external;
  };
  return (reads(left) && reads(right)) || (external(left) && external(right));
}

std::string callInput(std::string_view tool, const Json& arguments) {
  std::string input = R"({"tool":)";
  appendJsonString(input, tool);
  appendJson(input += R"(,"arguments":)", arguments);
  input += '}';
  return input;
}

/// The caller of a single tool stands in for the model, and may have a use for bytes of any kind.
/// They go to its observer, in events that are never stored.
void handOverBytes(RunHandle& run, std::string_view key, const loader::Outcome& outcome) {
  if (run.request().tool.empty() || !run.observed()) return;
  for (const loader::Part& part : outcome.parts) {
    if (part.kind != loader::PartKind::bytes) continue;
    const Json body = JsonObject{{"type", part.media_type}, {"base64", encodeBase64(part.data)}};
    run.emit({key, "bytes", body});
  }
}

}  // namespace

types::Reading readArguments(const Bindings& bindings, const agent::Tool& tool,
                             std::string_view text) {
  const auto repair = bindings.agent()->manifest().repair ? types::Repair::on : types::Repair::off;
  types::Reading reading = types::readValue(*tool.signature.parameters, text, repair);
  if (!reading.faults.empty()) return reading;
  if (!reading.value.is_object()) {
    reading.faults = {.first = {{.message = "the arguments must be an object"}}, .count = 1};
    return reading;
  }
  types::fillDefaults(*tool.signature.parameters, reading.value);
  // The validator's own words could give a bound value away.
  if (!tool.bind.empty() &&
      !types::fits(*tool.parameters, bindings.complete(tool, reading.value))) {
    reading.faults = {.first = {{.message = "they do not go with the tool's settings"}},
                      .count = 1};
  }
  return reading;
}

bool allRefused(std::span<const Call> calls) {
  return !calls.empty() && std::ranges::all_of(calls, [](const Call& call) {
    return call.state.phase == Phase::finished && !call.state.admitted;
  });
}

std::vector<Call> Gate::pass(const std::string& key, const agent::Offer& offer,
                             std::span<const CallRequest> requests, Author author) {
  std::vector<Call> calls;
  calls.reserve(requests.size());
  for (const CallRequest& request : requests) {
    calls.push_back(recall(itemKey(key, calls.size()), offer, request));
  }

  revisitAgents(calls);

  const auto open = std::ranges::find_if(
      calls, [](const Call& call) { return call.state.phase != Phase::finished; });
  if (open != calls.end()) {
    run_.goLive(open->key, open->request->name);
    admit(calls, author);
    pauseIfWaiting(calls);
    runInOrder(calls);
  }

  learnFrom(calls);
  return calls;
}

/// This goes by what the journal has, so a resumed run learns the same.
void Gate::learnFrom(std::span<const Call> calls) {
  std::vector<const CallState*> ran;
  for (const Call& call : calls) {
    if (call.state.result.ran) ran.push_back(&call.state);
    addOutcome(call.state, call.tool, run_.grounds());
  }
  repeats_.add(ran);
  for (const Call& call : calls) {
    if (!call.tool || call.state.admitted) continue;
    run_.grounding().noteInvalid(*call.tool,
                                 readArguments(bindings_, *call.tool, call.request->arguments));
  }
}

Call Gate::recall(std::string key, const agent::Offer& offer, const CallRequest& request) {
  const bool repair = bindings_.agent()->manifest().repair;
  Call call{.key = std::move(key),
            .request = &request,
            .tool = offer.find(repair ? model::withoutNamespace(request.name) : request.name),
            .offer = &offer};
  const auto records = run_.journal().recall(call.key, "call");
  if (!records.empty()) checkSameCall(*records.front(), request);
  for (const Record* record : records) call.state.apply(record->kind, record->body);
  if (call.tool) run_.addUsed(call.tool->instance);
  return call;
}

/// Decides about every call of the step before any of them runs, so that a person sees all that
/// they are asked at once.
void Gate::admit(std::span<Call> calls, Author author) {
  const bool by_model = author == Author::model || author == Author::constrained_model;
  std::vector<NewEntry> entries;
  bool first_to_run = true;
  for (std::int64_t position = 0; Call & call : calls) {
    const bool within_step = !by_model || position++ < run_.limits().tool_calls_per_step;
    if (call.state.phase == Phase::unrecorded) {
      if (auto refused = screen(call, author, within_step, first_to_run)) {
        entries.push_back(advance(call, entry::result, std::move(*refused)));
        continue;
      }
    }
    first_to_run &= !call.state.admitted;
    if (auto wait = waitFirst(call)) entries.push_back(std::move(*wait));
  }
  if (by_model && allRefused(calls)) {
    entries.back().body.as_object()["correction"] = true;
  }
  run_.record(entries);
}

/// Gives the body of the call's refusal, or else reserves its share of the limits.
std::optional<JsonObject> Gate::screen(Call& call, Author author, bool within_step,
                                       bool first_to_run) {
  const auto& [name, text] = *call.request;
  call.opening.reserve(5);
  call.opening["tool"] = call.tool ? call.tool->name() : name;
  call.opening["asked"] = text;
  if (const std::string& route = bindings_.agent()->route(); !route.empty())
    call.opening["agent"] = route;
  if (!call.tool) return refusal("unknown_tool", messages::unknownTool(name, *call.offer));

  const agent::Tool& tool = *call.tool;
  const manifest::Limits& limits = run_.limits();
  if (!within_step) return limitRefusal(call, {"tool_calls_per_step", limits.tool_calls_per_step});
  if (const auto limit = run_.budget().checkCall(tool)) return limitRefusal(call, *limit);

  types::Reading reading = readArguments(bindings_, tool, text);
  if (!reading.faults.empty()) {
    return refusal("invalid_arguments", messages::invalidArguments(tool, reading.faults));
  }
  if (first_to_run && repeats_.count(tool.name(), reading.value) >= limits.repeats) {
    return limitRefusal(call, {"repeats", limits.repeats});
  }
  const manifest::Approval approval = tool.approvalFor(bindings_.complete(tool, reading.value));
  if (approval == manifest::Approval::deny) {
    return refusal("forbidden", messages::notRun(tool.name(), "the operator does not allow it."));
  }
  // A person who is to approve the call will see its values, and judges them better than a rule.
  if (approval == manifest::Approval::allow || tool.grounded) {
    if (auto objection = run_.grounding().objection(tool, reading.value, author)) {
      return refusal("ungrounded", std::move(*objection));
    }
  }
  if (const auto limit = run_.budget().reserveCall(tool)) return limitRefusal(call, *limit);

  if (name != tool.name()) reading.repairs.emplace_back("dropped `functions.` from the name");
  if (!reading.repairs.empty()) call.opening["repairs"] = toJsonArray(reading.repairs);
  if (writeJson(reading.value) == text) call.opening.erase("asked");
  call.opening["admitted"] = true;
  call.opening["arguments"] = reading.value;
  call.state.admitted = true;
  call.state.arguments = std::move(reading.value);
  return std::nullopt;
}

/// The entry with which a call waits for a person, if it must before anything in the step runs.
std::optional<NewEntry> Gate::waitFirst(Call& call) const {
  if (call.state.phase == Phase::started && !(call.tool && call.tool->safeToRepeat())) {
    return waitEntry(call, PendingKind::unknown_outcome, "the host stopped while it ran");
  }
  if (call.state.phase != Phase::unrecorded) return std::nullopt;
  if (call.tool->kind == agent::ToolKind::question) return waitEntry(call, PendingKind::question);
  const Json arguments = bindings_.complete(*call.tool, call.state.arguments);
  if (call.tool->approvalFor(arguments) != manifest::Approval::ask) return std::nullopt;
  return waitEntry(call, PendingKind::approval);
}

NewEntry Gate::waitEntry(Call& call, PendingKind kind, std::string reason) const {
  const CallState& state = call.state;
  const Pending pending{
      .id = state.waits == 0 ? call.key : fmt::format("{}-{}", call.key, state.waits + 1),
      .kind = kind,
      .tool = call.tool ? call.tool->name() : state.tool,
      .arguments = call.tool ? bindings_.shown(*call.tool, state.arguments) : state.arguments,
      .reason = std::move(reason)};
  return advance(call, entry::pending, {{"pending", toJson(pending)}});
}

void Gate::pauseIfWaiting(std::span<const Call> calls) {
  bool waiting = false;
  for (const Call& call : calls) {
    waiting |= call.waits_within;
    if (call.state.phase != Phase::waiting) continue;
    run_.addPending(call.state.pending);
    waiting = true;
  }
  if (waiting) throw Paused();
}

void Gate::runInOrder(std::span<Call> calls) {
  std::vector<Call*> group;
  const auto run_group = [&] {
    runTogether(group.size(), [&](std::size_t index) { settle(*group[index]); });
    group.clear();
    pauseIfWaiting(calls);
  };
  for (Call& call : calls) {
    if (call.state.phase == Phase::finished) continue;
    if (!group.empty() && !goTogether(*group.back(), call)) run_group();
    group.push_back(&call);
  }
  run_group();
}

/// Brings an admitted call to its result, or to a wait.
void Gate::settle(Call& call) {
  const CallState& state = call.state;
  const bool decided = state.phase == Phase::decided;
  if (decided && state.verdict == Verdict::deny) {
    finish(call, denial(state));
  } else if (!call.tool) {
    finish(call, {.text = messages::notRun(state.tool, "it no longer exists."), .failed = true});
  } else if (decided && (state.verdict == Verdict::answer || state.verdict == Verdict::result)) {
    const auto outcome = loader::Outcome::ofJson(state.decided);
    finish(call, resultOf(*call.tool, outcome, maxResultBytes(*bindings_.agent())));
  } else if (call.tool->kind == agent::ToolKind::external) {
    run_.record(waitEntry(call, PendingKind::external));
  } else if (call.tool->kind == agent::ToolKind::agent) {
    runAgent(call);
  } else if (call.tool->kind == agent::ToolKind::finder) {
    finish(call, findTools(*bindings_.agent(), *call.offer, textField(state.arguments, "query"),
                           run_.cancellation()));
  } else {
    execute(call);
  }
}

void Gate::execute(Call& call) {
  const agent::Tool& tool = *call.tool;
  // The plugin may have been upgraded since the call was admitted, by another process.
  Json arguments = bindings_.complete(tool, call.state.arguments);
  if (!types::fits(*tool.parameters, arguments)) {
    const auto faults = types::validate(*tool.signature.parameters, call.state.arguments);
    finish(call, {.text = messages::invalidArguments(tool, faults), .failed = true});
    return;
  }
  types::fillDefaults(*tool.parameters, arguments);

  const auto began = Clock::now();
  const auto outcome = dispatch(run_, bindings_.agent(), dispatchFor(call, arguments));
  if (!outcome) {
    finish(call,
           {.text = messages::notRun(tool.name(), tool.instance->whyStuck()), .failed = true});
  } else if (outcome->status == loader::Status::lost && !tool.safeToRepeat()) {
    run_.record(waitEntry(call, PendingKind::unknown_outcome, "it " + outcome->text()));
  } else {
    handOverBytes(*run_.handle(), call.key, *outcome);
    finish(call, resultOf(tool, *outcome, maxResultBytes(*bindings_.agent())), since(began));
  }
}

Dispatch Gate::dispatchFor(Call& call, const Json& arguments) {
  const agent::Tool& tool = *call.tool;
  const bool searches = tool.kind == agent::ToolKind::search;
  const auto record_intent = [this, &call] {
    const bool reads = call.tool->effect == manifest::Effect::read;
    NewEntry intent = advance(call, entry::intent, {});
    run_.record({&intent, 1}, reads ? store::Durability::process : store::Durability::machine);
  };
  return {.instance = *tool.instance,
          .operation = searches ? "retrieve" : "call",
          .json = searches ? retrieveInput(textField(arguments, "query"), default_hits)
                           : callInput(tool.own_name, arguments),
          .key = call.key,
          .timeout = tool.timeout,
          .safe_to_repeat = tool.safeToRepeat(),
          .before_start = record_intent};
}

void Gate::runAgent(Call& call) {
  if (call.state.phase != Phase::started) run_.record(advance(call, entry::intent, {}));
  try {
    finish(call, resultOf(*call.tool, askAgent(call), maxResultBytes(*bindings_.agent())));
  } catch (const Paused&) {
    call.waits_within = true;
  }
}

/// Takes agents through their entries again, like any sub-run, so that a replay checks those and
/// the run knows which plugins it used. An agent that failed is left alone unless it is a replay: a
/// limit may have stopped it, and it must not go on.
void Gate::revisitAgents(std::span<const Call> calls) {
  std::vector<const Call*> begun;
  for (const Call& call : calls) {
    if (!call.tool || !call.tool->agent) continue;
    const CallResult& result = call.state.result;
    const bool started = result.ran || call.state.phase == Phase::started;
    if (run_.replaying() ? started : result.ran && !result.failed) begun.push_back(&call);
  }
  if (begun.empty()) return;
  runTogether(begun.size(), [&](std::size_t index) { askAgent(*begun[index]); });
}

loader::Outcome Gate::askAgent(const Call& call) {
  const Json arguments = bindings_.complete(*call.tool, call.state.arguments);
  return delegate(run_, bindings_.inner(*call.tool), call.key,
                  std::string(textField(arguments, "task")));
}

void Gate::finish(Call& call, CallResult result, Duration took) {
  if (call.state.edited && result.ran) {
    result.text += messages::editNote(call.state.arguments);
    result.is_json = false;
  }
  JsonObject body = toJson(result);
  if (!result.ran) {
    const bool denied = call.state.phase == Phase::decided && call.state.verdict == Verdict::deny;
    body["reason"] = denied ? "denied" : "unavailable";
  }
  if (took > Duration::zero()) body["ms"] = took.count();
  run_.record(advance(call, entry::result, std::move(body)));
}

}  // namespace mortise::run
