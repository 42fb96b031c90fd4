#include "agent/instances/starting.hpp"

#include <utility>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "agent/policy_checks.hpp"
#include "base/error.hpp"
#include "loader/openapi/tools.hpp"
#include "loader/per_scope.hpp"
#include "loader/recipe/recipes.hpp"
#include "manifest/web.hpp"

namespace mortise::agent {
namespace {

std::optional<loader::Package> openFor(const std::string& scope,
                                       const manifest::InstanceSettings& settings,
                                       const loader::Lock& lock, bool prefers_worker,
                                       Diagnostics& faults) {
  return openPackage(
      settings, lock, settings.name, faults,
      {settings.isolation, manifest::RunValues{scope}.fill(settings.env, settings.name),
       settings.sandbox, settings.place, settings.workers, prefers_worker});
}

/// With ${scope} in its `env`, each scope gets an instance of its own.
std::shared_ptr<loader::Instance> startInstance(const loader::Package& package,
                                                const manifest::InstanceSettings& settings,
                                                const JsonObject& setup, const loader::Lock& lock,
                                                bool prefers_worker) {
  auto instance = package.start(setup);
  if (!instance || !manifest::variesByRun(settings.env)) return instance;
  return loader::perScope(std::move(instance), package.manifest().concurrent,
                          [settings, setup, lock, prefers_worker](const std::string& scope) {
                            Diagnostics faults;
                            const auto own = openFor(scope, settings, lock, prefers_worker, faults);
                            faults.throwIfAny();
                            return own->start(setup);
                          });
}

}  // namespace

std::shared_ptr<const Started> startPlugin(const AgentSpec& spec,
                                           const manifest::InstanceSettings& settings,
                                           const Environment& environment, Findings& findings) {
  const auto package =
      openFor("", settings, spec.lock, environment.prefers_workers, findings.faults);
  if (!package) return nullptr;
  const manifest::PluginManifest& plugin = package->manifest();
  if (plugin.tools.empty() && !plugin.retriever && !plugin.policy) {
    findings.faults.add(settings.place, "{} has no tools, no retriever and no policy{}",
                        plugin.name,
                        plugin.strategy ? "; a strategy is chosen by [strategy] name" : "");
  }
  const auto started = std::make_shared<Started>(Started{plugin, nullptr, package->provenance()});
  const auto config = fitted(settings.config, *plugin.config, "config", findings.faults);
  if (!config) return started;
  const JsonObject setup = package->setup(settings.name, *config, spec.manifest.source.folder);
  const Json checked = package->check(setup, settings.config, findings.faults, findings.warnings);
  if (const std::string_view more = textField(checked, "instructions"); !more.empty()) {
    started->plugin.instructions =
        fmt::format("{}\n\n{}", trim(plugin.instructions), asLiteral(more));
  }
  try {
    if (findings.faults.empty())
      started->instance =
          startInstance(*package, settings, setup, spec.lock, environment.prefers_workers);
  } catch (const Error& error) {
    findings.faults.add(settings.place, "{}: {}", settings.name, error.what());
  }
  return started;
}

std::shared_ptr<const Started> startServer(const AgentSpec& spec,
                                           const manifest::InstanceSettings& settings,
                                           Diagnostics& faults) try {
  if (!faults.empty()) return nullptr;
  auto started = std::make_shared<Started>();
  started->server.emplace(settings, spec.manifest.source.folder);
  return started;
} catch (const Error& error) {
  faults.add(settings.place, "{}: {}", settings.name, error.what());
  return nullptr;
}

std::shared_ptr<const Started> startApi(const manifest::InstanceSettings& settings,
                                        const loader::Lock& lock, Diagnostics& faults) try {
  auto [plugin, skipped, names] = loader::openapi::readTools(
      settings, [&](const std::string& name) { return isChosen(settings, name); }, lock.isInUse());
  checkPatterns(settings, names, faults);
  auto recipes = loader::withRecipes(nullptr, plugin, {}, JsonObject());
  auto instance = recipes
                      ? std::make_shared<loader::Instance>(settings.name, std::move(recipes), true)
                      : nullptr;
  return std::make_shared<Started>(Started{
      .plugin = std::move(plugin), .instance = std::move(instance), .skipped = std::move(skipped)});
} catch (const Error& error) {
  faults.add(settings.place, "{}: {}: {}", settings.name,
             manifest::withoutQuery(settings.openapi->description), error.what());
  return nullptr;
}

std::optional<Json> fitted(manifest::Setting setting, const types::Type& type,
                           std::string_view name, Diagnostics& diagnostics) {
  setting.suitOverrides(type);
  if (!setting.check(type, name, diagnostics)) return std::nullopt;
  types::fillDefaults(type, setting.value);
  return std::move(setting.value);
}

std::optional<loader::Package> openPackage(const manifest::PluginOrigin& origin,
                                           const loader::Lock& lock, const std::string& key,
                                           Diagnostics& diagnostics,
                                           const loader::Placement& placement) try {
  return loader::Package::open(std::make_shared<loader::Provenance>(origin, lock, key), diagnostics,
                               placement);
} catch (const Error& error) {
  const bool exists = error.kind() != ErrorKind::not_found;
  diagnostics.add(origin.plugin.place, "{}{}", exists ? key + ": " : "", error.what());
  return std::nullopt;
}

std::string asLiteral(std::string_view instructions) {
  return replaceAll(instructions, "${", "$ {");
}

}  // namespace mortise::agent
