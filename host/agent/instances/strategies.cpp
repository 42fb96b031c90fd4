#include "agent/instances/strategies.hpp"

#include "base/error.hpp"

namespace mortise::agent {

std::optional<Strategy> Strategies::load(const manifest::StrategySettings& settings,
                                         Findings& findings, int depth) {
  if (depth > max_strategy_depth) {
    findings.faults.add(settings.plugin.place, "strategies are nested more than {} deep; use fewer",
                        max_strategy_depth);
    return std::nullopt;
  }
  const Started* plugin = start(settings, findings.faults);
  if (!plugin) return std::nullopt;
  const auto options = fittedOptions(*plugin, settings.options, findings.faults);
  if (!options || !facts_) return std::nullopt;

  JsonObject input = plugin->setup;
  input.insert(facts_->begin(), facts_->end());
  input["options"] = *options;
  const Json said =
      plugin->package.check(input, settings.options, findings.faults, findings.warnings);

  // Only the plugin knows which of its options are strategies.
  for (const Json& steps : arrayField(said, "strategies")) {
    if (!steps.is_array() || steps.get_array().empty()) continue;
    const types::Path path = loader::readPath(steps.get_array());
    if (settings.options.places.contains(path)) {
      load(settingsIn(settings.options.at(path)), findings, depth + 1);
    }
  }
  return plugin->with(*options);
}

Strategy Strategies::choose(const Json& table) {
  const auto settings = settingsIn({.value = table, .places = {{{}, {.file = "a sub-run"}}}});
  Diagnostics diagnostics;
  const Started* plugin = start(settings, diagnostics);
  const auto options =
      plugin ? fittedOptions(*plugin, settings.options, diagnostics) : std::nullopt;
  diagnostics.throwIfAny();
  return plugin->with(*options);
}

std::map<std::string, manifest::Release> Strategies::releases() {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, manifest::Release> all;
  for (const auto& [how, started] : started_) {
    const manifest::PluginManifest& plugin = started.package.manifest();
    all[started.key] = {plugin.name, plugin.version, started.package.provenance()->hash()};
  }
  return all;
}

manifest::StrategySettings Strategies::settingsIn(manifest::Setting table) const {
  manifest::StrategySettings settings{{{"tools", table.placeOf({"name"})}}};
  if (findField(table.value, "name")) settings.plugin.name = toText(field(table.value, "name"));
  if (findField(table.value, "path")) settings.path = folder_ / toText(field(table.value, "path"));
  if (JsonObject* keys = table.value.if_object()) {
    keys->erase("name");
    keys->erase("path");
  }
  settings.options = std::move(table);
  return settings;
}

const Strategies::Started* Strategies::start(const manifest::StrategySettings& settings,
                                             Diagnostics& diagnostics) {
  const std::scoped_lock lock(mutex_);
  const std::string_view isolation = textField(settings.options.value, "isolation");
  const std::string key = fmt::format(
      "{} {}", isolation, settings.path ? settings.path->string() : settings.plugin.name);
  if (const auto found = started_.find(key); found != started_.end()) return &found->second;

  const std::string key_in_lock =
      "strategy:" +
      (settings.path ? settings.path->lexically_proximate(folder_).string() : settings.plugin.name);
  auto package = openPackage(
      settings, lock_, key_in_lock, diagnostics,
      {.isolation = manifest::isolation_names.find(isolation), .prefers_worker = prefers_workers_});
  if (!package) return nullptr;
  const manifest::PluginManifest& plugin = package->manifest();
  if (!plugin.strategy) {
    diagnostics.add(settings.plugin.place, "{} is not a strategy; list it as [plugins.{}]",
                    plugin.name, plugin.name);
    return nullptr;
  }
  const auto config =
      fitted({.places = {{{}, settings.plugin.place}}}, *plugin.config, "config", diagnostics);
  if (!config) return nullptr;
  try {
    JsonObject setup = package->setup(plugin.name, *config, folder_);
    auto instance = package->start(setup);
    Started started{key_in_lock, std::move(*package), std::move(setup), std::move(instance)};
    return &started_.emplace(key, std::move(started)).first->second;
  } catch (const Error& error) {
    diagnostics.add(settings.plugin.place, "{}: {}", settings.plugin.name, error.what());
    return nullptr;
  }
}

std::optional<Json> Strategies::fittedOptions(const Started& plugin,
                                              const manifest::Setting& options,
                                              Diagnostics& diagnostics) {
  const types::Type& type = *plugin.package.manifest().strategy->options;
  manifest::Setting own = options;
  // `isolation` is the host's key, unless it means something else to this strategy.
  const bool is_hosts = manifest::isolation_names.find(textField(own.value, "isolation")) &&
                        !types::findProperty(type, "isolation");
  if (is_hosts) own.value.get_object().erase("isolation");
  return fitted(std::move(own), type, "strategy", diagnostics);
}

}  // namespace mortise::agent
