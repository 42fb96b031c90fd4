#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "agent/instances/assembly.hpp"
#include "agent/instances/strategies.hpp"
#include "agent/selection/offer.hpp"
#include "agent/selection/tool_index.hpp"
#include "manifest/secrets/masking.hpp"
#include "model/model.hpp"

namespace mortise::agent {

using AgentPtr = std::shared_ptr<const Agent>;

/// A spec, bound to running plugins and to its models. It never changes, and any number of runs may
/// use one at once.
class Agent : public std::enable_shared_from_this<Agent> {
 public:
  /// Throws an Error of kind `manifest` that lists every fault.
  static AgentPtr load(manifest::AgentSource source, const Environment& environment = {});

  /// Adds what is wrong to `findings`, and gives null if those then hold any fault.
  static AgentPtr bind(std::shared_ptr<const AgentSpec> spec, const Environment& environment,
                       Findings& findings);

  /// For `bind`.
  Agent(std::shared_ptr<const AgentSpec> spec, Environment environment, Findings& findings);

  const std::shared_ptr<const AgentSpec>& spec() const { return spec_; }
  const Environment& environment() const { return environment_; }

  const manifest::AgentManifest& manifest() const { return spec_->manifest; }
  const std::string& route() const { return spec_->route; }
  const std::string& snapshot() const { return spec_->snapshot; }

  /// Whether `holds` is true of an MCP server of its own, or of an agent below it.
  bool hasServer(bool (loader::mcp::ServerTools::*holds)() const) const;

  /// The keys that it, and the agents that it has as tools, were given.
  const manifest::Secrets& secrets() const { return secrets_; }

  /// Of its plugins, and those of the agents below it, as they are running now. Sorted.
  std::vector<manifest::Release> releases() const;

  /// What `mortise lock` writes. The agent must have been loaded for that.
  loader::Pins pins() const;

  const std::vector<Diagnostic>& warnings() const { return warnings_; }
  void logWarnings() const;

  const std::vector<Source>& sources() const { return assembly_.sources; }
  const std::vector<Policy>& policies() const { return assembly_.policies; }

  /// The names of the tools, and of the retrievers that are none, whose words are not trusted.
  std::vector<std::string> untrustedSources() const;

  /// The agent's own and its plugins'. It is for RunValues::fill.
  const std::string& instructions() const { return instructions_; }

  const Offer& allTools() const { return *all_tools_; }

  /// The same object for the same choice, for as long as the agent lives. It has `findTools` if,
  /// and only if, it needs a selection.
  const Offer& offer(std::vector<const Tool*> tools) const;

  /// As routineTool, but the same object each time. Throws an Error of kind `usage`.
  const Tool& routine(const std::string& signature, const Json& strategy) const;

  const ToolIndex& toolIndex() const { return *tool_index_; }
  std::size_t maxOffered() const {
    return static_cast<std::size_t>(manifest().limits.tools_offered);
  }

  const Strategy& strategy() const { return strategy_; }
  Strategies& strategies() const { return *strategies_; }

  /// The roles in [models]. The role of [model] is the empty one, and is not listed.
  std::vector<std::string> roles() const;
  const model::Model* findModel(std::string_view role) const;

 private:
  std::shared_ptr<const AgentSpec> spec_;
  Environment environment_;
  Assembly assembly_;
  manifest::Secrets secrets_;
  std::vector<Diagnostic> warnings_;
  std::string instructions_;
  std::map<std::string, model::Model, std::less<>> models_;
  std::optional<ToolIndex> tool_index_;
  std::unique_ptr<Strategies> strategies_;
  Strategy strategy_;
  mutable std::mutex routines_mutex_;
  mutable std::map<std::string, Tool> routines_;  // guarded by routines_mutex_
  mutable OfferCache offers_;
  const Offer* all_tools_ = nullptr;
};

}  // namespace mortise::agent
