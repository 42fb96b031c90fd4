// The two ways to reach an MCP server. What comes back, a failure too, goes to an Inbox.
#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>

#include "base/system/process.hpp"
#include "loader/mcp/inbox.hpp"
#include "loader/mcp/oauth/credentials.hpp"
#include "net/http.hpp"

namespace mortise::loader::mcp {

/// Headers, or environment variables.
using NamedValues = std::map<std::string, std::string>;

/// Any number of threads may use one. Destroying it ends the process or the session.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Starts sending a request, exactly once, and does not wait. Over HTTP, `mirrored` is added to
  /// its headers. `abandoned` is stopped when nobody wants the response any more.
  virtual void request(const Json& message, net::Headers mirrored, std::stop_token abandoned) = 0;

  /// Sends a notification, before any later message. A failure to send it is not reported.
  virtual void notify(const Json& message) = 0;

  /// Whether abandoning a request closes its connection, which a modern server takes as a cancel.
  virtual bool cancelsByDisconnect() const = 0;

  /// Takes note of the version that a legacy handshake has settled.
  virtual void setProtocolVersion(std::string_view version) = 0;

  /// Listens for messages that the server sends unasked. `subscription` is the request that a
  /// modern server needs for that, or null for a legacy one.
  virtual void listen(const Json& subscription) = 0;
};

/// Starts the server, whose stderr is logged under `name`. Throws an Error if it will not start.
std::unique_ptr<Transport> overStdio(std::string name, ProcessOptions options,
                                     std::shared_ptr<Inbox> inbox);

/// `credentials` give a bearer token, unless `headers` have an Authorization of their own.
std::unique_ptr<Transport> overHttp(std::string url, NamedValues headers,
                                    oauth::Credentials credentials, std::shared_ptr<Inbox> inbox);

}  // namespace mortise::loader::mcp
