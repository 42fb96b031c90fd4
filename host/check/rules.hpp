// What an agent's manifest makes of each tool, for an operator to read.
#pragma once

#include <string>
#include <vector>

#include <boost/describe.hpp>

#include "agent/agent.hpp"

namespace mortise::check {

/// Each member is a few words.
struct ToolRules {
  static constexpr std::array required{"tool", "effect", "trust", "approval", "when_exposed"};
  std::string tool;
  std::string effect;
  std::string trust;
  std::string approval;
  std::string when_exposed;  ///< what a call does once the run has read untrusted words
  std::string quota;
  std::string after;
};
BOOST_DESCRIBE_STRUCT(ToolRules, (), (tool, effect, trust, approval, when_exposed, quota, after))

ToolRules rulesOf(const agent::Tool& tool);

/// A line for each tool, of the agent or of one below it, whose calls untrusted words can make
/// wait, with the key that would stop that. It is empty for an agent that has no untrusted source.
std::vector<std::string> explainExposure(const agent::Agent& agent);

}  // namespace mortise::check
