#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "base/concurrency/cancellation.hpp"

namespace mortise {

/// A lock for long work: one thread has the turn, and those that wait for it can give up.
class Turnstile {
 public:
  struct Leave {
    void operator()(Turnstile* turnstile) const {
      const std::scoped_lock lock(turnstile->mutex_);
      turnstile->taken_ = false;
      turnstile->left_.notify_all();
    }
  };
  using Turn = std::unique_ptr<Turnstile, Leave>;

  /// Gives null if it had to give up first.
  [[nodiscard]] Turn enter(const Cancellation& cancellation) {
    std::unique_lock lock(mutex_);
    if (!cancellation.wait(left_, lock, [&] { return !taken_; })) return nullptr;
    taken_ = true;
    return Turn(this);
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any left_;
  bool taken_ = false;  // guarded by mutex_
};

}  // namespace mortise
