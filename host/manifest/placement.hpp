#pragma once

#include "manifest/agent_manifest.hpp"
#include "manifest/toml/table.hpp"

namespace mortise::manifest {

/// Reads `isolation`, `env` and `sandbox` from an instance's table.
void readPlacement(const Table& table, InstanceSettings& instance,
                   const std::filesystem::path& folder);

}  // namespace mortise::manifest
