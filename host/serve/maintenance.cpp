#include "serve/maintenance.hpp"

#include <algorithm>

#include "run/forgetting.hpp"
#include "serve/telemetry/json_log.hpp"

namespace mortise::serve {
namespace {

using store::Status;

constexpr Metric runs_given_up{"runs_given_up_total", "Runs failed for stopping again and again."};

/// Forgets the runs that ended or failed more than `keep` ago.
void forgetOldRuns(store::Store& store, Duration keep, const std::stop_token& stop) {
  for (const Status status : {Status::done, Status::limit, Status::failed, Status::cancelled}) {
    if (stop.stop_requested()) return;
    const store::RunFilter old{.status = status, .updated_before = store::now() - keep};
    if (store.list(old, 1, store::Detail::none).empty())
      continue;  // to forget even nothing can take long
    logWith(LogLevel::info, "old runs forgotten",
            {{"status", nameOf(status)}, {"runs", run::forgetRuns(store, old, stop).runs}});
  }
}

/// A resume with no decision denies what has expired. Gives whether any run refused to be resumed.
bool resumeExpired(Backend& backend) {
  bool any_faulty = false;
  const store::RunFilter expired{.status = Status::paused, .wait_expired_by = store::now()};
  store::forEachRun(
      backend.store(), expired, store::Detail::brief, [&](const store::RunRecord& record) {
        if (!backend.supervisor().active().hasRoom() || !backend.isOursToRecover(record)) return;
        try {
          backend.launch(run::RunJob::pickUp(record));
        } catch (const Error& error) {
          // There is no room just now, or a person or another replica was quicker.
          if (error.kind() == ErrorKind::limit || error.kind() == ErrorKind::conflict) return;
          logWith(LogLevel::warning, "cannot deny an expired approval",
                  {{"run", record.id}, {"error", error.what()}});
          any_faulty = true;
        }
      });
  return any_faulty;
}

}  // namespace

Maintenance::Maintenance(Backend& backend)
    : expiring_(
          {.name = "deny expired approvals", .rest = std::chrono::seconds(1), .at_once = true},
          [&backend](const std::stop_token& /*stop*/) -> Duration {
            return std::chrono::seconds(resumeExpired(backend) ? 30 : 1);
          }) {
  const auto count_given_up = [&backend](const store::RunRecord& record) {
    backend.metrics().count(runs_given_up, {{"agent", record.agent}});
  };
  backend.supervisor().recover(
      {std::bind_front(&Backend::isOursToRecover, &backend), count_given_up});

  const std::optional<Duration> keep = backend.settings().keep;
  if (!keep) return;
  const PeriodicTask::Plan plan{.name = "forget old runs",
                                .rest = std::chrono::seconds(1),
                                .at_once = true,
                                .outage_level = LogLevel::error};
  forgetting_.emplace(plan, [&backend, keep](const std::stop_token& stop) {
    forgetOldRuns(backend.store(), *keep, stop);
    return std::clamp<Duration>(*keep / 10, std::chrono::seconds(1), std::chrono::hours(1));
  });
}

}  // namespace mortise::serve
