// What one call costs through the whole gate, from its text to its recorded result, with the tool
// in the host's process and in a worker. CPU time is that of every thread of both processes.
#include <algorithm>

#include <sys/resource.h>

#include "run/gate/gate.hpp"
#include "support.hpp"

namespace mortise::bench {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;

constexpr int calls_in_run = 50;  // the default limit

/// A worker's time counts once it has ended.
Microseconds cpuTime() {
  Microseconds total{};
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval time : {usage.ru_utime, usage.ru_stime}) {
      total += std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
    }
  }
  return total;
}

void timeRun(const run::Bindings& bindings, const std::shared_ptr<store::Store>& store,
             std::vector<Microseconds>& times) {
  const agent::Agent& agent = *bindings.agent();
  const std::string id = fmt::format("{}-{}", getpid(), Clock::now().time_since_epoch().count());
  const auto claim = store->create({.id = id, .agent = "bench"});
  const run::Quotas quotas(*store, "", "bench");
  const run::Ownership ownership{*claim, quotas};
  run::Run run(
      std::make_shared<run::RunHandle>(id, run::Request(), agent.secrets(), store, nullptr), *store,
      agent.manifest().limits, {}, &ownership);
  run::Exposure exposure;
  run::Gate gate(run, bindings);
  for (int a = 0; a < calls_in_run; ++a) {
    const run::CallRequest request{"add", fmt::format(R"({{"a":{},"b":1}})", a)};
    const auto began = Clock::now();
    const auto calls =
        gate.pass(std::to_string(a), agent.allTools(), {&request, 1}, run::Author::model, exposure);
    times.emplace_back(Clock::now() - began);
    const std::string& sum = calls.front().state.result.text;
    if (sum != std::to_string(a + 1)) throw std::runtime_error(sum);
  }
  claim->release(store::Status::done, "{}");
}

void measureCalls(const std::string& isolation, const Flags& flags) {
  const std::shared_ptr<store::Store> store = store::openStore(flags.at("--store"));
  std::vector<Microseconds> times;
  const Microseconds before = cpuTime();
  {
    const run::Bindings bindings(
        adderAgent("[model]\napi = 'scripted'\nreplies = [{ text = 'done' }]",
                   {"plugins.adder.isolation=" + isolation}),
        {});
    while (times.size() < std::stoul(flags.at("--calls"))) timeRun(bindings, store, times);
  }
  const Microseconds cpu = (cpuTime() - before) / times.size();
  std::ranges::sort(times);
  fmt::print("{:9} {:7.1f} {:10.1f} {:7.1f}\n", isolation, cpu.count(),
             times.at(times.size() / 2).count(), times.at(times.size() * 99 / 100).count());
}

}  // namespace
}  // namespace mortise::bench

int main(int count, char** arguments) {
  return mortise::bench::runBenchmark(
      count, arguments, {{"--calls", "20000"}, {"--store", "memory"}}, [](const auto& flags) {
        fmt::print("isolation  CPU µs  median µs  p99 µs\n");
        for (const char* isolation : {"none", "process"})
          mortise::bench::measureCalls(isolation, flags);
      });
}
