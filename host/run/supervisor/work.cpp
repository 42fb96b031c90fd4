// One job, from claiming its run to releasing it.
#include <algorithm>

#include <mortise/text.hpp>

#include "base/log.hpp"
#include "base/log_fields.hpp"
#include "journal/tree.hpp"
#include "run/context/attachments.hpp"
#include "run/effects/execution.hpp"
#include "run/forgetting.hpp"
#include "run/gate/dispatch.hpp"
#include "run/later_turns.hpp"
#include "run/stored_forms.hpp"
#include "run/supervisor/setbacks.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_input_bytes = 16 * mebibyte;
constexpr std::size_t max_name_bytes = 256;

void checkRequest(const Request& request) {
  if (request.tool.empty() && request.attachments.empty() && trim(request.input).empty()) {
    throw Error(ErrorKind::usage, "the input is empty; say what the agent should do");
  }
  if (request.input.size() > max_input_bytes) {
    throw Error(ErrorKind::usage,
                "the input is larger than {}; let the agent search or read such a text as a file",
                formatSize(max_input_bytes));
  }
  if (std::max({request.scope.size(), request.user.size(), request.conversation.size()}) >
      max_name_bytes) {
    throw Error(ErrorKind::usage,
                "the name of a scope, a user or a conversation has at most {} bytes",
                max_name_bytes);
  }
}

Observer observerOf(JobMonitor* monitor, const Observer& callers, const Turn& turn) {
  if (!monitor && !callers) return {};
  return [monitor, &callers, &turn](const Event& event) {
    if (monitor) monitor->observe(event);
    if (callers) turn.lendTo([&] { callers(event); });
  };
}

/// Gives false, and keeps the claim, if a message has just come which may change the report.
bool tryRelease(Report& report, Run& run, store::Claim& claim, const std::string& agent) try {
  const bool may_change =
      report.status == store::Status::done || report.status == store::Status::paused;
  for (;;) {
    try {
      release(claim, report, run.handle()->request(), agent, run.inbox().size());
      return true;
    } catch (const store::UnseenPostError&) {
      run.inbox().collect();  // so that at least the next turn has it
      if (may_change) return false;
    }
  }
} catch (const Error& error) {
  // An answer or a pause that is not on disk must not be acknowledged.
  report = report.stoppedBy(store::Status::failed, failureOf(error));
  return true;
}

/// Turns may have come while the run was being worked on, or before it was resumed.
void showLaterTurns(store::Store& store, const Request& request, Report& report) try {
  if (report.pending.empty() || request.conversation.empty()) return;
  for (const store::RunRecord& own : store.list({.id = request.id}, 1, store::Detail::none)) {
    const LaterTurns later(store, own);
    for (Pending& pending : report.pending) later.showIn(pending);
  }
} catch (const Error& error) {
  // The pause is stored, and a decision is checked against the turns in any case.
  logAt(LogLevel::warning, "cannot look for later turns: {}", error.what());
}

/// Whether the run has called a tool that may be missing only because its server is slow. It would
/// be told that the tool no longer exists.
bool needsLateServer(const Bindings& bindings, const std::vector<Record>& records) {
  if (!bindings.agent()->hasServer(&loader::mcp::ServerTools::isLate)) return false;
  return std::ranges::any_of(journal::callsIn(records), [&](const KeyedCall& call) {
    const CallState& state = call.state;
    if (state.phase == CallState::Phase::finished && !state.result.ran) return false;
    const Bindings* caller = bindings.find(state.agent);
    return caller && !caller->agent()->allTools().find(state.tool);
  });
}

/// An entry for the agent's plugins that the run has no record of yet, if there are any.
std::optional<Record> newPlugins(const agent::Agent& agent, const Request& request,
                                 const std::vector<Record>& records) {
  std::vector<manifest::Release> unknown = agent.releases();
  const auto drop = [&](const std::vector<manifest::Release>& known) {
    std::erase_if(unknown, [&](const manifest::Release& one) {
      return one.sha256.empty() || std::ranges::count(known, one) > 0;
    });
  };
  drop(request.plugins);
  for (const Record& record : records) {
    if (const auto* entry = record.as<journal::NewPlugins>()) drop(entry->plugins);
  }
  if (unknown.empty()) return std::nullopt;
  return Record{"", journal::NewPlugins{std::move(unknown)}, store::now()};
}

/// A worker may have taken a new library while the job was under way.
void recordReplacedPlugins(store::Store& store, store::Claim& claim, const agent::Agent& agent,
                           const Request& request) try {
  if (const auto record = newPlugins(agent, request, journal::readRecords(store, request.id))) {
    const store::Entry entry = journal::toStored(*record);
    claim.append({&entry, 1}, store::Durability::process);
  }
} catch (const Error& error) {
  // The release that follows fails in the same way, and reports it.
  logAt(LogLevel::debug, "cannot record the run's plugins: {}", error.what());
}

}  // namespace

/// All that is read and checked before a run is touched, so that a refusal changes nothing.
struct Supervisor::Prepared {
  Request request;
  Bindings bindings;
  std::vector<Record> records;
  std::vector<store::Entry> added;  ///< the last of those, which are stored with the claim
  std::shared_ptr<const agent::AgentSpec> edited;  ///< as Run takes it
  std::vector<store::Blob> attached;               ///< to be stored with a new run
};

std::shared_ptr<RunHandle> Supervisor::handleFor(const agent::Agent& agent, const Request& request,
                                                 Observer observer) const {
  return std::make_shared<RunHandle>(request.id, request, agent.secrets(), options_.notes,
                                     std::move(observer));
}

Request Supervisor::reviewed(const agent::AgentPtr& agent, Request request) const {
  // The input of a run that is one call is its arguments, which the policies see at the gate.
  if (agent->policies().empty() || !request.tool.empty()) return request;
  std::vector<HeldPolicy> policies;
  for (const agent::Policy& policy : agent->policies()) policies.push_back({&policy, agent});
  return reviewedRequest(handleFor(*agent, request), policies);
}

Supervisor::Prepared Supervisor::prepareStart(const RunJob& job) {
  checkRequest(job.request);
  Request request = job.request;
  request.today = today();
  request.follows_up = hasEarlierTurn(*store_, request);
  const manifest::RunValues values = request.values();
  Bindings bindings(agent::forRun(agents_.latest(job.agent), values), values);
  request.plugins = bindings.agent()->releases();
  readAttachments(request.attachments);
  request = reviewed(bindings.agent(), std::move(request));
  request.exposed_by = sourcesBehindHistory(*store_, request, *bindings.agent());
  std::vector<store::Blob> attached = takeBlobs(request.attachments);
  return {.request = std::move(request),
          .bindings = std::move(bindings),
          .attached = std::move(attached)};
}

/// Null if the agent is as it was when the run began, or is no longer to be found.
std::shared_ptr<const agent::AgentSpec> Supervisor::editedSpec(const store::RunRecord& record,
                                                               const agent::Agent& stored) const
    try {
  const agent::AgentPtr loaded = options_.current_agent ? options_.current_agent(record) : nullptr;
  auto spec = loaded ? loaded->spec() : agent::readSpecAgain(*stored.spec());
  return spec && spec->snapshot != stored.snapshot() ? spec : nullptr;
} catch (const Error& error) {
  throw Error(error.kind(),
              "run {} is also held to its manifest as that is now, so mend it first:\n{}",
              record.id, error.what());
}

Supervisor::Prepared Supervisor::prepareResume(const RunJob& job, const store::RunRecord& record) {
  Request request = requestOf(record);
  const manifest::RunValues values = request.values();
  Bindings bindings(agent::forRun(agents_.restore(record.manifest, agent::Keys::required), values),
                    values);
  auto edited = editedSpec(record, *bindings.agent());
  std::vector<Record> records = journal::readRecords(*store_, record.id);
  if (needsLateServer(bindings, records)) {
    throw Error(ErrorKind::outage,
                "an MCP server of run {} has not listed its tools yet; try again", record.id);
  }
  std::vector<store::Entry> added;
  const auto add = [&](Record next) {
    added.push_back(journal::toStored(records.emplace_back(std::move(next))));
  };
  if (auto plugins = newPlugins(*bindings.agent(), request, records)) add(std::move(*plugins));
  const std::size_t before_decisions = added.size();
  for (const Decision& decision : job.decisions) {
    add(recordDecision(decision, records, bindings, LaterTurns(*store_, record),
                       handleFor(*bindings.agent(), request)));
  }
  for (Record& denial : denyExpired(records)) add(std::move(denial));
  // A service counts pickups, to notice a run that kills its host again and again.
  if (added.size() == before_decisions && request.served)
    add({"", journal::Pickup(), store::now()});
  return {std::move(request), std::move(bindings), std::move(records), std::move(added),
          std::move(edited)};
}

bool Supervisor::hasWorkFor(const RunJob& job, const store::RunRecord& seen) const {
  const Report before = reportOf(seen);
  checkNotEnded(before);
  if (seen.status == store::Status::running) {
    throw Error(ErrorKind::conflict, "run {} is being worked on elsewhere; wait, or cancel it",
                seen.id);
  }
  return seen.status != store::Status::paused || !job.decisions.empty() ||
         std::ranges::any_of(before.pending, hasExpired) || hasNewMessage(seen.id);
}

/// It fails if the run has moved on since it was seen, so a decision is used at most once.
std::unique_ptr<store::Claim> Supervisor::claimFor(Prepared& prepared, const store::RunRecord* seen,
                                                   const Quotas& quotas) {
  if (seen) return store_->claim(*seen, prepared.added);
  const agent::Agent& agent = *prepared.bindings.agent();
  return quotas.create(newRunFor(prepared.request, agent.manifest().name, agent.snapshot(),
                                 std::move(prepared.attached)),
                       agent.manifest().limits.per_scope);
}

Report Supervisor::work(const RunJob& job, const std::function<void()>& began) {
  const std::string& id = job.request.id;
  const LogFields in_log({{"run", id}});
  // On the heap, since every waiting run keeps this frame and only a resume has a record.
  const auto seen = job.isStart() ? nullptr : std::make_unique<store::RunRecord>(find(id));
  if (seen && !hasWorkFor(job, *seen)) return currentReport(*store_, *seen);
  Prepared prepared = seen ? prepareResume(job, *seen) : prepareStart(job);
  const Request& request = prepared.request;
  const agent::AgentPtr& agent = prepared.bindings.agent();

  const manifest::AgentManifest& manifest = agent->manifest();
  const Quotas quotas(*store_, request.scope, manifest.name);
  const std::unique_ptr<store::Claim> claim = claimFor(prepared, seen.get(), quotas);
  const Turn turn(*store_, request, !seen);
  if (began && !seen) claim->append({}, store::Durability::machine);

  const JobFacts facts{
      *agent, request, !seen, job.controls.traceparent, prepared.records, prepared.added.size()};
  const std::unique_ptr<JobMonitor> monitor = options_.monitor ? options_.monitor(facts) : nullptr;
  const Ownership ownership{*claim, quotas, prepared.edited.get()};
  const Observer observer = observerOf(monitor.get(), job.controls.observer, turn);
  std::optional<Run> run;
  const auto take_up = [&](std::vector<Record> records) {
    run.emplace(handleFor(*agent, request, observer), *store_, manifest.limits, std::move(records),
                &ownership);
  };
  const std::vector<manifest::Release> releases_before = agent->releases();
  take_up(std::move(prepared.records));
  if (began) began();

  for (;; take_up(journal::readRecords(*store_, id))) {
    Report report = execute(*run, prepared, job, *claim, turn);
    if (agent->releases() != releases_before)
      recordReplacedPlugins(*store_, *claim, *agent, request);
    if (!tryRelease(report, *run, *claim, manifest.name)) continue;
    showLaterTurns(*store_, request, report);
    if (report.ended()) announceEnd(*run, agent, report.status);
    if (monitor) monitor->finish(report);
    if (report.ended() && !request.conversation.empty())
      finishForgetting(*store_, request.scope, id);
    return report;
  }
}

Report Supervisor::execute(Run& run, const Prepared& prepared, const RunJob& job,
                           store::Claim& claim, const Turn& turn) {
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
    turn.await(run.cancellation());
    if (!job.isStart()) {
      for (const auto& other : conversations_.since(request)) {
        run.attempts().addOtherTurn(other->calls);
        for (const KeyedCall& call : other->calls) run.handles().skipPast(call.state.result.handle);
        for (const auto& [handle, where] : other->attached.texts) run.handles().skipPast(handle);
      }
    }
    return conversations_.before(request);
  });
  run.handle()->close();

  // A cancel may have arrived just as the run paused. It was accepted, so it still holds.
  if (active_.endWork(request.id) && !report.ended()) {
    report = report.stoppedBy(store::Status::cancelled, failureOf(cancelledError()));
  }
  if (report.status == store::Status::cancelled) report.cancelled_by = cancellerOf(request);
  if (request.served) handOver(job, claim, report);
  return report;
}

/// Leaves a service's run as `interrupted`, for a service to pick up, if what stopped it may pass.
void Supervisor::handOver(const RunJob& job, store::Claim& claim, Report& report) const try {
  if (!report.error) return;
  const ErrorKind kind = report.error->kind;
  if (kind == ErrorKind::store) report.status = store::Status::interrupted;
  const bool waits_out_outage =
      kind == ErrorKind::outage && job.is_unattended &&
      setbacksIn(store_->entries(report.run)).outageSoFar() < options_.outage_patience;
  if (kind != ErrorKind::interrupted && !waits_out_outage) return;
  report.status = store::Status::interrupted;
  const store::Entry entry =
      journal::toStored({"", journal::Handover{waits_out_outage}, store::now()});
  claim.append({&entry, 1}, store::Durability::process);
} catch (const Error& error) {
  // The release that follows fails in the same way, and reports it.
  logAt(LogLevel::debug, "cannot hand the run over: {}", error.what());
}

}  // namespace mortise::run
