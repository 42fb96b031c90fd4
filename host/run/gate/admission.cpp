// The gate's checks, which all come before anything in the step runs.
#include <algorithm>
#include <ranges>

#include <mortise/text.hpp>

#include "run/gate/gate.hpp"
#include "run/gate/own_checks.hpp"
#include "run/messages.hpp"

namespace mortise::run {
namespace {

using journal::Refusal;
using manifest::Approval;

/// Whether a call that passed the gate in an earlier job is yet to be started, for the first time
/// or again.
bool isYetToStart(const Call& call) {
  const CallState& state = call.state;
  if (state.phase == CallState::Phase::waiting) return state.pending.kind == PendingKind::approval;
  if (state.phase == CallState::Phase::started) return call.safeToRepeat();
  return state.isDecided(Verdict::approve) || state.isDecided(Verdict::edit) ||
         (state.isDecided(Verdict::answer) && call.askedByTool());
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
  if (tool.takes_defaults) types::fillDefaults(*tool.signature.parameters, reading.value);
  // The validator's own words could give a bound value away.
  if (!tool.bind.empty() &&
      !types::fits(*tool.parameters, bindings.complete(tool, reading.value))) {
    reading.faults = {.first = {{.message = "they do not go with the tool's settings"}},
                      .count = 1};
  }
  return reading;
}

/// Holds the calls that were admitted before a pause to today's policy.
void Gate::reconsider(std::span<Call> calls) {
  // From the last, so that a lowered limit leaves the first of them their places.
  for (Call& call : std::views::reverse(calls)) {
    if (!call.tool_today || !isYetToStart(call)) continue;
    if (call.approvalFor(bindings_.complete(*call.tool, call.state.arguments)) == Approval::deny) {
      finish(call, CallOutcome::forbidden());
    } else if (const auto limit = run_.budget().recheckCall(call.limited())) {
      finish(call, CallOutcome::pastLimit(*limit));
    }
  }
}

/// Decides about every call of the step before any of them runs, so that a person sees all that
/// they are asked at once.
void Gate::admit(std::span<Call> calls, Author author) {
  const bool by_model = author == Author::model || author == Author::constrained_model;
  std::vector<Record> entries;
  bool first_to_run = true;
  for (std::int64_t position = 0; Call & call : calls) {
    const bool within_step = !by_model || position++ < run_.limits().tool_calls_per_step;
    if (call.state.phase == CallState::Phase::unrecorded) {
      call.header = {.tool = call.tool ? call.tool->name() : call.request->name,
                     .asked = call.request->arguments,
                     .agent = bindings_.agent()->route(),
                     .routine = call.tool && call.tool->kind == agent::ToolKind::routine};
      types::Reading reading;
      if (call.tool) reading = readArguments(bindings_, *call.tool, call.request->arguments);
      if (auto earlier = earlierResult(call, reading)) {
        call.header.arguments = std::move(reading.value);
        entries.push_back(call.advance(std::move(*earlier)));
        run_.attempts().addWrite(call.key, call.state);
        continue;
      }
      if (auto refused = screen(call, std::move(reading), within_step, first_to_run)) {
        entries.push_back(call.advance(toEntry(call.header.tool, std::move(*refused))));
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

/// What an earlier attempt at the task got from the same write, if it made that.
std::optional<journal::Result> Gate::earlierResult(Call& call,
                                                   const types::Reading& reading) const {
  // An agent is asked again, since its own writes pass the gate.
  if (!call.tool || call.onlyReads() || call.tool->agent || !run_.attempts().any())
    return std::nullopt;
  // An MCP server is sent no defaults, but leaving one out means the same as giving it.
  const auto with_defaults = [&type = *call.tool->signature.parameters](Json arguments) {
    if (types::fits(type, arguments)) types::fillDefaults(type, arguments);
    return arguments;
  };
  const auto is_same = [&, own = with_defaults(reading.value)](const Json& other) {
    return sameJson(with_defaults(other), own);
  };
  if (run_.attempts().isInOtherTurn(call.header, is_same)) {
    call.doubts.emplace_back("another turn of the conversation has made the same call");
  }
  const auto earlier =
      run_.attempts().find(call.key, call.header, is_same, call.author == Author::strategy);
  if (!earlier || !reading.faults.empty()) return std::nullopt;
  if (earlier->by_other_agent) {
    call.doubts.emplace_back("another agent made the same call earlier in this run");
    return std::nullopt;
  }
  if (!earlier->overtaken || !call.tool->idempotent) return toRepeatedEntry(earlier->result);

  // Such a tool may well set something, and then the earlier call no longer holds.
  call.doubts.emplace_back(
      "the same call was made earlier in this run, and then one with other arguments");
  return std::nullopt;
}

/// Gives the call's refusal, or else admits it and reserves its share of the limits.
std::optional<CallOutcome> Gate::screen(Call& call, types::Reading reading, bool within_step,
                                        bool first_to_run) {
  const std::string& name = call.request->name;
  const std::string& text = call.request->arguments;
  if (!call.tool) {
    return CallOutcome::refused(
        Refusal::unknown_tool,
        messages::unknownTool(name, *call.offer, bindings_.agent()->allTools()));
  }

  const agent::Tool& tool = *call.tool;
  const manifest::Limits& limits = run_.limits();
  if (!within_step)
    return CallOutcome::pastLimit({"tool_calls_per_step", limits.tool_calls_per_step});
  // It comes before the arguments, so that the model does not mend a call that could never run.
  if (const auto limit = run_.budget().checkCall(call.limited()))
    return CallOutcome::pastLimit(*limit);

  if (!reading.faults.empty()) {
    return CallOutcome::refused(Refusal::invalid_arguments,
                                messages::invalidArguments(tool, reading.faults));
  }
  if (auto refusal = tool.validates ? askTool(call, reading.value) : std::nullopt) return refusal;
  // A loop in a strategy or a program may well meet the same value in many rows.
  if (first_to_run && call.author != Author::strategy &&
      repeats_.count(tool.name(), reading.value) >= limits.repeats) {
    return CallOutcome::pastLimit({"repeats", limits.repeats});
  }
  if (auto refusal = applyRules(call, reading.value)) return refusal;
  // Another branch may have taken the last call since the check above.
  if (const auto limit = run_.budget().reserveCall(call.limited()))
    return CallOutcome::pastLimit(*limit);

  if (name != tool.name()) reading.repairs.emplace_back("dropped `functions.` from the name");
  if (writeJson(reading.value) == text) call.header.asked.reset();
  call.header.repairs = std::move(reading.repairs);
  call.header.admitted = call.state.admitted = true;
  call.header.arguments = reading.value;
  call.state.arguments = std::move(reading.value);
  return std::nullopt;
}

/// The tool's own checks come before any approval, so that no person is asked about a bad call.
std::optional<CallOutcome> Gate::askTool(const Call& call, const Json& arguments) {
  const agent::Tool& tool = *call.tool;
  const JsonObject input{{"tool", tool.own_name},
                         {"arguments", bindings_.complete(tool, arguments)}};
  auto [faults, failure] = askOwnChecks(run_, bindings_.agent(),
                                        {.instance = *tool.instance,
                                         .json = writeJson(input),
                                         .key = call.key,
                                         .timeout = tool.timeout,
                                         .overlaps = tool.concurrent});
  if (!failure.empty()) return CallOutcome::failed(Ran::no, std::move(failure));
  if (faults.empty()) return std::nullopt;
  for (types::Fault& fault : faults.first) {
    // A validator's words could give a bound value away.
    const auto* name = fault.path.empty() ? nullptr : std::get_if<std::string>(&fault.path.front());
    if (name != nullptr && tool.bind.contains(*name))
      fault = {.message = "they do not go with the tool's settings"};
  }
  return CallOutcome::refused(Refusal::invalid_arguments, messages::invalidArguments(tool, faults));
}

/// The entry with which a call waits for a person, if it must before anything in the step runs.
std::optional<Record> Gate::waitFirst(Call& call) const {
  const CallState& state = call.state;
  // An intent with no result means that the host died while the tool ran.
  if (state.phase == CallState::Phase::started && !call.safeToRepeat()) {
    return call.advance(waitFor(
        call, {.kind = PendingKind::unknown_outcome, .reason = "the host stopped while it ran"}));
  }
  if (state.phase != CallState::Phase::unrecorded) return std::nullopt;

  if (call.tool->kind == agent::ToolKind::question) {
    return call.advance(
        waitFor(call, {.kind = PendingKind::question,
                       .question = std::string(textField(state.arguments, "question"))}));
  }
  const bool asks =
      call.approvalFor(bindings_.complete(*call.tool, state.arguments)) == Approval::ask;
  if (!asks && call.doubts.empty()) return std::nullopt;
  return call.advance(
      waitFor(call, {.kind = PendingKind::approval, .reason = join(call.doubts, "; also, ")}));
}

}  // namespace mortise::run
