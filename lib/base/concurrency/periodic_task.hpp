#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <thread>

#include "base/log.hpp"
#include "base/units.hpp"

namespace mortise {

/// A thread that repeats some work, with a rest in between, until it is destroyed. Work that throws
/// is tried again after the same rest as before. A run of failures is logged once, and so is its
/// end.
class PeriodicTask {
 public:
  struct Plan {
    std::string name;      ///< completes "cannot ..." in the log
    Duration rest;         ///< used until the work returns another
    bool at_once = false;  ///< whether to skip the first rest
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
