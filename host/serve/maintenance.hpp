#pragma once

#include <map>
#include <optional>

#include "base/concurrency/periodic_task.hpp"
#include "serve/backend.hpp"

namespace mortise::serve {

/// Picks up the service's interrupted runs. Every replica tries, and the store lets one win.
///
/// A run may be what kills its host. So one that has twice been picked up without taking a step is
/// tried apart from others like it, which clears those that only shared its host, and after four
/// times it is failed.
class Recovery {
 public:
  explicit Recovery(Backend& backend) : backend_(backend) {}

  /// Says how soon to call it again.
  Duration sweep();

 private:
  struct Stranded {
    store::RunRecord record;
    std::size_t entries = 0;
    int fruitless_pickups = 0;
    Clock::time_point not_before;
  };
  struct Trial {
    Launched run;
    std::size_t entries = 0;
  };

  void findStranded();
  void pickUp(Stranded& run);
  void giveUp(const Stranded& run);
  bool isTrialOver() const;

  Backend& backend_;
  std::map<std::int64_t, Stranded> stranded_;  // by the run's number
  std::optional<Trial> trial_;
};

/// Visits all that match, the newest first, a page at a time.
void forEachRun(store::Store& store, store::RunFilter filter,
                const std::function<void(store::RunRecord&)>& visit);

/// Picks runs up and forgets old ones, in the background, for as long as it lives.
class Maintenance {
 public:
  explicit Maintenance(Backend& backend);

 private:
  Recovery recovery_;
  PeriodicTask picking_up_;
  std::optional<PeriodicTask> forgetting_;
};

}  // namespace mortise::serve
