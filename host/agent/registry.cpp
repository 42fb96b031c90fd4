#include "agent/registry.hpp"

#include "base/error.hpp"
#include "base/log.hpp"

namespace mortise::agent {
namespace {

using loader::mcp::ServerTools;

/// Binds the spec of `current` again, with the same plugins running.
AgentPtr rebound(const AgentPtr& current, std::optional<manifest::RunValues> run) {
  Environment environment = current->environment();
  environment.keys = Keys::optional;  // they were checked the first time, if they had to be
  environment.run = std::move(run);
  Findings findings;
  AgentPtr agent = Agent::bind(current->spec(), environment, findings);
  findings.faults.throwIfAny();
  for (const Diagnostic& warning : agent->warnings()) {
    if (std::ranges::count(current->warnings(), warning) == 0)
      logText(LogLevel::warning, describe(warning));
  }
  return agent;
}

AgentPtr successorOf(const AgentPtr& current) try {
  return rebound(current, std::nullopt);
} catch (const Error& error) {
  logAt(LogLevel::warning, "an MCP server has changed its tools, but {} keeps the old list:\n{}",
        current->manifest().name, error.what());
  return current;
}

}  // namespace

AgentPtr forRun(const AgentPtr& agent, const manifest::RunValues& run) {
  return agent->hasServer(&ServerTools::isPersonal) ? rebound(agent, run) : agent;
}

AgentPtr Registry::latest(const AgentPtr& agent) {
  const std::shared_ptr<Known> known = remember(agent);
  const std::scoped_lock lock(known->mutex);
  AgentPtr current = known->successor ? known->successor : agent;
  if (current->hasServer(&ServerTools::outdated)) current = successorOf(current);
  if (current != agent) known->successor = current;
  return current;
}

AgentPtr Registry::restore(const std::string& snapshot, Keys keys) {
  std::unique_lock lock(mutex_);
  const auto found = known_.find(snapshot);
  const AgentPtr loaded = found == known_.end() ? nullptr : found->second->original.lock();
  lock.unlock();
  if (loaded) return latest(loaded);

  return restored_.get({snapshot, keys}, [&] {
    Findings findings;
    const auto spec = readSpec(sourceFromSnapshot(snapshot), findings.faults);
    Environment shared = environment(keys);
    lock.lock();
    if (auto pool = pools_[spec->manifest.name].lock()) shared.pool = std::move(pool);
    lock.unlock();
    AgentPtr agent = Agent::bind(spec, shared, findings);
    findings.faults.throwIfAny();
    return agent;
  });
}

AgentPtr Registry::restoreApart(const std::string& snapshot,
                                const std::vector<std::string>& overrides) const {
  manifest::AgentSource source = sourceFromSnapshot(snapshot);
  source.overrides.insert(source.overrides.end(), overrides.begin(), overrides.end());
  return Agent::load(std::move(source), environment(Keys::optional));
}

void Registry::sweep() {
  // Destroying a successor may end a plugin, which may take long, so that comes after the lock.
  std::vector<std::shared_ptr<Known>> dropped;
  const std::scoped_lock lock(mutex_);
  for (auto& [snapshot, known] : known_) {
    if (known->original.expired()) dropped.push_back(std::move(known));
  }
  std::erase_if(known_, [](const auto& each) { return !each.second; });
  std::erase_if(pools_, [](const auto& each) { return each.second.expired(); });
}

std::shared_ptr<Registry::Known> Registry::remember(const AgentPtr& agent) {
  std::shared_ptr<Known> replaced;
  std::unique_lock lock(mutex_);
  std::shared_ptr<Known>& slot = known_[agent->snapshot()];
  const bool is_this_agent =
      slot && !slot->original.owner_before(agent) && !agent.owner_before(slot->original);
  if (is_this_agent) return slot;
  const auto known = std::make_shared<Known>();
  known->original = agent;
  replaced = std::exchange(slot, known);
  pools_[agent->manifest().name] = agent->environment().pool;
  lock.unlock();
  sweep();
  return known;
}

}  // namespace mortise::agent
