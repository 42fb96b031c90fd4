#pragma once

#include <string>
#include <vector>

#include "agent/tool.hpp"
#include "base/diagnostics.hpp"

namespace mortise::agent {

/// Reports the rules of a manifest that apply to none of `tools`, since the operator would rely on
/// them, and each `after` that could never be met.
void checkPolicy(const manifest::AgentManifest& manifest, const std::vector<Tool>& tools,
                 Diagnostics& diagnostics);

/// Reports each pattern in the instance's `tools` that matches none of `names`.
void checkPatterns(const manifest::InstanceSettings& settings,
                   const std::vector<std::string>& names, Diagnostics& faults);

}  // namespace mortise::agent
