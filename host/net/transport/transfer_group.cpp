#include "net/transport/transfer_group.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <list>
#include <mutex>
#include <span>
#include <stop_token>

#include <boost/container/static_vector.hpp>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "base/system/descriptor.hpp"
#include "net/transport/failure.hpp"

namespace mortise::net {
namespace {

/// Several of libcurl's steps look at every connection of a curl_multi, so groups are small.
constexpr std::size_t group_capacity = 64;

/// A mutex that wakes threads only once it is unlocked, or they would go straight back to sleep on
/// it.
class WakingMutex {
 public:
  void lock() { mutex_.lock(); }

  void unlock() {
    const auto due = std::exchange(due_, {});
    mutex_.unlock();
    for (sem_t* const signal : due) ::sem_post(signal);
  }

  void wakeAtUnlock(sem_t& signal) { due_.push_back(&signal); }

 private:
  std::mutex mutex_;
  boost::container::static_vector<sem_t*, group_capacity> due_;
};

using Lock = std::unique_lock<WakingMutex>;

/// A thread that waits for its transfer.
///
/// Its semaphore is marked as shared between processes, although it is not. Linux 6.17 and later
/// keep the sleepers on private ones in a table with as few as 16 chains, one of which every wake
/// in the process walks. With a thousand runs waiting for their models, that is a tenth of all
/// their work.
struct Waiter {
  explicit Waiter(Transfer& its_transfer) : transfer(its_transfer) { ::sem_init(&signal, 1, 0); }
  ~Waiter() { ::sem_destroy(&signal); }
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;

  /// It may return early.
  void sleep(Lock& lock) {
    const auto until = std::chrono::nanoseconds(transfer.deadline().time_since_epoch()).count();
    const timespec deadline{until / std::nano::den, until % std::nano::den};
    asleep = true;
    lock.unlock();
    const bool woken = ::sem_clockwait(&signal, CLOCK_MONOTONIC, &deadline) == 0;
    lock.lock();
    // A wake that is on its way must arrive before the semaphore can be destroyed.
    if (!std::exchange(asleep, false) && !woken) {
      while (::sem_wait(&signal) != 0) continue;
    }
  }

  Transfer& transfer;
  sem_t signal{};
  bool asleep = false;
};

/// A curl_multi and the connections that it keeps. Of the threads that wait for a transfer, one
/// polls the sockets for all, and only queues what comes. So a thread that is alone pays for no
/// hand-off. The poll is epoll's, since curl_multi_poll would keep other threads from the handle.
class TransferGroup {
 public:
  TransferGroup() {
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
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, long{2 * group_capacity});
    waiters_.reserve(group_capacity);  // so nothing can throw while a handle is in the multi
  }

  void perform(Transfer& transfer) {
    Waiter self(transfer);
    transfer.onNews([&] { wake(self); });
    const std::stop_callback on_stop(transfer.stopToken(), [&] {
      const std::scoped_lock lock(mutex_);
      wake(self);
    });
    std::unique_lock lock(mutex_);
    add(transfer);
    for (awaitNews(self, lock); transfer.hasUnread(); awaitNews(self, lock)) {
      // Only a sleeping thread can take over the polling, and this one may be away for long.
      handOver();
      const std::string bytes = transfer.takeUnread();
      lock.unlock();
      const Transfer::Reading reading = transfer.read(bytes);
      lock.lock();
      transfer.heed(reading);
    }
    if (const ExitGuard guard; guard) curl_multi_remove_handle(multi_.get(), transfer.handle());
    handOver();
  }

 private:
  static int onSocket(CURL* /*handle*/, curl_socket_t socket, int wanted, void* self,
                      void* /*socket_data*/) {
    const int epoll = static_cast<TransferGroup*>(self)->epoll_.get();
    epoll_event event{.data = {.fd = socket}};
    if (wanted & CURL_POLL_IN) event.events |= EPOLLIN;
    if (wanted & CURL_POLL_OUT) event.events |= EPOLLOUT;

    if (wanted == CURL_POLL_REMOVE) {
      ::epoll_ctl(epoll, EPOLL_CTL_DEL, socket, nullptr);
    } else if (::epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &event) != 0) {
      ::epoll_ctl(epoll, EPOLL_CTL_MOD, socket, &event);
    }
    return 0;  // an error would fail the whole group; this way one transfer runs out of patience
  }

  static int onTimer(CURLM* /*multi*/, long milliseconds, void* self) {
    static_cast<TransferGroup*>(self)->timer_ =
        milliseconds < 0 ? Clock::time_point::max() : Clock::now() + Duration(milliseconds);
    return 0;
  }

  // The caller of all below holds the mutex.

  void add(Transfer& transfer) {
    const ExitGuard guard;
    if (!guard || transfer.stopToken().stop_requested()) return;
    curl_easy_setopt(transfer.handle(), CURLOPT_PRIVATE, &transfer);
    if (curl_multi_add_handle(multi_.get(), transfer.handle()) != CURLM_OK) {
      transfer.complete(CURLE_OUT_OF_MEMORY);
    }
    advance({});
    if (poller_ && timer_ < poll_ends_) wake(*poller_);
  }

  void awaitNews(Waiter& self, Lock& lock) {
    waiters_.push_back(&self);
    while (!self.transfer.hasNews() && !isExiting()) {
      if (poller_) {
        self.sleep(lock);
      } else {
        poll(self, lock);
      }
    }
    std::erase(waiters_, &self);
  }

  void poll(Waiter& self, Lock& lock) {
    const auto now = Clock::now();
    poll_ends_ =
        std::clamp(std::min(timer_, self.transfer.deadline()), now, now + std::chrono::hours(1));
    const auto timeout = std::chrono::ceil<Duration>(poll_ends_ - now).count();
    poller_ = &self;
    lock.unlock();
    const int count = ::epoll_wait(epoll_.get(), ready_.data(), static_cast<int>(ready_.size()),
                                   static_cast<int>(timeout));
    lock.lock();
    poller_ = nullptr;
    if (const ExitGuard guard; guard) {
      advance(std::span(ready_).first(static_cast<std::size_t>(std::max(count, 0))));
    }
  }

  /// Lets libcurl do what it can without waiting. Each transfer that gets news wakes its waiter.
  void advance(std::span<const epoll_event> events) {
    int count = 0;
    for (const epoll_event& event : events) {
      if (event.data.fd == wakeup_.get()) continue;
      const int readiness = (event.events & (EPOLLIN | EPOLLHUP | EPOLLERR) ? CURL_CSELECT_IN : 0) |
                            (event.events & EPOLLOUT ? CURL_CSELECT_OUT : 0);
      curl_multi_socket_action(multi_.get(), event.data.fd, readiness, &count);
    }
    if (timer_ <= Clock::now()) {
      timer_ = Clock::time_point::max();
      curl_multi_socket_action(multi_.get(), CURL_SOCKET_TIMEOUT, 0, &count);
    }
    while (const CURLMsg* const message = curl_multi_info_read(multi_.get(), &count)) {
      Transfer* transfer = nullptr;
      curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
      transfer->complete(message->data.result);
    }
  }

  void wake(Waiter& waiter) {
    if (&waiter == poller_) {
      ::eventfd_write(wakeup_.get(), 1);
    } else if (std::exchange(waiter.asleep, false)) {
      mutex_.wakeAtUnlock(waiter.signal);
    }
  }

  /// The newest waiter is likely to wait the longest, so the polling changes hands seldom.
  void handOver() {
    if (!poller_ && !waiters_.empty()) wake(*waiters_.back());
  }

  Descriptor epoll_{::epoll_create1(EPOLL_CLOEXEC)};
  Descriptor wakeup_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};

  std::array<epoll_event, 2 * group_capacity> ready_{};  // used only by the thread that polls

  WakingMutex mutex_;  // guards all below, and each transfer while its handle is in the multi
  std::vector<Waiter*> waiters_;
  Waiter* poller_ = nullptr;
  Clock::time_point poll_ends_;
  Clock::time_point timer_ = Clock::time_point::max();  // when libcurl wants to be called
  Owned<CURLM, curl_multi_cleanup> multi_{curl_multi_init()};
};

/// Gives a transfer to the first group that has room, so that kept connections are found again.
class GroupPool {
 public:
  void perform(Transfer& transfer) {
    Slot& slot = enter();
    slot.group.perform(transfer);
    leave(slot);
  }

 private:
  /// By then libcurl would not use the group's connections again.
  static constexpr std::chrono::minutes close_after{2};

  struct Slot {
    TransferGroup group;
    std::size_t load = 0;
    Clock::time_point last_used;
  };

  Slot& enter() {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find_if(slots_, [](const Slot& slot) { return slot.load < group_capacity; });
    Slot& slot = found == slots_.end() ? slots_.emplace_back() : *found;
    ++slot.load;
    return slot;
  }

  void leave(Slot& slot) {
    const ExitGuard guard;
    const auto now = Clock::now();
    const std::scoped_lock lock(mutex_);
    --slot.load;
    slot.last_used = now;
    while (guard && slots_.back().load == 0 && now - slots_.back().last_used > close_after) {
      slots_.pop_back();  // it stops at `slot`, if not before
    }
  }

  std::mutex mutex_;
  std::list<Slot> slots_;  // guarded by mutex_, but for the groups themselves
};

}  // namespace

void perform(Transfer& transfer) {
  static GroupPool& pool = *new GroupPool;  // never destroyed: transfers may outlive main
  pool.perform(transfer);
}

}  // namespace mortise::net
