// A session of the legacy era lives only while it has a request under way. All that its handshake
// settled is in its id, so any replica can take the next request.
#include <tuple>

#include "base/concurrency/threads.hpp"
#include "base/random.hpp"
#include "loader/mcp/protocol.hpp"
#include "mcp/server.hpp"
#include "serve/events/follower.hpp"
#include "serve/http/access.hpp"
#include "serve/http/encoding.hpp"
#include "serve/routes/routes.hpp"

namespace mortise::serve {
namespace {

constexpr std::string_view session_header = "Mcp-Session-Id";
constexpr std::string_view fills_forms_mark = "-forms";

std::string sessionIdFor(const Json& initialize) {
  const Json& capabilities = field(field(initialize, "params"), "capabilities");
  return randomId(26).append(mcp::fillsForms(capabilities) ? fills_forms_mark : "");
}

std::string handshakeOf(std::string_view session_id) {
  JsonObject capabilities;
  if (session_id.ends_with(fills_forms_mark)) capabilities["elicitation"] = JsonObject();
  return writeJson(loader::mcp::requestMessage(0, "initialize", {{"capabilities", capabilities}}));
}

/// One client's MCP session. Its calls are ordinary runs, but an interrupted one is never
/// recovered: the client could not get the outcome, and may have made the call again.
struct McpClient {
  explicit McpClient(const Call& call)
      : server(call.backend.supervisor(), call.agents()),
        session(server, {.name = call.caller.name,
                         .scope = call.caller.hasEveryScope() ? "" : call.caller.scope,
                         .context = call.caller.context,
                         .may_approve = call.caller.can.contains(Right::approve),
                         .may_run = call.caller.can.contains(Right::run),
                         .may_call = call.caller.can.contains(Right::call)}) {}

  mcp::Server server;
  mcp::Session session;
};

/// Requests of one session that overlap share it: one may cancel another, or answer its question.
std::shared_ptr<McpClient> clientFor(const Call& call) {
  const std::string id(call.exchange.head().header(session_header));
  if (id.empty()) return std::make_shared<McpClient>(call);

  static WeakCache<std::tuple<const Backend*, std::string, std::string>, McpClient> clients;
  return clients.get({&call.backend, call.caller.key, id}, [&] {
    auto client = std::make_shared<McpClient>(call);
    client->session.receive({.text = handshakeOf(id)});
    return client;
  });
}

/// Queues a call's messages for its client, so that the run never waits for the socket.
class McpReplies {
 public:
  void add(const Json& message) {
    constexpr std::size_t max_waiting_bytes = mebibyte;
    const std::scoped_lock lock(mutex_);
    const bool is_notification = !findField(message, "id");
    if (is_notification && events_.size() > max_waiting_bytes) return;
    events_ += sentEvent("message", writeJson(message));
    changed_.notify_all();
  }

  void finish(std::optional<Json> response) {
    const std::scoped_lock lock(mutex_);
    response_ = std::move(response);
    finished_ = true;
    changed_.notify_all();
  }

  /// A call that is quick and sends nothing else gets plain JSON, and any other a stream.
  void relay(Exchange& exchange) {
    constexpr std::chrono::seconds longest_without_headers{10};
    const auto began = Clock::now();
    EventWriter writer(exchange);
    for (bool finished = false; !finished;) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, Duration(250), [this] { return finished_ || !events_.empty(); });
      const std::string events = std::exchange(events_, {});
      finished = finished_;
      lock.unlock();
      if (!events.empty() || since(began) > longest_without_headers) writer.write(events);
      if (!finished) exchange.checkClient();
    }
    if (response_ && exchange.status() == 0) {
      exchange.answerJson(*response_);
    } else {
      writer.write(response_ ? sentEvent("message", writeJson(*response_)) : "");
    }
  }

 private:
  std::mutex mutex_;  // guards all below, until it is finished
  std::condition_variable changed_;
  std::string events_;
  std::optional<Json> response_;
  bool finished_ = false;
};

void checkMcpMessage(const Call& call, const Json& message) {
  const RequestHead& head = call.exchange.head();
  checkOrigin(head);
  const std::string_view version = head.header("MCP-Protocol-Version");
  if (!head.header(session_header).empty() && !version.empty() &&
      !loader::mcp::isLegacyVersion(version) && version != loader::mcp::modern_version) {
    throw Error(ErrorKind::usage, "this MCP-Protocol-Version is not supported");
  }
  if (textField(message, "method") == "tools/call" &&
      !call.backend.supervisor().active().hasRoom()) {
    throw HttpError(429, "busy", "the service can take no more runs now; try again soon");
  }
}

/// Waits for the call even if its client leaves, since the service waits only for its handlers.
void makeMcpCall(Call& call, const mcp::Reception& reception, McpReplies& replies,
                 std::stop_source& gone) {
  runTogether(2, [&](std::size_t side) {
    if (side == 0) {
      replies.finish(reception.work());
      return;
    }
    try {
      replies.relay(call.exchange);
    } catch (const ClientGone&) {
      gone.request_stop();
      throw;
    }
  });
}

}  // namespace

void takeMcpMessage(Call& call) {
  Exchange& exchange = call.exchange;
  const Json message = tryParseJson(exchange.body()).value_or(nullptr);
  checkMcpMessage(call, message);
  const std::shared_ptr<McpClient> client = clientFor(call);
  McpReplies replies;
  std::stop_source gone;
  const mcp::Reception reception =
      client->session.receive({.text = exchange.body(),
                               .send = [&replies](const Json& sent) { replies.add(sent); },
                               .gone = gone.get_token(),
                               .headers = &exchange.head().headers});
  if (client->session.legacy() && textField(message, "method") == "initialize") {
    exchange.setHeader(session_header, sessionIdFor(message));
  }
  if (reception.response) {
    exchange.answerJson(*reception.response, reception.http_status);
  } else if (reception.work) {
    // A drain does not wait for a call that waits for a person's answer, so cancel that then.
    const std::stop_callback on_drained(call.backend.supervisor().drained(),
                                        [&client] { client->session.close(); });
    makeMcpCall(call, reception, replies, gone);
  } else {
    exchange.answer(reception.http_status, "", "");
  }
}

}  // namespace mortise::serve
