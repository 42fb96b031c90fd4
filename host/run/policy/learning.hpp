// What a run takes from its request, its conversation and its results, for the gate to judge later
// calls by. It uses only what is stored, so a resumed run comes to the same verdicts.
#pragma once

#include "run/conversation.hpp"
#include "run/gate/bindings.hpp"
#include "run/policy/exposure.hpp"
#include "run/run.hpp"

namespace mortise::run {

/// Gives the exposure with which the run begins.
Exposure learnFromStart(Run& run, const Bindings& bindings, const Conversation& turns);

struct CallInRun {
  const std::string& run;
  const std::string& key;
  const CallState& state;
};

/// Takes in a finished call, and gives the sources of its words. `tool` is null if it is gone.
/// `exposed` is whether the branch was when it made the call.
std::vector<std::string> learnFromCall(Run& run, const CallInRun& made, const agent::Tool* tool,
                                       bool exposed, const agent::Tool* tool_today = nullptr);

/// Takes in the files that came with an input.
void learnFromAttachments(Run& run, const ShownAttachments& attached);

/// The same for a strategy's search.
std::vector<std::string> learnFromSearch(Run& run, const journal::Retrieval& found,
                                         std::span<const agent::Source* const> sources,
                                         bool exposed);

}  // namespace mortise::run
