// Tells whether an agent is still the one that an evaluation's stored runs were made by.
#pragma once

#include <string>

#include "agent/agent.hpp"

namespace mortise::eval {

/// A digest of its manifest, variables, prompt files, plugins and tools, of those of its inner
/// agents, and of the host's version. A new key makes no difference, and nor does the data that its
/// tools read, which the runs themselves may change.
std::string identityOf(const agent::Agent& agent);

}  // namespace mortise::eval
