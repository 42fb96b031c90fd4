#include "check/rules.hpp"

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "types/print/print.hpp"
#include "types/wordless.hpp"

namespace mortise::check {
namespace {

using manifest::Approval;

std::string trustOf(const agent::Tool& tool) {
  if (tool.isTrusted()) return "trusted";
  const types::TypePtr& result = tool.signature.result;
  if (!result || types::isWordless(*result)) return "trusted, but for errors";
  return tool.agent && !tool.trusted.has_value() ? "untrusted if exposed" : "untrusted";
}

bool hasGrounded(const agent::Tool& tool) {
  return tool.grounded && !tool.grounded->empty();
}

/// Whether a call that would otherwise run waits whatever its arguments are.
bool alwaysAsksWhenExposed(const agent::Tool& tool) {
  return tool.effect == manifest::Effect::write && !tool.agent && !tool.statedApproval(nullptr) &&
         !hasGrounded(tool);
}

std::string whenExposed(const agent::Tool& tool) {
  if (tool.approvalFor(nullptr) != Approval::allow && !tool.unless) return "the same";
  if (hasGrounded(tool)) return "asks unless grounded in " + join(*tool.grounded, ", ");
  if (alwaysAsksWhenExposed(tool)) return "asks";
  const bool checks_urls = !tool.isTrusted() && !tool.agent && !tool.statedApproval(nullptr);
  return checks_urls ? "asks for a new URL" : "the same";
}

void addExplanations(const agent::Agent& agent, bool may_start_exposed,
                     std::vector<std::string>& lines) {
  if (!may_start_exposed && agent.untrustedSources().empty()) return;
  const std::string file = agent.route().empty() ? "" : " of " + agent.manifest().source.name;
  for (const agent::Tool* tool : agent.allTools().tools()) {
    if (tool->agent) addExplanations(*tool->agent, true, lines);
    if (alwaysAsksWhenExposed(*tool)) {
      lines.push_back(fmt::format(
          R"({0} asks, unless [tools.{0}]{1} has `grounded`, `unless` or approval = "allow")",
          tool->name(), file));
    } else if (hasGrounded(*tool) && tool->approvalFor(nullptr) == Approval::allow) {
      lines.push_back(fmt::format("{} {}", tool->name(), whenExposed(*tool)));
    }
  }
}

}  // namespace

ToolRules rulesOf(const agent::Tool& tool) {
  ToolRules rules{.tool = tool.name(),
                  .effect = std::string(nameOf(tool.effect)),
                  .trust = trustOf(tool),
                  .approval = std::string(nameOf(tool.approvalFor(nullptr))),
                  .when_exposed = whenExposed(tool),
                  .after = join(tool.after, ", ")};
  if (tool.unless)
    rules.approval += " unless " + types::printType(*tool.unless, types::Style::compact);
  if (tool.quota)
    rules.quota = fmt::format("{}, then {}", tool.quota->describe(), nameOf(tool.quota->when_over));
  return rules;
}

std::vector<std::string> explainExposure(const agent::Agent& agent) {
  std::vector<std::string> lines;
  addExplanations(agent, false, lines);
  return lines;
}

}  // namespace mortise::check
