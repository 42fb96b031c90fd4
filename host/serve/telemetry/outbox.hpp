#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace mortise::serve {

/// Hands texts in batches to something that may be slow, on a thread of its own, so that whoever
/// posts one never waits. While 16 MiB are waiting, new ones are dropped.
class Outbox {
 public:
  /// `dropped` counts those since the last batch. It must not throw, and may outlive the outbox.
  using Deliver = std::function<void(const std::vector<std::string>& batch, std::size_t dropped)>;

  /// A batch gathers for as long as `gathering`.
  Outbox(Duration gathering, Deliver deliver);

  /// Waits up to three seconds for what is left to be delivered.
  ~Outbox();
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;

  void post(std::string text);

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace mortise::serve
