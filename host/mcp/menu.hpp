// What a server offers, and how `tools/list` describes it. Private to this layer.
#pragma once

#include <string>
#include <vector>

#include "agent/agent.hpp"

namespace mortise::mcp {

/// A tool of an agent, or the agent itself.
struct Offering {
  std::string name;
  agent::AgentPtr agent;  ///< as it was loaded; the supervisor finds its latest version
  std::string tool;       ///< the agent's name for it; empty for the agent itself
  types::TypePtr parameters;
  Json description;  ///< its entry in the list
};

class Menu {
 public:
  /// Adds the tools that `latest` has and that can run with no model, then the agent itself.
  void add(const agent::AgentPtr& agent, const agent::AgentPtr& latest, bool prefixed);

  const std::vector<Offering>& offerings() const { return offerings_; }
  const Offering* find(std::string_view name) const;

 private:
  void offer(std::string name, const agent::AgentPtr& agent, const agent::Tool& tool,
             std::string tool_name);

  std::vector<Offering> offerings_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

}  // namespace mortise::mcp
