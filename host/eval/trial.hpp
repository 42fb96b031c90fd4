// One agent's attempt at one question, as its journal tells it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "eval/scoring.hpp"
#include "journal/journal.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::eval {

struct Trial {
  run::Report report;
  Duration time{};  ///< not counting an interruption
  bool needed_person = false;

  std::vector<MadeCall> calls;  ///< the agent's own that passed the gate, approved or not
  int bad_calls = 0;            ///< refused for their name or arguments
  int corrected_calls = 0;      ///< of those, made properly in a later step

  std::optional<std::string> draft;  ///< the first answer, if reflection then revised it

  bool right = false;
  bool draft_right = false;
  std::optional<int> wrong_calls;  ///< that ran; known only if the question lists its calls
  std::optional<double> f1;
  std::string verdict;    ///< the judge's reason, or why it gave none
  bool unjudged = false;  ///< the judge gave no verdict
  run::Usage judging;

  std::vector<run::Record> steps;  ///< as a tree; kept only if they are wanted

  /// The run's status, or "needed a person".
  std::string_view outcome() const;
};

/// Builds a trial from the run's journal. The caller fills in the scores.
Trial readTrial(run::Report report, const agent::Agent& agent, store::Store& store);

}  // namespace mortise::eval
