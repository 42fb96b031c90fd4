#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "base/concurrency/cancellation.hpp"
#include "loader/call_queue.hpp"
#include "loader/plugin.hpp"

namespace mortise::loader {

class Instance;

/// The right to make one call, or why there is none. It keeps its instance alive, so a call that
/// hangs prevents the instance's destruction.
class CallPermit {
 public:
  explicit operator bool() const { return place_ != nullptr; }

  /// Completes "it was not run: ".
  const std::string& refusal() const { return refusal_; }

 private:
  friend class Instance;
  struct Place;

  std::shared_ptr<Place> place_;
  std::string refusal_;
};

/// Who wants to call an instance.
struct Applicant {
  std::string scope;
  Duration timeout = Duration::max();  ///< of the call itself
  Duration patience = timeout;         ///< with each call ahead of it
  bool overlaps = false;  ///< it shares no state, even if its plugin is not `concurrent`
};

/// A started plugin, with the rules for calling it: who may overlap, and what happens to a call
/// that does not return. Any number of threads may use one.
class Instance : public std::enable_shared_from_this<Instance> {
 public:
  Instance(std::string name, std::unique_ptr<Plugin> plugin, bool concurrent);

  const std::string& name() const { return name_; }

  /// Waits until there is room for the call. Throws what Cancellation::check throws.
  CallPermit acquirePermit(const Applicant& applicant, const Cancellation& cancellation);

  /// Performs an operation on a pooled thread. On cancellation it is abandoned: the status is
  /// `lost`, and a late result is dropped. The call owns all that it uses until it returns.
  /// A plugin that enforces its own deadline, such as a worker, is called on the caller's thread.
  Outcome call(CallPermit permit, std::string_view operation, std::string json,
               std::shared_ptr<Services> services, const Cancellation& cancellation);

  /// Does `errand`, which calls this instance and must not throw, at once if there is room.
  /// Otherwise it is done later on another thread, so that nobody waits behind other runs' calls
  /// for it.
  void doWhenFree(const std::string& scope, std::function<void()> errand);

  /// For operations that always may overlap, and that run on the caller's thread.
  Plugin& plugin() const { return *plugin_; }

  /// False once the plugin has answered the operation `ended` with `unsupported`.
  std::atomic<bool> hears_ended = true;

 private:
  struct Call;

  void doErrands();

  std::string name_;
  std::unique_ptr<Plugin> plugin_;
  CallQueue queue_;
  CallQueue overlapping_{SIZE_MAX, SIZE_MAX};
  std::mutex errands_mutex_;
  std::deque<std::function<void()>> errands_;  // the first is under way; guarded by errands_mutex_
};

}  // namespace mortise::loader
