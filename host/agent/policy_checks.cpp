#include "agent/policy_checks.hpp"

#include <algorithm>
#include <set>

#include <mortise/suggest.hpp>

#include "agent/tool_policy.hpp"

namespace mortise::agent {
namespace {

using ToolGroup = std::vector<const Tool*>;

ToolGroup toolsWhere(const std::vector<Tool>& tools, const auto& test) {
  ToolGroup group;
  for (const Tool& tool : tools) {
    if (test(tool)) group.push_back(&tool);
  }
  return group;
}

void reportNoTool(const manifest::Reference& wanted, const std::vector<Tool>& tools,
                  Diagnostics& diagnostics) {
  std::vector<std::string> names(tools.size());
  std::ranges::transform(tools, names.begin(), &Tool::name);
  diagnostics.add(wanted.place, "the agent has no tool {}{}", wanted.name,
                  suggestion(wanted.name, names));
}

void checkSomeHave(const manifest::Reference& parameter, const ToolGroup& group,
                   Diagnostics& diagnostics) {
  std::set<std::string> known;
  for (const Tool* tool : group) {
    for (std::string& name : types::propertyNames(*tool->parameters)) known.insert(std::move(name));
  }
  if (known.contains(parameter.name)) return;
  diagnostics.add(parameter.place, "none of these tools has a parameter {}{}", parameter.name,
                  suggestion(parameter.name, {known.begin(), known.end()}));
}

void checkSharedBind(const manifest::Setting& bind, const ToolGroup& group,
                     Diagnostics& diagnostics) {
  for (const auto& member : bind.value.as_object()) {
    const std::string name(member.key());
    checkSomeHave({name, bind.placeOf({name})}, group, diagnostics);
  }
}

/// Whether `tool` is `goal`, or must come after it.
bool leadsTo(const Tool& tool, const Tool& goal, const std::vector<Tool>& tools,
             std::set<const Tool*>& visited) {
  if (&tool == &goal) return true;
  return visited.insert(&tool).second &&
         std::ranges::any_of(tool.after, [&](const std::string& name) {
           const auto first = std::ranges::find(tools, name, &Tool::name);
           return first != tools.end() && leadsTo(*first, goal, tools, visited);
         });
}

void checkAfter(const manifest::Reference& wanted, const ToolGroup& group,
                const std::vector<Tool>& tools, Diagnostics& diagnostics) {
  const auto first = std::ranges::find(tools, wanted.name, &Tool::name);
  if (first == tools.end()) {
    reportNoTool(wanted, tools, diagnostics);
    return;
  }
  if (first->approvalFor(nullptr) == manifest::Approval::deny && !first->unless) {
    diagnostics.add(wanted.place, "{} is denied, so nothing could come after it", wanted.name);
  }
  for (const Tool* tool : group) {
    std::set<const Tool*> visited;
    if (std::ranges::count(tool->after, wanted.name) > 0 &&
        leadsTo(*first, *tool, tools, visited)) {
      diagnostics.add(wanted.place, "{} could never run, since by way of {} it comes after itself",
                      tool->name(), wanted.name);
    }
  }
}

}  // namespace

void checkPatterns(const manifest::InstanceSettings& settings,
                   const std::vector<std::string>& names, Diagnostics& faults) {
  if (!settings.tools) return;
  for (const manifest::Reference& pattern : *settings.tools) {
    if (std::ranges::none_of(names, std::bind_front(matchesPattern, pattern.name))) {
      faults.add(pattern.place, "no tool of this plugin matches {}{}", pattern.name,
                 suggestion(pattern.name, names));
    }
  }
}

void checkPolicy(const manifest::AgentManifest& manifest, const std::vector<Tool>& tools,
                 Diagnostics& diagnostics) {
  const std::vector<manifest::Reference> none;
  for (const manifest::InstanceSettings& instance : manifest.instances) {
    const auto is_its_own = [&](const Tool& tool) { return tool.owner == instance.name; };
    checkSharedBind(instance.bind, toolsWhere(tools, is_its_own), diagnostics);
  }
  for (const manifest::ToolSettings& table : manifest.tools) {
    const ToolGroup group =
        toolsWhere(tools, [&](const Tool& tool) { return isTableOf(table, tool.name()); });
    if (group.empty()) {
      reportNoTool(table.tool, tools, diagnostics);
      continue;
    }
    for (const auto& first : table.after.value_or(none))
      checkAfter(first, group, tools, diagnostics);
    if (!table.isPattern()) continue;
    checkSharedBind(table.bind, group, diagnostics);
    for (const auto& name : table.grounded.value_or(none)) checkSomeHave(name, group, diagnostics);
  }
}

}  // namespace mortise::agent
