// The model plans once, as a graph whose steps run as soon as their needs are met (LLMCompiler: Kim
// et al., 2023); or it plans and works through the plan in one reply (Wang et al., 2023).
#include <mortise/describe.hpp>
#include <mortise/graph.hpp>
#include <mortise/markers.hpp>

#include "plan.gen.hpp"

namespace {

using namespace mortise;

/// A model that cannot write a sound plan after this many corrections is better off without one.
constexpr int max_refused_plans = 5;

std::string describePlan(const std::vector<GraphStep>& steps) {
  std::vector<std::string> lines;
  lines.reserve(steps.size());
  for (const GraphStep& step : steps) {
    const std::string after = step.needs.empty() ? "" : " (after " + join(step.needs, ", ") + ')';
    lines.push_back(step.id + after + ": " + step.task);
  }
  return join(lines, "\n");
}

/// The next plan that `graph` can run. One that it cannot is sent back.
std::optional<std::vector<GraphStep>> askForPlan(Run& run, const Options& options,
                                                 const Prompts& prompts, Transcript planner,
                                                 const Graph& graph) {
  for (int refused = 0; refused <= max_refused_plans; ++refused) {
    const Reply reply = run.complete(planner, {.model = options.model, .type = type_text<Plan>});
    std::vector<GraphStep> steps = readGraph(arrayField(reply.value, "steps"));
    std::vector<std::string> faults;
    for (const Finding& fault : graph.check(steps)) faults.push_back("- " + fault.message);
    if (faults.empty()) {
      run.step("plan", describePlan(steps), reply.value);
      return steps;
    }
    run.step("refused_plan", join(faults, "\n"), reply.value);
    planner.append(Role::user, prompts.fill("refused", {{"faults", join(faults, "\n")}}));
  }
  return std::nullopt;
}

Answer planAndExecute(Run& run, const Options& options, const Prompts& prompts) {
  Graph graph(
      run, [&](const GraphStep& /*step*/, const std::string& task, const std::string& needed) {
        return prompts.subRun({.strategy = options.strategy,
                               .task = prompts.fill("step", {{"task", task}, {"results", needed}}),
                               .instructions = prompts.fill("goal", {{"task", run.task()}})});
      });
  const auto task_with_results = [&] {
    return prompts.fill("results", {{"task", run.task()}, {"results", graph.describe()}});
  };
  const std::string tools = describeTools(run);
  const Transcript planner = prompts.transcript(
      {.instructions = prompts.fill("plan", {{"tools", tools.empty() ? "none" : tools}}),
       .typed = false});

  for (std::int64_t replans = 0; replans <= options.max_replans; ++replans) {
    const auto steps = askForPlan(run, options, prompts, planner, graph);
    if (!steps) break;
    if (graph.run(*steps)) {
      const Transcript chat =
          prompts.transcript({.instructions = prompts.fill("answer"), .task = task_with_results()});
      return run.complete(chat, {.model = options.model}).answer();
    }
    run.beginAttempt();
    planner.append(Role::user, prompts.fill("replan", {{"results", graph.describe()}}));
  }
  run.step("fallback", "The plan did not work, so another strategy takes over.", options.fallback);
  const SubRun fallback{.strategy = options.fallback, .task = task_with_results(), .final = true};
  return run.run(prompts.subRun(fallback)).answer;
}

Answer planAndSolve(Run& run, const Options& options, const Prompts& prompts) {
  const Transcript chat =
      prompts.transcript({.instructions = prompts.fill("solve"), .typed = false});
  const Chain chain = readChain(run.complete(chat, {.model = options.model}).text);
  if (chain.concluded) run.step("plan", chain.reasoning);
  return {chain.answer};
}

Answer plan(Run& run, const Options& options, const Prompts& prompts) {
  if (options.mode == OptionsMode::solve) return planAndSolve(run, options, prompts);
  return planAndExecute(run, options, prompts);
}

void checkPlan(const Options& /*options*/, Check& check) {
  check.strategies.push_back({"strategy"});
  check.strategies.push_back({"fallback"});
}

}  // namespace

MORTISE_STRATEGY(plan, checkPlan)
