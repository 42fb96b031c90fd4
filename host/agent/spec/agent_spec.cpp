#include "agent/spec/agent_spec.hpp"

#include "base/error.hpp"
#include "base/json_codec.hpp"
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
  if (!source.pins.empty()) snapshot["pins"] = encodeJson(source.pins);
  return writeJson(snapshot);
}

/// Roles and inner agents all spend the money of the agent at the top, so a model with no price
/// would slip past its limit.
void requirePrices(const AgentSpec& spec, Diagnostics& faults) {
  const auto lacks_price = [](const manifest::ModelSettings& model) {
    return !model.price && model.api != manifest::Api::scripted;
  };
  const auto report = [&](const manifest::ModelSettings& model) {
    faults.add(model.place,
               "limits.cost{} needs a price for this model too, such as "
               "price = {{ input = 0.4, output = 1.6 }}",
               spec.route.empty() ? "" : " of the agent above");
  };
  if (!lacks_price(spec.manifest.model)) {
    for (const auto& [role, model] : spec.manifest.models) {
      if (role != "embeddings" && lacks_price(model)) report(model);
    }
  } else if (!spec.route.empty()) {  // at the top, the fault is already on the limit itself
    report(spec.manifest.model);
  }
  for (const auto& [name, inner] : spec.inner) requirePrices(*inner, faults);
}

void keepTextsOfLostFiles(const AgentSpec& spec, std::map<std::string, std::string>& texts) {
  for (const auto& [name, inner] : spec.inner) {
    const manifest::AgentSource& source = inner->manifest.source;
    if (std::error_code ignored; !std::filesystem::exists(source.name, ignored))
      texts[inner->route] = source.text;
    keepTextsOfLostFiles(*inner, texts);
  }
}

/// Null for a manifest that a program gave as text, which has a name but no extension.
std::optional<std::filesystem::path> fileOf(const manifest::AgentSource& source) {
  const std::filesystem::path file = source.folder / std::filesystem::path(source.name).filename();
  return file.has_extension() ? std::optional(file) : std::nullopt;
}

class SpecReader {
 public:
  /// `top` gains the text of each inner agent that it does not have yet.
  SpecReader(manifest::AgentSource& top, Diagnostics& faults) : top_(top), faults_(faults) {}

  std::shared_ptr<AgentSpec> read(const manifest::AgentSource& source, const std::string& route,
                                  loader::Lock lock) {
    auto manifest = manifest::parseAgentManifest(source, faults_);
    if (!manifest) return nullptr;
    auto spec =
        std::make_shared<AgentSpec>(AgentSpec{std::move(*manifest), route, std::move(lock)});
    readLock(*spec);
    callers_.push_back(&source);
    for (const manifest::InstanceSettings& settings : spec->manifest.instances) {
      if (!settings.agent) continue;
      const std::string below = loader::keyAt(route, settings.name);
      try {
        auto inner = read(sourceOf(settings, below), below, spec->lock.within(settings.name));
        if (inner) spec->inner[settings.name] = std::move(inner);
      } catch (const Error& error) {
        faults_.add(settings.plugin.place, "{}", error.what());
      }
    }
    callers_.pop_back();
    return spec;
  }

 private:
  /// The lock of an agent holds for those below it. One that has none above may have its own.
  void readLock(AgentSpec& spec) {
    const auto file = fileOf(spec.manifest.source);
    if (spec.lock.isInUse() || !file) return;
    auto pins = loader::readPins(loader::lockFileOf(*file));
    if (!pins) return;
    spec.lock.file = loader::lockFileOf(*file);
    spec.lock.pins = std::move(*pins);
    for (const auto& [key, pin] : spec.lock.pins) {
      if (top_.of_stored_run || pin.sha256.empty()) continue;
      top_.pins[loader::keyAt(spec.route, key)] = pin.sha256;
    }
  }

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
    manifest::AgentSource source{.name = file.string(),
                                 .folder = manifest::folderOf(file),
                                 .text = top_.inner.at(route),
                                 .of_stored_run = top_.of_stored_run};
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
  const std::shared_ptr<AgentSpec> spec =
      SpecReader(source, faults)
          .read(source, "", {.stored = source.pins, .is_being_written = source.is_being_locked});
  if (!spec) faults.throwIfAny();
  const manifest::Limits& limits = spec->manifest.limits;
  if ((limits.cost || limits.per_scope.cost) && !source.of_stored_run) requirePrices(*spec, faults);
  spec->snapshot = snapshotOf(source);
  spec->manifest.source.pins = std::move(source.pins);
  return spec;
}

std::shared_ptr<const AgentSpec> readSpecAgain(const AgentSpec& spec) {
  manifest::AgentSource source = spec.manifest.source;
  const auto file = fileOf(source);
  if (std::error_code ignored; !file || !is_regular_file(*file, ignored)) return nullptr;

  source.text = manifest::readAgentSource(*file, {}).text;
  source.inner.clear();
  keepTextsOfLostFiles(spec, source.inner);
  source.of_stored_run = true;
  Diagnostics faults;
  auto now = readSpec(std::move(source), faults);
  faults.throwIfAny();
  return now;
}

manifest::AgentSource sourceFromSnapshot(std::string_view snapshot) {
  const Json json = parseJson(snapshot);
  manifest::AgentSource source{.name = std::string(textField(json, "name")),
                               .folder = textField(json, "folder"),
                               .text = std::string(textField(json, "text")),
                               .overrides = textsField(json, "overrides"),
                               .of_stored_run = true};
  for (const auto& [route, text] : objectField(json, "inner")) {
    source.inner.emplace(route, toText(text));
  }
  decodeJson(field(json, "pins"), source.pins);
  return source;
}

}  // namespace mortise::agent
