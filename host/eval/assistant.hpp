#pragma once

#include <string>
#include <vector>

#include "agent/agent.hpp"

namespace mortise::eval {

/// An agent that helps with an evaluation: the judge, or the writer of questions.
struct AssistantSpec {
  std::string name;
  std::vector<std::string> roles;  ///< model roles, best first; with none of them, [model]
  std::string instructions;
  std::string output;  ///< the type of the answer
};

/// An agent that has only the models of `source`, and no tools. It works through ordinary runs, so
/// its replies are validated, corrected and journalled like those of any agent.
agent::AgentPtr loadAssistant(const AssistantSpec& spec, manifest::AgentSource source);

/// The name of the model that an assistant asks.
std::string modelNameOf(const agent::Agent& assistant);

}  // namespace mortise::eval
