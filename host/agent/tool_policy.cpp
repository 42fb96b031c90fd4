#include "agent/tool_policy.hpp"

#include <algorithm>

#include <mortise/suggest.hpp>

#include "manifest/context.hpp"

namespace mortise::agent {
namespace {

const types::Property* findParameter(const Tool& tool, std::string_view name, const Place& place,
                                     Diagnostics& diagnostics) {
  const types::Property* parameter = types::findProperty(*tool.parameters, name);
  if (!parameter) {
    diagnostics.add(place, "{} has no parameter {}{}", tool.name(), name,
                    suggestion(name, types::propertyNames(*tool.parameters)));
  }
  return parameter;
}

void applyUnless(const manifest::ToolSettings& settings, Tool& tool, Diagnostics& diagnostics) {
  for (const std::string& name : types::propertyNames(*settings.unless)) {
    findParameter(tool, name, settings.unless_place, diagnostics);
  }
  tool.unless = types::opened(settings.unless);
}

void applyGrounded(const std::vector<manifest::Reference>& parameters, Tool& tool,
                   Diagnostics& diagnostics) {
  std::vector<std::string>& names = tool.grounded.emplace();
  for (const auto& [name, place] : parameters) {
    if (findParameter(tool, name, place, diagnostics)) names.push_back(name);
  }
}

void applyBind(const manifest::ToolSettings& settings, Tool& tool, Diagnostics& diagnostics) {
  std::vector<std::string> names;
  for (const auto& member : settings.bind.value.as_object()) {
    const std::string name(member.key());
    manifest::Setting bound = settings.bind.at({name});
    const types::Property* parameter = findParameter(tool, name, bound.placeOf(), diagnostics);
    if (!parameter) continue;
    const std::string written = writeJson(bound.value);
    const bool known_now =
        !manifest::variesByRun(written) && written.find("${$}") == std::string::npos;
    if (known_now) {
      bound.suitOverrides(*parameter->type);
      bound.value = asBoundValue(*parameter->type, std::move(bound.value));
      bound.check(*parameter->type, "bind." + name, diagnostics);
    }
    tool.bind[name] = std::move(bound.value);
    names.push_back(name);
  }
  if (names.empty()) return;
  tool.bind_as_shown = settings.bind_as_shown;
  tool.signature.parameters = types::withoutProperties(tool.parameters, names);
  tool.signature.examples.clear();  // they would show the model what it may not send
}

/// All that decides whether a call may run, and whether it may run again.
void applyRules(const manifest::ToolSettings& settings, Tool& tool, Diagnostics& diagnostics) {
  if (settings.approval) tool.approval = settings.approval;
  tool.effect = settings.effect.value_or(tool.effect);
  tool.idempotent = settings.idempotent.value_or(tool.idempotent);
  tool.max_calls = settings.max_calls;
  if (settings.unless) applyUnless(settings, tool, diagnostics);
  if (settings.grounded) applyGrounded(*settings.grounded, tool, diagnostics);
}

const AgentSpec* specAt(const AgentSpec& spec, std::string_view route) {
  if (spec.route == route) return &spec;
  for (const auto& [name, inner] : spec.inner) {
    if (const AgentSpec* found = specAt(*inner, route)) return found;
  }
  return nullptr;
}

/// Returns false if `manifest` does not let the tool be called as it was offered.
bool applyRulesOf(const manifest::AgentManifest& manifest, Tool& tool) {
  const auto instance =
      std::ranges::find(manifest.instances, tool.owner, &manifest::InstanceSettings::name);
  if (instance == manifest.instances.end()) return false;
  if (tool.offered && !isChosen(*instance, tool.own_name)) return false;
  tool.approval = instance->approval;

  for (const manifest::ToolSettings& settings : manifest.tools) {
    if (settings.tool.name != instance->prefix + tool.own_name) continue;
    const auto was_bound = [&](const auto& bound) { return tool.bind.contains(bound.key()); };
    if (!std::ranges::all_of(settings.bind.value.as_object(), was_bound)) return false;
    Diagnostics ignored;  // a name that the run's own plugin lacks only makes a rule stricter
    applyRules(settings, tool, ignored);
  }
  return true;
}

template <typename Amount>
void lowerTo(const std::optional<Amount>& other, std::optional<Amount>& limit) {
  if (other) limit = std::min(limit.value_or(*other), *other);
}

}  // namespace

void applyPolicy(const manifest::ToolSettings& settings, Tool& tool, Diagnostics& diagnostics) {
  applyRules(settings, tool, diagnostics);
  tool.timeout = settings.timeout.value_or(tool.timeout);
  if (settings.timeout && tool.agent) {
    diagnostics.add(settings.tool.place, "{} is an agent, which has no `timeout`; set limits.time",
                    tool.name());
  }
  tool.pinned = settings.pinned;
  applyBind(settings, tool, diagnostics);
}

Tool underPolicyOf(const AgentSpec& now, const Tool& tool) {
  Tool ruled = tool;
  if (tool.owner.empty()) return ruled;  // it is the host's own

  ruled.effect = tool.declared_effect;
  ruled.idempotent = tool.declared_idempotent;
  ruled.unless = nullptr;
  ruled.max_calls.reset();
  ruled.grounded.reset();
  const AgentSpec* holder = specAt(now, tool.holder);
  if (!holder || !applyRulesOf(holder->manifest, ruled)) ruled.approval = manifest::Approval::deny;
  lowerTo(tool.max_calls, ruled.max_calls);
  return ruled;
}

manifest::Limits stricterOf(manifest::Limits stored, const manifest::Limits& now) {
  stored.steps = std::min(stored.steps, now.steps);
  stored.tool_calls = std::min(stored.tool_calls, now.tool_calls);
  stored.tool_calls_per_step = std::min(stored.tool_calls_per_step, now.tool_calls_per_step);
  lowerTo(now.tokens, stored.tokens);
  lowerTo(now.cost, stored.cost);
  lowerTo(now.time, stored.time);
  return stored;
}

}  // namespace mortise::agent
