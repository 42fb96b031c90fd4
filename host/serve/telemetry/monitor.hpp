#pragma once

#include <optional>

#include "base/log.hpp"
#include "serve/events/feed.hpp"
#include "serve/telemetry/metrics.hpp"
#include "serve/telemetry/run_trace.hpp"

namespace mortise::serve {

/// Reports one job to the metrics, the log, the trace and the run's followers. The metrics and the
/// log get nothing that a user, a model or a tool said.
class Monitor final : public run::JobMonitor {
 public:
  Monitor(Metrics& metrics, Tracer& tracer, std::shared_ptr<Feed> feed, const run::JobFacts& job);

  void observe(const run::Event& event) override;
  void finish(const run::Report& report) override;

 private:
  void countDecision(const journal::Decision& decision);
  void countReply(const journal::Reply& reply);
  void countUsage(std::string_view model, const model::Usage& usage);
  void countFailure(std::string_view route, std::string_view role);
  void countResult(const journal::Result& result);
  void log(LogLevel level, std::string_view message, JsonObject fields) const;

  Metrics& metrics_;
  std::shared_ptr<Feed> feed_;
  const agent::Agent& loaded_;
  std::string_view run_;
  std::string_view agent_;
  Clock::time_point began_ = Clock::now();
  std::string trace_id_;
  std::optional<RunTrace> trace_;
};

}  // namespace mortise::serve
