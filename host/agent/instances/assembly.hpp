// Gathering the tools of an agent's instances, and checking them and its manifest against each
// other.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "agent/instances/starting.hpp"
#include "agent/tool.hpp"

namespace mortise::agent {

/// All that an agent's instances bring.
struct Assembly {
  std::vector<Tool> tools;
  std::list<Tool> unoffered;  ///< the search tools that no model gets
  std::vector<Source> sources;
  std::vector<Policy> policies;
  std::vector<std::string> instructions;
  std::vector<loader::mcp::ServerTools> servers;        ///< with the lists that `tools` came from
  std::vector<std::shared_ptr<const Started>> started;  ///< which keeps them in the pool
  loader::Pins pins;         ///< as a lock would have them now, if one is in use
  bool lacks_tools = false;  ///< because of a fault, which has been reported
};

Assembly assemble(const AgentSpec& spec, const Environment& environment, Findings& findings);

}  // namespace mortise::agent
