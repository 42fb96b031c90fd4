#include "model/session.hpp"

#include <algorithm>

namespace mortise::model {

void Session::learn(const Reply& reply) {
  const Adjustments& adjustments = reply.adjustments;
  const TokenCount count{.bytes = reply.counted_bytes, .tokens = reply.usage.input_tokens};

  const std::scoped_lock lock(mutex_);
  reserved_ = std::max(reserved_, ++replies_);
  if (adjustments.protocol == Protocol::constrained) adaptations_.constrained = true;
  for (const Quirk quirk : adjustments.quirks) adaptations_.quirks.add(quirk);
  std::ranges::copy(adjustments.dropped, std::back_inserter(adaptations_.dropped));
  if (adjustments.max_bytes != 0) adaptations_.max_bytes = adjustments.max_bytes;
  if (adjustments.max_output != 0) adaptations_.max_output = adjustments.max_output;
  if (count.bytes > 0 && count.tokens > 0) adaptations_.latest = count;
}

Adaptations Session::adaptations() const {
  const std::scoped_lock lock(mutex_);
  return adaptations_;
}

std::size_t Session::reserveReply() const {
  const std::scoped_lock lock(mutex_);
  return reserved_++;
}

}  // namespace mortise::model
