// Starting, resuming, replaying and cancelling runs. This is all that the layers above need.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "agent/agent.hpp"
#include "run/gate/decision.hpp"
#include "run/report.hpp"
#include "run/request.hpp"

namespace mortise::run {

/// Any number of threads may use one at once; each run stays on its caller's thread. A run that has
/// begun always gives a report. An Error is thrown only while nothing has changed.
class Runner {
 public:
  /// Loads the agent of a stored run.
  using Loader = std::function<agent::AgentPtr(manifest::AgentSource, agent::Keys)>;

  /// Plugins' notes go to `notes`, or with none, to `store` like the runs.
  explicit Runner(std::shared_ptr<store::Store> store, std::shared_ptr<store::Store> notes = {},
                  Loader loader = {});

  store::Store& store() const { return *store_; }

  Report start(const agent::AgentPtr& agent, const Request& request, const Controls& controls = {});

  /// With no decision, it recovers a run that was interrupted or that failed on an outage. Throws
  /// an Error of kind `conflict` if the run has ended, has an owner or is not waiting for
  /// `decision`.
  Report resume(const std::string& id, const std::optional<Decision>& decision,
                const Controls& controls = {});

  /// Runs the strategy against the journal, and calls and changes nothing. It gives the run's own
  /// report, or a failure that says where the strategy diverges. `overrides` are as for --set.
  Report replay(const std::string& id, const std::vector<std::string>& overrides = {});

  /// Ends a run for good, whichever process has it.
  Report cancel(const std::string& id);

  /// Gives a run that nobody owns this outcome. Throws as Store::claim does.
  Report end(const store::RunRecord& record, store::Status status, Failure reason);

  /// Throws an Error of kind `not_found`.
  store::RunRecord find(const std::string& id) const;

  /// The agent of a stored manifest. If one is already loaded from it, then that one, so that its
  /// plugins keep their state.
  agent::AgentPtr agentFor(const std::string& snapshot);

  /// Tells `agentFor` of a loaded agent, as `start` does. It does not keep the agent alive.
  void remember(const agent::AgentPtr& agent);

 private:
  struct Setup;

  Setup setUp(const store::RunRecord& record, agent::AgentPtr agent) const;
  Report work(Setup& setup, store::Claim& claim, const Controls& controls) const;

  std::shared_ptr<store::Store> store_;
  std::shared_ptr<store::Store> notes_;
  Loader loader_;

  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const agent::Agent>> agents_;  // by snapshot; under mutex_
};

std::string newRunId();

}  // namespace mortise::run
