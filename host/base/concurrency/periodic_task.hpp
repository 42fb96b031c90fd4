#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <thread>

#include "base/log.hpp"
#include "base/units.hpp"

namespace mortise {

/// A thread that does some work again and again, until it is destroyed. Work that throws is tried
/// again after the last rest. An outage is logged once, and so is its end.
class PeriodicTask {
 public:
  struct Plan {
    std::string name;  ///< as it follows "cannot"
    Duration rest;     ///< until the work has given another
    bool at_once = false;
    LogLevel outage_level = LogLevel::debug;
  };

  /// Gives how long to rest. Long work should end soon after a stop is requested.
  using Work = std::function<Duration(const std::stop_token&)>;

  PeriodicTask(Plan plan, Work work);
  ~PeriodicTask();
  PeriodicTask(const PeriodicTask&) = delete;
  PeriodicTask& operator=(const PeriodicTask&) = delete;

 private:
  std::stop_source stop_;
  std::thread thread_;
};

}  // namespace mortise
