#include "run/gate/own_checks.hpp"

#include <chrono>
#include <string>

#include <mortise/text.hpp>

#include "loader/packages/package.hpp"

namespace mortise::run {

OwnVerdict askOwnChecks(Run& run, const agent::AgentPtr& agent, Dispatch work) {
  work.operation = "validate";
  const loader::Outcome answer = dispatch(run, agent, work);
  if (!answer.ok()) return {.failure = "its own checks did not finish: " + answer.text()};
  const Json findings = answer.json();
  OwnVerdict verdict;
  for (const Json& fault : arrayField(findings, "faults")) {
    verdict.faults.first.push_back(
        {loader::readPath(arrayField(fault, "path")), shorten(textField(fault, "message"), 500)});
  }
  verdict.faults.count = verdict.faults.first.size();
  return verdict;
}

types::Faults faultsOfOutput(Run& run, const agent::Agent& agent, const std::string& key,
                             const Json& output) {
  const auto& embedder = agent.environment().embedder;
  if (!embedder || !embedder->output_checks || !agent.route().empty()) return {};
  auto [faults, failure] = askOwnChecks(run, agent.shared_from_this(),
                                        {.instance = *embedder->output_checks,
                                         .json = writeJson(JsonObject{{"output", output}}),
                                         .key = key,
                                         .timeout = std::chrono::minutes(1)});
  if (!failure.empty()) throw Error(ErrorKind::plugin, "the type of the output: {}", failure);
  return faults;
}

}  // namespace mortise::run
