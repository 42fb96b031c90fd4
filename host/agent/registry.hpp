#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "agent/agent.hpp"

namespace mortise::agent {

/// `agent`, or if a server's tools depend on who asks, one with those of this run. Throws an Error
/// if they cannot be had.
AgentPtr forRun(const AgentPtr& agent, const manifest::RunValues& run);

/// Finds the agent for a run. It keeps no agent alive that nobody else holds, and while it loads
/// one, only those who want the same one wait. Any number of threads may use it.
class Registry {
 public:
  /// Gives what a program that embeds the host has added so far.
  using EmbedderSource = std::function<std::shared_ptr<const Embedder>()>;

  explicit Registry(EmbedderSource embedder = {}, bool prefers_workers = false)
      : embedder_(std::move(embedder)), prefers_workers_(prefers_workers) {}

  /// Tells `restore` of a loaded agent, and gives it as its tools are now. Once an MCP server has
  /// changed them, that is another agent with the same plugins running. If the manifest no longer
  /// fits, it warns and gives the last one that did.
  AgentPtr latest(const AgentPtr& agent);

  /// The agent of a stored run: one that is loaded already, if any is. Otherwise it shares each
  /// instance that has not changed with the latest agent of its name, whose plugins keep their
  /// state.
  AgentPtr restore(const std::string& snapshot, Keys keys);

  /// Loads the agent of a stored run with these further overrides, apart from all others.
  AgentPtr restoreApart(const std::string& snapshot,
                        const std::vector<std::string>& overrides) const;

  /// Lets go of what it kept for agents that have been dropped since.
  void sweep();

 private:
  struct Known {
    std::weak_ptr<const Agent> original;
    std::mutex mutex;
    AgentPtr successor;  // guarded by mutex
  };

  std::shared_ptr<Known> remember(const AgentPtr& agent);
  Environment environment(Keys keys) const {
    return {.keys = keys,
            .embedder = embedder_ ? embedder_() : nullptr,
            .prefers_workers = prefers_workers_};
  }

  EmbedderSource embedder_;
  bool prefers_workers_;
  WeakCache<std::pair<std::string, Keys>, const Agent> restored_;

  std::mutex mutex_;                                          // guards all below
  std::map<std::string, std::shared_ptr<Known>> known_;       // by snapshot
  std::map<std::string, std::weak_ptr<InstancePool>> pools_;  // by the agent's name
};

}  // namespace mortise::agent
