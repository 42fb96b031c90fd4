#include "base/concurrency/threads.hpp"

#include <atomic>
#include <csignal>
#include <future>
#include <latch>

#include "base/concurrency/cancellation.hpp"
#include "support/matchers.hpp"

namespace mortise {
namespace {

using namespace std::chrono_literals;

bool isBlocked(int signal) {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, signal) == 1;
}

TEST(Threads, BlockSignalsOnlyOnTheNewThread) {
  const bool blocked_before = isBlocked(SIGINT);
  startThread([] {
    EXPECT_TRUE(isBlocked(SIGINT));
    EXPECT_TRUE(isBlocked(SIGPIPE));
    EXPECT_FALSE(isBlocked(SIGSEGV));
  }).join();
  EXPECT_EQ(isBlocked(SIGINT), blocked_before);
}

TEST(Threads, BackgroundWorkNeverQueuesBehindHungWork) {
  std::promise<void> release;
  runInBackground([hung = release.get_future().share()] { hung.wait(); });
  const auto second = std::make_shared<std::promise<int>>();
  runInBackground([second] { second->set_value(2); });
  EXPECT_EQ(second->get_future().get(), 2);
  release.set_value();
}

TEST(Threads, RunTogetherOverlapsAllOfItsWork) {
  for (const int count : {0, 1, 2, 40}) {
    std::latch all_started(count);
    std::vector<int> runs(count);
    runTogether(runs.size(), [&](std::size_t index) {
      all_started.arrive_and_wait();
      ++runs[index];
    });
    EXPECT_EQ(runs, std::vector(count, 1));
  }
}

TEST(Threads, RunTogetherFinishesAllAndThrowsTheFirstFailure) {
  std::atomic<int> runs = 0;
  const auto work = [&](std::size_t index) {
    ++runs;
    if (index >= 2) throw Error(ErrorKind::plugin, "item {}", index);
  };
  EXPECT_THAT([&] { runTogether(6, work); }, test::failsWith(ErrorKind::plugin, "item 2"));
  EXPECT_EQ(runs, 6);
}

TEST(Cancellation, NeverComesByDefault) {
  const Cancellation never;
  EXPECT_NO_THROW(never.check());
  EXPECT_TRUE(never.sleep(1ms));
}

TEST(Cancellation, ComesOnRequestAndCutsASleepShort) {
  std::stop_source source;
  const Cancellation cancellation{source.get_token()};
  const std::jthread stopper([&] { source.request_stop(); });
  EXPECT_FALSE(cancellation.sleep(24h));
  EXPECT_THAT([&] { cancellation.check(); }, test::failsWith(ErrorKind::cancelled, "cancelled"));
}

TEST(Cancellation, KeepsTheEarlierDeadline) {
  const Cancellation soon = Cancellation().within(1ms);
  EXPECT_EQ(soon.within(24h).deadline, soon.deadline);
  EXPECT_FALSE(soon.sleep(24h));
  EXPECT_TRUE(soon.requested());
}

TEST(Cancellation, TakesTheLongestTimeoutAsNone) {
  EXPECT_FALSE(Cancellation().within(Duration::max()).requested());
  EXPECT_EQ(Cancellation().within(Duration::max()).deadline, Clock::time_point::max());
}

TEST(Cancellation, WaitsUntilReady) {
  std::mutex mutex;
  std::condition_variable_any changed;
  bool ready = false;
  std::jthread other;
  std::unique_lock lock(mutex);
  EXPECT_FALSE(Cancellation().within(1ms).wait(changed, lock, [&] { return ready; }));
  other = std::jthread([&] {
    const std::scoped_lock guard(mutex);
    ready = true;
    changed.notify_all();
  });
  EXPECT_TRUE(Cancellation().wait(changed, lock, [&] { return ready; }));
}

}  // namespace
}  // namespace mortise
