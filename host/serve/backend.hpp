#pragma once

#include <future>
#include <memory>
#include <mutex>

#include "run/supervisor/supervisor.hpp"
#include "serve/events/feed.hpp"
#include "serve/request_places.hpp"
#include "serve/service_config.hpp"
#include "serve/telemetry/monitor.hpp"

namespace mortise::serve {

/// A run that has been started or resumed, by this process or another.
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
  run::Supervisor& supervisor() { return supervisor_; }
  store::Store& store() const { return supervisor_.store(); }
  Metrics& metrics() { return metrics_; }
  RequestPlaces& requestPlaces() { return request_places_; }
  Feeds& feeds() { return feeds_; }
  std::shared_ptr<const ServiceConfig> config() const;

  /// Reads the files again. If it throws, the old config stays.
  void load();

  /// The job gets a thread of its own, so that it depends on no client. It returns or throws as
  /// Supervisor::launch does.
  Launched launch(run::RunJob job);

  /// Whether this service picks the run up when it is interrupted. A run that a person began on the
  /// command line, and stopped there, is theirs to go on with.
  bool isOursToRecover(const store::RunRecord& record) const;

 private:
  Settings settings_;
  RequestPlaces request_places_{connectionLimit(settings_)};
  Metrics metrics_;
  Tracer tracer_;
  Feeds feeds_;
  mutable std::mutex mutex_;
  std::shared_ptr<const ServiceConfig> config_;  // guarded by mutex_
  run::Supervisor supervisor_;                   // last, so that its runs stop first
};

}  // namespace mortise::serve
