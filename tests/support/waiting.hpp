#pragma once

#include <chrono>
#include <functional>

#include "base/concurrency/cancellation.hpp"

namespace mortise::test {

/// Waits up to thirty seconds for something that another thread or process brings about.
inline bool eventually(const std::function<bool()>& holds) {
  const Cancellation patience = Cancellation().within(std::chrono::seconds(30));
  while (!holds()) {
    if (!patience.sleep(Duration(5))) return false;
  }
  return true;
}

}  // namespace mortise::test
