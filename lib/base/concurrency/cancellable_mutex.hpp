#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "base/concurrency/cancellation.hpp"

namespace mortise {

/// A mutex for long work. A thread that waits for it can give up.
class CancellableMutex {
 public:
  struct Unlock {
    void operator()(CancellableMutex* owned) const {
      const std::scoped_lock guard(owned->mutex_);
      owned->locked_ = false;
      owned->unlocked_.notify_all();
    }
  };
  using Lock = std::unique_ptr<CancellableMutex, Unlock>;

  /// Gives null if it had to give up first.
  [[nodiscard]] Lock lock(const Cancellation& cancellation) {
    std::unique_lock guard(mutex_);
    if (!cancellation.wait(unlocked_, guard, [&] { return !locked_; })) return nullptr;
    locked_ = true;
    return Lock(this);
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any unlocked_;
  bool locked_ = false;  // guarded by mutex_
};

}  // namespace mortise
