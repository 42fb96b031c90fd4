#pragma once

#include <condition_variable>
#include <thread>

#include "loader/mcp/pool.hpp"
#include "loader/mcp/tool_list.hpp"

namespace mortise::loader::mcp {

/// How long a run or a start waits for a list. The server gets longer, in the background.
inline constexpr Duration time_to_list = std::chrono::seconds(15);

/// The tools that a server offers one tenant, kept up to date. Any number of threads may use it.
class Catalog {
 public:
  /// With neither, the server has not answered yet.
  struct State {
    /// The same pointer for as long as the list is unchanged or cannot be fetched.
    std::shared_ptr<const ToolList> list;
    std::optional<McpClientError> fault;  ///< why there is no list
  };

  /// The pool must outlive it.
  Catalog(Pool& pool, Tenant tenant) : pool_(pool), tenant_(std::move(tenant)) {}
  ~Catalog();

  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  /// The server is asked only if it has announced a change, was reconnected, or the list has
  /// expired.
  State current();

 private:
  struct Listing;

  void beginFetch();
  void fetch();
  Listing list(Connection& connection);
  void take(Listing listing);

  Pool& pool_;
  Tenant tenant_;
  std::stop_source closing_;

  std::mutex mutex_;  // guards all below
  std::condition_variable changed_;
  State state_;
  JsonArray listed_;
  std::uint64_t changes_seen_ = 0;
  Clock::time_point expiry_;
  Clock::time_point wait_until_;
  bool fetching_ = false;
  bool was_slow_ = false;  // then nobody waits for it again, until it has answered
  std::thread fetcher_;
};

}  // namespace mortise::loader::mcp
