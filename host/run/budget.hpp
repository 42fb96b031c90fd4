#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "agent/tool.hpp"
#include "run/report.hpp"

namespace mortise::run {

/// A limit that stands in the way.
struct Limit {
  std::string name;  ///< its key in the manifest
  std::int64_t value = 0;
};

/// What a whole run has used, and may still use. Its branches share it.
class Budget {
 public:
  /// Restores the counters from what the run did before.
  Budget(const manifest::Limits& limits, const std::vector<Record>& records);

  /// Call it with each new entry.
  void count(const journal::Entry& entry);
  Usage usage() const;

  /// Takes a step, or gives the limit because of which the run must now answer.
  std::optional<Limit> reserveStep();

  /// The limit on steps, if none is left.
  std::optional<Limit> checkStep() const;

  /// The limit that a call would break, if any. `reserveCall` also takes the call if there is none.
  std::optional<Limit> checkCall(const agent::Tool& tool);
  std::optional<Limit> reserveCall(const agent::Tool& tool);

  /// The limit that the calls taken so far break, if it has been lowered since.
  std::optional<Limit> recheckCall(const agent::Tool& tool);

  /// Gives back a call that did not run.
  void releaseCall(const agent::Tool& tool);

  /// Set once a call has been refused for `tool_calls`.
  std::optional<Limit> outOfCalls() const;

  /// Throws an Error of kind `limit` if the run's tokens or money are spent.
  void checkSpending() const;

 private:
  std::optional<Limit> limitFor(const agent::Tool& tool, std::int64_t further);

  const manifest::Limits& limits_;
  mutable std::mutex mutex_;  // guards all below
  Usage usage_;
  std::int64_t steps_ = 0;
  std::int64_t calls_ = 0;
  std::map<std::pair<std::string, std::string>, std::int64_t> calls_by_tool_;  // by holder and name
  bool out_of_calls_ = false;
};

}  // namespace mortise::run
