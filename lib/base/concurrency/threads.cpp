#include "base/concurrency/threads.hpp"

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <future>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

namespace mortise {
namespace {

/// Blocks signals on this thread while it lives, for new threads to inherit.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF}) {
      sigdelset(&blocked, fault);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t before_{};
};

class Pool {
 public:
  void start(std::function<void()> work) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      startThread([this, first = std::move(work)]() mutable { serve(std::move(first)); }).detach();
      return;
    }
    // The latest to go idle has the warmest cache, and the others get the chance to retire.
    const std::shared_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    worker->work = std::move(work);
    lock.unlock();
    worker->woken.notify_one();
  }

 private:
  static constexpr std::chrono::seconds retire_after{10};

  struct Worker {
    std::condition_variable woken;
    std::function<void()> work;
  };

  void serve(std::function<void()> work) {
    const auto self = std::make_shared<Worker>();
    for (;;) {
      std::exchange(work, nullptr)();
      std::unique_lock lock(mutex_);
      idle_.push_back(self);
      if (!self->woken.wait_for(lock, retire_after, [&] { return self->work != nullptr; })) {
        std::erase(idle_, self);
        return;
      }
      work = std::exchange(self->work, nullptr);
    }
  }

  std::mutex mutex_;
  std::vector<std::shared_ptr<Worker>> idle_;  // guarded by mutex_, as is each one's work
};

}  // namespace

std::thread startThread(std::function<void()> work) {
  const BlockedSignals blocked;
  return std::thread(std::move(work));
}

void runInBackground(std::function<void()> work) {
  static Pool& pool = *new Pool;  // never destroyed, since its threads are never joined
  pool.start(std::move(work));
}

void runTogether(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 1) {
    work(0);
    return;
  }
  std::vector<std::future<void>> results;
  results.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    const auto task = std::make_shared<std::packaged_task<void()>>([&work, index] { work(index); });
    results.push_back(task->get_future());
    if (index + 1 == count) {
      (*task)();
      continue;
    }
    try {
      runInBackground([task] { (*task)(); });
    } catch (const std::system_error&) {
      (*task)();  // out of threads: slower, but the same outcome
    }
  }
  for (const auto& result : results) result.wait();
  for (auto& result : results) result.get();
}

}  // namespace mortise
