#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "agent/agent.hpp"
#include "run/gate/decision.hpp"
#include "run/request.hpp"

namespace mortise::run {

/// The work on a run from its start or a resume until it ends, pauses or is interrupted.
struct RunJob {
  static RunJob start(agent::AgentPtr agent, Request request, Controls controls = {}) {
    return {std::move(agent), std::move(request), {}, std::move(controls)};
  }

  /// With no decision, it recovers a run that was interrupted or that failed on an outage.
  static RunJob resume(std::string id, std::optional<Decision> decision, Controls controls = {}) {
    RunJob job{nullptr, {.id = std::move(id)}, {}, std::move(controls)};
    if (decision) job.decisions.push_back(std::move(*decision));
    return job;
  }

  /// A service's own resume, which nobody asked for.
  static RunJob pickUp(const store::RunRecord& record) {
    return {.request = {.scope = record.scope, .id = record.id}, .is_unattended = true};
  }

  bool isStart() const { return agent != nullptr; }

  agent::AgentPtr agent;
  Request request;  ///< of a resume, only the id, and the scope whose share it takes
  std::vector<Decision> decisions;  ///< all are taken, or none
  Controls controls;

  /// No caller is there to hear of an outage and try again, so the service does.
  bool is_unattended = false;
};

/// A job whose start or decision has just been stored. All but `journal` outlive the job's monitor.
struct JobFacts {
  const agent::Agent& agent;
  const Request& request;
  bool is_start;
  std::string_view traceparent;
  const std::vector<Record>& journal;  ///< ends with the entries that it was resumed by
  std::size_t added = 0;               ///< how many those are
};

/// Follows one job, for metrics, logs or clients, whichever front end asked for the job.
class JobMonitor {
 public:
  virtual ~JobMonitor() = default;

  virtual void observe(const Event& event) = 0;

  /// The run has been released.
  virtual void finish(const Report& report) = 0;
};

/// How a job in the background ended: with a report, or with why a queued one could not begin.
using JobEnd = std::variant<Report, Failure>;

struct Launch {
  /// If this supervisor is working on the run, the job waits its turn and is not refused.
  bool may_queue = false;

  /// Is called before any later job of the run begins. It must not block, or use the supervisor.
  std::function<void(const JobEnd&)> on_end;

  /// Is called after that, once the run is free, so it may start the next job itself.
  std::function<void(const JobEnd&)> on_free;
};

}  // namespace mortise::run
