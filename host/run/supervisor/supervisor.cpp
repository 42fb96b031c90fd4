// Admitting jobs, and ending runs. work.cpp has a job's work, and replay.cpp the replays.
#include "run/supervisor/supervisor.hpp"

#include <future>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "base/random.hpp"
#include "base/system/scope_files.hpp"
#include "loader/mcp/oauth/login_file.hpp"
#include "run/context/files.hpp"
#include "run/forgetting.hpp"
#include "run/policy/exposure.hpp"
#include "run/stored_forms.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t run_id_length = 12;
constexpr std::chrono::seconds time_to_cancel{10};

/// A note under a run's id tells its owner, which may be another process, who is cancelling it.
constexpr const char* canceller_notes = "(cancels)";

}  // namespace

struct Supervisor::Background {
  RunJob job;
  Launch launch;

  /// Hears that the job began, or why it did not. Nobody waits for it once the job is queued.
  std::promise<void> began;
  bool is_queued = false;
};

Supervisor::Supervisor(std::shared_ptr<store::Store> store, SupervisorOptions options)
    : store_(std::move(store)),
      options_(std::move(options)),
      agents_(options_.embedder, options_.has_tenants),
      active_(options_.max_runs) {
  if (!options_.notes) options_.notes = store_;
}

store::RunRecord Supervisor::find(const std::string& id) const {
  if (auto record = store_->find(id)) return std::move(*record);
  throw Error(ErrorKind::not_found, "there is no run {} in {}; `mortise runs` lists them",
              shorten(id, 60), options_.store_name);
}

bool Supervisor::enter(const RunJob& job, ActiveRuns::Task queued) {
  return active_.enter(job.request.id, options_.has_tenants ? job.request.scope : "",
                       std::move(queued));
}

Report Supervisor::perform(RunJob job) {
  if (job.isStart() && job.request.id.empty()) job.request.id = newRunId();
  enter(job);
  const std::shared_ptr<void> leaving(nullptr, [&](void* /*none*/) { leave(job.request.id); });
  return work(job, nullptr);
}

std::string Supervisor::launch(RunJob job, Launch launch) {
  if (job.isStart() && job.request.id.empty()) job.request.id = newRunId();
  std::string id = job.request.id;
  const auto background =
      std::make_shared<Background>(Background{std::move(job), std::move(launch)});
  std::future<void> began = background->began.get_future();
  ActiveRuns::Task queued;
  if (background->launch.may_queue) {
    queued = [this, background] {
      background->is_queued = true;
      workInBackground(background);
    };
  }
  if (!enter(background->job, std::move(queued))) return id;
  try {
    runInBackground([this, background] { workInBackground(background); });
  } catch (const std::system_error&) {
    leave(id);
    throw BusyError("the host is out of threads");
  }
  began.get();
  return id;
}

void Supervisor::workInBackground(const std::shared_ptr<Background>& background) {
  auto& [job, launch, began, is_queued] = *background;
  const std::string id = job.request.id;
  bool has_begun = false;
  const auto acknowledge = [&has_begun, &promise = began] {
    if (!std::exchange(has_begun, true)) promise.set_value();
  };
  JobEnd end;
  std::exception_ptr refusal;
  try {
    end = work(job, acknowledge);
  } catch (const std::exception& error) {
    end = failureOf(error);
    if (!has_begun && !is_queued) refusal = std::current_exception();
  }
  // What the job holds may belong to whoever is waiting to destroy this supervisor.
  job = {};
  if (!refusal && launch.on_end) launch.on_end(end);
  launch.on_end = nullptr;
  leave(id);

  // The run's place is free before its caller hears, who may well start another job at once.
  if (refusal) {
    began.set_exception(std::exchange(refusal, nullptr));
    return;
  }
  acknowledge();  // a resume that had nothing to do never began
  if (launch.on_free) launch.on_free(end);
}

void Supervisor::leave(const std::string& id) {
  const ActiveRuns::Task next = active_.leave(id);
  if (!next) return;
  try {
    runInBackground(next);
  } catch (const std::system_error&) {
    next();  // out of threads, and a decision that was accepted must not be lost
  }
}

Report Supervisor::cancel(const std::string& id, const std::string& by) {
  const Cancellation patience = Cancellation().within(time_to_cancel);
  store::RunRecord record = find(id);
  checkNotEnded(reportOf(record));
  const store::NoteSpace space{record.scope, canceller_notes};
  const bool leaves_note = record.status == store::Status::running && !by.empty();
  if (leaves_note) store_->setNote(space, id, by);
  // The owner may pause or die before it hears, so watch until the run is nobody's.
  while (record.status == store::Status::running) {
    store_->requestCancel(id);
    if (!patience.sleep(Duration(20))) {
      throw Error(ErrorKind::conflict, "the owner of run {} was told, and has not yet stopped", id);
    }
    record = find(id);
  }
  if (leaves_note) store_->setNote(space, id, std::nullopt);
  Report report = reportOf(record);
  if (report.status == store::Status::cancelled) return report;
  checkNotEnded(report);
  return end(record, store::Status::cancelled, failureOf(cancelledError()), by);
}

std::string Supervisor::cancellerOf(const Request& request) const try {
  const auto note = store_->note({request.scope, canceller_notes}, request.id);
  return note ? note->value : "";
} catch (const Error&) {
  return "";  // the release that follows reports a store that is away
}

void Supervisor::requestCancel(const std::string& id) {
  if (!active_.cancel(id)) cancel(id);
}

Report Supervisor::end(const store::RunRecord& record, store::Status status, Failure reason,
                       const std::string& cancelled_by) {
  const std::vector<Record> records = journal::readRecords(*store_, record.id);
  Exposure exposure;
  addSources(exposure, reportOf(record).exposed_by);
  addSources(exposure, sourcesIn(records));
  const Report report{.run = record.id,
                      .status = status,
                      .error = std::move(reason),
                      .cancelled_by = cancelled_by,
                      .exposed_by = listSources(exposure),
                      .files = filesIn(records),
                      .usage = usageOf(records)};
  release(*store_->claim(record, {}), report, requestOf(record), record.agent);
  if (report.ended() && !record.conversation.empty())
    finishForgetting(*store_, record.scope, record.id);
  if (report.ended()) announceEndOf(record, status);
  return report;
}

store::Forgotten Supervisor::forget(const store::RunFilter& filter) const {
  const store::Forgotten gone = forgetRuns(*store_, filter);
  if (filter.scope && filter == store::RunFilter{.scope = filter.scope}) {
    eraseScopeIndexes(*filter.scope);
    loader::mcp::oauth::eraseLogins(*filter.scope);
  }
  return gone;
}

void Supervisor::drain(const Cancellation& patience) {
  active_.drain(patience);
  recovery_.reset();
  drained_.request_stop();
}

std::string newRunId() {
  return randomId(run_id_length);
}

}  // namespace mortise::run
