// Taking a call that has passed the gate's checks to its result.
#include <mortise/base64.hpp>

#include "base/concurrency/threads.hpp"
#include "run/effects/execution.hpp"
#include "run/effects/retrieval.hpp"
#include "run/effects/selection.hpp"
#include "run/gate/gate.hpp"
#include "run/messages.hpp"

namespace mortise::run {
namespace {

/// Unwinds the start of a call that a message has withdrawn.
struct Superseded {};

CallOutcome denial(const CallState& call) {
  if (call.decision.expired) {
    return CallOutcome::refused(journal::Refusal::denied, "nobody approved it in time.");
  }
  const std::string reason = toText(call.decision.value);
  const std::string because = reason.empty() ? "." : ". Their reason: " + reason;
  switch (call.pending.kind) {
    case PendingKind::approval:
      return CallOutcome::refused(journal::Refusal::denied, "a person denied it" + because);
    case PendingKind::question:
      return CallOutcome::refused(journal::Refusal::denied, "the user would not answer" + because);
    default:  // the call was made, and someone who knows says that it failed
      return CallOutcome::failed(Ran::yes, reason);
  }
}

std::string callInput(const Call& call, const Json& arguments) {
  if (call.tool->kind == agent::ToolKind::search) {
    return retrieveInput(textField(arguments, "query"),
                         call.request->hits != 0 ? call.request->hits : default_hits);
  }

  std::string input = R"({"tool":)";
  appendJsonString(input, call.tool->own_name);
  appendJson(input += R"(,"arguments":)", arguments);
  if (call.askedByTool()) {
    JsonObject reply{{"state", call.state.asker_state}};
    if (call.state.decision.verdict == Verdict::answer) reply["answer"] = call.state.decision.value;
    appendJson(input += R"(,"reply":)", reply);
  }
  input += '}';
  return input;
}

/// Whether a model or a strategy may want the value again.
bool getsHandle(const Call& call, const CallOutcome& outcome) {
  return !outcome.failure && call.author != Author::caller && call.request->hits == 0 &&
         (outcome.cut_at || call.tool->kind != agent::ToolKind::reader);
}

/// The caller of a single tool stands in for the model, and may have a use for bytes of any kind.
/// They go to its observer, in events that are never stored.
void handOverBytes(RunHandle& run, std::string_view key, const loader::Outcome& outcome) {
  if (!run.observed()) return;
  for (const loader::Part& part : outcome.parts) {
    if (part.kind != loader::PartKind::bytes) continue;
    run.emit(key, Bytes{part.media_type, encodeBase64(part.data)});
  }
}

}  // namespace

/// Brings an admitted call to its result, or to a wait.
void Gate::settle(Call& call) {
  if (call.tool && call.state.isDecided(Verdict::edit)) {
    // No policy has seen these arguments. One that would ask has had its person.
    if (auto refusal = askPolicies(call, call.state.arguments)) {
      finish(call, std::move(*refusal));
      return;
    }
  }
  try {
    carryOut(call);
  } catch (const Superseded&) {
    finish(call, CallOutcome::superseded());
  } catch (const store::OverQuotaError&) {  // others have taken the room since it was admitted
    if (auto refusal = pastQuota(call)) {
      finish(call, std::move(*refusal));
      return;
    }
    run_.record(
        call.advance(waitFor(call, {.kind = PendingKind::approval, .reason = call.doubts.back()})));
  }
}

/// Stores the entry after which the call may have its effect, and its share of a quota with it.
void Gate::recordStart(Call& call, Record start, store::Durability durability) {
  const std::optional<store::Charge> charge = chargeFor(call, call.state.arguments);
  run_.record({&start, 1}, durability,
              charge ? std::span(&*charge, 1) : std::span<const store::Charge>());
  call.apply(start);
}

void Gate::carryOut(Call& call) {
  const CallState& state = call.state;
  if (call.tool && call.askedByTool()) {
    execute(call);  // the tool hears the answer, or that there is none
    return;
  }
  if (state.isDecided(Verdict::deny)) {
    finish(call, denial(state));
  } else if (!call.tool) {
    finish(call, CallOutcome::failed(Ran::no, "it no longer exists."));
  } else if (state.isDecided(Verdict::answer) || state.isDecided(Verdict::result)) {
    const auto given = loader::Outcome::ofJson(state.decision.value);
    finish(call, outcomeOf(*bindings_.agent(), *call.tool, given));
  } else if (call.tool->kind == agent::ToolKind::external) {
    recordStart(call, call.draft(waitFor(call, {.kind = PendingKind::external})),
                store::Durability::process);
  } else if (call.tool->delegates()) {
    runAgent(call);
  } else if (call.tool->kind == agent::ToolKind::reader) {
    finish(call, readResult(call));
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
  if (tool.takes_defaults) types::fillDefaults(*tool.parameters, arguments);

  const auto began = Clock::now();
  const loader::Outcome answer = dispatch(run_, bindings_.agent(), dispatchFor(call, arguments));
  const bool lost = answer.status == loader::Status::lost;
  if (answer.status == loader::Status::busy) {
    finish(call, CallOutcome::failed(Ran::no, answer.text()));
  } else if (answer.status == loader::Status::asks) {
    const Json asked = answer.json();
    Pending question = questionIn(call, asked);
    run_.record(call.advance(waitFor(call, std::move(question), field(asked, "state"))));
  } else if (lost && !call.safeToRepeat()) {
    run_.record(call.advance(waitFor(
        call, {.kind = PendingKind::unknown_outcome, .reason = reasonInDoubt(call, answer)})));
  } else if ((lost || answer.in_doubt) && !call.onlyReads()) {
    finish(call, CallOutcome::failed(Ran::unknown, answer.text()), since(began));
  } else if (call.request->hits != 0 && answer.ok()) {
    finish(call, {.ran = Ran::yes, .value = answer.json()}, since(began));
  } else {
    finish(call, outcomeOf(*bindings_.agent(), tool, answer), since(began), &answer);
  }
}

/// A tool's question is stored and shown, so the policies see it as they would a result.
Pending Gate::questionIn(Call& call, const Json& asked) const {
  CallOutcome words{.ran = Ran::yes, .value = Json(textField(asked, "question"))};
  Pending pending{.kind = PendingKind::question,
                  .question = reviewResult(call, words) ? toText(words.value)
                                                        : "(A policy withheld this question.)"};
  if (flagField(asked, "restarts") && !call.safeToRepeat()) {
    pending.reason = "the call had begun, and an answer makes it again from its start";
  }
  return pending;
}

/// The tool's last words are stored with the wait, so the policies see them as they would a result.
std::string Gate::reasonInDoubt(Call& call, const loader::Outcome& answer) const {
  CallOutcome outcome = CallOutcome::failed(Ran::unknown, answer.text());
  return reviewResult(call, outcome) ? "it " + outcome.failure->detail : outcome.failure->detail;
}

Dispatch Gate::dispatchFor(Call& call, const Json& arguments) {
  const agent::Tool& tool = *call.tool;
  const bool searches = tool.kind == agent::ToolKind::search;
  // The intent of a write is synced, so that not even a loss of power can hide that it began.
  const auto record_intent = [this, &call] {
    // It may have waited long for its instance, and only a write is worth a look at the store.
    Inbox& inbox = run_.inbox();
    if (call.request->heard &&
        call.isSupersededBy(call.onlyReads() ? inbox.collect() : inbox.collectLatest()))
      throw Superseded();

    recordStart(call, call.draft(journal::Intent()),
                call.onlyReads() ? store::Durability::process : store::Durability::machine);
  };
  return {.instance = *tool.instance,
          .operation = searches ? "retrieve" : "call",
          .json = callInput(call, arguments),
          .key = call.key,
          .timeout = tool.timeout,
          .safe_to_repeat = call.safeToRepeat(),
          .overlaps = tool.concurrent || (tool.is_recipe && call.onlyReads()),
          .withholds_progress = anySees(bindings_.policies(), Stage::result),
          .before_start = record_intent};
}

void Gate::runAgent(Call& call) {
  if (call.state.phase != CallState::Phase::started) {
    recordStart(call, call.draft(journal::Intent()), store::Durability::process);
  }
  try {
    finish(call, outcomeOf(*bindings_.agent(), *call.tool, askAgent(call)));
  } catch (const Paused&) {
    call.waits_within = true;
  }
}

/// Takes agents through their entries again, like any sub-run, so that a replay checks those and
/// the run knows which plugins it used. An agent that failed is left alone unless it is a replay: a
/// limit may have stopped it, and it must not go on.
void Gate::revisitAgents(std::span<Call> calls) {
  std::vector<Call*> begun;
  for (Call& call : calls) {
    if (!call.tool || !call.tool->delegates()) continue;
    const journal::Result& result = call.state.result;
    const bool started = result.ran || call.state.phase == CallState::Phase::started;
    if (run_.replaying() ? started : result.ran && !result.failed) begun.push_back(&call);
  }
  if (begun.empty()) return;
  runTogether(begun.size(), [&](std::size_t index) {
    Call& call = *begun[index];
    askAgent(call);
    call.state.result.exposed_by = sourcesOf(call.state.result, call.tool, call.within);
  });
}

loader::Outcome Gate::askAgent(Call& call) {
  call.within = *call.exposure;
  if (call.tool->kind == agent::ToolKind::routine) return run_routine_(call);
  const Json arguments = bindings_.complete(*call.tool, call.state.arguments);
  return delegate(run_, bindings_.inner(*call.tool), call.key,
                  std::string(textField(arguments, "task")), call.within);
}

/// Returns false if a policy withholds the result.
bool Gate::markAndReview(Call& call, CallOutcome& outcome) const {
  std::vector<std::string> sources = sourcesBehind(*call.tool, call.within);
  const bool is_routine = call.tool->kind == agent::ToolKind::routine;
  if (!sources.empty() && !is_routine && !holdsWords(*call.tool, outcome)) sources.clear();
  if (call.tool->kind == agent::ToolKind::reader) sources = outcome.exposed_by;
  const bool is_passed = reviewResult(call, outcome);
  outcome.exposed_by = std::move(sources);
  return is_passed;
}

void Gate::finish(Call& call, CallOutcome outcome, Duration took, const loader::Outcome* answer) {
  const CallState& state = call.state;
  // A second try that cannot start says nothing of the first. Told "not run", a model would repeat
  // it.
  if (outcome.ran == Ran::no && state.may_have_run && !call.onlyReads()) {
    outcome = CallOutcome::failed(Ran::unknown,
                                  "it could not be tried again: " + outcome.failure->detail);
  }
  if (outcome.ran == Ran::no && call.tool) run_.budget().releaseCall(call.limited());
  if (call.tool && !markAndReview(call, outcome)) answer = nullptr;
  if (state.edited && outcome.ran != Ran::no) outcome.edited_arguments = editAsShown(call);
  outcome.deeds = std::move(call.deeds);
  if (call.request->hits != 0) outcome.cut_at.reset();  // no model is shown it

  std::vector<store::Blob> blobs;
  if (getsHandle(call, outcome)) {
    outcome.handle = run_.handles().take();
    if (outcome.cut_at) blobs.push_back({model::handleName(outcome.handle), toText(outcome.value)});
  }
  journal::Result result = toEntry(call.tool ? call.tool->name() : state.tool, std::move(outcome));
  result.ms = took;
  Record record = call.draft(std::move(result));
  record.blobs = std::move(blobs);
  if (answer && call.author == Author::caller) {
    handOverBytes(*run_.handle(), call.key, *answer);
  } else if (answer && answer->ok()) {
    run_.files().keep(answer->parts, record);
  }
  call.apply(record);
  run_.record(std::move(record));
  if (state.result.ran && !call.onlyReads()) run_.attempts().addWrite(call.key, state);
}

}  // namespace mortise::run
