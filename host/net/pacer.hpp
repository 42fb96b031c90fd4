#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/concurrency/cancellation.hpp"

namespace mortise::net {

/// Spaces out the requests to each origin, first come first served. Any thread may use it.
class Pacer {
 public:
  static constexpr Duration longest_wait = std::chrono::minutes(2);
  static constexpr Duration longest_hold = std::chrono::hours(1);

  /// Returns when a request may start: at least `interval` from the one before it and the one
  /// after. If that is past the deadline or `longest_wait`, it throws a TransferError at once.
  void awaitTurn(const std::string& origin, Duration interval, const Cancellation& cancellation);

  /// Lets no request start for that long, not even one that is already waiting.
  void hold(const std::string& origin, Duration duration);

  /// Books the next turn and returns its time, which `awaitTurn` then sleeps until. If it throws,
  /// nothing is booked.
  Clock::time_point reserve(const std::string& origin, Duration interval, Clock::time_point now,
                            Clock::time_point deadline);

 private:
  struct Schedule {
    std::optional<Clock::time_point> last_turn;
    Duration last_interval{};
    Clock::time_point held_until;
  };

  bool isHeld(const std::string& origin);
  Schedule& scheduleOf(const std::string& origin, Clock::time_point now);

  std::mutex mutex_;
  std::unordered_map<std::string, Schedule> schedules_;  // guarded by mutex_
  std::size_t prune_at_ = 0;                             // guarded by mutex_
};

}  // namespace mortise::net
