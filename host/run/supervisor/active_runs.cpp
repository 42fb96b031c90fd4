#include "run/supervisor/active_runs.hpp"

namespace mortise::run {

bool ActiveRuns::enter(const std::string& id, const std::string& scope, Task queued) {
  std::unique_lock lock(mutex_);
  Activity* const busy = findWorking(id, lock);
  if (draining_)
    throw Error(ErrorKind::interrupted, "the host is stopping, and takes no more runs");
  if (busy && queued) {
    busy->queued.push_back(std::move(queued));
    return false;
  }
  if (busy) throw Error(ErrorKind::conflict, "run {} is being worked on; wait, or cancel it", id);
  if (places_.isFull()) {
    throw BusyError(fmt::format("{} runs are under way, which is the most", most_));
  }
  if (!places_.hasRoomFor(scope)) {
    throw BusyError(
        fmt::format("this scope has its share of the {} runs that may be under way", most_));
  }
  places_.take(scope);
  active_[id].scope = scope;
  return true;
}

std::stop_token ActiveRuns::beginWork(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  Activity& activity = active_.at(id);
  activity.working = true;
  changed_.notify_all();
  return activity.cancel.get_token();
}

bool ActiveRuns::endWork(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  Activity& activity = active_.at(id);
  activity.working = false;
  return activity.cancel.stop_requested();
}

ActiveRuns::Task ActiveRuns::leave(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  Activity& activity = active_.at(id);
  activity.working = false;
  if (activity.queued.empty()) {
    places_.giveBack(activity.scope);
    active_.erase(id);
    changed_.notify_all();
    return {};
  }
  Task next = std::move(activity.queued.front());
  activity.queued.pop_front();
  return next;
}

bool ActiveRuns::cancel(const std::string& id) {
  std::unique_lock lock(mutex_);
  Activity* const activity = findWorking(id, lock);
  // Under the lock, so that `endWork` cannot miss it. What it wakes runs no code of a user's.
  if (activity) activity->cancel.request_stop();
  return activity != nullptr;
}

std::size_t ActiveRuns::count() const {
  const std::scoped_lock lock(mutex_);
  return active_.size();
}

bool ActiveRuns::hasRoom() const {
  const std::scoped_lock lock(mutex_);
  return !places_.isFull() && !draining_;
}

void ActiveRuns::drain(const Cancellation& patience) {
  const auto all_left = [this] { return active_.empty(); };
  std::unique_lock lock(mutex_);
  draining_ = true;
  patience.wait(changed_, lock, all_left);
  lock.unlock();
  interrupter_.request_stop();
  lock.lock();
  changed_.wait(lock, all_left);
}

ActiveRuns::Activity* ActiveRuns::findWorking(const std::string& id,
                                              std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [&] { return !active_.contains(id) || active_.at(id).working; });
  return active_.contains(id) ? &active_.at(id) : nullptr;
}

}  // namespace mortise::run
