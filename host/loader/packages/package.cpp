#include "loader/packages/package.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "loader/basic_services.hpp"
#include "loader/library.hpp"
#include "loader/packages/drift.hpp"
#include "loader/packages/search_path.hpp"
#include "loader/recipe/recipes.hpp"
#include "loader/relay.hpp"
#include "loader/worker/isolated.hpp"
#include "loader/worker/launch.hpp"
#include "manifest/recipe/recipe.hpp"

namespace mortise::loader {
namespace {

/// Reports settings that would have no effect, since the operator would rely on them.
void checkPlacement(const manifest::PluginManifest& plugin, const Placement& placement,
                    Diagnostics& diagnostics) {
  const bool in_host = !plugin.library.empty() && placement.isolation == manifest::Isolation::none;
  const bool has_recipes = std::ranges::any_of(plugin.tools, manifest::hasRecipe);
  if (!plugin.python.empty() && placement.isolation == manifest::Isolation::none) {
    diagnostics.add(placement.place,
                    "a plugin in Python always runs in a worker; remove `isolation`");
  }
  if (in_host && limitsAnything(placement.sandbox)) {
    diagnostics.add(placement.place, "`sandbox` needs isolation = \"process\"");
  }
  if (in_host && !has_recipes && !placement.env.empty()) {
    diagnostics.add(placement.place, "`env` needs isolation = \"process\"");
  }
  for (const manifest::ToolDeclaration& tool : plugin.tools) {
    if (!tool.http || placement.sandbox.network) continue;
    diagnostics.add(placement.place,
                    "the tool {} is a request, so it needs the sandbox's `network`",
                    tool.signature.name);
  }
}

/// A process loads a file once, so a library that was replaced since then is still the old one.
std::string hashAtFirstLoad(const std::filesystem::path& library, const std::string& hash) {
  static auto& mutex = *new std::mutex;  // never destroyed: runs may outlive main
  static auto& hashes = *new std::map<std::filesystem::path, std::string>;
  const std::scoped_lock lock(mutex);
  return hashes.try_emplace(library, hash).first->second;
}

Diagnostic placeFinding(const Json& finding, const manifest::Setting& setting) {
  const types::Path path = readPath(arrayField(finding, "path"));
  const types::Fault fault{.path = path, .message = std::string(textField(finding, "message"))};
  return {setting.placeOf(path), path.empty() ? fault.message : types::describe(fault)};
}

}  // namespace

types::Path readPath(const JsonArray& steps) {
  types::Path path;
  for (const Json& step : steps) {
    if (step.is_int64()) {
      path.emplace_back(static_cast<std::size_t>(step.get_int64()));
    } else {
      path.emplace_back(toText(step));
    }
  }
  return path;
}

std::optional<Package> Package::open(std::shared_ptr<Provenance> provenance,
                                     Diagnostics& diagnostics, Placement placement) {
  auto manifest = manifest::readPluginManifest(provenance->path(), diagnostics);
  if (!manifest) return std::nullopt;
  placement.prefers_worker &= !placement.isolation &&
                              manifest->isolation == manifest::Isolation::none &&
                              !isBundled(manifest->folder);
  if (!placement.isolation) placement.isolation = manifest->isolation;
  Package package(std::move(*manifest), std::move(placement), std::move(provenance));

  const std::size_t faults_before = diagnostics.size();
  checkPlacement(package.manifest_, package.placement_, diagnostics);
  if (diagnostics.size() == faults_before) package.load(diagnostics);
  if (diagnostics.size() > faults_before) return std::nullopt;
  return package;
}

void Package::load(Diagnostics& diagnostics) {
  const Place* to_blame = &placement_.place;
  try {
    requireEnforceable(placement_.sandbox);
    if (manifest_.code().empty()) return;
    to_blame = &manifest_.place;
    if (placement_.isolation == manifest::Isolation::process || placement_.prefers_worker) {
      library_ = loadIsolated(manifest_, placement_, provenance_);
    } else {
      library_ = std::make_shared<Library>(manifest_.library);
      provenance_->replace(hashAtFirstLoad(manifest_.library, provenance_->hash()));
    }
    checkDrift(manifest_, *library_, diagnostics);
  } catch (const Error& error) {
    diagnostics.add(*to_blame, "{}", error.what());
  }
}

JsonObject Package::setup(const std::string& name, const Json& config,
                          const std::filesystem::path& folder) const {
  return {{"instance", name},
          {"config", config},
          {"folder", folder.string()},
          {"plugin_folder", manifest_.folder.string()},
          {"host_folder", hostFolder().string()}};
}

Json Package::check(const JsonObject& input, const manifest::Setting& setting,
                    Diagnostics& diagnostics, std::vector<Diagnostic>& warnings) const {
  if (!library_) return nullptr;
  BasicServices services(manifest_.name);
  const Outcome outcome = library_->invoke("check", writeJson(input), services);
  if (!outcome.ok()) {
    if (outcome.status != Status::unsupported) {
      diagnostics.add(setting.placeOf(), "{}: {}", manifest_.name, outcome.text());
    }
    return nullptr;
  }
  Json findings = outcome.json();
  for (const Json& finding : arrayField(findings, "faults")) {
    const Diagnostic fault = placeFinding(finding, setting);
    diagnostics.add(fault.place, "{}", fault.message);
  }
  for (const Json& finding : arrayField(findings, "warnings")) {
    warnings.push_back(placeFinding(finding, setting));
  }
  return findings;
}

std::shared_ptr<Instance> Package::start(const JsonObject& setup) const {
  std::string name = toText(setup.at("instance"));
  BasicServices services(name);
  JsonObject input = setup;
  if (!manifest_.python.empty()) input["tools"] = toJsonArray(manifest_.python_tools);
  auto plugin = library_ ? library_->create(writeJson(input), services) : nullptr;
  if (plugin && manifest_.strategy && !plugin->enforcesDeadline() && !isBundled(manifest_.folder)) {
    plugin = withRelay(std::move(plugin));
  }
  plugin = withRecipes(std::move(plugin), manifest_, placement_, setup.at("config"), provenance_);
  if (!plugin) return nullptr;
  return std::make_shared<Instance>(std::move(name), std::move(plugin), manifest_.concurrent);
}

}  // namespace mortise::loader
