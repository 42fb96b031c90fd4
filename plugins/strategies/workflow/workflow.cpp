// A graph that the operator wrote, on the same engine as `plan`.
#include <ranges>

#include <mortise/graph.hpp>

#include "workflow.gen.hpp"

namespace {

using namespace mortise;

std::vector<GraphStep> stepsOf(const Options& options) {
  return readGraph(toJson(options.steps).get_array());
}

Answer runWorkflow(Run& run, const Options& options, const Prompts& prompts) {
  const std::vector<GraphStep> steps = stepsOf(options);
  const auto briefing = [&](const GraphStep& step, const std::string& task,
                            const std::string& needed) {
    return prompts.subRun({.strategy = step.strategy.value_or(options.strategy),
                           .task = prompts.fill("step", {{"task", task}, {"results", needed}}),
                           .final = step.id == steps.back().id && step.each.empty()});
  };
  Graph graph(run, briefing, Graph::Author::manifest);
  graph.run(steps);

  for (const StepResult& result : graph.results()) {
    if (result.status != StepResult::Status::failed) continue;
    throw ToolError("step " + result.step.id + " failed: " + toText(result.value));
  }
  for (const GraphStep& step : std::views::reverse(steps)) {
    const StepResult& result = *graph.find(step.id);
    if (result.status == StepResult::Status::done)
      return {toText(result.value), result.unconfirmed};
  }
  throw ToolError("every step was skipped; give the workflow one that has no `when`");
}

void checkWorkflow(const Options& options, Check& check) {
  const std::vector<GraphStep> steps = stepsOf(options);
  for (Finding& fault : checkGraph(check.context, steps, check.tools)) {
    fault.path.insert(fault.path.begin(), "steps");
    check.faults.push_back(std::move(fault));
  }
  check.strategies.push_back({"strategy"});
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].strategy) check.strategies.push_back({"steps", index, "strategy"});
    if (!steps[index].retrieve.empty() && check.sources.empty()) {
      check.faults.push_back(
          {"the agent has no retriever; add one under [plugins]", {"steps", index, "retrieve"}});
    }
  }
}

}  // namespace

MORTISE_STRATEGY(runWorkflow, checkWorkflow)
