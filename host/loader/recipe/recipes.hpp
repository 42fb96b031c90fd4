// Tools that need no library: a command, or a request.
#pragma once

#include <memory>

#include "loader/packages/provenance.hpp"
#include "loader/placement.hpp"
#include "loader/plugin.hpp"

namespace mortise::loader {

/// A plugin that runs the recipes of `plugin`, and leaves all else to `library`, which may be null.
/// If there are no recipes, that is `library` itself. Throws an Error of kind `manifest` if a
/// recipe needs a program or a variable that is not there. No command runs once the files of a
/// locked `provenance` have changed.
std::unique_ptr<Plugin> withRecipes(std::unique_ptr<Plugin> library,
                                    const manifest::PluginManifest& plugin,
                                    const Placement& placement, const Json& config,
                                    std::shared_ptr<const Provenance> provenance = nullptr);

}  // namespace mortise::loader
