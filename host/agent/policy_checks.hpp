#pragma once

#include <vector>

#include "agent/tool.hpp"
#include "base/diagnostics.hpp"

namespace mortise::agent {

/// Reports the rules of a manifest that apply to none of `tools`, since the operator would rely on
/// them, and each `after` that could never be met.
void checkPolicy(const manifest::AgentManifest& manifest, const std::vector<Tool>& tools,
                 Diagnostics& diagnostics);

}  // namespace mortise::agent
