#include "net/transport/shard.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <stop_token>

#include <semaphore.h>
#include <sys/eventfd.h>

#include "net/transport/failure.hpp"

namespace mortise::net {

/// A thread's place in a shard. The semaphore is POSIX's because that may be destroyed as soon as
/// the wait is over, and does not spin.
struct Shard::Ticket {
  explicit Ticket(Transfer& its_transfer) : transfer(its_transfer) { ::sem_init(&signal, 0, 0); }
  ~Ticket() { ::sem_destroy(&signal); }
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;

  /// Returns when the transfer has ended, or when it is this thread's turn to lead.
  void sleep() {
    while (::sem_wait(&signal) != 0) continue;  // a signal's handler ran
  }
  void wake() { ::sem_post(&signal); }

  Transfer& transfer;
  bool ended = false;
  sem_t signal{};
};

Shard::Shard()
    : epoll_(::epoll_create1(EPOLL_CLOEXEC)),
      wakeup_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      multi_(curl_multi_init()) {
  // Each write is an edge, so the counter need never be read.
  epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.fd = wakeup_.get()}};
  if (!epoll_ || !wakeup_ || !multi_ ||
      ::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, wakeup_.get(), &event) != 0) {
    throw TransferError("cannot start a request: " + describeShortage(errno), true);
  }
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, onSocket);
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, onTimer);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
  curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, long{2 * capacity});

  // The leader then allocates nothing, so it cannot throw and leave the others asleep.
  arrivals_.reserve(capacity);
  active_.reserve(capacity);
}

void Shard::run(Transfer& transfer) {
  transfer.onEnough([this] { review_wanted_ = true; });
  const std::stop_callback on_stop(transfer.stopToken(), [this] {
    review_wanted_ = true;
    wakeLeader();
  });

  Ticket ticket(transfer);
  if (!arrive(ticket)) ticket.sleep();
  if (ticket.ended) return;
  lead(ticket);
  handOver();
}

int Shard::onSocket(CURL* /*handle*/, curl_socket_t socket, int wanted, void* self,
                    void* /*socket_data*/) {
  const int epoll = static_cast<Shard*>(self)->epoll_.get();
  epoll_event event{.data = {.fd = socket}};
  if (wanted & CURL_POLL_IN) event.events |= EPOLLIN;
  if (wanted & CURL_POLL_OUT) event.events |= EPOLLOUT;

  if (wanted == CURL_POLL_REMOVE) {
    ::epoll_ctl(epoll, EPOLL_CTL_DEL, socket, nullptr);
  } else if (::epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &event) != 0) {
    ::epoll_ctl(epoll, EPOLL_CTL_MOD, socket, &event);
  }
  return 0;  // an error would fail the whole shard; this way one transfer runs out of patience
}

int Shard::onTimer(CURLM* /*multi*/, long milliseconds, void* self) {
  static_cast<Shard*>(self)->timer_ =
      milliseconds < 0 ? Clock::time_point::max() : Clock::now() + Duration(milliseconds);
  return 0;
}

bool Shard::arrive(Ticket& ticket) {
  std::unique_lock lock(mutex_);
  arrivals_.push_back(&ticket);
  if (!std::exchange(has_leader_, true)) return true;
  const bool first = arrivals_.size() == 1;
  lock.unlock();
  if (first) wakeLeader();
  return false;
}

void Shard::wakeLeader() const {
  ::eventfd_write(wakeup_.get(), 1);
}

void Shard::lead(const Ticket& own) {
  std::array<epoll_event, 2 * capacity> room;
  turn({});
  while (!own.ended) turn(awaitEvents(room));
}

// The newest is likely to wait the longest, so the lead changes hands seldom.
void Shard::handOver() {
  std::unique_lock lock(mutex_);
  const std::vector<Ticket*>& waiting = arrivals_.empty() ? active_ : arrivals_;
  has_leader_ = !waiting.empty();
  if (!has_leader_) return;
  Ticket* const next = waiting.back();
  lock.unlock();
  next->wake();
}

std::span<const epoll_event> Shard::awaitEvents(std::span<epoll_event> room) const {
  const auto now = Clock::now();
  const auto until = std::clamp(std::min(timer_, next_review_), now, now + std::chrono::hours(1));
  const int count =
      ::epoll_wait(epoll_.get(), room.data(), static_cast<int>(room.size()),
                   static_cast<int>(std::chrono::ceil<Duration>(until - now).count()));
  return room.first(static_cast<std::size_t>(std::max(count, 0)));
}

void Shard::turn(std::span<const epoll_event> events) {
  const ExitGuard guard;
  if (!guard) {
    takeArrivals();
    while (!active_.empty()) release(*active_.back());
    return;
  }

  for (const epoll_event& event : events) {
    if (event.data.fd == wakeup_.get()) continue;
    act(event.data.fd, (event.events & (EPOLLIN | EPOLLHUP | EPOLLERR) ? CURL_CSELECT_IN : 0) |
                           (event.events & EPOLLOUT ? CURL_CSELECT_OUT : 0));
  }
  for (Ticket* const ticket : takeArrivals()) start(*ticket);
  if (timer_ <= Clock::now()) {
    timer_ = Clock::time_point::max();
    act(CURL_SOCKET_TIMEOUT, 0);
  }
  endCompleted();
  if (review_wanted_.exchange(false) || next_review_ <= Clock::now()) endOverdue();
}

/// Makes them active, and returns them.
std::span<Shard::Ticket* const> Shard::takeArrivals() {
  const std::scoped_lock lock(mutex_);
  active_.insert(active_.end(), arrivals_.begin(), arrivals_.end());
  const std::size_t count = arrivals_.size();
  arrivals_.clear();
  return std::span(active_).last(count);
}

void Shard::start(Ticket& ticket) {
  Transfer& transfer = ticket.transfer;
  next_review_ = std::min(next_review_, transfer.deadline());
  if (transfer.stopToken().stop_requested()) return;  // never sent: the review ends it

  curl_easy_setopt(transfer.handle(), CURLOPT_PRIVATE, &ticket);
  if (curl_multi_add_handle(multi_.get(), transfer.handle()) != CURLM_OK) {
    transfer.complete(CURLE_OUT_OF_MEMORY);
    review_wanted_ = true;
  }
}

void Shard::act(curl_socket_t socket, int readiness) {
  int running = 0;
  curl_multi_socket_action(multi_.get(), socket, readiness, &running);
}

void Shard::endCompleted() {
  int left = 0;
  while (const CURLMsg* const message = curl_multi_info_read(multi_.get(), &left)) {
    Ticket* ticket = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &ticket);
    ticket->transfer.complete(message->data.result);
    end(*ticket);
  }
}

void Shard::endOverdue() {
  const auto now = Clock::now();
  next_review_ = Clock::time_point::max();
  for (std::size_t index = active_.size(); index-- > 0;) {
    const auto deadline = active_[index]->transfer.deadline();
    if (deadline <= now) {
      end(*active_[index]);
    } else {
      next_review_ = std::min(next_review_, deadline);
    }
  }
}

void Shard::end(Ticket& ticket) {
  curl_multi_remove_handle(multi_.get(), ticket.transfer.handle());
  release(ticket);
}

void Shard::release(Ticket& ticket) {
  std::erase(active_, &ticket);
  ticket.ended = true;
  ticket.wake();
}

}  // namespace mortise::net
