#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "manifest/secrets/tokens.hpp"
#include "serve/settings.hpp"

namespace mortise::serve {

/// All that a service reads from files. It never changes: a reload makes another.
struct ServiceConfig {
  /// Throws an Error that lists the faults of every file.
  explicit ServiceConfig(const Settings& settings);

  std::map<std::string, agent::AgentPtr, std::less<>> agents;
  std::vector<manifest::Token> tokens;
};

/// The names of the context values that a run of `agent` cannot start without.
std::set<std::string> neededContext(const agent::Agent& agent);

}  // namespace mortise::serve
