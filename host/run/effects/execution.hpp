#pragma once

#include "run/effects/task.hpp"
#include "run/policy/exposure.hpp"
#include "run/report.hpp"

namespace mortise::run {

/// Runs the agent's strategy from the top until it answers, pauses or is stopped, and says how the
/// run then stands. It first gets the conversation so far from `earlier`, which may wait and may
/// throw. Only a replay throws in turn, and only EndOfJournal.
Report execute(Run& run, const Bindings& bindings, const std::function<Conversation()>& earlier);

/// Has an agent that is another's tool do a task, as a sub-run under the call's `key`. Running out
/// of steps or calls is its failure, which leaves the run's last request to the agent at the top.
/// It throws what else stopped it: an Error, Paused or EndOfJournal. `exposure` is what it starts
/// with, and gains all that it reads, however it stops.
loader::Outcome delegate(Run& run, const Bindings& bindings, const std::string& key,
                         std::string text, Exposure& exposure);

}  // namespace mortise::run
