#include "net/pacer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "net/http.hpp"

namespace mortise::net {

void Pacer::awaitTurn(const std::string& origin, Duration interval,
                      const Cancellation& cancellation) {
  const auto deadline = cancellation.within(longest_wait).deadline;
  // A `hold` may begin during the sleep, and then a later turn is needed.
  do {
    cancellation.check();
    const auto now = Clock::now();
    const auto turn = reserve(origin, interval, now, deadline);
    if (turn > now) cancellation.sleep(std::chrono::ceil<Duration>(turn - now));
  } while (isHeld(origin));
}

void Pacer::hold(const std::string& origin, Duration duration) {
  const auto now = Clock::now();
  const std::scoped_lock lock(mutex_);
  Clock::time_point& until = scheduleOf(origin, now).held_until;
  until = std::max(until, now + std::min(duration, longest_hold));
}

Clock::time_point Pacer::reserve(const std::string& origin, Duration interval,
                                 Clock::time_point now, Clock::time_point deadline) {
  const std::scoped_lock lock(mutex_);
  Schedule& schedule = scheduleOf(origin, now);
  auto turn = std::max(now, schedule.held_until);
  if (schedule.last_turn) {
    turn = std::max(turn, *schedule.last_turn + std::max(interval, schedule.last_interval));
  }
  if (turn > now && turn >= deadline) {
    throw TransferError(
        fmt::format("{} {}, and the wait of {} is too long; try later, or use another source",
                    origin,
                    schedule.held_until > now ? "asked for a pause" : "is at its rate limit",
                    formatDuration(std::chrono::ceil<Duration>(turn - now))),
        false);
  }
  schedule.last_turn = turn;
  schedule.last_interval = interval;
  return turn;
}

bool Pacer::isHeld(const std::string& origin) {
  const auto now = Clock::now();
  const std::scoped_lock lock(mutex_);
  return scheduleOf(origin, now).held_until > now;
}

/// Whenever the table has doubled, it drops the origins that nobody would have to wait for.
Pacer::Schedule& Pacer::scheduleOf(const std::string& origin, Clock::time_point now) {
  if (schedules_.size() >= prune_at_) {
    std::erase_if(schedules_, [&](const auto& entry) {
      const auto& [last_turn, last_interval, held_until] = entry.second;
      return held_until <= now && (!last_turn || *last_turn + last_interval <= now);
    });
    prune_at_ = std::max<std::size_t>(1024, 2 * schedules_.size());
  }
  return schedules_[origin];
}

}  // namespace mortise::net
