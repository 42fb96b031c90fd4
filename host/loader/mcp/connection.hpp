// One process or session of an MCP server, in whichever era of the protocol it speaks.
#pragma once

#include <functional>

#include "loader/mcp/transport.hpp"
#include "loader/plugin.hpp"

namespace mortise::loader::mcp {

enum class Era { unknown, modern, legacy };

/// Who waits for a response.
struct Waiting {
  Cancellation patience;
  Services* call = nullptr;  ///< if it is a tool's, which gets the server's progress reports

  /// Answers a form that a legacy server sends in the middle of the call. If it throws, the call
  /// is cancelled.
  std::function<JsonObject(const Json& form)> fill;
};

/// Any number of threads may make requests at once.
class Connection {
 public:
  using TransportFactory = std::function<std::unique_ptr<Transport>(std::shared_ptr<Inbox>)>;

  /// Connects and does the handshake. It tries the modern era first, unless the server is `known`
  /// to be legacy. Throws an McpClientError or an Error.
  Connection(const TransportFactory& make_transport, const ChangeCount& tools_changed, Era known,
             const Cancellation& patience);

  Era era() const { return era_; }

  /// What the server said of itself: its `capabilities` and `instructions`.
  const Json& greeting() const { return greeting_; }

  /// Whether a new connection is needed.
  bool closed() const { return inbox_->closed(); }

  /// Sends a request once, and gives its result or throws an McpClientError.
  Json request(std::string_view method, JsonObject params, const Waiting& waiting,
               net::Headers mirrored = {});

  /// Subscribes to changes of the list of tools, if the server announces them.
  void watchTools();

 private:
  void open(const TransportFactory& make_transport, const ChangeCount& tools_changed);
  bool discover(const Cancellation& patience);
  void initialize(const Cancellation& patience);

  std::shared_ptr<Inbox> inbox_;
  std::unique_ptr<Transport> transport_;
  Era era_ = Era::unknown;
  Json greeting_;
  std::optional<McpClientError> unauthorized_;  // the answer to `discover`, if it was that
};

}  // namespace mortise::loader::mcp
