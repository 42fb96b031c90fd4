#include "agent/tool_policy.hpp"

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
    const bool known_now = !manifest::usesContext(writeJson(bound.value));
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

}  // namespace

void applyPolicy(const manifest::ToolSettings& settings, Tool& tool, Diagnostics& diagnostics) {
  if (settings.approval) tool.approval = settings.approval;
  tool.effect = settings.effect.value_or(tool.effect);
  tool.idempotent = settings.idempotent.value_or(tool.idempotent);
  tool.timeout = settings.timeout.value_or(tool.timeout);
  if (settings.timeout && tool.agent) {
    diagnostics.add(settings.tool.place, "{} is an agent, which has no `timeout`; set limits.time",
                    tool.name());
  }
  tool.pinned = settings.pinned;
  tool.max_calls = settings.max_calls;
  if (settings.unless) applyUnless(settings, tool, diagnostics);
  if (settings.grounded) applyGrounded(*settings.grounded, tool, diagnostics);
  applyBind(settings, tool, diagnostics);
}

}  // namespace mortise::agent
