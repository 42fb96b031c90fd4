#include "loader/mcp/connection.hpp"

#include <algorithm>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "loader/mcp/protocol.hpp"

namespace mortise::loader::mcp {
namespace {

/// Some legacy servers ignore whatever comes before `initialize`.
constexpr Duration time_to_discover{3000};

JsonObject clientCapabilities() {
  return {{"elicitation", JsonObject{{"form", JsonObject()}}}};
}

JsonObject modernMeta() {
  return {{meta::version, modern_version},
          {meta::capabilities, clientCapabilities()},
          {meta::client, identity()}};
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

Connection::Connection(const TransportFactory& make_transport, const ChangeCount& tools_changed,
                       Era known, const Cancellation& patience) {
  open(make_transport, tools_changed);
  if (known != Era::legacy) {
    if (discover(patience.within(time_to_discover))) return;
    if (closed()) open(make_transport, tools_changed);  // some servers exit at an unknown request
  }
  try {
    initialize(patience);
  } catch (const McpClientError& fault) {
    // The first `discover` may have failed only because the server was slow to start. A legacy
    // server may then have exited at that request, and a modern one has refused `initialize`.
    if (closed() && known != Era::legacy) {
      open(make_transport, tools_changed);
      initialize(patience);
    } else if (fault.error().is_null() || !discover(patience)) {
      // A modern server refuses `initialize` whoever asks, so what it said first is the reason.
      if (unauthorized_) throw McpClientError(*unauthorized_);
      throw;
    }
  }
}

void Connection::open(const TransportFactory& make_transport, const ChangeCount& tools_changed) {
  transport_.reset();
  inbox_ = std::make_shared<Inbox>(tools_changed);
  transport_ = make_transport(inbox_);
}

/// Whether the server speaks the modern era.
bool Connection::discover(const Cancellation& patience) {
  era_ = Era::modern;
  // A server may refuse a version and yet list it, while it is being upgraded.
  for (int tries = 0; tries < 2; ++tries) {
    std::vector<std::string> versions;
    bool refused = false;
    try {
      greeting_ = request("server/discover", {}, {patience});
      versions = textsField(greeting_, "supportedVersions");
    } catch (const McpClientError& fault) {
      const auto number = integerField(fault.error(), "code");
      // Only a modern server sends these two codes, so there is no point in falling back.
      if (number == code::header_mismatch || number == code::missing_capability) throw;
      if (fault.isUnauthorized()) unauthorized_ = fault;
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

void Connection::initialize(const Cancellation& patience) {
  era_ = Era::legacy;
  greeting_ = request("initialize",
                      {{"protocolVersion", legacy_versions.front()},
                       {"capabilities", clientCapabilities()},
                       {"clientInfo", identity()}},
                      {patience});
  const std::string_view version = textField(greeting_, "protocolVersion");
  if (!isLegacyVersion(version)) throw noCommonVersion({std::string(version)});
  transport_->setProtocolVersion(version);
  transport_->notify(notification("notifications/initialized"));
}

Json Connection::request(std::string_view method, JsonObject params, const Waiting& waiting,
                         net::Headers mirrored) {
  if (waiting.patience.requested()) {
    throw McpClientError(Status::failed, "the time ran out before it was sent");
  }
  // Taken before sending, so that the inbox has a place for even the quickest response.
  const Inbox::Ticket ticket(*inbox_, waiting.call != nullptr);
  const std::int64_t id = ticket.id();

  JsonObject request_meta = era_ == Era::modern ? modernMeta() : JsonObject();
  if (waiting.call) request_meta["progressToken"] = id;
  if (!request_meta.empty()) params["_meta"] = std::move(request_meta);
  if (era_ != Era::modern) mirrored.clear();

  std::stop_source abandon;
  transport_->request(requestMessage(id, method, std::move(params)), std::move(mirrored),
                      abandon.get_token());
  // Tells the server that nobody waits any more, unless hanging up has already told it.
  const auto give_up = [&] {
    abandon.request_stop();
    const bool server_knows = era_ == Era::modern && transport_->cancelsByDisconnect();
    if (waiting.call && !server_knows) {
      transport_->notify(notification("notifications/cancelled", {{"requestId", id}}));
    }
  };

  while (!waiting.patience.requested()) {
    std::optional<Json> message = inbox_->next(id, waiting.patience);
    if (!message) break;
    if (!findField(*message, "method")) return resultIn(std::move(*message));
    if (!waiting.call) continue;

    const Json* form = findField(*message, "id");
    if (!form) {
      reportProgress(field(*message, "params"), *waiting.call);
      continue;
    }
    try {
      transport_->notify(resultMessage(*form, waiting.fill(field(*message, "params"))));
    } catch (...) {
      // An error, since a tool that is told "cancel" may carry on without the answer.
      give_up();
      transport_->notify(
          errorMessage(*form, code::internal, "the call will be made again with the answer"));
      throw;
    }
  }
  if (waiting.call) inbox_->abandon(id);
  give_up();
  throw McpClientError(Status::lost, fmt::format("got no answer to {} in time", method));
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
