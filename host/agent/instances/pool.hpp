// Where an agent's running plugins come from.
#pragma once

#include <memory>
#include <string>

#include "agent/instances/embedder.hpp"
#include "agent/spec/agent_spec.hpp"
#include "base/concurrency/weak_cache.hpp"
#include "loader/mcp/client.hpp"
#include "loader/packages/provenance.hpp"

namespace mortise::agent {

/// A plugin, an API or an MCP server that is running.
struct Started {
  manifest::PluginManifest plugin;
  std::shared_ptr<loader::Instance> instance;            ///< null if all its tools are external
  std::shared_ptr<const loader::Provenance> provenance;  ///< of a plugin
  std::optional<loader::mcp::ServerTools> server;
  std::map<std::string, std::string>
      skipped;  ///< why each of these operations of an API is no tool
};

/// Two instances with the same key are one. It has the names of the agent and the instance, so that
/// no two of them share state, and all the settings that reach the plugin.
using InstanceKey = std::string;
InstanceKey keyOf(const AgentSpec& spec, const manifest::InstanceSettings& settings);

/// An instance runs for as long as an agent holds it.
using InstancePool = WeakCache<InstanceKey, const Started>;

/// Whether the variables that `key_env` names must be set. Only a request to a model needs them.
enum class Keys { required, optional };

/// All that a spec is bound to. With a new pool, every plugin starts afresh.
struct Environment {
  Keys keys = Keys::required;
  std::shared_ptr<const Embedder> embedder;  ///< null unless a program embeds the host
  std::shared_ptr<InstancePool> pool = std::make_shared<InstancePool>();
  std::optional<manifest::RunValues> run;  ///< if it is bound for one run, whose tools are its own
  bool prefers_workers = false;            ///< as in loader::Placement
};

}  // namespace mortise::agent
