// Starting an agent's plugins, and checking them and its manifest against each other.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/tool.hpp"
#include "loader/mcp/client.hpp"
#include "loader/package.hpp"

namespace mortise::agent {

/// All that an agent's instances bring.
struct Assembly {
  std::vector<Tool> tools;
  std::vector<Source> sources;
  std::vector<std::string> instructions;
  std::map<std::string, loader::mcp::ServerTools> servers;  ///< by instance
};

/// What is found wrong while an agent loads.
struct Findings {
  Diagnostics faults;
  std::vector<Diagnostic> warnings;
};

class Nesting;

Assembly assemble(const manifest::AgentManifest& manifest, const Nesting& nesting,
                  Findings& findings);

/// The value of a setting, with defaults filled in, if it fits `type`.
std::optional<Json> fitted(manifest::Setting setting, const types::Type& type,
                           std::string_view name, Diagnostics& diagnostics);

/// Opens the plugin at `path`, or with none, the one that is found by its name.
std::optional<loader::Package> openPackage(const manifest::Reference& plugin,
                                           const std::optional<std::filesystem::path>& path,
                                           Diagnostics& diagnostics,
                                           const loader::Placement& placement = {});

}  // namespace mortise::agent
