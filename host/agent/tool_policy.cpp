#include "agent/tool_policy.hpp"

#include <algorithm>
#include <map>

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

/// A pattern stands for many tools, so it may name a parameter that only some of them have.
void applyGrounded(const manifest::ToolSettings& settings, Tool& tool, Diagnostics& diagnostics) {
  std::vector<std::string> names;
  for (const auto& [name, place] : *settings.grounded) {
    if (settings.isPattern() && !types::findProperty(*tool.parameters, name)) continue;
    if (findParameter(tool, name, place, diagnostics)) names.push_back(name);
  }
  if (!names.empty() || settings.grounded->empty()) tool.grounded = std::move(names);
}

/// Whether each value of the type is a number or null.
bool isAmount(const types::Type& type) {
  using types::Kind;
  const types::Type& shape = types::resolved(type);
  if (shape.kinds.empty()) {
    return !shape.any_of.empty() &&
           std::ranges::all_of(shape.any_of, [](const types::Type* one) { return isAmount(*one); });
  }
  return std::ranges::all_of(shape.kinds, [](Kind kind) {
    return kind == Kind::number || kind == Kind::integer || kind == Kind::null;
  });
}

void checkSum(const manifest::Reference& sum, const Tool& tool, Diagnostics& diagnostics) {
  const types::Property* parameter = findParameter(tool, sum.name, sum.place, diagnostics);
  if (!parameter || isAmount(*parameter->type)) return;
  diagnostics.add(sum.place, "{} of {} is not always a number; to count calls, leave `sum` out",
                  sum.name, tool.name());
}

/// What the manifest has for one tool.
struct ToolRules {
  const manifest::InstanceSettings* instance = nullptr;
  std::vector<const manifest::ToolSettings*> tables;      ///< the weakest first
  std::map<std::string, const manifest::Setting*> binds;  ///< by parameter, the `bind` that wins
};

/// Of two patterns the longer is the stronger, since it says more about the name.
ToolRules rulesFor(const manifest::AgentManifest& manifest, const Tool& tool) {
  const auto instance =
      std::ranges::find(manifest.instances, tool.owner, &manifest::InstanceSettings::name);
  if (instance == manifest.instances.end()) return {};
  ToolRules rules{.instance = &*instance};
  const std::string name = instance->prefix + tool.own_name;
  for (const manifest::ToolSettings& table : manifest.tools) {
    if (isTableOf(table, name)) rules.tables.push_back(&table);
  }
  std::ranges::stable_sort(rules.tables, {}, [](const manifest::ToolSettings* table) {
    return std::tuple(!table->isPattern(), table->tool.name.size(), table->tool.name);
  });

  const auto add_binds = [&](const manifest::Setting& bind, bool for_many) {
    for (const auto& member : bind.value.as_object()) {
      if (for_many && !types::findProperty(*tool.parameters, member.key())) continue;
      rules.binds[member.key()] = &bind;
    }
  };
  add_binds(instance->bind, true);
  for (const manifest::ToolSettings* table : rules.tables)
    add_binds(table->bind, table->isPattern());
  return rules;
}

void applyBinds(const ToolRules& rules, Tool& tool, Diagnostics& diagnostics) {
  std::vector<std::string> names;
  for (const auto& [name, bind] : rules.binds) {
    manifest::Setting bound = bind->at({name});
    const types::Property* parameter = findParameter(tool, name, bound.placeOf(), diagnostics);
    if (!parameter) continue;
    tool.bind_as_shown[name] = bound.shown();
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
  tool.signature.parameters = types::withoutProperties(tool.parameters, names);
  tool.signature.examples.clear();  // they would show the model what it may not send
}

void applyTable(const manifest::ToolSettings& settings, Tool& tool, Diagnostics& diagnostics) {
  if (settings.approval) tool.approval = settings.approval;
  tool.effect = settings.effect.value_or(tool.effect);
  tool.idempotent = settings.idempotent.value_or(tool.idempotent);
  if (settings.approval_expires) tool.approval_expires = settings.approval_expires;
  if (settings.trusted) tool.trusted = settings.trusted;
  if (settings.max_calls) tool.max_calls = settings.max_calls;
  if (settings.grounded) applyGrounded(settings, tool, diagnostics);
  if (settings.quota) tool.quota = settings.quota;
  if (!settings.after) return;
  tool.after.clear();
  for (const manifest::Reference& first : *settings.after) {
    if (!settings.isPattern() || first.name != tool.name()) tool.after.push_back(first.name);
  }
}

/// All that decides whether a call may run, and whether it may run again.
void applyRules(const manifest::AgentManifest& manifest, const ToolRules& rules, Tool& tool,
                Diagnostics& diagnostics) {
  tool.approval = rules.instance->approval;
  tool.trusted = rules.instance->trusted;
  tool.approval_expires = manifest.approval_expires;
  const manifest::ToolSettings* with_unless = nullptr;
  for (const manifest::ToolSettings* table : rules.tables) {
    applyTable(*table, tool, diagnostics);
    if (table->unless) with_unless = table;
    // A closer table that allows the tool outright is not held to a wider one's `unless`.
    if (!table->unless && table->approval == manifest::Approval::allow) with_unless = nullptr;
  }
  // These come last, since only the table that wins has to suit the signature.
  if (with_unless) applyUnless(*with_unless, tool, diagnostics);
  if (tool.quota && tool.quota->sum) checkSum(*tool.quota->sum, tool, diagnostics);
  const auto usual = manifest.approval.find(tool.effect);
  tool.approval_of_effect =
      usual == manifest.approval.end() ? std::nullopt : std::optional(usual->second);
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
  const ToolRules rules = rulesFor(manifest, tool);
  if (!rules.instance || (tool.offered && !isChosen(*rules.instance, tool.own_name))) return false;
  const auto was_bound = [&](const auto& bound) { return tool.bind.contains(bound.first); };
  if (!std::ranges::all_of(rules.binds, was_bound)) return false;
  Diagnostics ignored;  // a name that the run's own plugin lacks only makes a rule stricter
  applyRules(manifest, rules, tool, ignored);
  return true;
}

template <typename Amount>
void lowerTo(const std::optional<Amount>& other, std::optional<Amount>& limit) {
  if (other) limit = std::min(limit.value_or(*other), *other);
}

}  // namespace

bool isTableOf(const manifest::ToolSettings& table, const std::string& tool) {
  return table.isPattern() ? matchesPattern(table.tool.name, tool) : table.tool.name == tool;
}

void applyPolicy(const manifest::AgentManifest& manifest, Tool& tool, Diagnostics& diagnostics) {
  const ToolRules rules = rulesFor(manifest, tool);
  applyRules(manifest, rules, tool, diagnostics);
  applyBinds(rules, tool, diagnostics);
  for (const manifest::ToolSettings* table : rules.tables) {
    tool.timeout = table->timeout.value_or(tool.timeout);
    tool.pinned = table->pinned.value_or(tool.pinned);
    if (table->timeout && tool.agent && !table->isPattern()) {
      diagnostics.add(table->tool.place, "{} is an agent, which has no `timeout`; set limits.time",
                      tool.name());
    }
  }
}

Tool underPolicyOf(const AgentSpec& now, const Tool& tool) {
  Tool ruled = tool;
  if (tool.owner.empty()) return ruled;  // it is the host's own

  ruled.effect = tool.declared_effect;
  ruled.idempotent = tool.declared_idempotent;
  ruled.unless = nullptr;
  ruled.max_calls.reset();
  ruled.grounded.reset();
  ruled.quota.reset();
  const AgentSpec* holder = specAt(now, tool.holder);
  if (!holder || !applyRulesOf(holder->manifest, ruled)) ruled.approval = manifest::Approval::deny;
  lowerTo(tool.max_calls, ruled.max_calls);
  if (!ruled.quota) {
    ruled.quota = tool.quota;
  } else if (tool.quota && tool.quota->summed() == ruled.quota->summed()) {
    ruled.quota->max = std::min(ruled.quota->max, tool.quota->max);
    ruled.quota->when_over = std::max(ruled.quota->when_over, tool.quota->when_over);
  }
  return ruled;
}

manifest::Limits stricterOf(manifest::Limits stored, const manifest::Limits& now) {
  stored.steps = std::min(stored.steps, now.steps);
  stored.tool_calls = std::min(stored.tool_calls, now.tool_calls);
  stored.tool_calls_per_step = std::min(stored.tool_calls_per_step, now.tool_calls_per_step);
  lowerTo(now.tokens, stored.tokens);
  lowerTo(now.cost, stored.cost);
  lowerTo(now.time, stored.time);
  lowerTo(now.per_scope.tokens, stored.per_scope.tokens);
  lowerTo(now.per_scope.cost, stored.per_scope.cost);
  stored.per_scope.per = std::max(stored.per_scope.per, now.per_scope.per);
  return stored;
}

}  // namespace mortise::agent
