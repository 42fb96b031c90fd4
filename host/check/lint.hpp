// What is known to confuse models. docs/writing-tools.md explains each rule.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.hpp"
#include "manifest/plugin_manifest.hpp"

namespace mortise::agent {
class Agent;
}

namespace mortise::check {

struct Rule {
  std::string_view name;
  std::string_view reason;
};

struct Warning {
  Rule rule;
  std::string tool;  ///< empty if it is about no one tool
  Diagnostic diagnostic;
};

// A manifest can silence a rule with the comment `# check: allow RULE [in TOOL]`.

std::vector<Warning> lint(const manifest::PluginManifest& plugin);

/// Lints the agent's tools as the model sees them, with the operator's approvals and bindings.
std::vector<Warning> lint(const agent::Agent& agent);

}  // namespace mortise::check
