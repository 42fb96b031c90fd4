#include "loader/mcp/connection.hpp"

#include <algorithm>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "loader/mcp/protocol.hpp"

namespace mortise::loader::mcp {
namespace {

/// Some legacy servers ignore whatever comes before `initialize`.
constexpr Duration time_to_discover{3000};

JsonObject modernMeta() {
  return {{meta::version, modern_version},
          {meta::capabilities, JsonObject()},
          {meta::client, identity()}};
}

Cancellation cancellationOf(const WaitLimit& limit) {
  return limit.call ? limit.call->limits().cancellation : Cancellation{.deadline = limit.deadline};
}

void reportProgress(const Json& params, Services& call) {
  JsonObject progress{{"done", numberField(params, "progress").value_or(0)}};
  if (const auto total = numberField(params, "total")) progress["total"] = *total;
  if (const auto text = textField(params, "message"); !text.empty()) progress["message"] = text;
  call.request("progress", progress);
}

Json resultIn(Json response) {
  if (const Json* error = findField(response, "error")) {
    throw McpClientError(Status::failed,
                         fmt::format("the server answered: {} (error {})",
                                     textField(*error, "message"), toText(field(*error, "code"))),
                         *error);
  }
  Json* result = response.get_object().if_contains("result");
  if (!result || !result->is_object())
    throw McpClientError(Status::lost, "got a response with no result");
  return std::move(*result);
}

McpClientError noCommonVersion(const std::vector<std::string>& versions) {
  return {Status::failed,
          fmt::format("the server speaks only MCP {}, and this host {} back to {}",
                      shorten(listNames(versions), 200), modern_version, legacy_versions.back())};
}

}  // namespace

Connection::Connection(const TransportFactory& make_transport, const ChangeFlag& tools_changed,
                       Era known, Clock::time_point deadline) {
  open(make_transport, tools_changed);
  if (known != Era::legacy) {
    if (discover(std::min(deadline, Clock::now() + time_to_discover))) return;
    if (closed()) open(make_transport, tools_changed);  // some servers exit at an unknown request
  }
  try {
    initialize(deadline);
  } catch (const McpClientError& fault) {
    // The first `discover` may have failed only because the server was slow to start. A legacy
    // server may then have exited at that request, and a modern one has refused `initialize`.
    if (closed() && known != Era::legacy) {
      open(make_transport, tools_changed);
      initialize(deadline);
    } else if (fault.error().is_null() || !discover(deadline)) {
      throw;
    }
  }
}

void Connection::open(const TransportFactory& make_transport, const ChangeFlag& tools_changed) {
  transport_.reset();
  inbox_ = std::make_shared<Inbox>(tools_changed);
  transport_ = make_transport(inbox_);
}

/// Whether the server speaks the modern era.
bool Connection::discover(Clock::time_point deadline) {
  era_ = Era::modern;
  // A server may refuse a version and yet list it, while it is being upgraded.
  for (int tries = 0; tries < 2; ++tries) {
    std::vector<std::string> versions;
    bool refused = false;
    try {
      greeting_ = request("server/discover", {}, {deadline});
      versions = textsField(greeting_, "supportedVersions");
    } catch (const McpClientError& fault) {
      const auto number = integerField(fault.error(), "code");
      // Only a modern server sends these two codes, so there is no point in falling back.
      if (number == code::header_mismatch || number == code::missing_capability) throw;
      if (number != code::unsupported_version) return false;
      versions = textsField(field(fault.error(), "data"), "supported");
      refused = true;
    }
    if (std::ranges::count(versions, modern_version) == 0) {
      if (versions.empty() || std::ranges::any_of(versions, isLegacyVersion)) return false;
      throw noCommonVersion(versions);
    }
    if (!refused) return true;
  }
  return false;
}

void Connection::initialize(Clock::time_point deadline) {
  era_ = Era::legacy;
  greeting_ = request("initialize",
                      {{"protocolVersion", legacy_versions.front()},
                       {"capabilities", JsonObject()},
                       {"clientInfo", identity()}},
                      {deadline});
  const std::string_view version = textField(greeting_, "protocolVersion");
  if (!isLegacyVersion(version)) throw noCommonVersion({std::string(version)});
  transport_->setProtocolVersion(version);
  transport_->notify(notification("notifications/initialized"));
}

Json Connection::request(std::string_view method, JsonObject params, const WaitLimit& limit,
                         net::Headers mirrored) {
  if (cancellationOf(limit).requested()) {
    throw McpClientError(Status::failed, "the time ran out before it was sent");
  }
  // Taken before sending, so that the inbox has a place for even the quickest response.
  const Inbox::Ticket ticket(*inbox_);
  const std::int64_t id = ticket.id();

  JsonObject request_meta = era_ == Era::modern ? modernMeta() : JsonObject();
  if (limit.call) request_meta["progressToken"] = id;
  if (!request_meta.empty()) params["_meta"] = std::move(request_meta);
  if (era_ != Era::modern) mirrored.clear();

  std::stop_source abandon;
  transport_->request(requestMessage(id, method, std::move(params)), std::move(mirrored),
                      abandon.get_token());
  if (auto response = awaitResponse(id, limit)) return resultIn(std::move(*response));

  // The wait is over with no response. Tell the server, unless hanging up has already told it.
  abandon.request_stop();
  const bool server_knows = era_ == Era::modern && transport_->cancelsByDisconnect();
  if (limit.call && !server_knows) {
    transport_->notify(notification("notifications/cancelled", {{"requestId", id}}));
  }
  throw McpClientError(Status::lost, fmt::format("got no answer to {} in time", method));
}

std::optional<Json> Connection::awaitResponse(std::int64_t id, const WaitLimit& limit) {
  const Cancellation cancellation = cancellationOf(limit);
  while (!cancellation.requested()) {
    std::optional<Json> message = inbox_->next(id, cancellation);
    if (!message) break;
    if (!findField(*message, "method")) return message;
    if (limit.call) reportProgress(field(*message, "params"), *limit.call);
  }
  return std::nullopt;
}

void Connection::watchTools() {
  if (!flagField(field(field(greeting_, "capabilities"), "tools"), "listChanged")) return;
  Json subscription;
  if (era_ == Era::modern) {
    subscription = requestMessage(
        "changes", "subscriptions/listen",
        {{"notifications", JsonObject{{"toolsListChanged", true}}}, {"_meta", modernMeta()}});
  }
  transport_->listen(subscription);
}

}  // namespace mortise::loader::mcp
