// Agents and their tools, offered to MCP clients of either era: "legacy" ones begin with
// `initialize`, and "modern" ones put their version and capabilities in each request. There is no
// I/O here: a transport hands each message to a Session, and sends what comes back. The transports
// are stdio.cpp and serve/routes/mcp_route.cpp.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "net/http.hpp"
#include "run/supervisor/supervisor.hpp"

namespace mortise::mcp {

class Menu;

/// Any number of threads and sessions may use one.
class Server {
 public:
  /// With several agents, each tool's name starts with that of its agent. Each call is a run of
  /// `supervisor`, which must outlive the server.
  Server(run::Supervisor& supervisor, std::vector<agent::AgentPtr> agents)
      : supervisor_(supervisor), agents_(std::move(agents)) {}

  run::Supervisor& supervisor() const { return supervisor_; }

  /// The tools on offer. The menu is rebuilt when an agent has a new version.
  std::shared_ptr<const Menu> menu();

 private:
  run::Supervisor& supervisor_;
  std::vector<agent::AgentPtr> agents_;

  std::mutex mutex_;                     // guards all below
  std::vector<agent::AgentPtr> listed_;  // the versions of the agents that the menu shows
  std::shared_ptr<const Menu> menu_;
};

/// Whether a client with these capabilities can put a form to its user.
bool fillsForms(const Json& capabilities);

/// Whom a session serves.
struct Caller {
  std::string name;  ///< the journal's word for who decided
  std::string scope;
  JsonObject context;
  bool may_approve = true;  ///< if not, a call that needs approval is refused
  bool may_run = true;      ///< whether it is offered the agents themselves
  bool may_call = true;     ///< whether it is offered their tools, with no model in between
};

/// Sends a notification or a request that belongs to a call. It is called on any thread, though by
/// one at a time for a call, and the run waits for it.
using Send = std::function<void(const Json& message)>;

struct Delivery {
  std::string_view text;  ///< one message
  Send send;
  std::stop_token gone;                   ///< cancels a modern call; a legacy one goes on
  const net::Headers* headers = nullptr;  ///< over HTTP, where they must agree with the message
};

struct Reception {
  std::optional<Json> response;  ///< none for a notification or a response, or if there is work
  int http_status = 200;

  /// Makes a call, for as long as that takes, and gives its response, or none if it was cancelled.
  /// Run it once, on any thread. It does not throw, and it may outlive the Session.
  std::function<std::optional<Json>()> work;
};

/// The state of one client. Any number of threads may use it. Destroying it cancels nothing.
class Session {
 public:
  /// The server must outlive the session and its work.
  Session(Server& server, Caller caller);

  /// Takes messages in the order in which they came. It waits for no call.
  Reception receive(const Delivery& delivery);

  /// Whether the client has sent `initialize`, and so needs this session for its later messages.
  bool legacy() const;

  /// The client will send no more, so it is asked no more: what needs its answer is refused.
  void endInput();

  /// Cancels the calls under way, and any later ones.
  void close();

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace mortise::mcp
