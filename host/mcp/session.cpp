// The messages of one client: which era each is of, and who answers it.
#include <charconv>
#include <condition_variable>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/random.hpp"
#include "loader/mcp/protocol.hpp"
#include "mcp/call.hpp"
#include "mcp/server.hpp"

namespace mortise::mcp {
namespace {

namespace wire = loader::mcp;
namespace code = wire::code;

constexpr std::size_t tools_per_page = 500;
constexpr std::size_t max_calls_at_once = 64;

JsonArray supportedVersions() {
  JsonArray versions(wire::legacy_versions.begin(), wire::legacy_versions.end());
  versions.emplace(versions.begin(), wire::modern_version);
  return versions;
}

JsonObject ourCapabilities() {
  return {{"tools", JsonObject()}};
}

void checkHeaders(const Json& message, const net::Headers& headers) {
  for (const auto& [name, wanted] : wire::routingHeaders(message)) {
    if (net::findHeader(headers, name) == wanted) continue;
    throw RpcError(code::header_mismatch,
                   fmt::format("the header {} is missing, or differs from the body", name));
  }
}

void checkModern(const Json& message, const net::Headers* headers) {
  const Json& meta = wire::metaOf(message);
  const std::string_view version = textField(meta, wire::meta::version);
  if (version.empty() || !field(meta, wire::meta::capabilities).is_object()) {
    throw RpcError(code::invalid_params,
                   fmt::format("send `initialize` first, or put {} and {} in params._meta",
                               wire::meta::version, wire::meta::capabilities));
  }
  if (headers) checkHeaders(message, *headers);
  if (version == wire::modern_version) return;
  throw RpcError(code::unsupported_version, "this version of the protocol is not supported",
                 JsonObject{{"supported", supportedVersions()}, {"requested", version}});
}

std::vector<const Offering*> offeringsFor(const Caller& caller, const Menu& menu) {
  std::vector<const Offering*> allowed;
  for (const Offering& offering : menu.offerings()) {
    if (offering.tool.empty() ? caller.may_run : caller.may_call) allowed.push_back(&offering);
  }
  return allowed;
}

JsonObject toolsPage(const std::vector<const Offering*>& all, const Json& cursor) {
  std::size_t first = 0;
  if (!cursor.is_null()) {
    const std::string text = toText(cursor);
    std::from_chars(text.data(), text.data() + text.size(), first);
    if (cursor != Json(std::to_string(first)) || first >= all.size()) {
      throw RpcError(code::invalid_params, "this server gave no such cursor");
    }
  }
  const std::size_t end = std::min(first + tools_per_page, all.size());
  JsonArray tools;
  for (std::size_t index = first; index < end; ++index) tools.push_back(all[index]->description);
  JsonObject result{{"tools", std::move(tools)}};
  if (end < all.size()) result["nextCursor"] = std::to_string(end);
  return result;
}

JsonObject uncached(JsonObject result) {
  result["ttlMs"] = 0;
  result["cacheScope"] = "private";
  return result;
}

Json responseTo(const Json& request, bool modern, JsonObject result) {
  if (modern) {
    result.emplace("resultType", "complete");
    result["_meta"] = JsonObject{{wire::meta::server, wire::identity()}};
  }
  return wire::resultMessage(field(request, "id"), std::move(result));
}

Reception refuse(const Json& request, const RpcError& refusal, int http_status) {
  return {wire::errorMessage(field(request, "id"), refusal.code(), refusal.what(), refusal.data()),
          http_status};
}

}  // namespace

// An empty `elicitation` is how forms were declared before there was another mode.
bool fillsForms(const Json& capabilities) {
  const JsonObject* modes = field(capabilities, "elicitation").if_object();
  return modes && (modes->empty() || modes->contains("form"));
}

class Session::State : public std::enable_shared_from_this<State> {
 public:
  State(Server& server, Caller caller) : server_(server), caller_(std::move(caller)) {}

  Reception receive(const Json& message, const Delivery& delivery) {
    const Json& id = field(message, "id");
    const bool has_id = id.is_string() || id.is_number();
    const bool has_method = field(message, "method").is_string();
    if (textField(message, "jsonrpc") == "2.0") {
      if (has_id && has_method) return takeRequest(message, delivery);
      if (has_method && !message.get_object().contains("id")) return takeNotification(message);
      if (findField(message, "result") || findField(message, "error")) return takeResponse(message);
    }
    const RpcError refusal(code::invalid_request,
                           "expected one JSON-RPC 2.0 message, and no batch");
    return refuse(has_id ? message : Json(), refusal, 400);
  }

  bool legacy() const {
    const std::scoped_lock lock(mutex_);
    return legacy_;
  }

  void endInput() {
    const std::scoped_lock lock(mutex_);
    input_ended_ = true;
    answered_.notify_all();
  }

  void close() { closed_.request_stop(); }

 private:
  /// A `tools/call` that has been taken and not yet answered.
  struct Call {
    Json message;
    bool modern = false;
    Offering offering;
    Peer peer;
    std::stop_source cancel;
    std::stop_token gone;
  };

  Reception takeRequest(const Json& message, const Delivery& delivery) {
    const std::string_view method = textField(message, "method");
    // A legacy client may ping before it has sent `initialize`.
    const bool modern = findField(wire::metaOf(message), wire::meta::version) ||
                        !(legacy() || method == "initialize" || method == "ping");
    try {
      if (modern) checkModern(message, delivery.headers);
    } catch (const RpcError& refusal) {
      return refuse(message, refusal, 400);
    }
    try {
      if (method == "tools/call") return takeCall(message, modern, delivery);
      return {responseTo(message, modern, answer(method, field(message, "params"), modern))};
    } catch (const RpcError& refusal) {
      return refuse(message, refusal, modern && refusal.code() == code::unknown_method ? 404 : 200);
    }
  }

  JsonObject answer(std::string_view method, const Json& params, bool modern) {
    if (method == "tools/list") {
      JsonObject page = toolsPage(offeringsFor(caller_, *server_.menu()), field(params, "cursor"));
      return modern ? uncached(std::move(page)) : page;
    }
    if (modern && method == "server/discover") {
      return uncached(
          {{"supportedVersions", supportedVersions()}, {"capabilities", ourCapabilities()}});
    }
    if (!modern && method == "initialize") return initialize(params);
    if (!modern && method == "ping") return {};
    throw RpcError(
        code::unknown_method,
        fmt::format("there is no method {}; this server has only tools", shorten(method, 80)));
  }

  JsonObject initialize(const Json& params) {
    const std::string_view asked = textField(params, "protocolVersion");
    const std::scoped_lock lock(mutex_);
    legacy_ = true;
    fills_forms_ = fillsForms(field(params, "capabilities"));
    return {{"protocolVersion", wire::isLegacyVersion(asked) ? asked : wire::legacy_versions[0]},
            {"capabilities", ourCapabilities()},
            {"serverInfo", wire::identity()}};
  }

  Offering offeringFor(const Json& params) const {
    const std::string_view name = textField(params, "name");
    const Json* arguments = findField(params, "arguments");
    if (name.empty() || (arguments && !arguments->is_object())) {
      throw RpcError(code::invalid_params, "a call takes a `name`, and an object of `arguments`");
    }
    const auto menu = server_.menu();
    const std::string shown = shorten(name, 128);
    if (const Offering* offering = menu->find(name)) {
      const bool is_agent = offering->tool.empty();
      if (is_agent ? caller_.may_run : caller_.may_call) return *offering;
      throw RpcError(code::invalid_params, fmt::format("calling {} needs a token that can `{}`",
                                                       shown, is_agent ? "run" : "call"));
    }
    std::vector<std::string> names;
    for (const Offering* offering : offeringsFor(caller_, *menu)) names.push_back(offering->name);
    throw RpcError(code::invalid_params,
                   fmt::format("there is no tool {}{}", shown, suggestion(shown, names)));
  }

  Reception takeCall(const Json& message, bool modern, const Delivery& delivery) {
    const auto call = std::make_shared<Call>();
    call->message = message;
    call->modern = modern;
    call->offering = offeringFor(field(message, "params"));
    call->peer = {.caller = caller_, .send = delivery.send, .cancelled = call->cancel.get_token()};

    const std::scoped_lock lock(mutex_);
    if (modern) {
      call->gone = delivery.gone;
      call->peer.fills_forms = fillsForms(field(wire::metaOf(message), wire::meta::capabilities));
    } else {
      call->peer.fills_forms = fills_forms_;
      call->peer.elicit = [this, &peer = call->peer](JsonObject params) {
        return elicit(std::move(params), peer);
      };
    }
    if (calls_.size() >= max_calls_at_once) {
      const std::string text = fmt::format(
          "Error: it was not run: {} calls are under way. Wait for one to end.", max_calls_at_once);
      return {responseTo(message, modern, errorResult(text))};
    }
    if (!calls_.emplace(writeJson(field(message, "id")), call->cancel).second) {
      throw RpcError(code::invalid_request, "a call with this id is under way");
    }
    return {.work = [self = shared_from_this(), call] { return self->perform(*call); }};
  }

  std::optional<Json> perform(Call& call) {
    const auto cancel = [&] { call.cancel.request_stop(); };
    const std::stop_callback on_close(closed_.get_token(), cancel);
    const std::stop_callback on_hang_up(call.gone, cancel);
    std::optional<Json> response;
    if (!call.cancel.stop_requested()) response = responseFor(call);

    const std::scoped_lock lock(mutex_);
    calls_.erase(writeJson(field(call.message, "id")));
    return call.cancel.stop_requested() ? std::nullopt : response;
  }

  Json responseFor(const Call& call) const {
    const Json& params = field(call.message, "params");
    try {
      return responseTo(call.message, call.modern,
                        performCall(server_, call.offering, params, call.peer));
    } catch (const RpcError& refusal) {
      return wire::errorMessage(field(call.message, "id"), refusal.code(), refusal.what());
    } catch (const std::exception& error) {
      return wire::errorMessage(field(call.message, "id"), code::internal, error.what());
    }
  }

  Json elicit(JsonObject params, const Peer& peer) {
    std::unique_lock lock(mutex_);
    const std::int64_t id = ++last_question_;
    const std::optional<Json>& reply = answers_[id];
    lock.unlock();
    peer.send(wire::requestMessage(id, "elicitation/create", std::move(params)));

    lock.lock();
    const Cancellation patience = Cancellation{peer.cancelled}.within(time_to_answer);
    const bool settled = patience.wait(answered_, lock, [&] { return reply || input_ended_; });
    Json result = reply.value_or(nullptr);
    answers_.erase(id);
    lock.unlock();
    if (!settled) peer.send(wire::notification("notifications/cancelled", {{"requestId", id}}));
    return result;
  }

  Reception takeResponse(const Json& message) {
    const std::scoped_lock lock(mutex_);
    const auto asked = answers_.find(integerField(message, "id").value_or(0));
    if (asked != answers_.end() && !asked->second) asked->second = field(message, "result");
    answered_.notify_all();
    return {.http_status = 202};
  }

  Reception takeNotification(const Json& message) {
    std::stop_source cancel(std::nostopstate);
    if (textField(message, "method") == "notifications/cancelled") {
      const std::scoped_lock lock(mutex_);
      const auto call = calls_.find(writeJson(field(field(message, "params"), "requestId")));
      if (call != calls_.end()) cancel = call->second;
    }
    // Outside the lock, since this runs the call's stop callbacks.
    cancel.request_stop();
    return {.http_status = 202};
  }

  Server& server_;
  Caller caller_;
  std::stop_source closed_;

  mutable std::mutex mutex_;  // guards all below
  std::condition_variable_any answered_;
  bool legacy_ = false;
  bool fills_forms_ = false;
  bool input_ended_ = false;
  std::map<std::string, std::stop_source> calls_;  // by id, as JSON
  // Ids start at random, so that over HTTP a late answer to an earlier session does not match one.
  std::int64_t last_question_ = static_cast<std::int64_t>(randomFraction() * 1e9);
  std::map<std::int64_t, std::optional<Json>> answers_;
};

Session::Session(Server& server, Caller caller)
    : state_(std::make_shared<State>(server, std::move(caller))) {}

Reception Session::receive(const Delivery& delivery) {
  try {
    return state_->receive(parseJson(delivery.text), delivery);
  } catch (const JsonError& error) {
    // A repeated key or a huge integer must not reach a tool as something else, but the request
    // that held it can still be named.
    const Json request = tryParseJson(delivery.text, JsonRules::lenient).value_or(nullptr);
    return refuse(request, RpcError(code::not_json, error.what()), 400);
  }
}

bool Session::legacy() const {
  return state_->legacy();
}

void Session::endInput() {
  state_->endInput();
}

void Session::close() {
  state_->close();
}

}  // namespace mortise::mcp
