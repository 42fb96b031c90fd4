// For an agent that has more tools than its model may be offered.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/detail/ranking.hpp>

#include "agent/selection/offer.hpp"
#include "base/concurrency/cancellable_mutex.hpp"
#include "model/model.hpp"

namespace mortise::agent {

/// Ranks an agent's tools. Any number of threads may ask at once; the first does the indexing.
class ToolIndex {
 public:
  /// It borrows both. `embedder` may be null.
  ToolIndex(const std::vector<Tool>& tools, const model::Model* embedder)
      : tools_(tools), embedder_(embedder) {}

  /// The names of up to `top` tools of `pool` that bear on `query`, the best first. If the embedder
  /// fails, it warns and goes by words alone. Throws what Cancellation::check throws.
  std::vector<std::string> rank(const Offer& pool, std::string_view query, std::size_t top,
                                const Cancellation& cancellation) const;

 private:
  using Vectors = std::vector<std::vector<float>>;

  std::vector<double> scoreWords(std::string_view query) const;
  std::optional<std::vector<double>> scoreMeaning(std::string_view query,
                                                  const Cancellation& cancellation) const;
  const Vectors& vectors(const Cancellation& cancellation) const;

  const std::vector<Tool>& tools_;
  const model::Model* embedder_;

  mutable std::once_flag indexed_;
  mutable std::optional<TermIndex> index_;
  mutable CancellableMutex embedding_;
  mutable Vectors vectors_;  // set once, under embedding_
};

/// The tools that one transcript wants, the most wanted first. A copy goes its own way.
class Shortlist {
 public:
  Shortlist() = default;
  explicit Shortlist(std::vector<std::string> wanted) : wanted_(std::move(wanted)) {}

  const std::vector<std::string>& wanted() const { return wanted_; }

  /// Puts these first. The choice changes only if one of them was not in it.
  void favour(const std::vector<std::string>& names);

  /// `pool`, unless that needs a selection. Otherwise at most `limit` of it, in its order: those
  /// that are pinned, and the most wanted. That lives until this list makes another choice.
  const Offer& choose(const Offer& pool, std::size_t limit);

 private:
  std::vector<std::string> wanted_;
  std::shared_ptr<const Offer> chosen_;
};

}  // namespace mortise::agent
