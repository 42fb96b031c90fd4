#pragma once

#include "agent/spec/agent_spec.hpp"
#include "agent/tool.hpp"

namespace mortise::agent {

/// Whether a table of [tools] is for the tool of this name.
bool isTableOf(const manifest::ToolSettings& table, const std::string& tool);

/// Applies all that the manifest says of a tool, and reports what does not suit its signature. From
/// the weakest, that is [approval], its instance, each pattern that matches, and its own table.
void applyPolicy(const manifest::AgentManifest& manifest, Tool& tool, Diagnostics& diagnostics);

/// A tool of a run that began under an earlier text of its manifest, with the policy that `now`
/// gives it, and the lower of the two `max_calls` and quotas. It is denied if the agent no longer
/// has it, or if a value that was the model's to choose has been bound since.
Tool underPolicyOf(const AgentSpec& now, const Tool& tool);

/// `stored`, with each limit on what a run may use lowered to that of `now`.
manifest::Limits stricterOf(manifest::Limits stored, const manifest::Limits& now);

}  // namespace mortise::agent
