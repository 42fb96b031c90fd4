#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "run/run.hpp"

namespace mortise::run {

inline constexpr std::int64_t default_hits = 5;

struct Query {
  std::string text;
  std::int64_t top = default_hits;
  std::vector<const agent::Source*> sources;
  std::map<const agent::Source*, journal::Result> gated;  ///< those that the gate has dealt with
};

/// The input of a retriever's `retrieve`.
std::string retrieveInput(std::string_view query, std::int64_t top);

/// Asks all the sources at once. Hits are merged by rank, without
/// duplicates. A source that fails is named, and the rest still answer.
journal::Retrieval retrieve(Run& run, const agent::AgentPtr& agent, const std::string& key,
                            const Query& query);

/// What one retriever answered. The hits have no source yet.
std::vector<journal::Hit> readHits(const loader::Outcome& outcome);

/// As the result of a search tool.
std::string describeHits(std::span<const journal::Hit> hits);

}  // namespace mortise::run
