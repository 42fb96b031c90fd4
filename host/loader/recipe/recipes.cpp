#include "loader/recipe/recipes.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/system/file.hpp"
#include "loader/masking.hpp"
#include "loader/recipe/run.hpp"
#include "manifest/recipe/recipe.hpp"

namespace mortise::loader {
namespace {

/// An isolated plugin has no variables but those that it is granted.
std::string variableFor(const std::string& name, const Placement& placement) {
  if (const auto granted = placement.env.find(name); granted != placement.env.end()) {
    return granted->second;
  }
  if (placement.isolation == manifest::Isolation::process) {
    throw Error(ErrorKind::manifest, "it needs the variable {}; grant it with `env`", name);
  }
  const auto value = environmentVariable(name);
  if (!value) throw Error(ErrorKind::manifest, "the environment variable {} is not set", name);
  return *value;
}

/// Throws an Error of kind `usage` if the run lacks one, since no request may go without it.
JsonObject runValuesFor(const manifest::HttpTemplate& http, Services& services) {
  JsonObject values;
  for (const std::string& name : http.run_values) {
    values[name] = name == "idempotency_key"
                       ? toText(field(services.request("context", JsonObject()).json(), "key"))
                       : services.runValues().fill("${" + name + '}', "its request");
  }
  return values;
}

/// A caller's own key, such as that in `Authorization = "Bearer ${context.token}"`.
manifest::Secrets secretsOfRun(const manifest::HttpTemplate& http, const Values& values) {
  std::map<std::string, std::string> headers;
  for (const auto& [name, pattern] : http.headers) {
    if (manifest::usesContext(pattern)) headers.emplace(name, values.text(pattern).value_or(""));
  }
  return manifest::secretsAmong(headers);
}

class Recipes final : public Plugin {
 public:
  Recipes(std::unique_ptr<Plugin> library, const manifest::PluginManifest& plugin,
          const Placement& placement, const Json& config,
          std::shared_ptr<const Provenance> provenance)
      : library_(std::move(library)),
        sandbox_(placement.sandbox),
        provenance_(std::move(provenance)) {
    const bool isolated = placement.isolation == manifest::Isolation::process;
    process_options_.environment = isolated ? placement.env : plainEnvironment(placement.env);
    process_options_.folder = plugin.folder;
    // Every granted variable is kept, even if no placeholder names it, so that it is masked if the
    // program prints it.
    for (const auto& [name, value] : placement.env) {
      fixed_.get_object()[std::string(manifest::env_prefix) + name] = value;
    }
    for (const manifest::ToolDeclaration& tool : plugin.tools) {
      if (!hasRecipe(tool)) continue;
      tools_.emplace(tool.signature.name, tool);
      for (const std::string& name : placeholdersOf(tool)) resolveFixed(name, placement, config);
      if (!tool.command.empty()) requireProgram(tool);
    }
  }

  bool enforcesDeadline() const override { return !library_ || library_->enforcesDeadline(); }
  std::size_t maxCalls() const override { return library_ ? library_->maxCalls() : SIZE_MAX; }

  Outcome invoke(std::string_view operation, std::string_view json, Services& services) override {
    const Json input = operation == "call" ? parseJson(json, JsonRules::lenient) : Json();
    const auto tool = tools_.find(textField(input, "tool"));
    if (tool != tools_.end()) return runRecipe(tool->second, field(input, "arguments"), services);
    if (library_) return library_->invoke(operation, json, services);
    return {.status = Status::unsupported};
  }

 private:
  /// Looks up the value of a placeholder that is the same for every call: a setting or a variable.
  void resolveFixed(const std::string& name, const Placement& placement, const Json& config) {
    if (name.starts_with(manifest::config_prefix)) {
      fixed_.get_object()[name] = field(config, name.substr(manifest::config_prefix.size()));
    } else if (name.starts_with(manifest::env_prefix)) {
      fixed_.get_object()[name] = variableFor(name.substr(manifest::env_prefix.size()), placement);
    }
  }

  void requireProgram(const manifest::ToolDeclaration& tool) const {
    const Json no_arguments;
    ProcessOptions options = process_options_;
    options.command = {Values(no_arguments, fixed_).text(tool.command.front()).value_or("")};
    if (findProgram(options)) return;
    throw Error(ErrorKind::manifest,
                "the tool {} needs the program {}, which is not in PATH or the plugin's folder, or "
                "may not be run",
                tool.signature.name, options.command.front());
  }

  Outcome runRecipe(const manifest::ToolDeclaration& tool, const Json& arguments,
                    Services& services) const try {
    if (provenance_ && !tool.http) provenance_->requireUnchanged();
    const Values values(arguments, fixed_,
                        tool.http ? runValuesFor(*tool.http, services) : JsonObject());
    const auto [cancellation, safe_to_repeat, scope] = services.limits();
    Outcome outcome;
    try {
      outcome = tool.http ? runRequest(*tool.http, values, safe_to_repeat, cancellation)
                          : runCommand(tool, values, process_options_, sandbox_, cancellation);
    } catch (const Error& error) {
      const bool refused = error.kind() == ErrorKind::usage;
      outcome = Outcome::failure(refused ? Status::failed : Status::lost, error.what());
    }
    if (outcome.ok() && !tool.signature.result && outcome.text().empty()) return {};
    manifest::Secrets secrets = outcome.ok() ? secretsInVariables() : values.secrets();
    if (tool.http) std::ranges::move(secretsOfRun(*tool.http, values), std::back_inserter(secrets));
    return masked(std::move(outcome), secrets);
  } catch (const Error& error) {
    return Outcome::failure(Status::fatal, error.what());
  }

  /// The secrets to mask in a successful result. Settings are left out, since one such as
  /// `sort_key` may be data that the result repeats. The run masks those settings that came from
  /// the environment.
  manifest::Secrets secretsInVariables() const {
    std::map<std::string, std::string> variables;
    for (const auto& [name, value] : fixed_.get_object()) {
      if (name.starts_with(manifest::env_prefix)) variables.emplace(name, toText(value));
    }
    return manifest::secretsAmong(variables);
  }

  std::unique_ptr<Plugin> library_;
  std::map<std::string, manifest::ToolDeclaration, std::less<>> tools_;
  Json fixed_ = JsonObject();
  ProcessOptions process_options_;
  manifest::Sandbox sandbox_;
  std::shared_ptr<const Provenance> provenance_;
};

}  // namespace

std::unique_ptr<Plugin> withRecipes(std::unique_ptr<Plugin> library,
                                    const manifest::PluginManifest& plugin,
                                    const Placement& placement, const Json& config,
                                    std::shared_ptr<const Provenance> provenance) {
  if (std::ranges::none_of(plugin.tools, manifest::hasRecipe)) return library;
  return std::make_unique<Recipes>(std::move(library), plugin, placement, config,
                                   std::move(provenance));
}

}  // namespace mortise::loader
