#include "loader/call_queue.hpp"

#include <algorithm>

namespace mortise::loader {
namespace {

// Each abandoned call keeps a thread.
constexpr std::size_t max_abandoned_in_scope = 128;
constexpr std::size_t max_abandoned = 1024;

}  // namespace

std::optional<CallQueue::Refusal> CallQueue::enter(const std::string& scope, Duration patience,
                                                   const Cancellation& cancellation) {
  std::unique_lock lock(mutex_);
  Tenant& tenant = tenants_[scope];
  if (fits(tenant) && !isStuck(tenant)) {  // then nobody who waits would fit
    ++inside_;
    ++tenant.inside;
    return std::nullopt;
  }

  Waiter waiter{&scope};
  tenant.last_round = std::max(round_, tenant.last_round) + 1;
  const auto place = waiters_.emplace(tenant.last_round, &waiter);
  ++tenant.waiting;
  const Clock::time_point began = Clock::now();
  for (;;) {
    const Duration left = patience - since(std::max(began, last_left_));
    if (waiter.admitted || isStuck(tenant) || left <= Duration() || cancellation.requested()) break;
    Cancellation nap = cancellation.within(left);
    const std::size_t known_abandoned = abandoned_;
    if (abandoned_ == total_) nap.deadline = std::min(nap.deadline, overdue_);
    nap.wait(waiter.woken, lock, [&] { return waiter.admitted || abandoned_ != known_abandoned; });
  }
  --tenant.waiting;
  if (waiter.admitted) return std::nullopt;

  waiters_.erase(place);
  const Refusal refusal = isStuck(tenant) ? Refusal::stuck : Refusal::busy;
  forgetIfIdle(scope);
  cancellation.check();
  return refusal;
}

void CallQueue::abandon(const std::string& scope, Clock::time_point overdue) {
  const std::scoped_lock lock(mutex_);
  ++abandoned_;
  ++tenants_[scope].abandoned;
  overdue_ = overdue;
  for (const auto& [round, waiter] : waiters_) waiter->woken.notify_one();
}

void CallQueue::leave(const std::string& scope, bool was_abandoned) {
  const std::scoped_lock lock(mutex_);
  Tenant& tenant = tenants_[scope];
  --inside_;
  --tenant.inside;
  if (was_abandoned) {
    --abandoned_;
    --tenant.abandoned;
  }
  if (!waiters_.empty()) admitWaiters();
  forgetIfIdle(scope);
}

bool CallQueue::hasRoomFor(const std::string& scope) const {
  const std::scoped_lock lock(mutex_);
  const auto found = tenants_.find(scope);
  return fits(found == tenants_.end() ? Tenant() : found->second);
}

// A call that was only cancelled may still end in its own time, so those behind it go on waiting.
bool CallQueue::isStuck(const Tenant& tenant) const {
  return tenant.abandoned >= max_abandoned_in_scope || abandoned_ >= max_abandoned ||
         (abandoned_ == total_ && Clock::now() >= overdue_);
}

void CallQueue::admitWaiters() {
  last_left_ = Clock::now();
  const auto next = std::ranges::find_if(
      waiters_, [&](const auto& each) { return fits(tenants_[*each.second->scope]); });
  if (next == waiters_.end()) return;
  Waiter& waiter = *next->second;
  round_ = std::max(round_, next->first);
  waiters_.erase(next);
  ++inside_;
  ++tenants_[*waiter.scope].inside;
  waiter.admitted = true;
  waiter.woken.notify_one();
}

void CallQueue::forgetIfIdle(const std::string& scope) {
  const Tenant& tenant = tenants_[scope];
  if (tenant.inside + tenant.waiting == 0) tenants_.erase(scope);
}

}  // namespace mortise::loader
