// How a run's length tells on the store and on a resume. Each run makes its calls, pauses for an
// approval, and is then resumed from nothing but the store.
#include "run/supervisor/supervisor.hpp"
#include "support.hpp"
#include "support/files.hpp"

namespace mortise::bench {
namespace {

std::string scriptOf(int steps) {
  std::string toml = R"(
    [tools.add]
    unless = '{ /** @minimum 0 */ a: number }'
    [model]
    api = "scripted"
    replies = [)";
  const auto add = [&](int number) {
    toml += fmt::format("{{ calls = [{{ name = 'add', arguments = {{ a = {}, b = 1 }} }}] }},\n",
                        number);
  };
  for (int step = 1; step < steps; ++step) add(step);
  add(-1);
  return toml + "{ text = 'done' }]";
}

void measureRun(int steps) {
  const test::TempFolder folder;
  const std::filesystem::path file = folder.path() / "runs.db";
  const run::Report paused =
      run::Supervisor(store::openStore(file)).start(adderAgent(scriptOf(steps)), {.input = "Add."});

  const auto began = Clock::now();
  const run::Report done = run::Supervisor(store::openStore(file))
                               .resume(paused.run, run::Decision{.verdict = run::Verdict::approve});
  const Duration took = since(began);
  if (done.answer != "done" || done.usage.tool_calls != steps) {
    throw std::runtime_error(writeJson(toJson(done)));
  }

  std::size_t journal = 0;
  for (const store::Entry& entry : store::openStore(file)->entries(done.run)) {
    journal += entry.key.size() + entry.kind.size() + entry.body.size();
  }
  fmt::print("{:5} {:14} {:11} {:10}\n", steps, journal, file_size(file), took.count());
}

}  // namespace
}  // namespace mortise::bench

int main(int count, char** arguments) {
  return mortise::bench::runBenchmark(count, arguments, {}, [](const auto& /*flags*/) {
    fmt::print("steps  journal bytes  file bytes  resume ms\n");
    for (const int steps : {100, 1000}) mortise::bench::measureRun(steps);
  });
}
