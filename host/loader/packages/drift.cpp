#include "loader/packages/drift.hpp"

#include <mortise/suggest.hpp>

#include "loader/basic_services.hpp"
#include "loader/worker/python.hpp"
#include "manifest/recipe/recipe.hpp"
#include "types/print/print.hpp"

namespace mortise::loader {
namespace {

constexpr std::string_view rebuild = "rebuild the plugin from this manifest";

void checkToolDrift(const manifest::PluginManifest& manifest, const Json& built,
                    Diagnostics& diagnostics) {
  const std::string file = manifest.library.filename();
  std::vector<std::string> names;
  for (const auto& tool : objectField(built, "tools")) names.emplace_back(tool.key());

  for (const manifest::ToolDeclaration& tool : manifest.tools) {
    if (tool.external || hasRecipe(tool)) continue;
    const std::string& name = tool.signature.name;
    const std::string_view hash = textField(field(built, "tools"), name);
    if (hash.empty()) {
      diagnostics.add(tool.place, "{} has no tool {} (it has {}); {}", file, name,
                      names.empty() ? "none" : listNames(names), rebuild);
    } else if (hash != types::shapeHash(tool.signature)) {
      diagnostics.add(tool.place, "{} was built for another signature of {}; {}", file, name,
                      rebuild);
    }
  }
}

void checkBuilt(const manifest::PluginManifest& manifest, const Json& built,
                Diagnostics& diagnostics) {
  const std::string file = manifest.library.filename();
  checkToolDrift(manifest, built, diagnostics);
  if (textField(built, "config") != types::shapeHash(*manifest.config)) {
    diagnostics.add(manifest.place, "{} was built for another `config`; {}", file, rebuild);
  }
  if (manifest.retriever && !flagField(built, "retriever")) {
    diagnostics.add(manifest.retriever->place, "{} has no retriever; {}", file, rebuild);
  }
  if (manifest.policy && !flagField(built, "policy")) {
    diagnostics.add(manifest.policy->place, "{} has no policy; {}", file, rebuild);
  }
  const auto& strategy = manifest.strategy;
  if (strategy && textField(built, "options") != types::shapeHash(*strategy->options)) {
    diagnostics.add(strategy->place, "{} has no strategy with these options; {}", file, rebuild);
  }
}

}  // namespace

void checkDrift(const manifest::PluginManifest& manifest, Plugin& library,
                Diagnostics& diagnostics) {
  BasicServices services(manifest.name);
  const Outcome built = library.invoke("describe", "{}", services);
  if (built.ok() && !manifest.python.empty()) {
    if (withoutPlaces(built) == manifest.described) return;
    diagnostics.add(manifest.place,
                    "the tools of {} have changed; load the agent again, as SIGHUP does",
                    manifest.python.filename().string());
  } else if (built.ok()) {
    checkBuilt(manifest, built.json(), diagnostics);
  } else {
    diagnostics.add(manifest.place, "{} does not answer `describe`: {}", manifest.code().string(),
                    built.text());
  }
}

}  // namespace mortise::loader
