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
  McpClientError(Status status, const std::string& message, Json error = nullptr)
      : std::runtime_error(message), status_(status), error_(std::move(error)) {}

  Status status() const { return status_; }

  /// The JSON-RPC error, if the server sent one.
  const Json& error() const { return error_; }

 private:
  Status status_;
  Json error_;
};

/// Set when a server's list of tools may have changed. All connections to the server share it.
using ChangeFlag = std::shared_ptr<std::atomic<bool>>;

/// One connection's. Any thread may use it, and only `next` blocks.
class Inbox {
 public:
  explicit Inbox(ChangeFlag tools_changed) : tools_changed_(std::move(tools_changed)) {}

  /// The id of a new request. What comes for that is kept while the ticket lives.
  class Ticket {
   public:
    /// Throws a `transient` McpClientError if the inbox is closed.
    explicit Ticket(Inbox& inbox);
    ~Ticket();
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;

    std::int64_t id() const { return id_; }

   private:
    Inbox& inbox_;
    std::int64_t id_ = 0;
  };

  /// A notification of progress, or the response; or nothing, once it is cancelled. Throws the
  /// McpClientError that the request ended in.
  std::optional<Json> next(std::int64_t id, const Cancellation& cancellation);

  /// Takes any message. If that is a request, it gives the response to send.
  std::optional<Json> receive(Json message);

  /// Neither of these affects a request that has its response.
  void fail(std::int64_t id, const McpClientError& fault);
  void failAll(const McpClientError& fault);

  /// No new request may be made. Those under way go on.
  void close();
  bool closed() const;

  void noteChange() const { *tools_changed_ = true; }

 private:
  struct Slot {
    std::deque<Json> messages;
    std::optional<McpClientError> fault;  ///< thrown once the messages have been taken
  };

  void file(std::optional<std::int64_t> id, Json message, bool dispensable);

  ChangeFlag tools_changed_;
  mutable std::mutex mutex_;  // guards all below
  std::condition_variable_any changed_;
  std::map<std::int64_t, Slot> slots_;
  std::int64_t last_id_ = 0;
  bool closed_ = false;
};

}  // namespace mortise::loader::mcp
