// The keys of an instance that name something outside: an MCP server, an API or a download.
#pragma once

#include <filesystem>
#include <optional>

#include "manifest/agent_manifest.hpp"
#include "manifest/toml/table.hpp"

namespace mortise::manifest {

/// Each gives nothing if the instance is of another kind.
std::optional<ServerSettings> readServer(const Table& table);
std::optional<OpenApiSettings> readOpenApi(const Table& table, const std::filesystem::path& folder);

void readSource(const Table& table, PluginOrigin& origin);

}  // namespace mortise::manifest
