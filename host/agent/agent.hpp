#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "agent/instances/strategies.hpp"
#include "agent/selection/offer.hpp"
#include "agent/selection/tool_index.hpp"
#include "agent/spec/nesting.hpp"
#include "manifest/secrets/masking.hpp"
#include "model/model.hpp"

namespace mortise::agent {

/// A manifest with its plugins started and its models ready. Any number of runs may use one at
/// once.
class Agent {
 public:
  /// Throws an Error of kind `manifest` that lists every fault.
  static std::shared_ptr<const Agent> load(manifest::AgentSource source, Keys keys);

  /// The same for an agent at any depth. It also adds its faults to `findings`, which starts empty.
  static std::shared_ptr<const Agent> load(const Nesting& nesting, Findings& findings);

  /// An agent never changes. Once an MCP server has changed its tools, this gives another in its
  /// place, with the same plugins running. If the manifest no longer fits, it warns and does not.
  static std::shared_ptr<const Agent> latest(const std::shared_ptr<const Agent>& original);

  Agent(manifest::AgentManifest manifest, const Nesting& nesting, Findings& findings);

  /// How it is reached from the agent that the run began with; see Nesting::route.
  const std::string& route() const { return route_; }

  const manifest::AgentManifest& manifest() const { return manifest_; }

  /// What a run stores of its agent; see `sourceFromSnapshot`.
  const std::string& snapshot() const { return snapshot_; }

  /// The keys that it, and the agents that it has as tools, were given.
  const manifest::Secrets& secrets() const { return secrets_; }

  const std::vector<Diagnostic>& warnings() const { return warnings_; }
  void logWarnings() const;

  const std::vector<Source>& sources() const { return assembly_.sources; }

  /// The agent's own and its plugins'. `${context.NAME}` and `${today}` are left for the run.
  const std::string& instructions() const { return instructions_; }

  const Offer& allTools() const { return *all_tools_; }

  /// The same object for the same choice, for as long as the agent lives. It has `findTools` if,
  /// and only if, it needs a selection.
  const Offer& offer(std::vector<const Tool*> tools) const;

  const ToolIndex& toolIndex() const { return *tool_index_; }
  std::size_t maxOffered() const {
    return static_cast<std::size_t>(manifest_.limits.tools_offered);
  }

  const Strategy& strategy() const { return strategy_; }
  Strategies& strategies() const { return *strategies_; }

  /// The roles in [models]. The role of [model] is the empty one, and is not listed.
  std::vector<std::string> roles() const;
  const model::Model* findModel(std::string_view role) const;

 private:
  bool outdated() const;

  manifest::AgentManifest manifest_;
  std::string route_;
  Assembly assembly_;
  std::string snapshot_;
  manifest::Secrets secrets_;
  std::vector<Diagnostic> warnings_;
  std::string instructions_;
  std::map<std::string, model::Model, std::less<>> models_;
  std::optional<ToolIndex> tool_index_;
  std::unique_ptr<Strategies> strategies_;
  Strategy strategy_;
  const Offer* all_tools_ = nullptr;

  Embedder embedder_;  // only its models, which a successor needs too
  mutable std::mutex successor_mutex_;
  mutable std::shared_ptr<const Agent> successor_;  // guarded by successor_mutex_

  mutable std::mutex offers_mutex_;
  mutable std::map<std::vector<const Tool*>, Offer> offers_;  // guarded by offers_mutex_
};

using AgentPtr = std::shared_ptr<const Agent>;

manifest::AgentSource sourceFromSnapshot(std::string_view snapshot);

}  // namespace mortise::agent
