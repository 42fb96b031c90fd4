#include "run/gate/gate.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/base64.hpp"
#include "base/concurrency/threads.hpp"
#include "run/effects/execution.hpp"
#include "run/effects/retrieval.hpp"
#include "run/effects/selection.hpp"
#include "run/gate/dispatch.hpp"
#include "run/messages.hpp"

namespace mortise::run {
namespace {

using journal::Refusal;
using Phase = CallState::Phase;

/// Throws if the journal's `first` entry is about another call than `request`.
void checkSameCall(const Record& first, const CallRequest& request) {
  const journal::CallHeader& header = *journal::callHeaderOf(first.entry);
  const std::string asked = header.asked.value_or(writeJson(header.arguments));
  if (model::withoutNamespace(header.tool) == model::withoutNamespace(request.name)) {
    if (asked == mendUtf8(request.arguments)) return;
    const auto was = tryParseJson(asked);
    const auto now = tryParseJson(request.arguments);
    if (was && now && sameJson(*was, *now)) return;
  }
  journal::diverge(first.key, fmt::format("{}({})", header.tool, shorten(asked, 200)),
                   fmt::format("{}({})", request.name, shorten(request.arguments, 200)));
}

/// Builds the call's next journal entry, and applies it to the call's state.
template <std::derived_from<journal::CallHeader> Kind>
Record advance(Call& call, Kind entry) {
  static_cast<journal::CallHeader&>(entry) = std::exchange(call.header, {});
  if (call.state.phase != Phase::unrecorded) entry.tool = call.state.tool;
  Record record{call.key, std::move(entry)};
  call.state.apply(record.entry);
  return record;
}

CallOutcome pastLimit(const Limit& limit) {
  return {.failure = CallFailure{messages::pastLimit(limit), Refusal::limit, limit.name}};
}

CallOutcome denial(const CallState& call) {
  const std::string reason = toText(call.decision.value);
  const std::string because = reason.empty() ? "." : ". Their reason: " + reason;
  switch (call.pending.kind) {
    case PendingKind::approval:
      return CallOutcome::refused(Refusal::denied, "a person denied it" + because);
    case PendingKind::question:
      return CallOutcome::refused(Refusal::denied, "the user would not answer" + because);
    default:  // the call was made, and someone who knows says that it failed
      return CallOutcome::failed(Ran::yes, reason);
  }
}

/// Whether two calls that follow each other may be under way at once. The caller of a run gets
/// external calls in their order, and keeps to it itself.
bool goTogether(const Call& left, const Call& right) {
  const auto reads = [](const Call& call) { return !call.tool || call.onlyReads(); };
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
    run.emit(key, Bytes{part.media_type, encodeBase64(part.data)});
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
    recall(calls.emplace_back(Call{.key = journal::itemKey(key, calls.size()),
                                   .request = &request,
                                   .offer = &offer,
                                   .author = author}));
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

/// Feeds the checks for loops and for made-up values. It uses only what the journal has, so a
/// resumed run comes to the same verdicts.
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

/// Finds the call's tool, and brings its state up to what the journal has.
void Gate::recall(Call& call) {
  const std::string& name = call.request->name;
  const bool repair = bindings_.agent()->manifest().repair;
  call.tool = call.offer->find(repair ? model::withoutNamespace(name) : name);
  const auto records = run_.journal().recall(call.key, journal::CallHeader::effect);
  if (!records.empty()) checkSameCall(*records.front(), *call.request);
  for (const Record* record : records) call.state.apply(record->entry);
  if (call.tool) run_.addUsed(call.tool->instance);
}

/// Decides about every call of the step before any of them runs, so that a person sees all that
/// they are asked at once.
void Gate::admit(std::span<Call> calls, Author author) {
  const bool by_model = author == Author::model || author == Author::constrained_model;
  std::vector<Record> entries;
  bool first_to_run = true;
  for (std::int64_t position = 0; Call & call : calls) {
    const bool within_step = !by_model || position++ < run_.limits().tool_calls_per_step;
    if (call.state.phase == Phase::unrecorded) {
      if (auto refused = screen(call, within_step, first_to_run)) {
        entries.push_back(advance(call, toEntry(call.header.tool, std::move(*refused))));
        continue;
      }
    }
    // A call before it may change what it gives, so only the first can count as a repeat.
    first_to_run &= !call.state.admitted;
    if (auto wait = waitFirst(call)) entries.push_back(std::move(*wait));
  }
  if (by_model && allRefused(calls)) {
    std::get<journal::Result>(entries.back().entry).correction = true;
  }
  run_.record(entries);
}

/// Gives the call's refusal, or else admits it and reserves its share of the limits.
std::optional<CallOutcome> Gate::screen(Call& call, bool within_step, bool first_to_run) {
  const auto& [name, text] = *call.request;
  call.header = {.tool = call.tool ? call.tool->name() : name,
                 .asked = text,
                 .agent = bindings_.agent()->route()};
  if (!call.tool) {
    return CallOutcome::refused(Refusal::unknown_tool, messages::unknownTool(name, *call.offer));
  }

  const agent::Tool& tool = *call.tool;
  const manifest::Limits& limits = run_.limits();
  if (!within_step) return pastLimit({"tool_calls_per_step", limits.tool_calls_per_step});
  // It comes before the arguments, so that the model does not mend a call that could never run.
  if (const auto limit = run_.budget().checkCall(tool)) return pastLimit(*limit);

  types::Reading reading = readArguments(bindings_, tool, text);
  if (!reading.faults.empty()) {
    return CallOutcome::refused(Refusal::invalid_arguments,
                                messages::invalidArguments(tool, reading.faults));
  }
  if (first_to_run && repeats_.count(tool.name(), reading.value) >= limits.repeats) {
    return pastLimit({"repeats", limits.repeats});
  }
  const manifest::Approval approval = tool.approvalFor(bindings_.complete(tool, reading.value));
  if (approval == manifest::Approval::deny) {
    return CallOutcome::refused(Refusal::forbidden, "the operator does not allow it.");
  }
  // A person who is to approve the call will see its values, and judges them better than a rule.
  if (approval == manifest::Approval::allow || tool.grounded) {
    if (auto objection = run_.grounding().objection(tool, reading.value, call.author)) {
      return CallOutcome::refused(Refusal::ungrounded, std::move(*objection));
    }
  }
  // Another branch may have taken the last call since the check above.
  if (const auto limit = run_.budget().reserveCall(tool)) return pastLimit(*limit);

  if (name != tool.name()) reading.repairs.emplace_back("dropped `functions.` from the name");
  if (writeJson(reading.value) == text) call.header.asked.reset();
  call.header.repairs = std::move(reading.repairs);
  call.header.admitted = call.state.admitted = true;
  call.header.arguments = reading.value;
  call.state.arguments = std::move(reading.value);
  return std::nullopt;
}

/// The entry with which a call waits for a person, if it must before anything in the step runs.
std::optional<Record> Gate::waitFirst(Call& call) const {
  // An intent with no result means that the host died while the tool ran.
  if (call.state.phase == Phase::started && !(call.tool && call.tool->safeToRepeat())) {
    return waitEntry(call, PendingKind::unknown_outcome, "the host stopped while it ran");
  }
  if (call.state.phase != Phase::unrecorded) return std::nullopt;
  if (call.tool->kind == agent::ToolKind::question) return waitEntry(call, PendingKind::question);
  const Json arguments = bindings_.complete(*call.tool, call.state.arguments);
  if (call.tool->approvalFor(arguments) != manifest::Approval::ask) return std::nullopt;
  return waitEntry(call, PendingKind::approval);
}

Record Gate::waitEntry(Call& call, PendingKind kind, std::string reason) const {
  const CallState& state = call.state;
  Pending pending{
      .id = state.waits == 0 ? call.key : fmt::format("{}-{}", call.key, state.waits + 1),
      .kind = kind,
      .tool = call.tool ? call.tool->name() : state.tool,
      .arguments = call.tool ? bindings_.shown(*call.tool, state.arguments) : state.arguments,
      .reason = std::move(reason)};
  if (kind == PendingKind::question) pending.question = textField(state.arguments, "question");
  return advance(call, journal::Wait{.pending = std::move(pending)});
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
    // A later call may depend on one that now waits, so it must not overtake it.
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
  if (state.isDecided(Verdict::deny)) {
    finish(call, denial(state));
  } else if (!call.tool) {
    finish(call, CallOutcome::failed(Ran::no, "it no longer exists."));
  } else if (state.isDecided(Verdict::answer) || state.isDecided(Verdict::result)) {
    const auto given = loader::Outcome::ofJson(state.decision.value);
    finish(call, outcomeOf(*bindings_.agent(), *call.tool, given));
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
    finish(call, CallOutcome::failed(Ran::no, messages::invalidArguments(tool, faults)));
    return;
  }
  types::fillDefaults(*tool.parameters, arguments);

  const auto began = Clock::now();
  const auto answer = dispatch(run_, bindings_.agent(), dispatchFor(call, arguments));
  const bool lost = answer && answer->status == loader::Status::lost;
  if (!answer) {
    finish(call, CallOutcome::failed(Ran::no, tool.instance->whyStuck()));
  } else if (lost && !tool.safeToRepeat()) {
    run_.record(waitEntry(call, PendingKind::unknown_outcome, "it " + answer->text()));
  } else if (lost && !call.onlyReads()) {
    finish(call, CallOutcome::failed(Ran::unknown, answer->text()), since(began));
  } else {
    handOverBytes(*run_.handle(), call.key, *answer);
    finish(call, outcomeOf(*bindings_.agent(), tool, *answer), since(began));
  }
}

Dispatch Gate::dispatchFor(Call& call, const Json& arguments) {
  const agent::Tool& tool = *call.tool;
  const bool searches = tool.kind == agent::ToolKind::search;
  // The intent of a write is synced, so that not even a loss of power can hide that it began.
  const auto record_intent = [this, &call] {
    Record intent = advance(call, journal::Intent());
    run_.record({&intent, 1},
                call.onlyReads() ? store::Durability::process : store::Durability::machine);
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
  if (call.state.phase != Phase::started) run_.record(advance(call, journal::Intent()));
  try {
    finish(call, outcomeOf(*bindings_.agent(), *call.tool, askAgent(call)));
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
    const journal::Result& result = call.state.result;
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

void Gate::finish(Call& call, CallOutcome outcome, Duration took) {
  const CallState& state = call.state;
  // A second try that cannot start says nothing of the first. Told "not run", a model would repeat
  // it.
  if (outcome.ran == Ran::no && state.may_have_run && !call.onlyReads()) {
    outcome = CallOutcome::failed(Ran::unknown,
                                  "it could not be tried again: " + outcome.failure->detail);
  }
  if (state.edited && outcome.ran != Ran::no) outcome.edited_arguments = state.arguments;

  // Only a strategy passes a value on, so only its calls are worth the room for a large one.
  const KeepWhole keep = call.author == Author::strategy ? KeepWhole::yes : KeepWhole::no;
  journal::Result result =
      toEntry(call.tool ? call.tool->name() : state.tool, std::move(outcome), keep);
  result.ms = took;
  run_.record(advance(call, std::move(result)));
}

}  // namespace mortise::run
