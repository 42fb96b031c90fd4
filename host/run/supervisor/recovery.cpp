#include "run/supervisor/recovery.hpp"

#include <algorithm>

#include "base/log_fields.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::run {
namespace {

constexpr int pickups_until_suspect = 2;
constexpr int pickups_until_failed = 4;
constexpr int further_pickups_for_bystander = 4;
constexpr Duration sweep_interval{1000};
constexpr Duration trial_interval{100};
constexpr std::chrono::seconds rest_after_fault{30};

int strikesIn(const Setbacks& setbacks) {
  return setbacks.crashes - (setbacks.in_call ? 0 : further_pickups_for_bystander);
}

}  // namespace

Recovery::Recovery(Supervisor& supervisor, RecoveryPolicy policy)
    : supervisor_(supervisor),
      policy_(std::move(policy)),
      sweeping_({.name = "pick up runs",
                 .rest = sweep_interval,
                 .at_once = true,
                 .outage_level = LogLevel::error},
                [this](const std::stop_token& /*stop*/) { return sweep(); }) {}

Duration Recovery::sweep() {
  if (trial_ && isTrialOver()) trial_.reset();
  findStranded();
  std::vector<Stranded*> due;
  for (auto& [number, run] : stranded_) {
    if (Clock::now() >= run.not_before) due.push_back(&run);
  }
  std::ranges::stable_sort(due, {}, [](const Stranded* run) { return strikesIn(run->setbacks); });

  for (Stranded* run : due) {
    if (!supervisor_.active().hasRoom()) break;
    const LogFields in_log({{"run", run->record.id}});
    try {
      pickUp(*run);
    } catch (const BusyError&) {
      continue;  // its scope has its share, or a request took the last place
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
  store::forEachRun(supervisor_.store(), {.status = store::Status::interrupted},
                    store::Detail::brief, [&](store::RunRecord& record) {
                      if (!policy_.looks_after(record)) return;
                      const auto known = stranded_.find(record.number);
                      if (known != stranded_.end() && known->second.record.epoch == record.epoch) {
                        found.insert(stranded_.extract(known));
                        return;
                      }
                      const std::vector<store::Entry> entries =
                          supervisor_.store().entries(record.id);
                      const std::int64_t number = record.number;
                      const Setbacks setbacks = setbacksIn(entries);
                      found[number] = {std::move(record), entries.size(), setbacks,
                                       Clock::now() + setbacks.restLeft()};
                    });
  stranded_ = std::move(found);
}

void Recovery::pickUp(Stranded& run) {
  if (strikesIn(run.setbacks) >= pickups_until_failed) {
    giveUp(run);
    return;
  }
  const bool suspect = strikesIn(run.setbacks) >= pickups_until_suspect;
  if (suspect && trial_) return;
  const store::RunRecord record = supervisor_.find(run.record.id);
  if (record.status != store::Status::interrupted || record.epoch != run.record.epoch) return;
  const auto has_stopped = std::make_shared<std::atomic<bool>>();
  supervisor_.launch(RunJob::pickUp(record),
                     {.on_end = [has_stopped](const JobEnd& /*end*/) { *has_stopped = true; }});
  if (suspect) trial_ = {record.id, run.entries, has_stopped};
}

void Recovery::giveUp(const Stranded& run) {
  const std::string message = fmt::format(
      "the run was picked up {} times and never took a step, so it may be what kills its host; "
      "give its plugins isolation = \"process\". A resume with no decision tries it once more",
      run.setbacks.crashes);
  supervisor_.end(run.record, store::Status::failed, {ErrorKind::internal, message});
  policy_.on_give_up(run.record);
  logText(LogLevel::error, message);
}

bool Recovery::isTrialOver() const {
  return *trial_->has_stopped ||
         std::ranges::any_of(supervisor_.store().entries(trial_->run, trial_->entries), isStep);
}

}  // namespace mortise::run
