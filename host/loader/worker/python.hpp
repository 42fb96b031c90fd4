// A plugin in Python. Its worker is sdk/python/mortise/_worker.py, which speaks as channel.hpp
// says.
#pragma once

#include <string>

#include "base/system/process.hpp"
#include "loader/placement.hpp"
#include "loader/plugin.hpp"

namespace mortise::loader {

/// Throws an Error of kind `manifest` if there is no Python to run it.
ProcessOptions pythonWorkerFor(const manifest::PluginManifest& plugin, const Placement& placement);

/// What a worker said of its tools, but for the lines that they are on, which an edit may change.
std::string withoutPlaces(const Outcome& described);

/// Asks the plugin's worker for its tools. Throws an Error of kind `manifest` if one is faulty.
void addPythonTools(manifest::PluginManifest& plugin, Plugin& worker);

}  // namespace mortise::loader
