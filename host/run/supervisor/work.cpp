// One job, from claiming its run to releasing it.
#include <mortise/text.hpp>

#include "base/log_fields.hpp"
#include "run/effects/execution.hpp"
#include "run/gate/dispatch.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_input_bytes = 16 * mebibyte;
constexpr std::size_t max_name_bytes = 256;

void checkRequest(const Request& request) {
  if (request.tool.empty() && trim(request.input).empty()) {
    throw Error(ErrorKind::usage, "the input is empty; say what the agent should do");
  }
  if (request.input.size() > max_input_bytes) {
    throw Error(ErrorKind::usage,
                "the input is larger than {}; let the agent search or read such a text as a file",
                formatSize(max_input_bytes));
  }
  if (request.scope.size() > max_name_bytes || request.conversation.size() > max_name_bytes) {
    throw Error(ErrorKind::usage, "the name of a scope or a conversation has at most {} bytes",
                max_name_bytes);
  }
}

Observer observerOf(JobMonitor* monitor, const Observer& callers, const TurnOrder::Place& place) {
  if (!monitor && !callers) return {};
  return [monitor, &callers, &place](const Event& event) {
    if (monitor) monitor->observe(event);
    if (callers) place.lendTo([&] { callers(event); });
  };
}

Report released(Report report, store::Claim& claim) try {
  claim.release(report.status, encodeText(report));
  return report;
} catch (const Error& error) {
  // An answer or a pause that is not on disk must not be acknowledged.
  return {.run = report.run,
          .status = store::Status::failed,
          .error = failureOf(error),
          .usage = report.usage};
}

}  // namespace

/// All that is read and checked before a run is touched, so that a refusal changes nothing.
struct Supervisor::Prepared {
  Request request;
  Bindings bindings;
  std::vector<Record> records;
  std::vector<store::Entry> added;  ///< the last of those, which are stored with the claim
};

Supervisor::Prepared Supervisor::prepareStart(const RunJob& job) {
  checkRequest(job.request);
  Request request = job.request;
  request.today = today();
  Bindings bindings(agents_.latest(job.agent), request.context, request.today);
  return {std::move(request), std::move(bindings)};
}

Supervisor::Prepared Supervisor::prepareResume(const RunJob& job, const store::RunRecord& record) {
  Request request = requestOf(record);
  Bindings bindings(agents_.restore(record.manifest, agent::Keys::required), request.context,
                    request.today);
  std::vector<Record> records = journal::readRecords(*store_, record.id);
  std::vector<store::Entry> added;
  // A service counts pickups, to notice a run that kills its host again and again.
  if (job.decision || request.served) {
    records.push_back(job.decision ? recordDecision(*job.decision, records, bindings)
                                   : Record{"", journal::Pickup(), store::now()});
    added.push_back(journal::toStored(records.back()));
  }
  return {std::move(request), std::move(bindings), std::move(records), std::move(added)};
}

Report Supervisor::work(const RunJob& job, const std::function<void()>& began) {
  const std::string& id = job.request.id;
  const LogFields in_log({{"run", id}});
  std::optional<store::RunRecord> seen;
  if (!job.isStart()) {
    seen = find(id);
    Report report = reportOf(*seen);
    checkNotEnded(report);
    if (seen->status == store::Status::running) {
      throw Error(ErrorKind::conflict, "run {} is being worked on elsewhere; wait, or cancel it",
                  id);
    }
    if (seen->status == store::Status::paused && !job.decision) return report;
  }
  Prepared prepared = seen ? prepareResume(job, *seen) : prepareStart(job);
  const Request& request = prepared.request;
  const agent::AgentPtr& agent = prepared.bindings.agent();

  // The claim fails if the run has moved on since it was seen, so a decision is used at most once.
  std::unique_ptr<store::Claim> claim;
  std::optional<TurnOrder::Place> place(std::in_place, turns_, request, [&] {
    claim = seen ? store_->claim(*seen, prepared.added)
                 : store_->create({id, request.scope, agent->manifest().name, request.conversation,
                                   agent->snapshot(), encodeText(request)});
  });
  if (began && !seen) claim->append({}, store::Durability::machine);

  const JobFacts facts{*agent, request, !seen, job.controls.traceparent, prepared.records};
  const std::unique_ptr<JobMonitor> monitor = options_.monitor ? options_.monitor(facts) : nullptr;
  Run run(std::make_shared<RunHandle>(id, request, agent->secrets(), options_.notes,
                                      observerOf(monitor.get(), job.controls.observer, *place)),
          agent->manifest().limits, std::move(prepared.records), claim.get());
  if (began) began();

  Report report = released(execute(run, prepared, job, *claim, *place), *claim);
  place.reset();  // only now can the next turn read how this one ended
  if (report.ended()) announceEnd(run, agent, report.status);
  if (monitor) monitor->finish(report);
  return report;
}

Report Supervisor::execute(Run& run, const Prepared& prepared, const RunJob& job,
                           store::Claim& claim, const TurnOrder::Place& place) {
  const Request& request = prepared.request;
  const auto cancel = [&] { run.stop(cancelledError()); };
  const auto interrupt = [&] {
    run.stop(Error(ErrorKind::interrupted, "the run was interrupted"));
  };
  const std::stop_callback from_store(claim.cancelRequested(), cancel);
  const std::stop_callback from_caller(job.controls.cancel, cancel);
  const std::stop_callback from_host(active_.beginWork(request.id), cancel);
  const std::stop_callback on_interrupt(job.controls.interrupt, interrupt);
  const std::stop_callback on_drain(active_.interrupted(), interrupt);

  Report report = run::execute(run, prepared.bindings, [&] {
    place.await(run.cancellation());
    return conversations_.before(request);
  });
  run.handle()->close();

  // A cancel may have arrived just as the run paused. It was accepted, so it still holds.
  if (active_.endWork(request.id) && !report.ended()) {
    return {.run = report.run,
            .status = store::Status::cancelled,
            .error = failureOf(cancelledError()),
            .usage = report.usage};
  }
  // A service picks such a run up again once its store is back.
  if (request.served && report.error && report.error->kind == ErrorKind::store) {
    report.status = store::Status::interrupted;
  }
  return report;
}

}  // namespace mortise::run
