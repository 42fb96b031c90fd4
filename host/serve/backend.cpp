#include "serve/backend.hpp"

namespace mortise::serve {

Backend::Backend(Settings settings, std::shared_ptr<store::Store> store)
    : settings_(std::move(settings)),
      supervisor_(std::move(store), {.current_agent =
                                         [this](const store::RunRecord& record) {
                                           const auto served = config();
                                           const auto found = served->agents.find(record.agent);
                                           return found == served->agents.end() ? nullptr
                                                                                : found->second;
                                         },
                                     .max_runs = settings_.max_runs,
                                     .has_tenants = true,
                                     .outage_patience = settings_.outage_patience,
                                     .monitor =
                                         [this](const run::JobFacts& job) {
                                           return std::make_unique<Monitor>(
                                               metrics_, tracer_, feeds_.get(job.request.id), job);
                                         }}) {
  load();
}

std::shared_ptr<const ServiceConfig> Backend::config() const {
  const std::scoped_lock lock(mutex_);
  return config_;
}

void Backend::load() {
  auto config = std::make_shared<const ServiceConfig>(settings_);
  for (const auto& [name, agent] : config->agents) supervisor_.agents().latest(agent);
  const std::scoped_lock lock(mutex_);
  config_.swap(config);
}

Launched Backend::launch(run::RunJob job) {
  job.request.served = true;
  job.request.notifies = settings_.webhook.has_value();
  const auto ended = std::make_shared<std::promise<run::Report>>();
  std::shared_future<run::Report> report = ended->get_future();
  const auto on_free = [ended](const run::JobEnd& end) {
    const auto* failure = std::get_if<run::Failure>(&end);
    ended->set_value(failure ? run::Report{.status = store::Status::failed, .error = *failure}
                             : std::get<run::Report>(end));
  };
  return {supervisor_.launch(std::move(job), {.on_free = on_free}), std::move(report)};
}

bool Backend::isOursToRecover(const store::RunRecord& record) const {
  return config()->agents.contains(record.agent) && run::requestOf(record).served;
}

}  // namespace mortise::serve
