#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "base/units.hpp"

namespace mortise {

/// Tells long work when to give up: on request, or at a deadline. The default never does.
/// Copies are cheap, and may be used from any thread.
struct Cancellation {
  std::stop_token token;
  Clock::time_point deadline = Clock::time_point::max();

  bool requested() const { return token.stop_requested() || Clock::now() >= deadline; }

  /// Throws an Error of kind `cancelled` if it is time to give up. The owner of the token knows
  /// the real reason.
  void check() const;

  /// The same, but ending no later than `timeout` from now.
  Cancellation within(Duration timeout) const;

  /// Returns false if the sleep was cut short.
  bool sleep(Duration duration) const;

  /// Waits until `ready()`, and returns false if it had to give up first.
  template <typename Ready>
  bool wait(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
            Ready ready) const {
    return changed.wait_until(lock, token, deadline, std::move(ready));
  }
};

}  // namespace mortise
