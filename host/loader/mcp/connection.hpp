// One process or session of an MCP server, in whichever era of the protocol it speaks.
#pragma once

#include <functional>

#include "loader/mcp/transport.hpp"
#include "loader/plugin.hpp"

namespace mortise::loader::mcp {

enum class Era { unknown, modern, legacy };

/// How long to wait for a response: until `call` is cancelled or, if that is null, until
/// `deadline`.
struct WaitLimit {
  Clock::time_point deadline = Clock::time_point::max();
  Services* call = nullptr;  ///< also receives the server's progress reports
};

/// Any number of threads may make requests at once.
class Connection {
 public:
  using TransportFactory = std::function<std::unique_ptr<Transport>(std::shared_ptr<Inbox>)>;

  /// Connects and does the handshake. It tries the modern era first, unless the server is `known`
  /// to be legacy. Throws an McpClientError or an Error.
  Connection(const TransportFactory& make_transport, const ChangeFlag& tools_changed, Era known,
             Clock::time_point deadline);

  Era era() const { return era_; }

  /// What the server said of itself: its `capabilities` and `instructions`.
  const Json& greeting() const { return greeting_; }

  /// Whether a new connection is needed.
  bool closed() const { return inbox_->closed(); }

  /// Sends a request once, and gives its result or throws an McpClientError.
  Json request(std::string_view method, JsonObject params, const WaitLimit& limit,
               net::Headers mirrored = {});

  /// Subscribes to changes of the list of tools, if the server announces them.
  void watchTools();

 private:
  void open(const TransportFactory& make_transport, const ChangeFlag& tools_changed);
  bool discover(Clock::time_point deadline);
  void initialize(Clock::time_point deadline);
  std::optional<Json> awaitResponse(std::int64_t id, const WaitLimit& limit);

  std::shared_ptr<Inbox> inbox_;
  std::unique_ptr<Transport> transport_;
  Era era_ = Era::unknown;
  Json greeting_;
};

}  // namespace mortise::loader::mcp
