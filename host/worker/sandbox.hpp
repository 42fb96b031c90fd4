#pragma once

#include <mortise/json.hpp>

namespace mortise::worker {

/// Confines this process, and all that it starts, for good. `limits` is `{memory?, read?, write?,
/// own, network}`. There must be no other thread yet. Throws an Error if a limit cannot be
/// enforced.
void enterSandbox(const Json& limits);

}  // namespace mortise::worker
