#include "run/gate/bindings.hpp"

#include <algorithm>
#include <ctime>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "manifest/context.hpp"

namespace mortise::run {
namespace {

using Fill = std::function<std::string(std::string_view)>;

Json expandAll(Json value, const Fill& fill) {
  if (value.is_string()) return Json(fill(value.get_string()));
  if (JsonArray* items = value.if_array()) {
    for (Json& item : *items) item = expandAll(std::move(item), fill);
  } else if (JsonObject* members = value.if_object()) {
    for (auto& member : *members) member.value() = expandAll(std::move(member.value()), fill);
  }
  return value;
}

JsonObject boundValues(const agent::Tool& tool, const JsonObject& written, const Fill& fill) {
  JsonObject values;
  for (const auto& [name, value] : written) {
    const types::Type& type = *types::findProperty(*tool.parameters, name)->type;
    values[name] = agent::asBoundValue(type, expandAll(value, fill));
  }
  return values;
}

void checkBound(const agent::Tool& tool, const JsonObject& values, const JsonObject& shown) {
  for (const auto& [name, value] : values) {
    const types::Faults faults =
        types::validate(*types::findProperty(*tool.parameters, name)->type, value);
    if (faults.empty()) continue;
    const bool secret = value != shown.at(name);
    throw Error(ErrorKind::usage, "the context gives {} a bad {}: {}", tool.name(),
                std::string_view(name),
                secret ? "it does not fit its type" : types::describe(faults.first.front()));
  }
}

Json withValues(Json arguments, const JsonObject& values) {
  for (const auto& [name, value] : values) arguments.as_object()[name] = value;
  return arguments;
}

}  // namespace

Bindings::Bindings(agent::AgentPtr agent, const manifest::RunValues& run, Policies outer,
                   std::optional<Duration> outer_expiry)
    : agent_(std::move(agent)), policies_(outer.begin(), outer.end()), outer_expiry_(outer_expiry) {
  for (const agent::Policy& policy : agent_->policies()) policies_.push_back({&policy, agent_});
  const Fill fill = [&](std::string_view text) {
    return run.fill(text, agent_->manifest().source.name);
  };
  instructions_ = fill(agent_->instructions());
  for (const agent::Tool* tool : agent_->allTools().tools()) {
    if (tool->agent) inner_.emplace_back(tool->agent, run, policies_, expiryOf(*tool));
    if (tool->bind.empty()) continue;
    Bound bound{boundValues(*tool, tool->bind, fill),
                boundValues(*tool, tool->bind_as_shown, fill)};
    checkBound(*tool, bound.values, bound.shown);
    bound_.emplace(tool, std::move(bound));
  }
}

Json Bindings::complete(const agent::Tool& tool, Json arguments) const {
  if (tool.bind.empty()) return arguments;
  return withValues(std::move(arguments), bound_.at(&tool).values);
}

Json Bindings::shown(const agent::Tool& tool, Json arguments) const {
  if (tool.bind.empty()) return arguments;
  return withValues(std::move(arguments), bound_.at(&tool).shown);
}

const Bindings& Bindings::inner(const agent::Tool& tool) const {
  return *std::ranges::find(inner_, tool.agent, &Bindings::agent);
}

const Bindings* Bindings::find(std::string_view route) const {
  if (agent_->route() == route) return this;
  for (const Bindings& inner : inner_) {
    if (const Bindings* found = inner.find(route)) return found;
  }
  return nullptr;
}

std::string today() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return fmt::format("{}-{:02}-{:02}", local.tm_year + 1900, local.tm_mon + 1, local.tm_mday);
}

}  // namespace mortise::run
