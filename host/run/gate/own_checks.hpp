// Checks that only the code behind a type can make, such as the validators of a Pydantic model.
#pragma once

#include <string>

#include "run/gate/dispatch.hpp"
#include "types/validate/validate.hpp"

namespace mortise::run {

struct OwnVerdict {
  types::Faults faults;
  std::string failure;  ///< why the value could not be checked, if so
};

/// Asks with the operation `validate`, which changes nothing. `work` has all but that name.
OwnVerdict askOwnChecks(Run& run, const agent::AgentPtr& agent, Dispatch work);

/// How an answer that fits the agent's `output` fails the checks of the program that loaded the
/// agent. Throws an Error of kind `plugin` if those do not finish.
types::Faults faultsOfOutput(Run& run, const agent::Agent& agent, const std::string& key,
                             const Json& output);

}  // namespace mortise::run
