// Each run stores its manifest, so a key that is written there for a plugin would be stored too.
#pragma once

#include "manifest/toml/table.hpp"

namespace mortise::manifest {

/// Reports each one in a strategy's options, a `config`, a `bind` or an MCP server's `command`.
void refuseKeysForPlugins(const Table& root);

}  // namespace mortise::manifest
