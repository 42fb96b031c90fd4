#pragma once

#include "manifest/plugin_manifest.hpp"

namespace mortise::manifest {

/// A tool that code declares, where a plugin.toml would: the input of the embedding operation
/// `tool`, which a plugin in Python sends too. Throws an Error of kind `usage`.
ToolDeclaration readDeclaredTool(const Json& input);

}  // namespace mortise::manifest
