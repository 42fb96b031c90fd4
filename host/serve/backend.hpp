#pragma once

#include <memory>
#include <mutex>

#include "serve/active_runs.hpp"
#include "serve/service_config.hpp"

namespace mortise::serve {

/// A run that has been set going, here or elsewhere.
struct Launched {
  std::string id;
  std::shared_future<run::Report> report;  ///< valid only if this process took the run
};

/// The service without HTTP: what its routes and its maintenance share. It keeps nothing about a
/// run that another replica would need. Any number of threads may use it.
class Backend {
 public:
  Backend(Settings settings, std::shared_ptr<store::Store> store);

  const Settings& settings() const { return settings_; }
  run::Runner& runner() { return runner_; }
  store::Store& store() const { return runner_.store(); }
  Metrics& metrics() { return metrics_; }
  ActiveRuns& active() { return active_; }
  std::shared_ptr<const ServiceConfig> config() const;

  /// Reads the files again. If it throws, the old config stays.
  void load();

  // Each of these returns or throws as ActiveRuns::launch does.

  Launched start(const agent::AgentPtr& agent, run::Request request, std::string_view traceparent);

  /// `record` has its manifest.
  Launched resume(const store::RunRecord& record, const std::optional<run::Decision>& decision,
                  std::string_view traceparent);

  /// Whether this service picks the run up when it is interrupted. A run that a person began on the
  /// command line, and stopped there, is theirs to go on with.
  bool looksAfter(const store::RunRecord& record) const;

 private:
  Settings settings_;
  run::Runner runner_;
  Metrics metrics_;
  mutable std::mutex mutex_;
  std::shared_ptr<const ServiceConfig> config_;  // guarded by mutex_
  ActiveRuns active_;                            // last, so that its runs stop first
};

}  // namespace mortise::serve
