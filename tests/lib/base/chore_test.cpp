#include <future>
#include <vector>

#include "base/concurrency/cancellation.hpp"
#include "base/concurrency/periodic_task.hpp"
#include "support/matchers.hpp"

namespace mortise {
namespace {

using namespace std::chrono_literals;

TEST(PeriodicTask, RestsFirstAndStopsInTheMiddleOfARest) {
  bool worked = false;
  {
    const PeriodicTask chore({.name = "sweep", .rest = 24h}, [&](const std::stop_token& /*stop*/) {
      worked = true;
      return 24h;
    });
  }
  EXPECT_FALSE(worked);
}

TEST(PeriodicTask, TellsLongWorkToStop) {
  std::promise<void> begun;
  bool slept = true;
  {
    const PeriodicTask chore({.name = "sweep", .rest = 24h, .at_once = true},
                             [&](const std::stop_token& stop) {
                               begun.set_value();
                               slept = Cancellation{stop}.sleep(24h);
                               return 24h;
                             });
    begun.get_future().wait();
  }
  EXPECT_FALSE(slept);
}

TEST(PeriodicTask, GoesOnThroughAnOutageAndLogsItOnce) {
  std::vector<std::string> logged;
  setLogReceiver([&](LogLevel /*level*/, std::string_view text) { logged.emplace_back(text); });
  std::promise<void> done;
  int tries = 0;
  {
    const PeriodicTask chore({.name = "sweep", .rest = 1ms, .outage_level = LogLevel::error},
                             [&](const std::stop_token& /*stop*/) {
                               if (++tries <= 3) throw std::runtime_error("no broom");
                               done.set_value();
                               return 24h;
                             });
    done.get_future().wait();
  }
  setLogReceiver({});
  EXPECT_THAT(logged, testing::ElementsAre("cannot sweep: no broom"));
}

}  // namespace
}  // namespace mortise
