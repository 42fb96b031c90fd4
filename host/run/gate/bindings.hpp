// The parts of an agent that depend on a run's own values.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "run/policy/review.hpp"

namespace mortise::run {

class Bindings {
 public:
  /// Throws an Error of kind `usage` if a context value is missing or does not fit its parameter.
  Bindings(agent::AgentPtr agent, const manifest::RunValues& run, Policies outer = {},
           std::optional<Duration> outer_expiry = {});

  const agent::AgentPtr& agent() const { return agent_; }
  const std::string& instructions() const { return instructions_; }

  /// Those of the agents above it, and then its own.
  Policies policies() const { return policies_; }
  Policies ownPolicies() const { return policies().last(agent_->policies().size()); }

  /// How long a call of the tool waits for approval. If its agent does not say, the one above does.
  std::optional<Duration> expiryOf(const agent::Tool& tool) const {
    return tool.approval_expires ? tool.approval_expires : outer_expiry_;
  }

  /// `arguments` with the bound values added, as the plugin gets them.
  Json complete(const agent::Tool& tool, Json arguments) const;

  /// The same for a person and for the journal, with no value from the environment in it.
  Json shown(const agent::Tool& tool, Json arguments) const;

  /// Those of the agent behind one of this agent's tools.
  const Bindings& inner(const agent::Tool& tool) const;

  /// Those of the agent with this route, at any depth. Null if there is none.
  const Bindings* find(std::string_view route) const;

 private:
  struct Bound {
    JsonObject values;
    JsonObject shown;
  };

  agent::AgentPtr agent_;
  std::vector<HeldPolicy> policies_;
  std::optional<Duration> outer_expiry_;
  std::string instructions_;
  std::map<const agent::Tool*, Bound> bound_;
  std::vector<Bindings> inner_;
};

/// The local date, as YYYY-MM-DD.
std::string today();

}  // namespace mortise::run
