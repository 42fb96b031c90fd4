// Starting an agent's plugins, and checking them and its manifest against each other.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "agent/instances/pool.hpp"
#include "agent/tool.hpp"
#include "loader/packages/package.hpp"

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
  loader::Pins pins;  ///< as a lock would have them now, if one is in use
};

/// What is found wrong while an agent loads.
struct Findings {
  Diagnostics faults;
  std::vector<Diagnostic> warnings;
};

Assembly assemble(const AgentSpec& spec, const Environment& environment, Findings& findings);

/// The value of a setting, with defaults filled in, if it fits `type`.
std::optional<Json> fitted(manifest::Setting setting, const types::Type& type,
                           std::string_view name, Diagnostics& diagnostics);

/// Opens a plugin if the lock, in which `key` names it, allows that.
std::optional<loader::Package> openPackage(const manifest::PluginOrigin& origin,
                                           const loader::Lock& lock, const std::string& key,
                                           Diagnostics& diagnostics,
                                           const loader::Placement& placement = {});

}  // namespace mortise::agent
