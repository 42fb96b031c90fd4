#include "base/concurrency/periodic_task.hpp"

#include <algorithm>
#include <utility>

#include "base/concurrency/cancellation.hpp"
#include "base/concurrency/threads.hpp"

namespace mortise {
namespace {

void repeat(const PeriodicTask::Plan& plan, const PeriodicTask::Work& work,
            const Cancellation& stopping) {
  Duration rest = plan.rest;
  if (!plan.at_once && !stopping.sleep(rest)) return;
  bool failing = false;
  do {
    try {
      rest = work(stopping.token);
      if (std::exchange(failing, false)) {
        logAt(std::min(plan.outage_level, LogLevel::info), "can {} again", plan.name);
      }
    } catch (const std::exception& error) {
      if (std::exchange(failing, true)) continue;
      logAt(plan.outage_level, "cannot {}: {}", plan.name, error.what());
    }
  } while (stopping.sleep(rest));
}

}  // namespace

PeriodicTask::PeriodicTask(Plan plan, Work work)
    : thread_(startThread([plan = std::move(plan), work = std::move(work),
                           token = stop_.get_token()] { repeat(plan, work, {token}); })) {}

PeriodicTask::~PeriodicTask() {
  stop_.request_stop();
  thread_.join();
}

}  // namespace mortise
