#pragma once

#include <optional>

#include "base/concurrency/periodic_task.hpp"
#include "serve/backend.hpp"

namespace mortise::serve {

/// Has the supervisor pick up the service's interrupted runs, and for as long as it lives, denies
/// approvals that expire and forgets old runs.
class Maintenance {
 public:
  explicit Maintenance(Backend& backend);

 private:
  PeriodicTask expiring_;
  std::optional<PeriodicTask> forgetting_;
};

}  // namespace mortise::serve
