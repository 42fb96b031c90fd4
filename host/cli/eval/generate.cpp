#include <fcntl.h>

#include "cli/eval/modes.hpp"
#include "cli/eval/output_file.hpp"
#include "cli/eval/view.hpp"
#include "cli/inputs.hpp"
#include "cli/terminal/interruption.hpp"
#include "cli/terminal/narration.hpp"
#include "eval/generator.hpp"

namespace mortise::cli {
namespace {

void checkGenerating(const EvalOptions& given) {
  const bool scores = !given.strategies.empty() || !given.variants.empty() || given.sample > 0 ||
                      !given.score.empty() || !given.judge.empty() || given.fail_under ||
                      !given.html.empty() || !given.training_data.empty();
  if (scores || given.paths.size() != 2) {
    throw Error(ErrorKind::usage,
                "--generate only writes questions: give it one agent and a new file, check what it "
                "wrote, and then evaluate");
  }
  std::error_code unknown;
  if (std::filesystem::exists(given.paths.back(), unknown)) {
    throw Error(ErrorKind::usage, "{} exists; --generate writes a new file", given.paths.back());
  }
}

}  // namespace

int draftQuestions(const Options& options, Console& console) {
  const EvalOptions& given = options.eval;
  checkGenerating(given);
  Options of_agent = options;
  of_agent.path = given.paths.front();
  const eval::Generation generation{.agent = loadAgent(of_agent, agent::Keys::required),
                                    .count = given.generate,
                                    .hops = given.hops,
                                    .topics = given.topics,
                                    .scope = options.scope.value_or("")};
  const std::string& path = given.paths.back();
  std::optional<OutputFile> file;
  std::size_t written = 0;
  std::size_t tries = 0;
  {
    EvalView view(options, console);
    const Interruption interruption;
    view.show(0, given.generate, " written");
    tries = generateQuestions(generation, openStore(options), interruption.token(),
                              [&](const JsonObject& record) {
                                if (!file) file.emplace(path, O_EXCL);
                                file->write(writeJson(record) + '\n');
                                view.show(++written, given.generate, " written");
                              });
  }
  if (options.json) {
    console.printLine(writeJson(JsonObject{{"written", written}, {"tried", tries}}));
  } else if (written > 0) {
    console.printLine(
        fmt::format("Wrote {} to {}. Check each against its chain, then remove its label.",
                    countOf(written, "model-labelled draft", "model-labelled drafts"), path));
  }
  if (written == given.generate) return exit_status::done;
  console.tellLine(Tone::bad,
                   fmt::format("mortise: {} of {} held up, short of {}; try another --topic, or a "
                               "stronger model as [models.writer]",
                               written, countOf(tries, "try", "tries"), given.generate));
  return exit_status::failed;
}

}  // namespace mortise::cli
