#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>

#include "base/concurrency/cancellation.hpp"
#include "loader/plugin.hpp"

namespace mortise::loader {

/// The right to make one call. It keeps its instance alive, so a call that hangs prevents the
/// instance's destruction.
using CallPermit = std::shared_ptr<void>;

/// A started plugin, with the rules for calling it: who may overlap, and what happens to a call
/// that does not return. Any number of threads may use one.
class Instance : public std::enable_shared_from_this<Instance> {
 public:
  Instance(std::string name, std::unique_ptr<Plugin> plugin, bool concurrent)
      : name_(std::move(name)), plugin_(std::move(plugin)), concurrent_(concurrent) {}

  const std::string& name() const { return name_; }

  /// If calls may not overlap, waits until the previous one has returned. Gives null if that call
  /// was abandoned and is still running; `whyStuck` explains. Throws what Cancellation::check
  /// throws.
  CallPermit acquirePermit(const Cancellation& cancellation);
  std::string whyStuck() const;

  /// Performs an operation on a pooled thread. On cancellation it is abandoned: the status is
  /// `lost`, and a late result is dropped. The call owns all that it uses until it returns.
  /// A plugin that enforces its own deadline, such as a worker, is called on the caller's thread.
  Outcome call(CallPermit permit, std::string_view operation, std::string json,
               std::shared_ptr<Services> services, const Cancellation& cancellation);

  /// For operations that always may overlap, and that run on the caller's thread.
  Plugin& plugin() const { return *plugin_; }

  /// False once the plugin has answered the operation `ended` with `unsupported`.
  std::atomic<bool> hears_ended = true;

 private:
  struct Call;

  void releasePermit();

  std::string name_;
  std::unique_ptr<Plugin> plugin_;
  bool concurrent_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool busy_ = false;   // a permit is out; guarded by mutex_
  bool stuck_ = false;  // its call was abandoned; guarded by mutex_
};

}  // namespace mortise::loader
