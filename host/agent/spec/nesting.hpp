// Loading the agents that an agent has as tools.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "agent/instances/assembly.hpp"
#include "agent/instances/embedder.hpp"

namespace mortise::agent {

/// Whether the variables that `key_env` names must be set. Only a request to a model needs them.
enum class Keys { required, optional };

/// How many agents may stand below the first, one under another, and how many in all.
inline constexpr int max_agent_depth = 4;
inline constexpr std::size_t max_inner_agents = 64;

/// Where an agent that is loading stands among those that have it as a tool.
class Nesting {
 public:
  /// At the top.
  Nesting(manifest::AgentSource source, Keys keys, const Embedder* embedder = nullptr)
      : source_(std::make_shared<manifest::AgentSource>(std::move(source))),
        keys_(keys),
        embedder_(embedder) {}

  /// For an agent that is assembled again, around the instances of its `original` assembly.
  Nesting(manifest::AgentSource source, std::string route, const Assembly& original,
          const Embedder& embedder)
      : Nesting(std::move(source), Keys::optional, &embedder) {
    route_ = std::move(route);
    original_ = &original;
  }

  /// At the top, it gains the text of each inner agent as that is read.
  const manifest::AgentSource& source() const { return *source_; }
  Keys keys() const { return keys_; }
  const Assembly* original() const { return original_; }

  /// Null unless a program embeds the host.
  const Embedder* embedder() const { return embedder_; }

  /// The names of the instances that lead here, such as "researcher/librarian". Empty at the top.
  const std::string& route() const { return route_; }

  /// The agent that an instance names. Gives null after adding its faults to `findings`.
  std::shared_ptr<const Agent> loadInner(const manifest::InstanceSettings& settings,
                                         Findings& findings) const;

 private:
  /// Throws an Error if the manifest cannot be read, or may not be used here.
  Nesting below(const manifest::InstanceSettings& settings) const;

  std::shared_ptr<manifest::AgentSource> source_;
  Keys keys_;
  const Embedder* embedder_;
  std::string route_;
  const Nesting* caller_ = nullptr;
  const Assembly* original_ = nullptr;
};

}  // namespace mortise::agent
