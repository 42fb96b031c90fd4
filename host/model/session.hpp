#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "model/apis/quirks.hpp"
#include "model/client/step_cache.hpp"
#include "model/reply.hpp"

namespace mortise::model {

/// The size of a prompt, and the tokens that the server counted in it.
struct TokenCount {
  std::int64_t bytes = 0;
  std::int64_t tokens = 0;
};

/// How requests to a model must be made, as far as its replies and refusals have shown.
struct Adaptations {
  bool constrained = false;  ///< the model has no tools
  Quirks quirks;
  std::vector<std::string> dropped;  ///< the keys of `extra` that it rejected
  std::size_t max_bytes = 0;         ///< if not 0, longer requests are likely to be refused
  std::int64_t max_output = 0;       ///< if not 0, the most tokens that may be asked for
  TokenCount latest;
};

/// What one run has learnt about one model. The branches of the run share it.
class Session {
 public:
  /// Call it with each of the model's replies, whether new or from the journal.
  void learn(const Reply& reply);

  /// The run has turned from this model to its fallback, and does not come back.
  void giveUp() { given_up_ = true; }
  bool givenUp() const { return given_up_; }

  // The rest is for Model.

  Adaptations adaptations() const;

  StepCache& stepCache() const { return step_cache_; }

  /// Reserves the number of the next reply, counted from 0, so that no two branches get the same.
  std::size_t reserveReply() const;

 private:
  std::atomic<bool> given_up_ = false;
  mutable StepCache step_cache_;
  mutable std::mutex mutex_;  // guards all below
  Adaptations adaptations_;
  std::size_t replies_ = 0;
  mutable std::size_t reserved_ = 0;  // the replies, and those on their way
};

}  // namespace mortise::model
