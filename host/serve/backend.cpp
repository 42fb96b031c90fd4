#include "serve/backend.hpp"

namespace mortise::serve {

Backend::Backend(Settings settings, std::shared_ptr<store::Store> store)
    : settings_(std::move(settings)),
      runner_(std::move(store)),
      active_(runner_.store(), metrics_, settings_.max_runs) {
  load();
}

std::shared_ptr<const ServiceConfig> Backend::config() const {
  const std::scoped_lock lock(mutex_);
  return config_;
}

void Backend::load() {
  auto config = std::make_shared<const ServiceConfig>(settings_);
  for (const auto& [name, agent] : config->agents) runner_.remember(agent);
  const std::scoped_lock lock(mutex_);
  config_.swap(config);
}

Launched Backend::start(const agent::AgentPtr& agent, run::Request request,
                        std::string_view traceparent) {
  if (request.id.empty()) request.id = run::newRunId();
  request.served = true;
  const auto work = [this, agent, request](const run::Controls& controls) {
    return runner_.start(agent, request, controls);
  };
  RunFacts facts{agent, request, true, std::string(traceparent)};
  return {request.id, active_.launch(std::move(facts), work)};
}

Launched Backend::resume(const store::RunRecord& record,
                         const std::optional<run::Decision>& decision,
                         std::string_view traceparent) {
  const auto work = [this, id = record.id, decision](const run::Controls& controls) {
    return runner_.resume(id, decision, controls);
  };
  RunFacts facts{runner_.agentFor(record.manifest), run::requestOf(record), false,
                 std::string(traceparent)};
  facts.request.id = record.id;
  return {record.id, active_.launch(std::move(facts), work)};
}

bool Backend::looksAfter(const store::RunRecord& record) const {
  return config()->agents.contains(record.agent) && run::requestOf(record).served;
}

}  // namespace mortise::serve
