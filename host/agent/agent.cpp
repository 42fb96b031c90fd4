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
model::Transport transportFor(const manifest::ModelSettings& model, const Nesting& nesting,
                              Diagnostics& diagnostics) {
  if (model.url != manifest::embedder_name || model.api == manifest::Api::scripted) return {};
  if (model.api != manifest::Api::openai_chat) {
    diagnostics.add(model.place, "a model of the program speaks only api = \"openai-chat\"");
    return {};
  }
  std::vector<std::string> names;
  if (const Embedder* embedder = nesting.embedder()) {
    for (const auto& [name, transport] : embedder->models) {
      if (name == model.name) return transport;
      names.push_back(name);
    }
  }
  if (nesting.keys() == Keys::required) {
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

}  // namespace

manifest::AgentSource sourceFromSnapshot(std::string_view snapshot) {
  const Json json = parseJson(snapshot);
  manifest::AgentSource source{.name = std::string(textField(json, "name")),
                               .folder = textField(json, "folder"),
                               .text = std::string(textField(json, "text")),
                               .overrides = textsField(json, "overrides")};
  for (const auto& [route, text] : objectField(json, "inner"))
    source.inner.emplace(route, toText(text));
  return source;
}

AgentPtr Agent::load(manifest::AgentSource source, Keys keys) {
  Findings findings;
  return load(Nesting(std::move(source), keys), findings);
}

AgentPtr Agent::load(const Nesting& nesting, Findings& findings) {
  auto manifest = manifest::parseAgentManifest(nesting.source(), findings.faults);
  if (!manifest) findings.faults.throwIfAny();
  if (nesting.keys() == Keys::required) {
    checkKey(manifest->model, findings.faults);
    for (const auto& [role, model] : manifest->models) checkKey(model, findings.faults);
  }
  return std::make_shared<const Agent>(std::move(*manifest), nesting, findings);
}

AgentPtr Agent::latest(const AgentPtr& original) {
  const std::scoped_lock lock(original->successor_mutex_);
  AgentPtr& successor = original->successor_;
  AgentPtr current = successor ? successor : original;
  if (!current->outdated()) return current;
  try {
    Findings findings;
    const Nesting nesting(sourceFromSnapshot(original->snapshot_), original->route_,
                          original->assembly_, original->embedder_);
    successor = std::make_shared<const Agent>(original->manifest_, nesting, findings);
  } catch (const Error& error) {
    logAt(LogLevel::warning, "an MCP server has changed its tools, but {} keeps the old list:\n{}",
          original->manifest_.name, error.what());
    return current;
  }
  for (const Diagnostic& warning : successor->warnings_) {
    if (std::ranges::count(current->warnings_, warning) > 0) continue;
    logText(LogLevel::warning, describe(warning));
  }
  return successor;
}

void Agent::logWarnings() const {
  for (const Diagnostic& warning : warnings_) logText(LogLevel::warning, describe(warning));
}

bool Agent::outdated() const {
  const auto changed = [](const auto& server) { return server.second.outdated(); };
  const auto changed_within = [](const Tool& tool) { return tool.agent && tool.agent->outdated(); };
  return std::ranges::any_of(assembly_.servers, changed) ||
         std::ranges::any_of(assembly_.tools, changed_within);
}

Agent::Agent(manifest::AgentManifest manifest, const Nesting& nesting, Findings& findings)
    : manifest_(std::move(manifest)),
      route_(nesting.route()),
      assembly_(assemble(manifest_, nesting, findings)),
      snapshot_(snapshotOf(nesting.source())),
      secrets_(allSecrets(manifest_, assembly_)),
      instructions_(joinedInstructions(manifest_.instructions, assembly_.instructions)) {
  std::vector<const Tool*> tools;
  tools.reserve(assembly_.tools.size());
  for (const Tool& tool : assembly_.tools) tools.push_back(&tool);
  all_tools_ = &offer(tools);

  JsonArray sources;
  for (const Source& source : assembly_.sources) sources.emplace_back(source.name);
  strategies_ = std::make_unique<Strategies>(manifest_.source.folder,
                                             JsonObject{{"tools", toJsonArray(all_tools_->names())},
                                                        {"sources", sources},
                                                        {"roles", toJsonArray(roles())}});
  auto strategy = strategies_->load(manifest_.strategy, findings);
  const auto add_model = [&](const std::string& role, const manifest::ModelSettings& settings) {
    models_.try_emplace(role, settings, transportFor(settings, nesting, findings.faults));
  };
  add_model("", manifest_.model);
  for (const auto& [role, settings] : manifest_.models) add_model(role, settings);
  findings.faults.throwIfAny();

  strategy_ = std::move(*strategy);
  warnings_ = findings.warnings;
  if (nesting.embedder()) embedder_.models = nesting.embedder()->models;
  tool_index_.emplace(assembly_.tools, findModel("embeddings"));
}

const Offer& Agent::offer(std::vector<const Tool*> tools) const {
  std::erase(tools, &finderTool());
  if (manifest_.limits.when_over == manifest::WhenOver::select && tools.size() > maxOffered()) {
    tools.push_back(&finderTool());
  }
  const std::scoped_lock lock(offers_mutex_);
  return offers_.try_emplace(tools, tools).first->second;
}

std::vector<std::string> Agent::roles() const {
  std::vector<std::string> roles;
  roles.reserve(manifest_.models.size());
  for (const auto& [role, settings] : manifest_.models) roles.push_back(role);
  return roles;
}

const model::Model* Agent::findModel(std::string_view role) const {
  const auto found = models_.find(role);
  return found == models_.end() ? nullptr : &found->second;
}

}  // namespace mortise::agent
