#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <vector>

#include "base/system/process.hpp"
#include "loader/plugin.hpp"
#include "loader/worker/channel.hpp"

namespace mortise::loader {

/// Each channel costs the host a descriptor and the worker a thread. Further calls wait.
inline constexpr std::size_t max_channels = 128;

/// One worker process, with one library loaded. Any number of threads may use it.
class Worker {
 public:
  /// What became of an operation.
  enum class Fate {
    answered,
    unsent,            ///< the worker was already gone, so nothing ran
    crashed_alone,     ///< the worker died, and this was all that it was doing
    crashed_together,  ///< the same, but another operation may be to blame
    no_worker,         ///< none could be started, so nothing ran
    given_up,          ///< it was cancelled, or could not be started
  };

  struct Attempt {
    Fate fate;
    Outcome outcome;
  };

  /// Throws an Error of kind `manifest` that says why the library cannot be served. Without
  /// `network`, the host will not make requests for it either. `name` is the plugin's.
  Worker(std::string name, const ProcessOptions& options, bool network,
         const Cancellation& cancellation);

  /// A healthy worker gets a moment to destroy its instance. Then it is killed.
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  Attempt perform(std::string_view operation, std::string_view json, Services& services,
                  const Cancellation& cancellation);

  /// False once the worker has died, or an operation has hung. Operations that are under way may
  /// still finish.
  bool healthy() const { return healthy_; }
  void markUnhealthy() { healthy_ = false; }

  std::size_t residentBytes() const;

 private:
  class ChannelLease;

  std::optional<Channel> openChannel(const Cancellation& cancellation);
  Attempt awaitOutcome(ChannelLease& lease, Services& services, const Cancellation& cancellation);
  Outcome serve(const Request& request, Services& services) const;
  void cancelOperation(Channel& channel);
  std::string causeOfDeath();

  std::string name_;
  Process process_;
  bool network_;
  std::atomic<bool> healthy_ = true;
  std::atomic_flag crash_reported_;

  std::mutex mutex_;
  std::condition_variable_any returned_;
  std::vector<Channel> idle_;  // guarded by mutex_, as are the two counts
  std::size_t leased_ = 0;
  std::uint64_t total_leases_ = 0;
};

/// How often a worker of this process has crashed, by the name of its plugin.
std::map<std::string, std::size_t> workerCrashes();

}  // namespace mortise::loader
