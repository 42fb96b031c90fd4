// The model writes a program in place of its calls (CodeAct: Wang et al., 2024). Each program is a
// sub-run of this same strategy, so its calls are gated, journalled and replayed like any other.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/plugin.hpp>
#include <mortise/text.hpp>

#include "code.gen.hpp"
#include "program.hpp"

namespace {

using namespace mortise;

constexpr std::string_view run_code = R"(
// Run a JavaScript program, and see what it returns and logs.
type runCode = (_: {
  /** The body of an async function, such as: return await functions.NAME({}); */
  code: string,
}) => string;)";

std::string describeFunctions(const Run& run) {
  std::vector<std::string> signatures;
  for (const ToolSummary& tool : run.toolSummaries()) {
    signatures.push_back(run.toolDetails(tool.name).signature);
  }
  return join(signatures, "\n\n");
}

Answer programLoop(Run& run, const Options& options, const Prompts& prompts) {
  const Transcript chat = prompts.transcript(
      {.instructions = prompts.fill("code", {{"functions", describeFunctions(run)}})});
  Tools tools;
  tools.add(Routine{std::string(run_code),
                    {{"name", "code"},
                     {"mode", "program"},
                     {"cpu_seconds", options.cpu_seconds},
                     {"memory_mib", options.memory_mib}}});
  if (options.ask_user) tools.add(askUser);
  for (;;) {
    const Reply reply = run.complete(chat, {.tools = tools, .model = options.model});
    if (reply.calls.empty()) return reply.answer();
    run.call(chat, reply.calls);
  }
}

class Code {
 public:
  Code(const Config& /*config*/, const Setup& setup)
      : engine_(setup.host_folder / "mortise-js"), prompts_(setup) {}

  static void check(const Options& /*options*/, Check& check) {
    checkCommonOptions(check);
    const std::filesystem::path engine = check.setup.host_folder / "mortise-js";
    if (!exists(engine)) {
      check.faults.push_back({engine.string() + " is missing; install the whole of Mortise again"});
    }
  }

  Answer run(Run& run, const Options& options) const {
    if (options.mode == OptionsMode::agent)
      return programLoop(run, options, Prompts(prompts_, run));
    const Json task = tryParseJson(run.task()).value_or(nullptr);
    if (!field(task, "code").is_string()) throw ToolError(R"(its task must be {"code": "..."})");
    return {code::runProgram(run, textField(task, "code"),
                             {engine_, options.cpu_seconds, options.memory_mib})};
  }

 private:
  std::filesystem::path engine_;
  PromptFiles prompts_;
};

}  // namespace

MORTISE_PLUGIN(Code)
