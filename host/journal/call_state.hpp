// Where one tool call stands. Only an entry changes it, so a run that is resumed and one that never
// stopped see the same thing.
#pragma once

#include <string>
#include <vector>

#include "journal/record.hpp"

namespace mortise::journal {

struct CallState {
  enum class Phase { unrecorded, waiting, decided, started, finished };

  Phase phase = Phase::unrecorded;
  std::string tool;
  std::string agent;      ///< the route to the agent that made the call
  Json arguments;         ///< as they were admitted, or edited since
  bool admitted = false;  ///< the gate passed it, though a person may yet deny it
  bool routine = false;   ///< as in CallHeader
  bool edited = false;
  bool may_have_run = false;  ///< it was started, or handed to the run's caller, at some time

  Pending pending;   ///< the latest wait
  Json asker_state;  ///< that came with it
  int waits = 0;
  int unknown_outcomes = 0;  ///< of those waits
  bool over_quota = false;   ///< as of the latest
  Decision decision;         ///< the latest
  Result result;             ///< once it is finished

  /// Whether its latest entry is a decision with this verdict.
  bool isDecided(Verdict verdict) const {
    return phase == Phase::decided && decision.verdict == verdict;
  }

  /// `entry` must be of a call.
  void apply(const Entry& entry);
};

struct KeyedCall {
  std::string key;
  CallState state;
};

/// Every call of a run, in the order of its first entry.
std::vector<KeyedCall> callsIn(const std::vector<Record>& records);

}  // namespace mortise::journal
