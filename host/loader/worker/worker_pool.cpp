#include "loader/worker/worker_pool.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/log.hpp"

namespace mortise::loader {
namespace {

constexpr std::size_t usual_max_workers = 8;
/// Most calls are over by then, and a second worker would have a second copy of the plugin's state.
constexpr Duration wait_before_spreading{20};
constexpr std::chrono::minutes time_as_suspect{10};
constexpr std::chrono::minutes max_idle_time{1};
constexpr std::chrono::seconds rest_after_failed_start{10};

}  // namespace

/// A call's place in a room, for as long as it lives.
class WorkerPool::Stay {
 public:
  Stay(WorkerPool& pool, Guest guest, const Cancellation& cancellation)
      : pool_(pool), guest_(std::move(guest)) {
    std::vector<std::shared_ptr<WorkerSlot>> closed;  // their workers end after the lock has gone
    std::unique_lock lock(pool.mutex_);
    closed = pool.closeIdleRooms();
    offence_ = pool.offenceOf(guest_.scope);
    guest_.exclusive |= offence_ != Offence::none;
    const auto finds_room = [&] { return (room_ = pool.roomWithin(guest_, offence_)) != nullptr; };
    const auto makes_do = [&] {
      return finds_room() || (room_ = pool.roomBeyond(offence_)) != nullptr;
    };
    if (!finds_room() &&
        !cancellation.within(wait_before_spreading).wait(pool.left_, lock, finds_room) &&
        !cancellation.wait(pool.left_, lock, makes_do)) {
      cancellation.check();
    }
    ++room_->calls[guest_.scope];
    ++room_->total;
    room_->exclusive += guest_.exclusive ? 1 : 0;
    room_->of_crashers += offence_ == Offence::crash ? 1 : 0;
  }

  ~Stay() {
    const std::scoped_lock lock(pool_.mutex_);
    if (--room_->calls[guest_.scope] == 0) room_->calls.erase(guest_.scope);
    --room_->total;
    room_->exclusive -= guest_.exclusive ? 1 : 0;
    room_->of_crashers -= offence_ == Offence::crash ? 1 : 0;
    room_->last_used = Clock::now();
    pool_.left_.notify_all();
  }

  Stay(const Stay&) = delete;
  Stay& operator=(const Stay&) = delete;

  WorkerSlot& slot() const { return *room_->slot; }

  /// Returns true if the call should be tried in another room, since this one cannot have a worker.
  bool learnFrom(const Worker::Attempt& attempt, bool timed_out) {
    const bool hung = attempt.fate == Worker::Fate::given_up && timed_out;
    const bool crashed = attempt.fate == Worker::Fate::crashed_alone ||
                         (attempt.fate == Worker::Fate::crashed_together && guest_.exclusive);
    if (hung || crashed) pool_.suspect(guest_.scope, crashed ? Offence::crash : Offence::hang);

    const std::scoped_lock lock(pool_.mutex_);
    if (attempt.fate != Worker::Fate::no_worker || room_ == &pool_.rooms_.front()) return false;
    if (pool_.maySpread()) {
      logAt(LogLevel::warning, "{} cannot have a further worker, so for now all scopes share one",
            pool_.spec_.plugin.name);
    }
    pool_.single_until_ = Clock::now() + rest_after_failed_start;
    return true;
  }

 private:
  WorkerPool& pool_;
  Guest guest_;
  Offence offence_ = Offence::none;
  Room* room_ = nullptr;
};

WorkerPool::WorkerPool(WorkerSpec spec, std::string setup, PendingWorker first)
    : spec_(std::move(spec)),
      setup_(std::move(setup)),
      rooms_{{std::make_shared<WorkerSlot>(spec_, setup_, &first)}},
      // A plugin that takes one call at a time has nobody beside the call that crashes.
      max_rooms_(spec_.plugin.concurrent || spec_.plugin.strategy
                     ? spec_.placement.workers.value_or(usual_max_workers)
                     : 1) {}

Worker::Attempt WorkerPool::attempt(const Guest& guest, std::string_view operation,
                                    std::string_view json, Services& services,
                                    const Cancellation& cancellation) try {
  for (;;) {
    Stay stay(*this, guest, cancellation);
    Worker::Attempt result = stay.slot().attempt(operation, json, services, cancellation);
    if (!stay.learnFrom(result, Clock::now() >= cancellation.deadline)) return result;
  }
} catch (const Error& error) {
  return {Worker::Fate::given_up, Outcome::failure(Status::failed, error.what())};
}

Outcome WorkerPool::tellAll(std::string_view operation, std::string_view json, Services& services,
                            const Cancellation& cancellation) {
  std::vector<std::shared_ptr<WorkerSlot>> slots;
  {
    const std::scoped_lock lock(mutex_);
    for (const Room& room : rooms_) slots.push_back(room.slot);
  }
  Outcome first;
  for (const auto& slot : std::views::reverse(slots)) {
    first = slot->attempt(operation, json, services, cancellation).outcome;
  }
  return first;
}

void WorkerPool::suspect(const std::string& scope, Offence offence) {
  const std::scoped_lock lock(mutex_);
  // The empty scope is that of a host with no tenants, where there is nobody to keep it from.
  if (!scope.empty()) suspects_[{scope, offence}] = Clock::now() + time_as_suspect;
}

bool WorkerPool::keepsScopesApart() {
  const std::scoped_lock lock(mutex_);
  return maySpread();
}

WorkerPool::Offence WorkerPool::offenceOf(const std::string& scope) {
  if (suspects_.empty() || !maySpread()) return Offence::none;
  std::erase_if(suspects_, [now = Clock::now()](const auto& each) { return each.second < now; });
  if (suspects_.contains({scope, Offence::crash})) return Offence::crash;
  return suspects_.contains({scope, Offence::hang}) ? Offence::hang : Offence::none;
}

/// The first room where the call harms nobody, and nobody harms it.
WorkerPool::Room* WorkerPool::roomWithin(const Guest& guest, Offence offence) {
  if (!maySpread()) return &rooms_.front();
  for (Room& room : rooms_ | std::views::drop(offence == Offence::none ? 0 : 1)) {
    const bool has_others = room.calls.size() > room.calls.count(guest.scope);
    if (!has_others || (!guest.exclusive && room.exclusive == 0 && room.total < max_channels))
      return &room;
  }
  return nullptr;
}

/// A new room, or else the emptiest in which all have crashed a worker, or none has. One who has
/// may have to wait.
WorkerPool::Room* WorkerPool::roomBeyond(Offence offence) {
  if (rooms_.size() < max_rooms_)
    return &rooms_.emplace_back(Room{std::make_shared<WorkerSlot>(spec_, setup_)});
  const bool crashed = offence == Offence::crash;
  Room* emptiest = nullptr;
  for (Room& room : rooms_ | std::views::drop(offence == Offence::none ? 0 : 1)) {
    const bool is_alike = room.of_crashers == (crashed ? room.total : 0);
    if (is_alike && (!emptiest || room.total < emptiest->total)) emptiest = &room;
  }
  return emptiest || crashed ? emptiest : &rooms_.front();
}

std::vector<std::shared_ptr<WorkerSlot>> WorkerPool::closeIdleRooms() {
  std::vector<std::shared_ptr<WorkerSlot>> closed;
  for (auto room = std::next(rooms_.begin()); room != rooms_.end();) {
    const bool is_idle = room->total == 0 && since(room->last_used) > max_idle_time;
    if (is_idle) closed.push_back(std::move(room->slot));
    room = is_idle ? rooms_.erase(room) : std::next(room);
  }
  return closed;
}

}  // namespace mortise::loader
