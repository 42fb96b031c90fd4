#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include "loader/worker/worker_slot.hpp"

namespace mortise::loader {

/// The workers of one instance. A crash takes all the calls in its worker with it, and those that
/// are not safe to repeat become unknown outcomes. So while there are workers to spare, such a call
/// never shares one with another scope's calls. Nor does any call of a scope that has just crashed
/// or hung one. Otherwise all go to the first worker, which thus keeps the instance's state.
class WorkerPool {
 public:
  struct Guest {
    std::string scope;
    bool exclusive = false;  ///< it should be kept from other scopes
  };

  WorkerPool(WorkerSpec spec, std::string setup, PendingWorker first);

  Worker::Attempt attempt(const Guest& guest, std::string_view operation, std::string_view json,
                          Services& services, const Cancellation& cancellation);

  /// Passes a notice to each worker, since any of them may know of the run. Gives the first's
  /// answer.
  Outcome tellAll(std::string_view operation, std::string_view json, Services& services,
                  const Cancellation& cancellation);

  /// What a scope has lately done to a worker. A hang costs the others only the worker's state.
  enum class Offence { none, hang, crash };

  /// Keeps the scope from the others for a while.
  void suspect(const std::string& scope, Offence offence);

  bool keepsScopesApart();

 private:
  struct Room {
    std::shared_ptr<WorkerSlot> slot;
    std::map<std::string, std::size_t> calls;  ///< by scope
    std::size_t total = 0;
    std::size_t exclusive = 0;
    std::size_t of_crashers = 0;
    Clock::time_point last_used;
  };
  class Stay;

  // The caller of these holds the mutex.
  bool maySpread() const { return max_rooms_ > 1 && Clock::now() >= single_until_; }
  Offence offenceOf(const std::string& scope);
  Room* roomWithin(const Guest& guest, Offence offence);
  Room* roomBeyond(Offence offence);
  std::vector<std::shared_ptr<WorkerSlot>> closeIdleRooms();

  const WorkerSpec spec_;
  const std::string setup_;
  std::mutex mutex_;  // guards all below
  std::condition_variable_any left_;
  std::list<Room> rooms_;
  const std::size_t max_rooms_;
  Clock::time_point single_until_;  // after a further worker has failed to start
  std::map<std::pair<std::string, Offence>, Clock::time_point> suspects_;  // and until when
};

}  // namespace mortise::loader
