#include "agent/spec/agent_spec.hpp"

#include "base/error.hpp"
#include "manifest/toml/file.hpp"

namespace mortise::agent {
namespace {

bool sameAgent(const manifest::AgentSource& left, const manifest::AgentSource& right) {
  return left.folder == right.folder && left.text == right.text &&
         left.overrides == right.overrides;
}

std::string snapshotOf(const manifest::AgentSource& source) {
  JsonObject snapshot{{"name", source.name},
                      {"folder", source.folder.string()},
                      {"text", source.text},
                      {"overrides", toJsonArray(source.overrides)}};
  for (const auto& [route, text] : source.inner) {
    snapshot.emplace("inner", JsonObject()).first->value().get_object()[route] = text;
  }
  return writeJson(snapshot);
}

class SpecReader {
 public:
  /// `top` gains the text of each inner agent that it does not have yet.
  SpecReader(manifest::AgentSource& top, Diagnostics& faults) : top_(top), faults_(faults) {}

  std::shared_ptr<AgentSpec> read(const manifest::AgentSource& source, const std::string& route) {
    auto manifest = manifest::parseAgentManifest(source, faults_);
    if (!manifest) return nullptr;
    auto spec = std::make_shared<AgentSpec>(AgentSpec{std::move(*manifest), route});
    callers_.push_back(&source);
    for (const manifest::InstanceSettings& settings : spec->manifest.instances) {
      if (!settings.agent) continue;
      const std::string below = route.empty() ? settings.name : route + '/' + settings.name;
      try {
        if (auto inner = read(sourceOf(settings, below), below)) spec->inner[settings.name] = inner;
      } catch (const Error& error) {
        faults_.add(settings.plugin.place, "{}", error.what());
      }
    }
    callers_.pop_back();
    return spec;
  }

 private:
  /// Throws an Error if the manifest cannot be read, or may not be used here.
  manifest::AgentSource sourceOf(const manifest::InstanceSettings& settings,
                                 const std::string& route) {
    if (!manifest::isToolName(settings.name)) {
      throw Error(
          ErrorKind::manifest,
          "{} will name a tool, so it may have only the letters A-Z and a-z, digits, _ and -",
          settings.name);
    }
    const std::filesystem::path& file = *settings.agent;
    if (!top_.inner.contains(route)) {
      if (top_.inner.size() >= max_inner_agents) {
        throw Error(ErrorKind::manifest, "an agent has at most {} agents below it",
                    max_inner_agents);
      }
      top_.inner.emplace(route, manifest::readAgentSource(file, {}).text);
    }
    manifest::AgentSource source{
        .name = file.string(), .folder = manifest::folderOf(file), .text = top_.inner.at(route)};
    if (std::ranges::any_of(callers_,
                            [&](const auto* caller) { return sameAgent(*caller, source); })) {
      throw Error(ErrorKind::manifest, "agents form a cycle: {} would be its own tool, as {}",
                  file.filename().string(), route);
    }
    if (callers_.size() > max_agent_depth) {
      throw Error(ErrorKind::manifest, "agents are nested more than {} deep, at {}",
                  max_agent_depth, route);
    }
    return source;
  }

  manifest::AgentSource& top_;
  Diagnostics& faults_;
  std::vector<const manifest::AgentSource*> callers_;
};

}  // namespace

std::shared_ptr<const AgentSpec> readSpec(manifest::AgentSource source, Diagnostics& faults) {
  const std::shared_ptr<AgentSpec> spec = SpecReader(source, faults).read(source, "");
  if (!spec) faults.throwIfAny();
  spec->snapshot = snapshotOf(source);
  return spec;
}

manifest::AgentSource sourceFromSnapshot(std::string_view snapshot) {
  const Json json = parseJson(snapshot);
  manifest::AgentSource source{.name = std::string(textField(json, "name")),
                               .folder = textField(json, "folder"),
                               .text = std::string(textField(json, "text")),
                               .overrides = textsField(json, "overrides")};
  for (const auto& [route, text] : objectField(json, "inner")) {
    source.inner.emplace(route, toText(text));
  }
  return source;
}

}  // namespace mortise::agent
