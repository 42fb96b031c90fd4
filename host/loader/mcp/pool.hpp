// The connections to one MCP server, each made when it is first needed and again once it has
// closed.
#pragma once

#include "base/concurrency/lru_cache.hpp"
#include "loader/mcp/connection.hpp"
#include "manifest/agent_manifest.hpp"
#include "manifest/context.hpp"

namespace mortise::loader::mcp {

inline constexpr Duration time_to_start = std::chrono::seconds(60);

/// Whom a process or a session serves. A server may keep state, so no two of these share one.
struct Tenant {
  std::string scope;  ///< empty if the instance is `shared`
  NamedValues headers;

  bool operator==(const Tenant&) const = default;
};

/// Any number of threads may use it.
class Pool {
 public:
  Pool(const manifest::InstanceSettings& settings, std::filesystem::path folder);

  const std::string& name() const { return name_; }
  bool startsProcesses() const { return server_.url.empty(); }

  /// For what is done outside any run: the empty scope, and the headers that no run changes.
  const Tenant& nobody() const { return nobody_; }
  bool hasHeadersOfRuns() const { return nobody_.headers.size() < server_.headers.size(); }

  /// Whether scopes log in to the server, each for itself.
  bool hasLoginsOfScopes() const;

  /// Throws a `fatal` McpClientError if the run lacks a context value.
  Tenant tenantOf(const manifest::RunValues& run) const;

  /// Calls `work` with the tenant's connection. It tries once more, on a new one, only if the first
  /// had closed before the server took the request, so nothing is ever done twice. A failure to
  /// connect is an McpClientError, and never `lost`.
  template <typename Work>
  auto use(const Tenant& tenant, Work work, const Cancellation& patience = {}) {
    const auto connection = connect(tenant, patience);
    try {
      return work(*connection);
    } catch (const McpClientError& fault) {
      if (fault.status() != Status::transient || !connection->closed()) throw;
    }
    return work(*connect(tenant, patience));
  }

  /// Rises whenever the tools may have changed.
  std::uint64_t changes() const { return *changes_; }

  /// A server's words, with every key masked that it was given: in its URL, its environment or
  /// `headers`.
  std::string redact(std::string words, const NamedValues& headers) const;

 private:
  /// Its own mutex keeps a slow start from blocking other tenants.
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<Connection> connection;  // guarded by mutex
  };

  std::shared_ptr<Connection> connect(const Tenant& tenant, const Cancellation& patience);
  std::shared_ptr<Connection> open(const Tenant& tenant, const Cancellation& patience);

  std::string name_;
  manifest::ServerSettings server_;
  NamedValues environment_;
  std::filesystem::path folder_;
  Tenant nobody_;
  ChangeCount changes_ = std::make_shared<std::atomic<std::uint64_t>>(0);
  std::atomic<Era> era_ = Era::unknown;
  std::shared_ptr<Slot> common_ = std::make_shared<Slot>();
  LruCache<Tenant, Slot> others_;
};

}  // namespace mortise::loader::mcp
