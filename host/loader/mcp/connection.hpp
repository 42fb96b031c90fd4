// One process or session of an MCP server, in whichever era of the protocol it speaks.
#pragma once

#include <functional>

#include "loader/mcp/transport.hpp"
#include "loader/plugin.hpp"

namespace mortise::loader::mcp {

enum class Era { unknown, modern, legacy };

/// How long a request is waited for: until its call is cancelled, or with no call, the deadline.
struct Patience {
  Clock::time_point deadline = Clock::time_point::max();
  Services* call = nullptr;  ///< also hears of progress
};

/// Any number of threads may make requests at once.
class Connection {
 public:
  using Dial = std::function<std::unique_ptr<Transport>(std::shared_ptr<Inbox>)>;

  /// Finds out the era, unless it is `known` to be legacy. Throws an McpClientError or an Error.
  Connection(const Dial& dial, const ChangeFlag& tools_changed, Era known,
             Clock::time_point deadline);

  Era era() const { return era_; }

  /// What the server said of itself: its `capabilities` and `instructions`.
  const Json& greeting() const { return greeting_; }

  /// Whether a new connection is needed.
  bool over() const { return inbox_->closed(); }

  /// Sends a request once, and gives its result or throws an McpClientError.
  Json request(std::string_view method, JsonObject params, const Patience& patience,
               net::Headers mirrored = {});

  /// Asks to hear when the tools change, if the server tells.
  void watchTools();

 private:
  void open(const Dial& dial, const ChangeFlag& tools_changed);
  bool discover(Clock::time_point deadline);
  void initialize(Clock::time_point deadline);
  std::optional<Json> awaitResponse(std::int64_t id, const Patience& patience);

  std::shared_ptr<Inbox> inbox_;
  std::unique_ptr<Transport> transport_;
  Era era_ = Era::unknown;
  Json greeting_;
};

}  // namespace mortise::loader::mcp
