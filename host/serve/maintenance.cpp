#include "serve/maintenance.hpp"

#include <algorithm>

#include "serve/http/http.hpp"
#include "serve/telemetry/json_log.hpp"

namespace mortise::serve {
namespace {

using store::Status;

constexpr int pickups_until_suspect = 2;
constexpr int pickups_until_failed = 4;
constexpr Duration sweep_interval{1000};
constexpr Duration trial_interval{100};
constexpr std::chrono::seconds rest_after_fault{30};

constexpr Metric runs_given_up{"runs_given_up_total", "Runs failed for stopping again and again."};

/// An intent is no step: a tool that crashes its host leaves one every time.
bool isStep(const store::Entry& entry) {
  return entry.kind != journal::Pickup::entry_kind && entry.kind != journal::Intent::entry_kind;
}

int pickupsSinceLastStep(const std::vector<store::Entry>& entries) {
  int pickups = 0;
  for (const store::Entry& entry : entries) {
    if (isStep(entry)) pickups = 0;
    if (entry.kind == journal::Pickup::entry_kind) ++pickups;
  }
  return pickups;
}

/// Forgets the runs that ended or failed more than `keep` ago.
void forgetOldRuns(store::Store& store, Duration keep, const std::stop_token& stop) {
  for (const Status status : {Status::done, Status::limit, Status::failed, Status::cancelled}) {
    if (stop.stop_requested()) return;
    const store::RunFilter old{.status = status, .updated_before = store::now() - keep};
    if (store.list(old, 1).empty()) continue;  // to forget even nothing can take long
    logWith(LogLevel::info, "old runs forgotten",
            {{"status", nameOf(status)}, {"runs", store.forget(old, stop).runs}});
  }
}

PeriodicTask::Plan planTo(std::string name) {
  return {.name = std::move(name),
          .rest = sweep_interval,
          .at_once = true,
          .outage_level = LogLevel::error};
}

}  // namespace

Duration Recovery::sweep() {
  if (trial_ && isTrialOver()) trial_.reset();
  findStranded();
  std::vector<Stranded*> due;
  for (auto& [number, run] : stranded_) {
    if (Clock::now() >= run.not_before) due.push_back(&run);
  }
  std::ranges::stable_sort(due, {}, &Stranded::fruitless_pickups);

  for (Stranded* run : due) {
    if (!backend_.active().hasRoom()) break;
    const LogFields in_log({{"run", run->record.id}});
    try {
      pickUp(*run);
    } catch (const HttpError&) {
      break;  // a request took the last place
    } catch (const Error& error) {
      // Another replica was quicker, or the run was forgotten.
      if (error.kind() == ErrorKind::conflict || error.kind() == ErrorKind::not_found) continue;
      if (error.kind() != ErrorKind::store) run->not_before = Clock::now() + rest_after_fault;
      logAt(LogLevel::warning, "cannot pick the run up: {}", error.what());
    }
  }
  return trial_ ? trial_interval : sweep_interval;
}

void Recovery::findStranded() {
  std::map<std::int64_t, Stranded> found;
  forEachRun(backend_.store(), {.status = Status::interrupted}, [&](store::RunRecord& record) {
    if (!backend_.looksAfter(record)) return;
    const auto known = stranded_.find(record.number);
    if (known != stranded_.end() && known->second.record.epoch == record.epoch) {
      found.insert(stranded_.extract(known));
      return;
    }
    const std::vector<store::Entry> entries = backend_.store().entries(record.id);
    const std::int64_t number = record.number;
    found[number] = {std::move(record), entries.size(), pickupsSinceLastStep(entries)};
  });
  stranded_ = std::move(found);
}

void Recovery::pickUp(Stranded& run) {
  if (run.fruitless_pickups >= pickups_until_failed) {
    giveUp(run);
    return;
  }
  const bool suspect = run.fruitless_pickups >= pickups_until_suspect;
  if (suspect && trial_) return;
  const store::RunRecord record = backend_.runner().find(run.record.id);
  if (record.status != Status::interrupted || record.epoch != run.record.epoch) return;
  Launched launched = backend_.resume(record, std::nullopt, "");
  if (suspect) trial_ = {std::move(launched), run.entries};
}

void Recovery::giveUp(const Stranded& run) {
  const std::string message = fmt::format(
      "the run was picked up {} times and never took a step, so it may be what kills its host; "
      "give its plugins isolation = \"process\". A resume with no decision tries it once more",
      run.fruitless_pickups);
  backend_.runner().end(run.record, Status::failed, {ErrorKind::internal, message});
  backend_.metrics().count(runs_given_up, {{"agent", run.record.agent}});
  logText(LogLevel::error, message);
}

bool Recovery::isTrialOver() const {
  return trial_->run.report.wait_for(Duration::zero()) == std::future_status::ready ||
         std::ranges::any_of(backend_.store().entries(trial_->run.id, trial_->entries), isStep);
}

void forEachRun(store::Store& store, store::RunFilter filter,
                const std::function<void(store::RunRecord&)>& visit) {
  constexpr std::size_t page_size = 500;
  for (bool more = true; more;) {
    std::vector<store::RunRecord> page = store.list(filter, page_size);
    more = page.size() == page_size;
    if (more) filter.number_below = page.back().number;
    std::ranges::for_each(page, visit);
  }
}

Maintenance::Maintenance(Backend& backend)
    : recovery_(backend),
      picking_up_(planTo("pick up runs"),
                  [this](const std::stop_token& /*stop*/) { return recovery_.sweep(); }) {
  const std::optional<Duration> keep = backend.settings().keep;
  if (!keep) return;
  forgetting_.emplace(planTo("forget old runs"), [&backend, keep](const std::stop_token& stop) {
    forgetOldRuns(backend.store(), *keep, stop);
    return std::clamp<Duration>(*keep / 10, std::chrono::seconds(1), std::chrono::hours(1));
  });
}

}  // namespace mortise::serve
