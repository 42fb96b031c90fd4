#include "loader/instance.hpp"

#include <optional>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "base/concurrency/threads.hpp"
#include "base/log.hpp"

namespace mortise::loader {

namespace {

constexpr std::size_t max_errands = 10'000;

}  // namespace

struct CallPermit::Place {
  Place(std::shared_ptr<Instance> of, CallQueue& in, Applicant by)
      : instance(std::move(of)), queue(in), applicant(std::move(by)) {}
  ~Place() { queue.leave(applicant.scope, abandoned); }
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;

  std::shared_ptr<Instance> instance;
  CallQueue& queue;
  Applicant applicant;
  bool abandoned = false;
};

/// Shared by the caller and the pooled thread, so that the call can outlive a caller that gives up.
struct Instance::Call {
  CallPermit permit;
  std::string operation;
  std::string json;
  std::shared_ptr<Services> services;

  std::mutex mutex;
  std::condition_variable changed;
  std::optional<Outcome> outcome;  // guarded by mutex, as is the release of the permit

  void perform(Plugin& plugin) noexcept {
    Outcome result;
    try {
      result = plugin.invoke(operation, json, *services);
    } catch (...) {
      result = Outcome::failure(Status::lost, "let an exception escape");
    }
    services.reset();
    {
      const std::scoped_lock lock(mutex);
      permit = {};
      outcome = std::move(result);
    }
    changed.notify_one();
  }

  /// Wakes the caller. Taking the lock means that the caller is either asleep or yet to check its
  /// token, so the wake-up cannot be lost.
  void interrupt() {
    const std::scoped_lock lock(mutex);
    changed.notify_one();
  }
};

// One scope leaves a quarter of a worker's room to the others.
Instance::Instance(std::string name, std::unique_ptr<Plugin> plugin, bool concurrent)
    : name_(std::move(name)),
      plugin_(std::move(plugin)),
      queue_(concurrent ? SIZE_MAX : 1, plugin_->maxCalls() - plugin_->maxCalls() / 4) {}

CallPermit Instance::acquirePermit(const Applicant& applicant, const Cancellation& cancellation) {
  CallQueue& queue = applicant.overlaps ? overlapping_ : queue_;
  const auto refusal = queue.enter(applicant.scope, applicant.patience, cancellation);
  CallPermit permit;
  if (!refusal) {
    permit.place_ = std::make_shared<CallPermit::Place>(shared_from_this(), queue, applicant);
  } else if (refusal == CallQueue::Refusal::busy) {
    permit.refusal_ = fmt::format("the plugin {} was busy with other calls for {}", name_,
                                  formatDuration(applicant.patience));
  } else {
    permit.refusal_ = fmt::format(
        "the plugin {} is still busy with a call that was given up on (only a plugin with "
        "isolation = \"process\" can be stopped)",
        name_);
  }
  return permit;
}

void Instance::doWhenFree(const std::string& scope, std::function<void()> errand) {
  if (queue_.hasRoomFor(scope)) {
    errand();
    return;
  }
  const std::scoped_lock lock(errands_mutex_);
  try {
    if (errands_.empty()) runInBackground([self = shared_from_this()] { self->doErrands(); });
    if (errands_.size() < max_errands) errands_.push_back(std::move(errand));
  } catch (const std::system_error& error) {
    logAt(LogLevel::warning, "{} misses a notice: {}", name_, error.what());
  }
}

void Instance::doErrands() {
  for (std::unique_lock lock(errands_mutex_); !errands_.empty(); errands_.pop_front()) {
    std::function<void()> errand = std::move(errands_.front());
    lock.unlock();
    std::exchange(errand, nullptr)();
    lock.lock();
  }
}

Outcome Instance::call(CallPermit permit, std::string_view operation, std::string json,
                       std::shared_ptr<Services> services, const Cancellation& cancellation) {
  if (plugin_->enforcesDeadline()) return plugin_->invoke(operation, json, *services);

  const Clock::time_point overdue =
      Cancellation().within(permit.place_->applicant.timeout).deadline;
  const auto call = std::make_shared<Call>();
  call->permit = std::move(permit);
  call->operation = operation;
  call->json = std::move(json);
  call->services = std::move(services);
  try {
    runInBackground([call, &plugin = *plugin_] { call->perform(plugin); });
  } catch (const std::system_error&) {
    return Outcome::failure(Status::transient, "the host had no thread for it, so it did nothing");
  }

  // Not Cancellation::wait: its condition_variable_any wakes the waiter while an inner lock is
  // still held, and the waiter would block a second time.
  const std::stop_callback on_stop(cancellation.token, [&] { call->interrupt(); });
  std::unique_lock lock(call->mutex);
  call->changed.wait_until(lock, cancellation.deadline,
                           [&] { return call->outcome || cancellation.token.stop_requested(); });
  if (call->outcome) return std::move(*call->outcome);
  CallPermit::Place& place = *call->permit.place_;  // which the call keeps until it returns
  place.abandoned = true;
  place.queue.abandon(place.applicant.scope, overdue);
  return Outcome::failure(Status::lost, "timed out");
}

}  // namespace mortise::loader
