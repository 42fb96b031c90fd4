// Starting mortise-worker, which puts a sandbox on itself and then serves a library or becomes
// another program.
#pragma once

#include "base/system/process.hpp"
#include "loader/placement.hpp"

namespace mortise::loader {

// These throw an Error of kind `manifest` if mortise-worker is not installed.

/// A worker for the library of `plugin`.
ProcessOptions workerFor(const manifest::PluginManifest& plugin, const Placement& placement);

/// `program` within `sandbox`, to which its own folder is added for reading.
ProcessOptions confined(ProcessOptions program, const manifest::Sandbox& sandbox);

/// Throws an Error of kind `manifest` unless this machine can enforce `sandbox`.
void requireEnforceable(const manifest::Sandbox& sandbox);

bool limitsAnything(const manifest::Sandbox& sandbox);

}  // namespace mortise::loader
