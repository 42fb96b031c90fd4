#pragma once

#include "manifest/agent_manifest.hpp"
#include "manifest/toml/table.hpp"

namespace mortise::manifest {

/// The MCP server of [plugins.NAME], if that has a `command` or a `url`.
std::optional<ServerSettings> readServer(const Table& table);

}  // namespace mortise::manifest
