#pragma once

#include "loader/outcome.hpp"

namespace mortise::loader::mcp {

/// The result of a `tools/call`, as a plugin would have given it.
Outcome outcomeOf(const Json& result);

}  // namespace mortise::loader::mcp
