// The keys of an instance that say where its code runs, and what it may use there.
#pragma once

#include <filesystem>

#include "manifest/agent_manifest.hpp"
#include "manifest/toml/table.hpp"

namespace mortise::manifest {

/// Reads `isolation`, `workers`, `env` and `sandbox`. The instance's `server` must have been read.
void readPlacement(const Table& table, InstanceSettings& instance,
                   const std::filesystem::path& folder);

}  // namespace mortise::manifest
