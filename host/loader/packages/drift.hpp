#pragma once

#include "loader/plugin.hpp"
#include "manifest/plugin_manifest.hpp"

namespace mortise::loader {

/// Reports where the manifest promises something other than what the library was built for.
void checkDrift(const manifest::PluginManifest& manifest, Plugin& library,
                Diagnostics& diagnostics);

}  // namespace mortise::loader
