#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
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

  /// Waits for the call before, if calls may not overlap. Gives null if that call was abandoned
  /// and is still running; `whyStuck` explains. Throws what Cancellation::check throws.
  CallPermit acquirePermit(const Cancellation& cancellation);
  std::string whyStuck() const;

  /// Performs an operation on a pooled thread. On cancellation it is abandoned: the status is
  /// `lost`, and a late result is dropped. The call owns all that it uses until it returns.
  /// A plugin that enforces its own deadline, such as a worker, is called on the caller's thread.
  Outcome call(CallPermit permit, std::string_view operation, std::string json,
               std::shared_ptr<Services> services, const Cancellation& cancellation);

  /// For operations that always may overlap, and that run on the caller's thread.
  Plugin& plugin() const { return *plugin_; }

  /// False once the plugin has said that it does not care to hear of runs that end.
  std::atomic<bool> hears_ended = true;

 private:
  struct Call;

  void releasePermit();

  std::string name_;
  std::unique_ptr<Plugin> plugin_;
  bool concurrent_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool busy_ = false;   // guarded by mutex_
  bool stuck_ = false;  // guarded by mutex_
};

}  // namespace mortise::loader
