#pragma once

#include <span>

#include "store/store.hpp"

namespace mortise::run {

/// What has befallen a service's run since it last took a step.
struct Setbacks {
  int crashes = 0;       ///< pickups after which its host went away without a word
  bool in_call = false;  ///< it had begun a call, which may have been the cause
  int outages = 0;
  store::Time first_outage;
  store::Time last_outage;

  Duration outageSoFar() const;

  /// How long to leave it alone yet. The rest doubles with each outage, from a second to a minute.
  Duration restLeft() const;
};

/// Whether the entry shows that the run got further.
bool isStep(const store::Entry& entry);

Setbacks setbacksIn(std::span<const store::Entry> entries);

}  // namespace mortise::run
