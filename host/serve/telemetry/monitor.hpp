#pragma once

#include <optional>

#include "base/log.hpp"
#include "serve/telemetry/metrics.hpp"
#include "serve/telemetry/run_trace.hpp"

namespace mortise::serve {

/// What a run is at the moment that this process takes it.
struct RunFacts {
  agent::AgentPtr agent;
  run::Request request;  ///< with its id
  bool is_new = false;
  std::string traceparent;
};

/// Tells the metrics, the log and the trace of one stretch of a run. Neither of the first two gets
/// anything that a user, a model or a tool said.
class Monitor {
 public:
  /// `journal` ends with the entry that the run was resumed by, if any.
  Monitor(Metrics& metrics, Tracer& tracer, const RunFacts& run,
          const std::vector<run::Record>& journal);

  void observe(const run::Event& event);
  void finish(const run::Report& report);

 private:
  void countReply(const journal::Reply& reply);
  void countResult(const journal::Result& result);
  void log(LogLevel level, std::string_view message, JsonObject fields) const;

  Metrics& metrics_;
  const RunFacts& run_;
  std::string_view agent_;
  Clock::time_point began_ = Clock::now();
  std::string trace_id_;
  std::optional<RunTrace> trace_;
};

}  // namespace mortise::serve
