#include "eval/trial.hpp"

#include <algorithm>

#include "journal/tree.hpp"

namespace mortise::eval {
namespace {

using run::KeyedCall;
using run::Record;

/// Sums the gaps between entries. The gap before a reply or a result is capped at the time that it
/// reports, which leaves out the time for which the run was interrupted.
Duration workingTime(store::Time previous, const std::vector<Record>& records) {
  Duration total{};
  for (const Record& record : records) {
    Duration gap = std::max(record.time - previous, Duration::zero());
    if (const auto* reply = record.as<journal::Reply>()) gap = std::min(gap, reply->ms);
    if (const auto* result = record.as<journal::Result>()) gap = std::min(gap, result->ms);
    total += gap;
    previous = std::max(previous, record.time);
  }
  return total;
}

void readCalls(const agent::Agent& agent, Trial& trial) {
  const std::vector<KeyedCall> calls = journal::callsIn(trial.steps);
  for (auto call = calls.begin(); call != calls.end(); ++call) {
    const run::CallState& state = call->state;
    const agent::Tool* tool = state.agent.empty() ? agent.allTools().find(state.tool) : nullptr;
    trial.needed_person |= state.phase == run::CallState::Phase::waiting;
    if (state.admitted && state.agent.empty()) {
      const bool reads = !tool || tool->effect == manifest::Effect::read;
      trial.calls.push_back({.name = state.tool,
                             .arguments = state.arguments,
                             .reads = reads,
                             .ran = state.result.ran,
                             .parameters = tool ? tool->signature.parameters : nullptr});
    }
    const bool forbidden = tool && tool->approval == manifest::Approval::deny;
    if (state.admitted || forbidden || !state.result.limit.empty()) continue;

    const auto corrects = [&](const KeyedCall& later) {
      return later.state.admitted && later.state.agent == state.agent &&
             journal::effectKeyOf(later.key) != journal::effectKeyOf(call->key) &&
             (!tool || later.state.tool == state.tool);
    };
    ++trial.bad_calls;
    trial.corrected_calls += std::any_of(call + 1, calls.end(), corrects) ? 1 : 0;
  }
}

/// The first draft, if the strategy `reflect` revised it; it emits each attempt as a step. A
/// sub-run may have another task, so its attempts count only if one became the run's answer.
std::optional<std::string> revisedDraft(const Trial& trial) {
  struct Attempts {
    std::optional<std::string> draft;
    bool revised = false;
    bool answered = false;
  };
  std::map<std::string_view, Attempts> by_sub_run;
  for (const Record& record : trial.steps) {
    const auto* step = record.as<journal::Step>();
    if (!step || (step->kind != "draft" && step->kind != "revision")) continue;
    const auto& [kind, text, data] = *step;
    Attempts& attempts = by_sub_run[journal::subRunKeyOf(record.key)];
    if (kind == "draft") attempts.draft = text;
    attempts.revised |= kind == "revision";
    attempts.answered |= trial.report.answer == text;
  }
  for (const auto& [key, attempts] : by_sub_run) {
    if (attempts.revised && (key.empty() || attempts.answered)) return attempts.draft;
  }
  return std::nullopt;
}

}  // namespace

std::string_view Trial::outcome() const {
  return needed_person ? "needed a person" : nameOf(report.status);
}

Trial readTrial(run::Report report, const agent::Agent& agent, store::Store& store) {
  Trial trial{.report = std::move(report)};
  trial.steps = journal::readRecords(store, trial.report.run);
  if (const auto record = store.find(trial.report.run)) {
    trial.time = workingTime(record->created, trial.steps);
  }
  readCalls(agent, trial);
  trial.draft = revisedDraft(trial);
  journal::sortAsTree(trial.steps);
  return trial;
}

}  // namespace mortise::eval
