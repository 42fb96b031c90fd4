#include "run/run.hpp"

#include <algorithm>
#include <ranges>

#include "agent/tool_policy.hpp"

namespace mortise::run {
namespace {

Duration timeUsed(const std::vector<Record>& records) {
  return records.empty() ? Duration()
                         : std::ranges::max_element(records, {}, &Record::time_used)->time_used;
}

}  // namespace

void RunHandle::emit(const Event& event) {
  if (!observed_) return;
  const std::scoped_lock lock(mutex_);
  if (observer_) observer_(event);
}

void RunHandle::close() {
  const std::scoped_lock lock(mutex_);
  observer_ = nullptr;
}

Run::Run(std::shared_ptr<RunHandle> handle, store::Store& store, const manifest::Limits& limits,
         std::vector<Record> records, const Ownership* owner)
    : handle_(std::move(handle)),
      store_(store),
      owner_(owner),
      limits_(edited() ? agent::stricterOf(limits, edited()->manifest.limits) : limits),
      journal_(std::move(records)),
      budget_(limits_, journal_.records()),
      began_(Clock::now() - timeUsed(journal_.records())),
      cancellation_{.token = stopper_.get_token()} {
  if (limits_.time && owner) cancellation_.deadline = began_ + *limits_.time;
  for (const Record& record : journal_.records()) {
    if (const auto* result = record.as<journal::Result>()) handles_.skipPast(result->handle);
    const auto* reply = record.as<journal::Reply>();
    if (!reply) continue;
    session(reply->agent, reply->model).learn(*reply);
    for (const std::string& role : reply->gave_up) session(reply->agent, role).giveUp();
  }
}

void Run::goLive(const std::string& key, std::string_view wanted) {
  if (replaying()) throw EndOfJournal{key, std::string(wanted)};
  cancellation_.check();
  budget_.checkSpending();
  quotas().checkSpending(limits_.per_scope);
}

void Run::record(std::span<Record> records, store::Durability durability,
                 std::span<const store::Charge> charges) {
  if (records.empty()) return;
  if (limits_.time) records.back().time_used = since(began_);
  std::vector<store::Entry> stored;
  stored.reserve(records.size());
  for (Record& each : records) {
    each.time = store::now();
    stored.push_back(journal::toStored(each));
    stored.back().blobs = std::move(each.blobs);
  }
  // Nobody hears of an entry before it is stored, so nobody acts on one that a crash would lose.
  owner_->claim.append(stored, durability, charges);
  for (const Record& each : records) {
    budget_.count(each.entry);
    files_.count(each.entry);
    handle_->emit({.key = each.key, .entry = &each.entry});
  }
}

void Run::stop(const Error& reason) {
  const Error real = reasonFor(reason);
  {
    const std::scoped_lock lock(mutex_);
    if (!reason_) reason_ = real;
  }
  stopper_.request_stop();
}

Error Run::reasonFor(const Error& error) const {
  const std::scoped_lock lock(mutex_);
  if (reason_) return *reason_;
  if (error.kind() == ErrorKind::cancelled && Clock::now() >= cancellation_.deadline) {
    return Error(ErrorKind::limit, "the run took all of limits.time, {}",
                 formatDuration(*limits_.time));
  }
  return error;
}

model::Session& Run::session(std::string_view route, std::string_view role) {
  const std::scoped_lock lock(mutex_);
  return sessions_[{std::string(route), std::string(role)}];
}

void Run::addStopped(StoppedAnswer answer) {
  const std::scoped_lock lock(mutex_);
  stopped_.push_back(std::move(answer));
}

std::optional<StoppedAnswer> Run::stoppedBy(std::string_view message) const {
  const std::scoped_lock lock(mutex_);
  const auto latest_first = std::views::reverse(stopped_);
  const auto found = std::ranges::find(latest_first, message, &StoppedAnswer::message);
  return found == latest_first.end() ? std::nullopt : std::optional(*found);
}

void Run::addPending(Pending pending) {
  const std::scoped_lock lock(mutex_);
  pending_.push_back(std::move(pending));
}

std::vector<Pending> Run::pending() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Pending> sorted = pending_;
  std::ranges::sort(sorted, journal::keyPrecedes, &Pending::id);
  return sorted;
}

void Run::addUsed(const std::shared_ptr<loader::Instance>& instance) {
  if (!instance || !instance->hears_ended) return;
  const std::scoped_lock lock(mutex_);
  used_.insert(instance);
}

std::set<std::shared_ptr<loader::Instance>> Run::used() const {
  const std::scoped_lock lock(mutex_);
  return used_;
}

}  // namespace mortise::run
