// Starting, resuming, cancelling, draining and recovering runs. The command line, the service, MCP
// and the library only translate to and from this.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "agent/registry.hpp"
#include "run/conversation.hpp"
#include "run/policy/quotas.hpp"
#include "run/supervisor/active_runs.hpp"
#include "run/supervisor/job.hpp"
#include "run/supervisor/recovery.hpp"
#include "run/supervisor/turn.hpp"

namespace mortise::run {

class Run;
class RunHandle;

struct SupervisorOptions {
  std::shared_ptr<store::Store> notes;  ///< where plugins' notes go, if not with the runs
  agent::Registry::EmbedderSource embedder;

  /// For errors. A service keeps the default, since its clients must not learn its paths.
  std::string store_name = "this store";

  /// The agent that the front end has loaded in place of a stored run's. With none, the run's
  /// manifest is read again from its file.
  std::function<agent::AgentPtr(const store::RunRecord&)> current_agent;

  std::size_t max_runs = 10'000;  ///< at once; each takes a thread
  /// Scopes must not harm each other: they share `max_runs` fairly, and libraries prefer workers.
  bool has_tenants = false;

  /// How long an unattended run is handed over again and again while an outage lasts.
  Duration outage_patience{};

  std::function<std::unique_ptr<JobMonitor>(const JobFacts&)> monitor;
};

/// Any number of threads may use one. A job that has begun always gives a report. An Error is
/// thrown only while nothing has changed: of kind `conflict` if the run has ended, has an owner or
/// is not waiting for the decision, and a BusyError if there is no room.
class Supervisor {
 public:
  explicit Supervisor(std::shared_ptr<store::Store> store, SupervisorOptions options = {});

  /// Interrupts the jobs that are left, and waits for them.
  ~Supervisor() { drain({.deadline = Clock::now()}); }

  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  store::Store& store() const { return *store_; }
  agent::Registry& agents() { return agents_; }
  const ActiveRuns& active() const { return active_; }

  /// Throws an Error of kind `not_found`.
  store::RunRecord find(const std::string& id) const;

  /// The request as it would be stored, once the agent's policies have seen its texts.
  Request reviewed(const agent::AgentPtr& agent, Request request) const;

  /// Does the job on this thread.
  Report perform(RunJob job);

  Report start(agent::AgentPtr agent, Request request, Controls controls = {}) {
    return perform(RunJob::start(std::move(agent), std::move(request), std::move(controls)));
  }
  Report resume(std::string id, std::optional<Decision> decision, Controls controls = {}) {
    return perform(RunJob::resume(std::move(id), std::move(decision), std::move(controls)));
  }

  /// Does the job on a thread of its own. Gives the run's id once the job is queued, or its start
  /// or its decision is synced to disk.
  std::string launch(RunJob job, Launch launch);

  /// Runs the strategy against the journal, and calls and changes nothing. It gives the run's own
  /// report, or a failure that says where the strategy diverges. `overrides` are as for --set.
  Report replay(const std::string& id, const std::vector<std::string>& overrides = {});

  /// Gives the user's `text` to a run that has not ended, whichever process has it, and returns
  /// once that is on disk. Gives the status that the run had: unless it is `running`, the message
  /// waits for a resume, which needs no decision.
  store::Status post(const std::string& id, std::string_view text);
  bool hasNewMessage(const std::string& id) const;

  /// Ends a run for good, whichever process has it, and waits until it has stopped.
  Report cancel(const std::string& id, const std::string& by = "");

  /// The same, but it does not wait for a job of this supervisor, whose own tools may thus call it.
  void requestCancel(const std::string& id);

  /// Gives a run that nobody owns this outcome. Throws as Store::claim does.
  Report end(const store::RunRecord& record, store::Status status, Failure reason,
             const std::string& cancelled_by = "");

  /// As Store::forget. If `filter` names only a scope, that scope's indexes go too.
  store::Forgotten forget(const store::RunFilter& filter) const;

  /// From now until it is drained, it picks up interrupted runs.
  void recover(RecoveryPolicy policy) { recovery_.emplace(*this, std::move(policy)); }

  /// Takes no more jobs. Those that outlast `patience` are interrupted, to be resumed later.
  void drain(const Cancellation& patience);

  /// Stops when the last job has, after `drain`.
  std::stop_token drained() const { return drained_.get_token(); }

 private:
  struct Prepared;
  struct Background;

  /// Does a job that has entered `active_`. It calls `began`, if set, once that is synced to disk.
  Report work(const RunJob& job, const std::function<void()>& began);
  std::shared_ptr<RunHandle> handleFor(const agent::Agent& agent, const Request& request,
                                       Observer observer = {}) const;
  Prepared prepareStart(const RunJob& job);
  std::shared_ptr<const agent::AgentSpec> editedSpec(const store::RunRecord& record,
                                                     const agent::Agent& stored) const;
  Prepared prepareResume(const RunJob& job, const store::RunRecord& record);

  /// False if the run would only pause again. Throws if it has ended, or has an owner.
  bool hasWorkFor(const RunJob& job, const store::RunRecord& seen) const;
  std::unique_ptr<store::Claim> claimFor(Prepared& prepared, const store::RunRecord* seen,
                                         const Quotas& quotas);
  Report execute(Run& run, const Prepared& prepared, const RunJob& job, store::Claim& claim,
                 const Turn& turn);

  void handOver(const RunJob& job, store::Claim& claim, Report& report) const;
  bool enter(const RunJob& job, ActiveRuns::Task queued = {});
  std::string cancellerOf(const Request& request) const;
  void workInBackground(const std::shared_ptr<Background>& background);
  void leave(const std::string& id);
  void announceEndOf(const store::RunRecord& record, store::Status status);

  std::shared_ptr<store::Store> store_;
  SupervisorOptions options_;
  agent::Registry agents_;
  Conversations conversations_{*store_};
  ActiveRuns active_;
  std::stop_source drained_;
  std::optional<Recovery> recovery_;
};

std::string newRunId();

}  // namespace mortise::run
