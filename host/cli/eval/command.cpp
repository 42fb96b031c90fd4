#include "base/error.hpp"
#include "cli/eval/modes.hpp"

namespace mortise::cli {

int evalCommand(const Options& options, Console& console) {
  const std::vector<std::string>& paths = options.eval.paths;
  if (paths.size() < 2 || paths.back().ends_with(".toml")) {
    throw Error(ErrorKind::usage,
                "give the agents, then the data, as in: mortise eval agent.toml questions.jsonl");
  }
  return options.eval.generate > 0 ? draftQuestions(options, console)
                                   : compareAgents(options, console);
}

}  // namespace mortise::cli
