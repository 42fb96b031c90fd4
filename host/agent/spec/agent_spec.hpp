// What an agent is, with nothing started.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "loader/packages/lock.hpp"
#include "manifest/agent_manifest.hpp"

namespace mortise::agent {

/// How many agents may stand below the first, one under another, and how many in all.
inline constexpr int max_agent_depth = 4;
inline constexpr std::size_t max_inner_agents = 64;

/// A manifest, with those of the agents that it has as tools. It never changes.
struct AgentSpec {
  manifest::AgentManifest manifest;

  /// The names of the instances that lead here, such as "researcher/librarian". Empty at the top.
  std::string route;

  loader::Lock lock;

  /// By instance. One whose manifest cannot be read is missing.
  std::map<std::string, std::shared_ptr<const AgentSpec>> inner;

  /// The texts of all these manifests, as a run stores them. Only the top has it.
  std::string snapshot;
};

/// Gives all that is sound, so that the plugins can be checked too and every fault reported at
/// once. Throws an Error of kind `manifest` if the text at the top is not TOML.
std::shared_ptr<const AgentSpec> readSpec(manifest::AgentSource source, Diagnostics& faults);

manifest::AgentSource sourceFromSnapshot(std::string_view snapshot);

/// The spec as its file reads now, with the same overrides. Null if there is no such file. Throws
/// an Error of kind `manifest` if it is faulty.
std::shared_ptr<const AgentSpec> readSpecAgain(const AgentSpec& spec);

}  // namespace mortise::agent
