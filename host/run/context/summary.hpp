// Before steps are dropped to fit a window, a model summarises them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "run/conversation.hpp"
#include "run/run.hpp"

namespace mortise::run {

/// The summaries for one reply of a model. Each is journalled under that reply's key.
class Summariser {
 public:
  /// `turns` are the earlier ones in `transcript`. It borrows all that it is given.
  Summariser(Run& run, const agent::Agent& agent, const std::string& key,
             const model::Transcript& transcript, std::span<const TurnStart> turns)
      : run_(run), agent_(agent), key_(key), transcript_(transcript), turns_(turns) {}

  /// The journal has this one, so it is not asked for again.
  void recall(const journal::Summary& summary) { known_.push_back(summary); }

  /// As model::Request::recap, for a request to the model in `role`.
  void recap(const std::string& role, const model::Trim& last, model::Trim& next, std::size_t room,
             std::size_t window);

 private:
  /// The steps that one request summarises.
  struct Chunk {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string text;
  };

  std::vector<Chunk> chunksOf(const model::Trim& last, const model::Trim& next,
                              std::size_t chunk_bytes) const;
  std::string textOf(std::size_t index, std::size_t part_bytes) const;
  journal::Summary summarise(const std::string& role, const Chunk& chunk, const std::string& before,
                             std::size_t bytes);

  Run& run_;
  const agent::Agent& agent_;
  const std::string& key_;
  const model::Transcript& transcript_;
  std::span<const TurnStart> turns_;
  std::vector<journal::Summary> known_;
};

}  // namespace mortise::run
