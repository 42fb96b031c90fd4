// isolation = "process": a library that only workers ever load.
#pragma once

#include <memory>

#include "loader/packages/provenance.hpp"
#include "loader/placement.hpp"
#include "loader/plugin.hpp"

namespace mortise::loader {

/// Starts a worker for the library of `plugin`. An instance that is created from it starts another
/// whenever its own has crashed or hung, or the library's file has been replaced. Throws an Error
/// of kind `manifest` that says why the library cannot be loaded, or the sandbox enforced.
/// A plugin in Python gains the tools that its module declares.
std::shared_ptr<Module> loadIsolated(manifest::PluginManifest& plugin, const Placement& placement,
                                     std::shared_ptr<Provenance> provenance);

}  // namespace mortise::loader
