#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <stop_token>

#include "base/concurrency/periodic_task.hpp"
#include "store/postgres/pool.hpp"
#include "store/postgres/tables.hpp"

namespace mortise::store::postgres {

/// This host's right to own runs: a row of mortise_hosts, whose expiry a thread keeps moving on. A
/// lease that has run out is never renewed, since another host may have claimed its runs. This host
/// then takes a new row, and the tickets of the old one are void.
class Lease {
 public:
  Lease(const std::string& url, Duration term);
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  /// Hands out a ticket for a run. `cancel` is stopped if somebody asks to cancel it.
  Ticket issue(const std::string& run, std::stop_source cancel);

  /// Ends a ticket. If the database still has its run as running, the next renewal marks it
  /// interrupted.
  void retire(const Ticket& ticket);

  /// Whether the ticket's lease is still in force. It goes by this machine's clock, on which a
  /// lease ends a little before it does on the database's.
  bool covers(const Ticket& ticket) const;

  /// Stops the `cancel` source of each ticket for `run`.
  void cancel(const std::string& run);

 private:
  struct Holder {
    std::string run;
    std::stop_source cancel;
  };

  void renew();
  void abandonOrphans();
  void heedCancels();

  Pool pool_;  // of its own, so that a renewal never queues behind the work of runs
  Duration term_;

  mutable std::mutex mutex_;  // guards the next four
  std::int64_t host_ = 0;     // our row of mortise_hosts, or 0 before the first renewal
  Clock::time_point end_;
  std::int64_t last_ticket_ = 0;
  std::map<std::int64_t, Holder> holders_;

  std::optional<PeriodicTask> renewer_;
};

}  // namespace mortise::store::postgres
