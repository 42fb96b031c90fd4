#pragma once

#include <memory>

#include "loader/plugin.hpp"

namespace mortise::loader {

/// A strategy in the host's process that can be given up on. Its `run` has a pooled thread, and
/// each of its requests is handed to the caller's thread. So once the run is cancelled, the caller
/// can leave with the status `lost`, and a strategy that wakes later touches nothing of the run.
std::unique_ptr<Plugin> withRelay(std::unique_ptr<Plugin> strategy);

}  // namespace mortise::loader
