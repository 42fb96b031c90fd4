// Opening and starting one plugin, MCP server or API. Each function reports what is wrong, and
// gives null or nothing if there is nothing to use.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/instances/pool.hpp"
#include "loader/packages/package.hpp"

namespace mortise::agent {

/// What is found wrong while an agent loads.
struct Findings {
  Diagnostics faults;
  std::vector<Diagnostic> warnings;
};

/// Once there is any fault, the plugin is only opened and checked, since the agent will not run.
std::shared_ptr<const Started> startPlugin(const AgentSpec& spec,
                                           const manifest::InstanceSettings& settings,
                                           const Environment& environment, Findings& findings);

/// Once there is any fault, no server is started.
std::shared_ptr<const Started> startServer(const AgentSpec& spec,
                                           const manifest::InstanceSettings& settings,
                                           Diagnostics& faults);

std::shared_ptr<const Started> startApi(const manifest::InstanceSettings& settings,
                                        const loader::Lock& lock, Diagnostics& faults);

/// The value of a setting, with defaults filled in, if it fits `type`.
std::optional<Json> fitted(manifest::Setting setting, const types::Type& type,
                           std::string_view name, Diagnostics& diagnostics);

/// Opens a plugin if the lock, in which `key` names it, allows that.
std::optional<loader::Package> openPackage(const manifest::PluginOrigin& origin,
                                           const loader::Lock& lock, const std::string& key,
                                           Diagnostics& diagnostics,
                                           const loader::Placement& placement);

/// Instructions that no operator wrote must not be filled with a run's values.
std::string asLiteral(std::string_view instructions);

}  // namespace mortise::agent
