// Where one tool call stands. It is only ever changed by an entry, so a run that is resumed and one
// that never stopped see the same thing.
#pragma once

#include <string>
#include <vector>

#include "model/transcript/step.hpp"
#include "run/journal.hpp"
#include "run/report.hpp"

namespace mortise::run {

enum class Verdict { approve, deny, edit, answer, result };
std::string_view nameOf(Verdict verdict);

/// What the model is told.
struct CallResult {
  std::string text;
  bool is_json = false;
  bool failed = false;
  bool ran = false;
  std::vector<model::Image> images;
  std::vector<std::string> found;  ///< the names that `findTools` gave
};

JsonObject toJson(const CallResult& result);

struct CallState {
  enum class Phase { unrecorded, waiting, decided, started, finished };

  Phase phase = Phase::unrecorded;
  std::string tool;
  std::string agent;      ///< the route to the agent that made the call
  Json arguments;         ///< checked, with defaults and without bound values
  bool admitted = false;  ///< the gate passed it, though a person may yet deny it
  bool edited = false;

  Pending pending;  ///< the latest wait
  int waits = 0;
  Verdict verdict = Verdict::deny;
  Json decided;  ///< the reason for a denial, an answer or a result

  CallResult result;

  void apply(std::string_view kind, const Json& body);
};

struct KeyedCall {
  std::string key;
  CallState state;
};

/// Every call of a run, in the order of its first entry.
std::vector<KeyedCall> callsIn(const std::vector<Record>& records);

}  // namespace mortise::run
