#include "agent/agent.hpp"

#include <algorithm>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system/file.hpp"
#include "manifest/embedding.hpp"

namespace mortise::agent {
namespace {

void checkKey(const manifest::ModelSettings& model, Diagnostics& diagnostics) {
  if (!model.key_env.empty() && environmentVariable(model.key_env).value_or("").empty()) {
    diagnostics.add(model.key_env_place, "the variable {} is not set; put the model's key in it",
                    model.key_env);
  }
}

/// Empty unless the model is a callback of the embedding program.
model::Transport transportFor(const manifest::ModelSettings& model, const Environment& environment,
                              Diagnostics& diagnostics) {
  if (model.url != manifest::embedder_name || model.api == manifest::Api::scripted) return {};
  if (model.api != manifest::Api::openai_chat) {
    diagnostics.add(model.place, "a model of the program speaks only api = \"openai-chat\"");
    return {};
  }
  std::vector<std::string> names;
  if (const Embedder* embedder = environment.embedder.get()) {
    for (const auto& [name, transport] : embedder->models) {
      if (name == model.name) return transport;
      names.push_back(name);
    }
  }
  if (environment.keys == Keys::required) {
    diagnostics.add(model.place, "no program that embeds Mortise has added the model {}{}",
                    model.name, suggestion(model.name, names));
  }
  return {};
}

std::string joinedInstructions(const std::string& own, std::vector<std::string> of_plugins) {
  if (!trim(own).empty()) of_plugins.emplace(of_plugins.begin(), trim(own));
  return join(of_plugins, "\n\n");
}

manifest::Secrets allSecrets(const manifest::AgentManifest& manifest, const Assembly& assembly) {
  manifest::Secrets secrets = manifest::secretsOf(manifest);
  for (const Tool& tool : assembly.tools) {
    if (!tool.agent) continue;
    secrets.insert(secrets.end(), tool.agent->secrets().begin(), tool.agent->secrets().end());
  }
  std::ranges::sort(secrets);
  secrets.erase(std::ranges::unique(secrets).begin(), secrets.end());
  // A key comes before any that is a part of it.
  std::ranges::stable_sort(secrets, std::greater(), [](const auto& key) { return key.size(); });
  return secrets;
}

}  // namespace

AgentPtr Agent::load(manifest::AgentSource source, const Environment& environment) {
  Findings findings;
  AgentPtr agent = bind(readSpec(std::move(source), findings.faults), environment, findings);
  findings.faults.throwIfAny();
  return agent;
}

AgentPtr Agent::bind(std::shared_ptr<const AgentSpec> spec, const Environment& environment,
                     Findings& findings) {
  if (environment.keys == Keys::required) {
    checkKey(spec->manifest.model, findings.faults);
    for (const auto& [role, model] : spec->manifest.models) checkKey(model, findings.faults);
  }
  auto agent = std::make_shared<const Agent>(std::move(spec), environment, findings);
  return findings.faults.empty() ? agent : nullptr;
}

void Agent::logWarnings() const {
  for (const Diagnostic& warning : warnings_) logText(LogLevel::warning, describe(warning));
}

std::vector<manifest::Release> Agent::releases() const {
  std::set<manifest::Release> all;
  for (const auto& started : assembly_.started) {
    if (started->provenance)
      all.insert({started->plugin.name, started->plugin.version, started->provenance->hash()});
  }
  for (const auto& [key, release] : strategies_->releases()) all.insert(release);
  for (const Tool& tool : assembly_.tools) {
    if (tool.agent) std::ranges::move(tool.agent->releases(), std::inserter(all, all.end()));
  }
  return {all.begin(), all.end()};
}

loader::Pins Agent::pins() const {
  loader::Pins all = assembly_.pins;
  for (const auto& [key, release] : strategies_->releases()) {
    if (!release.sha256.empty()) all[key] = {release.version, release.sha256};
  }
  for (const Tool& tool : assembly_.tools) {
    if (!tool.agent) continue;
    for (auto& [key, pin] : tool.agent->pins())
      all[loader::keyAt(tool.owner, key)] = std::move(pin);
  }
  return all;
}

bool Agent::hasServer(bool (loader::mcp::ServerTools::*holds)() const) const {
  const auto holds_within = [&](const Tool& tool) {
    return tool.agent && tool.agent->hasServer(holds);
  };
  return std::ranges::any_of(assembly_.servers, holds) ||
         std::ranges::any_of(assembly_.tools, holds_within);
}

Agent::Agent(std::shared_ptr<const AgentSpec> spec, Environment environment, Findings& findings)
    : spec_(std::move(spec)),
      environment_(std::move(environment)),
      assembly_(assemble(*spec_, environment_, findings)),
      secrets_(allSecrets(manifest(), assembly_)),
      instructions_(joinedInstructions(manifest().instructions, assembly_.instructions)) {
  std::vector<const Tool*> tools;
  tools.reserve(assembly_.tools.size());
  for (const Tool& tool : assembly_.tools) tools.push_back(&tool);
  all_tools_ = &offer(tools);

  JsonArray sources;
  for (const Source& source : assembly_.sources) sources.emplace_back(source.name);
  const JsonObject facts{{"tools", toJsonArray(all_tools_->names())},
                         {"sources", sources},
                         {"roles", toJsonArray(roles())}};
  strategies_ = std::make_unique<Strategies>(
      manifest().source.folder, spec_->lock,
      assembly_.lacks_tools ? std::nullopt : std::optional(facts), environment_.prefers_workers);
  auto strategy = strategies_->load(manifest().strategy, findings);
  const auto add_model = [&](const std::string& role, const manifest::ModelSettings& settings) {
    models_.try_emplace(role, settings, transportFor(settings, environment_, findings.faults));
  };
  add_model("", manifest().model);
  for (const auto& [role, settings] : manifest().models) add_model(role, settings);

  if (strategy) strategy_ = std::move(*strategy);
  warnings_ = findings.warnings;
  tool_index_.emplace(assembly_.tools, findModel("embeddings"));
}

const Tool& Agent::routine(const std::string& signature, const Json& strategy) const {
  constexpr std::size_t max_routines = 1000;
  const std::string key = writeJson(strategy) + signature;
  const std::scoped_lock lock(routines_mutex_);
  if (const auto known = routines_.find(key); known != routines_.end()) return known->second;
  if (routines_.size() == max_routines) {
    throw Error(ErrorKind::usage, "an agent's strategies offer at most {} tools of their own",
                max_routines);
  }
  return routines_.emplace(key, routineTool(signature, strategy)).first->second;
}

const Offer& Agent::offer(std::vector<const Tool*> tools) const {
  std::erase(tools, &finderTool());
  if (manifest().limits.when_over == manifest::WhenOver::select && tools.size() > maxOffered()) {
    tools.push_back(&finderTool());
  }
  return offers_.get(tools);
}

std::vector<std::string> Agent::untrustedSources() const {
  std::vector<std::string> names;
  for (const Tool& tool : assembly_.tools) {
    if (!tool.isTrusted()) names.push_back(tool.name());
  }
  for (const Tool& search : assembly_.unoffered) {
    if (!search.isTrusted()) names.push_back(search.owner);
  }
  return names;
}

std::vector<std::string> Agent::roles() const {
  std::vector<std::string> roles;
  roles.reserve(manifest().models.size());
  for (const auto& [role, settings] : manifest().models) roles.push_back(role);
  return roles;
}

const model::Model* Agent::findModel(std::string_view role) const {
  const auto found = models_.find(role);
  return found == models_.end() ? nullptr : &found->second;
}

}  // namespace mortise::agent
