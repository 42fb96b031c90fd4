#pragma once

#include <string_view>

#include "manifest/agent_manifest.hpp"
#include "manifest/toml/table.hpp"

namespace mortise::manifest {

/// Declares the type `Model`, for the shape of an agent's manifest.
std::string_view modelShape();

/// Reads [model] and [models.ROLE]. A role inherits from [model] what it leaves out, except
/// `fallback`, what belongs to a server if it is on another, and the price of another model.
void readModels(const Table& root, AgentManifest& manifest);

}  // namespace mortise::manifest
