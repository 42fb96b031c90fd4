#include "run/gate/decision.hpp"

#include <algorithm>

#include <mortise/suggest.hpp>

#include "run/gate/gate.hpp"
#include "run/record_json.hpp"

namespace mortise::run {
namespace {

std::vector<Verdict> verdictsFor(PendingKind kind) {
  switch (kind) {
    case PendingKind::approval:
      return {Verdict::approve, Verdict::deny, Verdict::edit};
    case PendingKind::question:
      return {Verdict::answer, Verdict::deny};
    case PendingKind::external:
      return {Verdict::result, Verdict::deny};
    case PendingKind::unknown_outcome:
      return {Verdict::approve, Verdict::result, Verdict::deny};
  }
  return {};
}

void checkVerdict(Verdict verdict, const Pending& pending) {
  const std::vector<Verdict> allowed = verdictsFor(pending.kind);
  if (std::ranges::find(allowed, verdict) != allowed.end()) return;
  std::vector<std::string> names;
  names.reserve(allowed.size());
  for (const Verdict other : allowed) names.emplace_back(nameOf(other));
  throw Error(ErrorKind::conflict, "{} waits as `{}`, which takes one of: {}", pending.tool,
              nameOf(pending.kind), listNames(names));
}

/// An approver starts from the arguments that they were shown, which include the bound ones.
std::string withoutUnchangedBound(const std::string& text, const agent::Tool& tool,
                                  const Json& shown) {
  auto edit = tryParseJson(text);
  if (!edit || !edit->is_object()) return text;
  for (const auto& bound : tool.bind) {
    const Json* value = edit->get_object().if_contains(bound.key());
    if (value && sameJson(*value, field(shown, bound.key()))) edit->get_object().erase(bound.key());
  }
  return writeJson(*edit);
}

Json checkedEdit(const std::string& text, const agent::Tool& tool, const Pending& pending,
                 const Bindings& bindings) {
  types::Reading reading =
      readArguments(bindings, tool, withoutUnchangedBound(text, tool, pending.arguments));
  if (reading.faults.empty()) return std::move(reading.value);
  throw Error(ErrorKind::usage, "the edited arguments of {} are invalid:\n{}", tool.name(),
              types::describe(reading.faults));
}

Json checkedResultValue(const std::string& text, const agent::Tool& tool) {
  const types::Type any;
  const types::Type& type = tool.signature.result ? *tool.signature.result : any;
  types::Reading reading = types::readValue(type, text, types::Repair::off);
  if (reading.faults.empty()) return std::move(reading.value);
  if (auto value = tryParseJson(text); value && faultsOfResult(type, *value).empty())
    return std::move(*value);
  // A shell eats the quotes of a string.
  if (!tryParseJson(text) && types::fits(type, Json(text))) return Json(text);
  throw Error(ErrorKind::usage, "that is not a result of {}:\n{}", tool.name(),
              types::describe(reading.faults));
}

Json decidedValue(const Decision& decision, const CallState& call, const Bindings& top) {
  if (decision.verdict == Verdict::approve) return nullptr;
  if (decision.verdict == Verdict::deny || decision.verdict == Verdict::answer) {
    return Json(decision.text);
  }
  const Pending& pending = call.pending;
  const Bindings* bindings = top.find(call.agent);
  const agent::Tool* tool = bindings ? bindings->agent()->allTools().find(pending.tool) : nullptr;
  if (!tool) throw Error(ErrorKind::conflict, "{} no longer exists; deny the call", pending.tool);
  if (decision.verdict == Verdict::edit)
    return checkedEdit(decision.text, *tool, pending, *bindings);
  return checkedResultValue(decision.text, *tool);
}

/// A person's words are an input, and a value that they give for a tool is a result.
void reviewDecision(const std::shared_ptr<RunHandle>& run, const Bindings& top,
                    const KeyedCall& call, journal::Decision& entry) {
  if (entry.verdict == Verdict::approve || entry.verdict == Verdict::edit || entry.value == "")
    return;
  const Bindings* caller = top.find(call.state.agent);
  Subject subject{.value = entry.value};
  if (entry.verdict == Verdict::result) {
    subject = {.stage = Stage::result,
               .value = entry.value,
               .tool = entry.tool,
               .arguments = call.state.pending.arguments};
  }
  journal::Review found =
      review(run, (caller ? *caller : top).policies(), call.key, std::move(subject));
  if (const auto refusal = refusalIn(found.verdicts)) {
    throw Error(ErrorKind::policy, "the decision was not taken, since {}", *refusal);
  }
  if (found.value) entry.value = std::move(*found.value);
  entry.verdicts = std::move(found.verdicts);
}

}  // namespace

std::optional<Decision> readDecision(const JsonObject& request) {
  using enum Verdict;
  const Json* id = request.if_contains("id");
  std::optional<Decision> decision;
  for (const Verdict verdict : {approve, deny, edit, answer, result}) {
    const Json* value = request.if_contains(nameOf(verdict));
    if (!value) continue;
    if (decision) {
      throw Error(ErrorKind::usage, "give one decision, not both `{}` and `{}`",
                  nameOf(decision->verdict), nameOf(verdict));
    }
    decision = {.id = id ? toText(*id) : "",
                .verdict = verdict,
                .text = verdict == result ? writeJson(*value) : toText(*value)};
  }
  if (id && !decision) {
    throw Error(ErrorKind::usage, "with `id`, give approve, deny, edit, answer or result");
  }
  return decision;
}

KeyedCall findWaiting(const std::string& id, const std::vector<Record>& records) {
  std::vector<KeyedCall> waiting = journal::callsIn(records);
  std::erase_if(
      waiting, [](const KeyedCall& call) { return call.state.phase != CallState::Phase::waiting; });
  if (waiting.empty()) throw Error(ErrorKind::conflict, "the run is not waiting for a decision");
  if (id.empty() && waiting.size() == 1) return waiting.front();

  std::vector<std::string> ids;
  for (const KeyedCall& call : waiting) {
    if (call.state.pending.id == LaterTurns::journalId(id)) return call;
    ids.push_back(fmt::format("{} ({})", call.state.pending.id, call.state.tool));
  }
  if (id.empty()) {
    throw Error(ErrorKind::usage, "several calls wait; pick one with `id` or --id: {}",
                listNames(ids));
  }
  throw Error(ErrorKind::conflict, "{} is not waiting; these are: {}", id, listNames(ids));
}

Record recordDecision(const Decision& decision, const std::vector<Record>& records,
                      const Bindings& bindings, const LaterTurns& later,
                      const std::shared_ptr<RunHandle>& run) {
  const KeyedCall call = findWaiting(decision.id, records);
  const Pending& pending = call.state.pending;
  later.checkSeen(decision.id, pending);
  checkVerdict(decision.verdict, pending);
  if (decision.verdict != Verdict::deny && hasExpired(pending)) {
    throw Error(ErrorKind::conflict,
                "the approval of {} expired at {}; resume with no decision, and it is denied",
                pending.tool, pending.expires);
  }
  journal::Decision entry{.verdict = decision.verdict,
                          .value = decidedValue(decision, call.state, bindings),
                          .by = decision.by};
  entry.tool = pending.tool;
  reviewDecision(run, bindings, call, entry);
  return {call.key, std::move(entry), store::now()};
}

bool hasExpired(const Pending& pending) {
  return !pending.expires.empty() && timeOfIso(pending.expires) <= store::now();
}

std::vector<Record> denyExpired(const std::vector<Record>& records) {
  std::vector<Record> denials;
  for (const auto& [key, call] : journal::callsIn(records)) {
    if (call.phase != CallState::Phase::waiting || !hasExpired(call.pending)) continue;
    journal::Decision entry{.verdict = Verdict::deny, .value = "", .by = "expiry", .expired = true};
    entry.tool = call.pending.tool;
    denials.push_back({key, std::move(entry), store::now()});
  }
  return denials;
}

}  // namespace mortise::run
