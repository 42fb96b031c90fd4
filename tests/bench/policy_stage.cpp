// What the gate's stage of policy costs as a run grows. The model reads a page of new words and
// then writes, again and again. Each write's value must be found among all that the run has read.
#include <algorithm>
#include <ctime>

#include "run/supervisor/supervisor.hpp"
#include "support.hpp"

namespace mortise::bench {
namespace {

constexpr int words_in_page = 50;
constexpr int repeats = 9;

std::string manifestOf(int steps, std::string_view rules) {
  std::string toml = fmt::format(R"(
    limits = {{ steps = 100000, tool_calls = 100000, repeats = 100000 }}
    plugins.probe.path = "tests/plugins/probe"
    strategy.path = "lib/mortise/plugins/tools"
    {}
    [model]
    api = "scripted"
    replies = [)",
                                 rules);
  for (int step = 0; step < steps; step += 2) {
    std::string page;
    for (int word = 0; word < words_in_page; ++word) page += fmt::format("org w{}x{} ", step, word);
    toml += fmt::format(R"({{ calls = [{{ name = "echo", arguments = {{ text = "{}" }} }}] }},
      {{ calls = [{{ name = "append", arguments = {{ line = "ann@example.org" }} }}] }},)",
                        page);
  }
  return toml + "{ text = 'done' }]";
}

/// The median, in microseconds of CPU.
double costOfStep(int steps, std::string_view rules) {
  const auto agent = agent::Agent::load(
      {.name = "bench.toml", .folder = test::buildDir(), .text = manifestOf(steps, rules)});
  run::Supervisor supervisor(store::openStore("memory"));
  std::vector<std::clock_t> times;
  while (times.size() < repeats) {
    const std::clock_t before = std::clock();
    const run::Report report =
        supervisor.start(agent, {.input = "Tell ann@example.org of each page."});
    times.push_back(std::clock() - before);
    if (report.usage.tool_calls != steps) throw std::runtime_error(writeJson(toJson(report)));
  }
  std::ranges::sort(times);
  return 1e6 * static_cast<double>(times[repeats / 2]) / CLOCKS_PER_SEC / steps;
}

}  // namespace
}  // namespace mortise::bench

int main(int count, char** arguments) {
  using mortise::bench::costOfStep;
  return mortise::bench::runBenchmark(count, arguments, {}, [](const auto& /*flags*/) {
    fmt::print("steps  trusted µs  exposed and grounded µs\n");
    for (const int steps : {100, 1000}) {
      fmt::print("{:5} {:11.1f} {:24.1f}\n", steps, costOfStep(steps, ""),
                 costOfStep(steps, "tools = { echo.trusted = false, append.grounded = ['line'] }"));
    }
  });
}
