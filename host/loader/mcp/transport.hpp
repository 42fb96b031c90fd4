// The two ways to reach an MCP server. What comes back, a failure too, goes to an Inbox.
#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>

#include "base/system/process.hpp"
#include "loader/mcp/inbox.hpp"
#include "net/http.hpp"

namespace mortise::loader::mcp {

/// Headers, or environment variables.
using NamedValues = std::map<std::string, std::string>;

/// Any number of threads may use one. Destroying it ends the process or the session.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Starts a request on its way, exactly once, and does not wait. `mirrored` goes with it where
  /// there are headers. `abandoned` says that nobody wants the response any more.
  virtual void request(const Json& message, net::Headers mirrored, std::stop_token abandoned) = 0;

  /// It is sent before any later message, if it can be sent at all.
  virtual void notify(const Json& message) = 0;

  /// Whether the server hears of it when a modern request is `abandoned`.
  virtual bool hangsUp() const = 0;

  /// Takes note of the version that a legacy handshake has settled.
  virtual void agree(std::string_view version) = 0;

  /// Keeps a way open for what the server has to say unasked. A modern one wants a `subscription`;
  /// for a legacy one that is null.
  virtual void listen(const Json& subscription) = 0;
};

/// Starts the server, whose stderr is logged under `name`. Throws an Error if it will not start.
std::unique_ptr<Transport> overStdio(std::string name, ProcessOptions options,
                                     std::shared_ptr<Inbox> inbox);

std::unique_ptr<Transport> overHttp(std::string url, NamedValues headers,
                                    std::shared_ptr<Inbox> inbox);

}  // namespace mortise::loader::mcp
