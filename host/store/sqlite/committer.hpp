#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/system/descriptor.hpp"
#include "store/sqlite/connection.hpp"

namespace mortise::store::sqlite {

/// Lets threads share the cost of a slow operation, such as a commit or a sync. Requests that
/// arrive while one group is being served form the next group. The first thread of a group serves
/// it, and the others wait.
template <typename Request>
class Batcher {
 public:
  /// Returns when a call of `serve`, which must not throw, has had `request` in its group.
  template <typename Serve>
  void submit(Request& request, const Serve& serve) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Group> group = open_group_;
    group->requests.push_back(&request);
    if (group->requests.size() > 1) {
      group->finished.wait(lock, [&] { return group->done; });
      return;
    }
    idle_.wait(lock, [&] { return !serving_; });
    serving_ = true;
    // Close this group: later requests join the next one.
    open_group_ = std::make_shared<Group>();
    lock.unlock();

    serve(std::span<Request* const>(group->requests));

    lock.lock();
    serving_ = false;
    group->done = true;
    lock.unlock();
    idle_.notify_one();
    group->finished.notify_all();
  }

 private:
  struct Group {
    std::vector<Request*> requests;
    std::condition_variable finished;
    bool done = false;
  };

  std::mutex mutex_;  // guards all below, and each group's state
  std::shared_ptr<Group> open_group_ = std::make_shared<Group>();
  std::condition_variable idle_;
  bool serving_ = false;
};

/// Shares one connection among threads, and groups their commits and their syncs.
class Committer {
 public:
  using Change = std::function<void(Connection&)>;

  explicit Committer(std::unique_ptr<Connection> connection);

  /// Calls `work` with the connection to itself, outside any transaction.
  template <typename Work>
  auto use(const Work& work) {
    const std::scoped_lock lock(mutex_);
    return work(*connection_);
  }

  /// Applies all of `change` or, if it throws, none. `change` may run on another thread, and may
  /// run again after a rollback. The commit survives the death of the process, but is not synced.
  void commit(const Change& change);

  /// Makes all commits so far survive a loss of power. Other commits go on meanwhile.
  void sync();

 private:
  struct Pending {
    const Change* change;
    std::exception_ptr failure;
  };

  void commitGroup(std::span<Pending* const> group);

  std::mutex mutex_;
  std::unique_ptr<Connection> connection_;  // guarded by mutex_
  Descriptor log_;
  Batcher<Pending> commits_;
  Batcher<int> syncs_;  // each request is an int that receives the sync's errno, or 0
};

}  // namespace mortise::store::sqlite
