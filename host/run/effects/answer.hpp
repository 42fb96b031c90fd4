// What happens between a strategy's end and the run's: its answer is typed, reviewed or asked for
// once more.
#pragma once

#include <string>
#include <string_view>

#include "run/effects/frame.hpp"
#include "run/report.hpp"

namespace mortise::run {

Report failedReport(Failure failure);

Failure limitFailure(const Limit& limit);

/// All that the run has seen, as a text for a model.
std::string describeEvidence(const EvidenceLog& evidence);

/// A strategy that shapes its own answer may not have given it the agent's `output` type.
Report typedAnswer(Run& run, const Task& task, const types::Type& type, std::string answer);

/// Gives the model one more request, with tools off, to answer from what it has.
Report answerAtLimit(Run& run, const Task& task, const EvidenceLog& evidence, OutOfBudget& out);

/// Shows the answer to the agent's own policies. The model is told of a refusal, and answers again
/// with no tools, up to `limits.corrections` times.
Report withAnswerReviewed(Run& run, const Task& task, const EvidenceLog& evidence, Report report,
                          std::string_view name = "answer");

/// A message may come after the last reply that a strategy asks for. Then the model answers once
/// more, with no tools.
Report withMessagesHeard(Run& run, const Task& task, const EvidenceLog& evidence, Report report);

}  // namespace mortise::run
