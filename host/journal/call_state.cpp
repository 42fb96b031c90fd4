#include "journal/call_state.hpp"

#include <unordered_map>

namespace mortise::journal {

void CallState::apply(const Entry& entry) {
  if (phase == Phase::unrecorded) {
    const CallHeader& header = *callHeaderOf(entry);
    tool = header.tool;
    agent = header.agent;
    arguments = header.arguments;
    admitted = header.admitted;
    routine = header.routine;
  }
  if (const auto* wait = std::get_if<Wait>(&entry)) {
    phase = Phase::waiting;
    pending = wait->pending;
    asker_state = wait->state;
    ++waits;
    unknown_outcomes += pending.kind == PendingKind::unknown_outcome ? 1 : 0;
    over_quota = wait->over_quota;
    may_have_run |= pending.kind == PendingKind::external;
  } else if (const auto* decided = std::get_if<Decision>(&entry)) {
    phase = Phase::decided;
    decision = *decided;
    if (decision.verdict == Verdict::edit) arguments = decision.value;
    edited |= decision.verdict == Verdict::edit;
  } else if (std::holds_alternative<Intent>(entry)) {
    phase = Phase::started;
    may_have_run = true;
  } else {
    phase = Phase::finished;
    result = std::get<Result>(entry);
  }
}

std::vector<KeyedCall> callsIn(const std::vector<Record>& records) {
  std::vector<KeyedCall> calls;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const Record& record : records) {
    if (!callHeaderOf(record.entry)) continue;
    const auto [position, is_new] = positions.emplace(record.key, calls.size());
    if (is_new) calls.push_back({.key = record.key});
    calls[position->second].state.apply(record.entry);
  }
  return calls;
}

}  // namespace mortise::journal
