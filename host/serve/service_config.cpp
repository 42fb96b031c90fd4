#include "serve/service_config.hpp"

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "loader/packages/search_path.hpp"
#include "manifest/context.hpp"

namespace mortise::serve {

ServiceConfig::ServiceConfig(const Settings& settings) {
  std::vector<std::string> faults;
  for (const std::string& file : settings.agents) {
    try {
      auto agent = agent::Agent::load(
          manifest::readAgentSource(loader::findManifest(file), settings.overrides),
          {.prefers_workers = true});
      agent->logWarnings();
      const auto [first, is_new] = agents.emplace(agent->manifest().name, agent);
      if (is_new) continue;
      faults.push_back(fmt::format("{}: {} is called {} too; give each its own `name`", file,
                                   first->second->manifest().source.name, first->first));
    } catch (const Error& error) {
      faults.emplace_back(error.what());
    }
  }
  try {
    if (settings.tokens) tokens = manifest::readTokens(*settings.tokens);
  } catch (const Error& error) {
    faults.emplace_back(error.what());
  }
  if (!faults.empty()) throw Error(ErrorKind::manifest, "{}", join(faults, "\n"));

  // One file of tokens may serve several services, so this is no fault.
  for (const manifest::Token& token : tokens) {
    for (const std::string& name : token.agents.value_or(std::set<std::string>())) {
      if (!agents.contains(name))
        logAt(LogLevel::warning, "the token {} is for the agent {}, which is not served here",
              token.name, name);
    }
  }
}

std::set<std::string> neededContext(const agent::Agent& agent) {
  std::set<std::string> names;
  const Lookup collect = [&](std::string_view name) {
    if (const auto key = manifest::contextKey(name)) names.emplace(*key);
    return std::nullopt;
  };
  expand(agent.instructions(), collect);
  for (const agent::Tool* tool : agent.allTools().tools()) {
    if (!tool->bind.empty()) expand(writeJson(tool->bind_as_shown), collect);
    if (tool->agent) names.merge(neededContext(*tool->agent));
  }
  return names;
}

}  // namespace mortise::serve
