// The supervisor's table of the runs that it is working on.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/concurrency/cancellation.hpp"
#include "base/concurrency/fair_share.hpp"
#include "base/error.hpp"

namespace mortise::run {

/// There is no room for another run just now.
struct BusyError : Error {
  explicit BusyError(std::string_view why) : Error(ErrorKind::limit, "{}; try again soon", why) {}
};

/// A run has at most one job here at a time. Any number of threads may use it.
class ActiveRuns {
 public:
  using Task = std::function<void()>;

  explicit ActiveRuns(std::size_t most) : most_(most), places_(most) {}

  /// Gives the run to a new job. If another has it, this throws an Error of kind `conflict`, or
  /// with `queued`, keeps that for `leave` and returns false. Throws a BusyError if there is no
  /// room.
  bool enter(const std::string& id, const std::string& scope, Task queued = {});

  /// The job has claimed its run. The token stops when `cancel` is called.
  std::stop_token beginWork(const std::string& id);

  /// The job is about to release its run. Gives whether `cancel` was called before now.
  bool endWork(const std::string& id);

  /// Frees the run, or else gives the next queued task, which has it from now on.
  [[nodiscard]] Task leave(const std::string& id);

  /// Returns false if no job has the run.
  bool cancel(const std::string& id);

  std::size_t count() const;
  bool hasRoom() const;

  /// Takes no more jobs, interrupts those that outlast `patience`, and waits for all.
  void drain(const Cancellation& patience);
  std::stop_token interrupted() const { return interrupter_.get_token(); }

 private:
  struct Activity {
    std::string scope;
    bool working = false;
    std::stop_source cancel;
    std::list<Task> queued;  // mostly empty, and an empty deque allocates
  };

  /// Null if no job has the run. A job that is just taking the run up, or letting it go, would give
  /// an answer that the store contradicts, so this waits for that moment to pass.
  Activity* findWorking(const std::string& id, std::unique_lock<std::mutex>& lock);

  std::size_t most_;
  std::stop_source interrupter_;

  mutable std::mutex mutex_;  // guards all below
  std::condition_variable_any changed_;
  std::map<std::string, Activity> active_;
  FairShare places_;
  bool draining_ = false;
};

}  // namespace mortise::run
