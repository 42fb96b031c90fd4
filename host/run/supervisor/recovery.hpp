#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>

#include "base/concurrency/periodic_task.hpp"
#include "run/supervisor/setbacks.hpp"
#include "store/store.hpp"

namespace mortise::run {

class Supervisor;

struct RecoveryPolicy {
  /// Whether an interrupted run is this host's to pick up.
  std::function<bool(const store::RunRecord&)> looks_after;
  std::function<void(const store::RunRecord&)> on_give_up;
};

/// Picks up interrupted runs for as long as it lives. Every replica tries, and the store lets one
/// win.
///
/// A run may be what kills its host. So one that was twice picked up, began a call and got no
/// further is tried apart from others like it, which clears those that only shared its host. After
/// four times it is failed. A run that began no call is most likely a bystander, and has four more
/// tries before either.
class Recovery {
 public:
  Recovery(Supervisor& supervisor, RecoveryPolicy policy);

 private:
  struct Stranded {
    store::RunRecord record;
    std::size_t entries = 0;
    Setbacks setbacks;
    Clock::time_point not_before;
  };
  /// The one suspect run that is being tried.
  struct Trial {
    std::string run;
    std::size_t entries = 0;
    std::shared_ptr<std::atomic<bool>> has_stopped;
  };

  /// Says how soon to call it again.
  Duration sweep();
  void findStranded();
  void pickUp(Stranded& run);
  void giveUp(const Stranded& run);
  bool isTrialOver() const;

  Supervisor& supervisor_;
  RecoveryPolicy policy_;
  std::map<std::int64_t, Stranded> stranded_;  // by the run's number
  std::optional<Trial> trial_;
  PeriodicTask sweeping_;  // last, since it uses the rest at once
};

}  // namespace mortise::run
