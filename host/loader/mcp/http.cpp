// Streamable HTTP: a POST for each message, answered by JSON or by a stream of events.
#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "base/log.hpp"
#include "loader/mcp/protocol.hpp"
#include "loader/mcp/transport.hpp"
#include "manifest/secrets/masking.hpp"
#include "net/retry.hpp"
#include "net/sse.hpp"

namespace mortise::loader::mcp {
namespace {

constexpr std::string_view session_header = "Mcp-Session-Id";
constexpr Duration time_to_notify{5000};
constexpr Duration time_to_end_session{1000};
constexpr Duration usual_retry{1000};
constexpr Duration least_retry{50};
constexpr int max_fruitless_resumes = 3;
constexpr int max_renewals = 2;  // one for a token, and one for more scopes

/// The state of one session. The requests under way share it, and may outlive the transport.
class Session {
 public:
  Session(std::string url, NamedValues headers, oauth::Credentials credentials,
          std::shared_ptr<Inbox> inbox)
      : url_(std::move(url)), headers_(std::move(headers)), inbox_(std::move(inbox)) {
    const auto is_key = [](const auto& header) {
      return equalsIgnoringCase(header.first, "Authorization");
    };
    if (std::ranges::none_of(headers_, is_key)) credentials_ = std::move(credentials);
  }

  /// Null if the manifest has a key for the server.
  const oauth::Credentials* credentials() const { return credentials_ ? &*credentials_ : nullptr; }
  std::string token() const { return credentials_ ? credentials_->token() : ""; }

  Inbox& inbox() const { return *inbox_; }
  /// A server's words, made fit for a message: short, and with our keys masked.
  std::string redact(std::string_view words) const {
    const manifest::Secrets secrets = manifest::secretsAmong(headers_);
    return shorten(manifest::withoutSecrets(std::string(trim(words)), secrets), 300);
  }

  void setHeader(std::string_view name, std::string_view value) {
    const std::scoped_lock lock(mutex_);
    session_headers_.emplace(name, value);
  }

  bool hasId() const {
    const std::scoped_lock lock(mutex_);
    return session_headers_.contains(std::string(session_header));
  }

  /// The request has no timeout of its own, since a tool may be silent for long. The caller's
  /// cancellation ends it.
  net::Request requestFor(std::string method, const std::string& token,
                          net::Headers headers = {}) const {
    if (!token.empty()) headers.emplace_back("Authorization", "Bearer " + token);
    headers.emplace_back("Accept", "application/json, text/event-stream");
    if (method == "POST") headers.emplace_back("Content-Type", "application/json");
    headers.insert(headers.end(), headers_.begin(), headers_.end());
    const std::scoped_lock lock(mutex_);
    headers.insert(headers.end(), session_headers_.begin(), session_headers_.end());
    return {.method = std::move(method),
            .url = url_,
            .headers = std::move(headers),
            .patience = Duration::max(),
            .max_bytes = max_message_bytes};
  }

  /// For a request whose failure changes nothing.
  void trySend(std::string method, std::string_view body, Duration timeout) const {
    try {
      net::Request request = requestFor(std::move(method), token());
      request.body = body;
      net::send(request, Cancellation().within(timeout));
    } catch (const std::exception& error) {
      logAt(LogLevel::info, "an MCP server was not notified: {}", error.what());
    }
  }

 private:
  std::string url_;
  NamedValues headers_;
  std::optional<oauth::Credentials> credentials_;
  std::shared_ptr<Inbox> inbox_;

  mutable std::mutex mutex_;
  NamedValues session_headers_;  // guarded by mutex_
};

std::string adviceForStatus(int status, const oauth::Credentials* credentials) {
  if (status == 401 || status == 403)
    return credentials ? credentials->advice() : "; check the key in its `headers`";
  if (status == 404 || status == 405) return "; its `url` must speak Streamable HTTP, as /mcp does";
  return status / 100 == 3 ? "; set its `url` to where that redirects" : "";
}

/// Whether an error may have come from the tool, rather than being the server's refusal of the
/// session before the tool ran. A refusal mentions the session, and has the code for an invalid
/// request or one of the first two codes that JSON-RPC leaves to servers.
bool mayComeFromTool(const Json& response, const Json& request_id) {
  const Json& error = field(response, "error");
  if (!error.is_object() || !sameJson(field(response, "id"), request_id)) return false;
  const auto number = integerField(error, "code");
  const bool refuses = number == code::invalid_request || number == -32000 || number == -32001;
  return !refuses || !containsIgnoringCase(textField(error, "message"), "session");
}

/// One message and all that comes back for it, over as many connections as that takes.
class Exchange {
 public:
  /// With a null `message`, it only listens.
  Exchange(std::shared_ptr<Session> session, const Json& message, net::Headers headers,
           std::stop_token abandoned)
      : session_(std::move(session)),
        id_(field(message, "id")),
        body_(message.is_null() ? "" : writeJson(message)),
        headers_(routingHeaders(message)),
        legacy_(headers_.empty()),
        opens_session_(textField(message, "method") == "initialize"),
        cancellation_{std::move(abandoned)} {
    headers_.insert(headers_.end(), headers.begin(), headers.end());
  }

  /// Sends the request, and leaves either its response or an McpClientError in the inbox.
  void complete() noexcept {
    try {
      begin();
      if (legacy_) resume();
      if (!answered_)
        throw McpClientError(Status::lost, "lost its server, which did not finish its answer");
    } catch (const McpClientError& fault) {
      session_->inbox().fail(id_.get_int64(), fault);
    } catch (const std::exception& error) {
      session_->inbox().fail(id_.get_int64(), McpClientError(Status::lost, error.what()));
    }
  }

  /// Keeps a stream open until it is abandoned, or the server refuses it.
  void keepListening() noexcept {
    constexpr Duration longest_wait = std::chrono::minutes(1);
    for (Duration wait = usual_retry; !answered_; wait = std::min(2 * wait, longest_wait)) {
      try {
        begin();
      } catch (const McpClientError& fault) {
        if (fault.status() == Status::failed || session_->inbox().closed()) return;
      } catch (const std::exception&) {
        return;
      }
      if (!cancellation_.sleep(wait)) return;
      session_->inbox().markToolsChanged();  // a change may have been announced while we were away
    }
  }

 private:
  void begin() {
    try {
      const net::Response response = transferWithToken();

      if (response.status / 100 != 2) throw refusal(response);
    } catch (const net::TransferError& error) {
      if (!error.sent()) {
        throw McpClientError(error.transient() ? Status::transient : Status::failed, error.what());
      }
      // A legacy stream that has given an event id can be taken up again, which `resume` does.
      if (!legacy_ || last_event_.empty()) {
        throw McpClientError(Status::lost, fmt::format("lost its server: {}", error.what()));
      }
    }
  }

  /// A 401 or a 403 means that nothing ran, so the request may go again with a better token.
  net::Response transferWithToken() {
    token_ = beforeSending([&] { return session_->token(); });
    for (int renewals = 0;; ++renewals) {
      net::Request request = session_->requestFor(body_.empty() ? "GET" : "POST", token_, headers_);
      request.body = body_;
      net::Response response = transfer(request);
      response.body = withoutToken(response.body);
      const bool may_renew = (response.status == 401 || response.status == 403) &&
                             session_->credentials() && renewals < max_renewals;
      if (!may_renew ||
          !beforeSending([&] { return session_->credentials()->renew(response, token_); }))
        return response;
      token_ = beforeSending([&] { return session_->token(); });
    }
  }

  /// Trouble with the issuer must not pass for a call whose outcome is unknown.
  template <typename Step>
  static std::invoke_result_t<Step> beforeSending(Step step) try {
    return step();
  } catch (const net::TransferError& error) {
    throw McpClientError(error.transient() ? Status::transient : Status::failed,
                         fmt::format("cannot get a token: {}", error.what()));
  } catch (const Error& error) {
    throw McpClientError(Status::failed, fmt::format("cannot get a token: {}", error.what()));
  }

  /// No run knows of the token, so none could mask it if the server repeated it.
  std::string withoutToken(std::string_view words) const {
    return manifest::withoutSecrets(std::string(words), {token_}, manifest::shortest_key_in_result);
  }

  /// Asks for the rest of a stream that ended early. The request itself is not sent again.
  void resume() {
    for (int fruitless = 0; !answered_ && !last_event_.empty();) {
      if (fruitless == max_fruitless_resumes || !cancellation_.sleep(retry_)) return;
      try {
        const int status =
            transfer(session_->requestFor("GET", token_, {{"Last-Event-ID", last_event_}})).status;
        fruitless = status == 200 ? 0 : fruitless + 1;
      } catch (const net::TransferError&) {
        ++fruitless;
      }
    }
  }

  net::Response transfer(const net::Request& request) {
    net::EventStream events;
    const auto take_event = [this](const net::Event& event) { take(event.data); };
    std::string json;
    const auto read = [&](const net::Response& head, std::string_view bytes) {
      const auto id = net::findHeader(head.headers, session_header);
      if (id && opens_session_) session_->setHeader(session_header, *id);
      const std::string_view type = net::findHeader(head.headers, "Content-Type").value_or("");
      if (!containsIgnoringCase(type, "text/event-stream")) {
        json += bytes;
        return net::Flow::progress;
      }
      events.feed(bytes, take_event);
      if (!events.lastId().empty()) last_event_ = events.lastId();
      retry_ = std::max(events.retry().value_or(retry_), least_retry);
      return answered_ ? net::Flow::enough : net::Flow::progress;
    };
    net::Response response = net::send(request, cancellation_, read);
    events.finish(take_event);
    if (!json.empty() && !take(json)) {
      throw McpClientError(
          Status::lost, "got an answer that is not MCP: " + session_->redact(withoutToken(json)));
    }
    return response;
  }

  /// Passes a message to the inbox, and answers it if it is a request. False if it is no JSON
  /// object.
  bool take(std::string_view text) {
    auto message = token_.empty() ? tryParseJson(text, JsonRules::lenient)
                                  : tryParseJson(withoutToken(text), JsonRules::lenient);
    if (!message || !message->is_object()) return false;
    answered_ |= !findField(*message, "method") && sameJson(field(*message, "id"), id_);
    const auto within = id_.is_int64() ? std::optional(id_.get_int64()) : std::nullopt;
    if (const auto response = session_->inbox().receive(std::move(*message), within)) {
      runInBackground([session = session_, body = writeJson(*response)] {
        session->trySend("POST", body, time_to_notify);
      });
    }
    return true;
  }

  McpClientError refusal(const net::Response& response) const {
    const Json body = tryParseJson(response.body, JsonRules::lenient).value_or(nullptr);
    const Json& error = field(body, "error");
    const std::string_view words = error.is_object() ? textField(error, "message") : response.body;
    const int status = response.status;
    // The specification asks for 404 once a session has ended, and many servers say 400.
    const bool ended = status == 404 || (status == 400 && containsIgnoringCase(words, "session"));
    if (ended && session_->hasId() && !body_.empty()) {
      session_->inbox().close();
      // `transient` lets the client send the call again, so it is only for a tool that has not run.
      if (!mayComeFromTool(body, id_))
        return {Status::transient, "the server has ended the session"};
    }
    std::string text = fmt::format("HTTP {}", status);
    if (!trim(words).empty()) text += fmt::format(" ({})", session_->redact(words));
    // The server may have failed after the tool ran.
    if (status >= 500) return {Status::lost, "got " + text + " from its server", error, status};
    return {net::isTransient(response) ? Status::transient : Status::failed,
            fmt::format("the server answered {}{}", text,
                        adviceForStatus(status, session_->credentials())),
            error, status};
  }

  std::shared_ptr<Session> session_;
  Json id_;
  std::string body_;
  net::Headers headers_;
  bool legacy_;  // only a modern request has routing headers
  bool opens_session_;
  Cancellation cancellation_;

  std::string token_;
  bool answered_ = false;
  std::string last_event_;
  Duration retry_ = usual_retry;
};

class HttpTransport final : public Transport {
 public:
  explicit HttpTransport(std::shared_ptr<Session> session) : session_(std::move(session)) {}

  ~HttpTransport() override {
    listening_.request_stop();
    if (!session_->hasId() || session_->inbox().closed()) return;
    session_->trySend("DELETE", "", time_to_end_session);
  }

  void request(const Json& message, net::Headers mirrored, std::stop_token abandoned) override {
    runInBackground([exchange = Exchange(session_, message, std::move(mirrored),
                                         std::move(abandoned))]() mutable { exchange.complete(); });
  }

  void notify(const Json& message) override {
    session_->trySend("POST", writeJson(message), time_to_notify);
  }

  bool cancelsByDisconnect() const override { return true; }

  void setProtocolVersion(std::string_view version) override {
    session_->setHeader("MCP-Protocol-Version", version);
  }

  void listen(const Json& subscription) override {
    runInBackground(
        [exchange = Exchange(session_, subscription, {}, listening_.get_token())]() mutable {
          exchange.keepListening();
        });
  }

 private:
  std::shared_ptr<Session> session_;
  std::stop_source listening_;
};

}  // namespace

std::unique_ptr<Transport> overHttp(std::string url, NamedValues headers,
                                    oauth::Credentials credentials, std::shared_ptr<Inbox> inbox) {
  return std::make_unique<HttpTransport>(std::make_shared<Session>(
      std::move(url), std::move(headers), std::move(credentials), std::move(inbox)));
}

}  // namespace mortise::loader::mcp
