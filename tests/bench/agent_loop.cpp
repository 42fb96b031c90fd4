// What the host costs beside the model, through the public embedding API: runs of the `tools`
// strategy through the whole gate, against a scripted Chat Completions server that has `add` called
// `--steps` times and then says "done".
#include <atomic>

#include <mortise/host.hpp>

#include "base/concurrency/threads.hpp"
#include "base/system/file.hpp"
#include "support.hpp"
#include "support/files.hpp"

namespace mortise::bench {
namespace {

/// Offers the tools in a Chat Completions list, but for `add`.
void addCatalogue(const Host& host, const std::string& file) {
  const Json tools = parseJson(readTextFile(file, mebibyte));
  for (const Json& tool : tools.as_array()) {
    const Json& function = field(tool, "function");
    if (textField(function, "name") != "add") host.addExternalTool(function);
  }
}

void measureLoop(const Flags& flags) {
  const Host host(flags.at("--store"));
  if (const auto tools = environmentVariable("BENCH_TOOLS")) addCatalogue(host, *tools);
  const Agent agent =
      host.loadText(adderManifest(fmt::format("[model]\nurl = '{}'\nname = 'bench'\nstream = {}\n",
                                              flags.at("--url"), flags.at("--stream") == "1")),
                    test::buildDir());
  const std::string input =
      fmt::format("steps={} delay={}", flags.at("--steps"), flags.at("--delay"));

  std::atomic<long> left = std::stol(flags.at("--runs"));
  runTogether(std::stoul(flags.at("--concurrency")), [&](std::size_t /*slot*/) {
    while (left-- > 0) {
      const Report report = agent.run(input);
      if (report.answer != "done") throw std::runtime_error(writeJson(report.json));
    }
  });
}

}  // namespace
}  // namespace mortise::bench

int main(int count, char** arguments) {
  return mortise::bench::runBenchmark(count, arguments,
                                      {{"--url", "URL"},
                                       {"--runs", "1"},
                                       {"--concurrency", "1"},
                                       {"--steps", "1"},
                                       {"--delay", "0"},
                                       {"--stream", "1"},
                                       {"--store", "memory"}},
                                      mortise::bench::measureLoop);
}
