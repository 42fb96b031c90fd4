#include "loader/instance.hpp"

#include <optional>
#include <system_error>

#include <fmt/format.h>

#include "base/concurrency/threads.hpp"

namespace mortise::loader {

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
      permit.reset();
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

CallPermit Instance::acquirePermit(const Cancellation& cancellation) {
  if (concurrent_) return shared_from_this();
  std::unique_lock lock(mutex_);
  if (!cancellation.wait(changed_, lock, [&] { return !busy_ || stuck_; })) cancellation.check();
  if (stuck_) return nullptr;
  busy_ = true;
  lock.unlock();
  return {this, [self = shared_from_this()](void* /*instance*/) { self->releasePermit(); }};
}

void Instance::releasePermit() {
  const std::scoped_lock lock(mutex_);
  busy_ = false;
  stuck_ = false;
  changed_.notify_one();
}

std::string Instance::whyStuck() const {
  return fmt::format(
      "the plugin {} is still busy with a call that was given up on (only a plugin with "
      "isolation = \"process\" can be stopped)",
      name_);
}

Outcome Instance::call(CallPermit permit, std::string_view operation, std::string json,
                       std::shared_ptr<Services> services, const Cancellation& cancellation) {
  if (plugin_->enforcesDeadline()) return plugin_->invoke(operation, json, *services);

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
  // The abandoned call keeps its permit, so tell those who wait for one not to wait any longer.
  if (!concurrent_) {
    const std::scoped_lock state_lock(mutex_);
    stuck_ = true;
    changed_.notify_all();
  }
  return Outcome::failure(Status::lost, "timed out");
}

}  // namespace mortise::loader
