// The connections to one MCP server, each made when it is first needed and again once it has
// closed.
#pragma once

#include <list>

#include "loader/mcp/connection.hpp"
#include "manifest/agent_manifest.hpp"

namespace mortise::loader::mcp {

inline constexpr Duration time_to_start = std::chrono::seconds(60);

/// There is one connection for each set of headers, so that no session serves two callers. Any
/// number of threads may use the pool.
class Pool {
 public:
  Pool(const manifest::InstanceSettings& settings, const std::filesystem::path& folder);

  /// The headers that use no value from a run's context.
  const NamedValues& commonHeaders() const { return common_headers_; }

  /// All the headers, filled in for a call. Throws a `fatal` McpClientError if its run lacks a
  /// context value.
  NamedValues headersFor(Services& call) const;

  /// Throws an McpClientError, which is never `lost`.
  std::shared_ptr<Connection> connect(const NamedValues& headers);

  /// Whether the tools may have changed since this was last called.
  bool takeToolsChanged() { return tools_changed_->exchange(false); }

  /// A server's words, with every key masked that it was given: in its URL, its environment or
  /// `headers`.
  std::string redact(std::string words, const NamedValues& headers) const;

 private:
  /// The connection for one set of headers. Its own mutex keeps a slow start from blocking others.
  struct Slot {
    NamedValues headers;
    std::mutex mutex;
    std::shared_ptr<Connection> connection;  // guarded by mutex
  };

  std::shared_ptr<Slot> slotFor(const NamedValues& headers);
  std::shared_ptr<Connection> open(const NamedValues& headers);

  std::string name_;
  manifest::ServerSettings server_;
  ProcessOptions process_;
  NamedValues common_headers_;
  ChangeFlag tools_changed_ = std::make_shared<std::atomic<bool>>(false);
  std::atomic<Era> era_ = Era::unknown;

  std::shared_ptr<Slot> common_ = std::make_shared<Slot>();
  std::mutex mutex_;
  std::list<std::shared_ptr<Slot>> others_;  // the latest used first; guarded by mutex_
};

}  // namespace mortise::loader::mcp
