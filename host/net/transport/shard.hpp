// Carries out transfers with no thread of its own. Private to this layer.
#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include <sys/epoll.h>

#include "base/system/descriptor.hpp"
#include "net/transport/curl.hpp"
#include "net/transport/transfer.hpp"

namespace mortise::net {

/// A curl_multi on epoll, and the connections that it keeps. One of the threads that wait in `run`
/// is the leader: it drives every transfer until its own has ended, and then wakes another to lead.
/// So a thread that is alone pays for no hand-off, and each of the others sleeps only once.
class Shard {
 public:
  /// Several of libcurl's steps look at every connection of a curl_multi, so shards are small.
  static constexpr std::size_t capacity = 64;

  Shard();

  /// Returns when the transfer has ended. Up to `capacity` threads may call it at once.
  void run(Transfer& transfer);

 private:
  struct Ticket;

  static int onSocket(CURL* handle, curl_socket_t socket, int wanted, void* self,
                      void* socket_data);
  static int onTimer(CURLM* multi, long milliseconds, void* self);

  /// Returns whether the caller is now the leader.
  bool arrive(Ticket& ticket);
  void wakeLeader() const;

  // Only the leader calls these.
  void lead(const Ticket& own);
  void handOver();
  std::span<const epoll_event> awaitEvents(std::span<epoll_event> room) const;
  void turn(std::span<const epoll_event> events);
  std::span<Ticket* const> takeArrivals();
  void start(Ticket& ticket);
  void act(curl_socket_t socket, int readiness);
  void endCompleted();
  void endOverdue();
  void end(Ticket& ticket);
  void release(Ticket& ticket);

  Descriptor epoll_;
  Descriptor wakeup_;
  std::atomic<bool> review_wanted_ = false;  ///< some transfer's deadline has come nearer

  std::mutex mutex_;
  std::vector<Ticket*> arrivals_;  // guarded by mutex_
  bool has_leader_ = false;        // guarded by mutex_

  // These belong to the leader.
  std::vector<Ticket*> active_;                               ///< the oldest first
  Clock::time_point timer_ = Clock::time_point::max();        ///< when libcurl wants a turn
  Clock::time_point next_review_ = Clock::time_point::max();  ///< no deadline is before this
  Owned<CURLM, curl_multi_cleanup> multi_;
};

}  // namespace mortise::net
