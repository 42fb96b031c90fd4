// The keys of [plugins.NAME] that say where an instance runs: in an MCP server, or in a worker.
#pragma once

#include "manifest/agent_manifest.hpp"
#include "manifest/toml/table.hpp"

namespace mortise::manifest {

/// The MCP server of [plugins.NAME], if that has a `command` or a `url`.
std::optional<ServerSettings> readServer(const Table& table);

/// Reads `isolation`, `env` and `sandbox` from an instance's table.
void readPlacement(const Table& table, InstanceSettings& instance,
                   const std::filesystem::path& folder);

}  // namespace mortise::manifest
