#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/concurrency/cancellation.hpp"

namespace mortise::loader {

/// Lets the calls of one plugin in, as far as there is room. Scopes take turns, so that a call
/// waits for at most one of each other scope's, however many those have queued. Any number of
/// threads may use it.
class CallQueue {
 public:
  enum class Refusal {
    stuck,  ///< calls that ran out of time are in its way, and may never return
    busy,   ///< its patience ran out
  };

  /// `total` and `per_scope` are the most calls at once.
  CallQueue(std::size_t total, std::size_t per_scope) : total_(total), per_scope_(per_scope) {}

  /// Waits for a place, for as long as one comes free at least once in each `patience`. Gives
  /// nothing if it got one. Throws what Cancellation::check throws.
  std::optional<Refusal> enter(const std::string& scope, Duration patience,
                               const Cancellation& cancellation);

  /// Nobody waits any more for a call that has a place. It counts as hung from `overdue` on.
  void abandon(const std::string& scope, Clock::time_point overdue);

  void leave(const std::string& scope, bool was_abandoned);

  bool hasRoomFor(const std::string& scope) const;

 private:
  struct Tenant {
    std::size_t inside = 0;
    std::size_t abandoned = 0;
    std::size_t waiting = 0;
    std::uint64_t last_round = 0;
  };
  struct Waiter {
    const std::string* scope;
    std::condition_variable_any woken;
    bool admitted = false;
  };

  // The caller of these holds the mutex.
  bool fits(const Tenant& tenant) const { return inside_ < total_ && tenant.inside < per_scope_; }
  bool isStuck(const Tenant& tenant) const;
  void admitWaiters();
  void forgetIfIdle(const std::string& scope);

  const std::size_t total_;
  const std::size_t per_scope_;
  mutable std::mutex mutex_;  // guards all below
  std::map<std::string, Tenant> tenants_;
  std::multimap<std::uint64_t, Waiter*> waiters_;  // by round; a scope has one call in each
  std::uint64_t round_ = 0;
  std::size_t inside_ = 0;
  std::size_t abandoned_ = 0;
  Clock::time_point overdue_;  // of the latest call that was abandoned
  Clock::time_point last_left_;
};

}  // namespace mortise::loader
