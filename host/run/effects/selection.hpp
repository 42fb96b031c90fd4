// Which tools a model is offered when there are too many. The choice follows from the journal: the
// task's `tools` entry, and the calls since. A new choice empties the server's prompt cache, so it
// is made only when a tool is wanted that is not on offer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "run/effects/task.hpp"
#include "run/gate/outcome.hpp"

namespace mortise::run {

/// Whether the task's tools may come to more than the limit, if only with `askUser`.
bool mayNeedSelection(const Task& task);

/// The names of the tools that the task starts with, the most wanted first.
std::vector<std::string> selectFor(const Task& task, const Cancellation& cancellation);

/// A tool that was called or found is the last to make room for another.
void followCall(const CallState& call, agent::Shortlist& shortlist);

/// What `findTools` gives. It looks among all that `offer` was chosen from.
CallOutcome findTools(const agent::Agent& agent, const agent::Offer& offer, std::string_view query,
                      const Cancellation& cancellation);

}  // namespace mortise::run
