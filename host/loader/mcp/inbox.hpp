// Where a transport leaves what a server sends, for the threads that wait for it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>

#include "base/concurrency/cancellation.hpp"
#include "loader/outcome.hpp"

namespace mortise::loader::mcp {

/// A request got no result. The status says what the server may have done: `lost`, anything;
/// `transient`, nothing, and another try might work; `failed`, it refused.
class McpClientError : public std::runtime_error {
 public:
  McpClientError(Status status, const std::string& message, Json error = nullptr,
                 int http_status = 0)
      : std::runtime_error(message),
        status_(status),
        error_(std::move(error)),
        http_status_(http_status) {}

  Status status() const { return status_; }

  /// The JSON-RPC error, if the server sent one.
  const Json& error() const { return error_; }

  bool isUnauthorized() const { return http_status_ == 401; }

  /// Whether the server turned the caller away, or else answered with an error of the protocol.
  bool isRefusal() const {
    return http_status_ == 401 || http_status_ == 403 || (http_status_ == 0 && error_.is_object());
  }

 private:
  Status status_;
  Json error_;
  int http_status_;
};

/// Raised when a server's list of tools may have changed. All connections to the server share it.
using ChangeCount = std::shared_ptr<std::atomic<std::uint64_t>>;

/// Sorts one connection's incoming messages by request. Any thread may use it, and only `next`
/// blocks.
class Inbox {
 public:
  explicit Inbox(ChangeCount tools_changed);

  /// Reserves the id of a new request. Messages for that id are kept while the ticket lives.
  class Ticket {
   public:
    /// Throws a `transient` McpClientError if the inbox is closed.
    Ticket(Inbox& inbox, bool of_call);
    ~Ticket();
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;

    std::int64_t id() const { return id_; }

   private:
    Inbox& inbox_;
    std::int64_t id_ = 0;
  };

  /// Waits for a request's next message: a notification of progress, a form, or the response. Gives
  /// nothing if cancelled first. Throws the McpClientError with which the request failed.
  std::optional<Json> next(std::int64_t id, const Cancellation& cancellation);

  /// Takes any message from the server, which came `within` the answer to a request if that is
  /// known. If it is a request that no call takes, it gives the response to send back.
  std::optional<Json> receive(Json message, std::optional<std::int64_t> within = std::nullopt);

  /// Neither of these affects a request that has its response.
  void fail(std::int64_t id, const McpClientError& fault);
  void failAll(const McpClientError& fault);

  /// Nobody waits for this call any more, but the server may still be at work on it.
  void abandon(std::int64_t id);

  /// No new request may be made. Those under way go on.
  void close() { closed_ = true; }
  bool closed() const { return closed_; }

  void markToolsChanged() const { ++*tools_changed_; }

 private:
  struct Slot {
    bool of_call = false;
    std::deque<Json> messages;
    std::optional<McpClientError> fault;  ///< thrown once the messages have been taken
  };

  std::optional<std::int64_t> callThatAsks(std::optional<std::int64_t> within);
  void deliver(std::optional<std::int64_t> id, Json message, bool droppable);

  ChangeCount tools_changed_;
  std::atomic<bool> closed_ = false;

  std::mutex mutex_;  // guards all below
  std::condition_variable_any changed_;
  std::map<std::int64_t, Slot> slots_;
  std::map<std::int64_t, Clock::time_point> abandoned_;  // until when each may still ask something
  std::int64_t last_id_;
};

}  // namespace mortise::loader::mcp
