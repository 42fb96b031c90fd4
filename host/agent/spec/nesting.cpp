#include "agent/spec/nesting.hpp"

#include "agent/agent.hpp"
#include "base/error.hpp"
#include "manifest/toml/file.hpp"

namespace mortise::agent {
namespace {

bool sameAgent(const manifest::AgentSource& left, const manifest::AgentSource& right) {
  return left.folder == right.folder && left.text == right.text &&
         left.overrides == right.overrides;
}

}  // namespace

AgentPtr Nesting::loadInner(const manifest::InstanceSettings& settings, Findings& findings) const {
  Findings own;
  AgentPtr agent;
  try {
    agent = Agent::load(below(settings), own);
  } catch (const Error& error) {
    if (own.faults.empty()) own.faults.add(settings.plugin.place, "{}", error.what());
  }
  if (agent && agent->manifest().description.empty()) {
    own.warnings.push_back(
        {settings.plugin.place,
         fmt::format("{} has no `description` under [agent], so a model cannot tell what it is for",
                     settings.agent->filename().string())});
  }
  for (const Diagnostic& fault : own.faults.sorted()) {
    findings.faults.add(fault.place, "{}", fault.message);
  }
  findings.warnings.insert(findings.warnings.end(), own.warnings.begin(), own.warnings.end());
  return agent;
}

Nesting Nesting::below(const manifest::InstanceSettings& settings) const {
  if (!manifest::isToolName(settings.name)) {
    throw Error(ErrorKind::manifest,
                "{} will name a tool, so it may have only the letters A-Z and a-z, digits, _ and -",
                settings.name);
  }
  const std::string route = route_.empty() ? settings.name : route_ + '/' + settings.name;
  const Nesting* top = this;
  while (top->caller_) top = top->caller_;
  auto& texts = top->source_->inner;
  const std::filesystem::path& file = *settings.agent;
  if (!texts.contains(route)) {
    if (texts.size() >= max_inner_agents) {
      throw Error(ErrorKind::manifest, "an agent has at most {} agents below it", max_inner_agents);
    }
    texts.emplace(route, manifest::readAgentSource(file, {}).text);
  }

  Nesting inner(
      {.name = file.string(), .folder = manifest::folderOf(file), .text = texts.at(route)}, keys_,
      embedder_);
  inner.route_ = route;
  inner.caller_ = this;
  int depth = 0;
  for (const Nesting* caller = this; caller; caller = caller->caller_, ++depth) {
    if (!sameAgent(caller->source(), inner.source())) continue;
    throw Error(ErrorKind::manifest, "agents form a cycle: {} would be its own tool, as {}",
                file.filename().string(), route);
  }
  if (depth > max_agent_depth) {
    throw Error(ErrorKind::manifest, "agents are nested more than {} deep, at {}", max_agent_depth,
                route);
  }
  return inner;
}

}  // namespace mortise::agent
