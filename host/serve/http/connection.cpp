// The only file that includes Boost.Beast, which is slow to compile.
#include "serve/http/connection.hpp"

#include <limits>

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_suffix.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/chunk_encode.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/format.h>
#include <poll.h>

#include <mortise/text.hpp>

namespace mortise::serve {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;

constexpr std::size_t max_head_bytes = 32 * kibibyte;
constexpr std::chrono::seconds keep_alive{75};  // longer than load balancers keep theirs
constexpr std::chrono::seconds linger{5};

struct Connection {
  Socket socket;
  std::stop_token closing;
  HttpLimits limits;
  boost::beast::flat_buffer unread{4 * max_head_bytes};

  /// Ends one direction of the socket, which makes a call that blocks on it return.
  static void shutDown(const Socket& socket, asio::socket_base::shutdown_type direction) {
    error_code ignored;
    std::ignore = socket->shutdown(direction, ignored);
  }

  /// Does `transfer`, which blocks, with a time limit. beast::tcp_stream would close the socket at
  /// the limit, and a client that is slow to send could then not be told so.
  error_code within(Duration patience, asio::socket_base::shutdown_type direction,
                    auto transfer) const {
    asio::steady_timer timer(socket->get_executor(), patience);
    timer.async_wait([socket = socket, direction](const error_code& cancelled) {
      if (!cancelled) shutDown(socket, direction);
    });
    error_code error;
    transfer(error);
    return error && timer.expiry() <= Clock::now() ? asio::error::timed_out : error;
  }

  /// The limit is on all that `transfer` reads, so a trickle does not keep a request alive.
  error_code read(Duration patience, auto transfer) const {
    return within(patience, asio::socket_base::shutdown_receive, transfer);
  }

  /// The limit is on each piece, so a slow client still gets a long answer.
  void write(const auto& buffers) const {
    for (boost::beast::buffers_suffix<std::decay_t<decltype(buffers)>> rest(buffers);
         asio::buffer_size(rest) > 0;) {
      const auto piece = [&](error_code& error) { rest.consume(socket->write_some(rest, error)); };
      if (within(limits.patience, asio::socket_base::shutdown_both, piece)) throw ClientGone();
    }
  }

  bool awaitRequest(Duration patience) {
    if (unread.size() > 0) return true;
    const std::stop_callback on_close(
        closing, [&] { shutDown(socket, asio::socket_base::shutdown_receive); });
    return !read(patience, [&](error_code& error) {
      unread.commit(socket->read_some(unread.prepare(4 * kibibyte), error));
    });
  }

  /// Closing with bytes unread resets the connection, which can cost the client the answer.
  void discardInput() const {
    shutDown(socket, asio::socket_base::shutdown_send);
    const auto deadline = Clock::now() + linger;
    std::string ignored(64 * kibibyte, '\0');
    std::ignore = read(linger, [&](error_code& error) {
      while (!error && Clock::now() < deadline) socket->read_some(asio::buffer(ignored), error);
    });
  }
};

class BeastExchange final : public Exchange {
 public:
  explicit BeastExchange(Connection& connection) : connection_(connection) {
    parser_.header_limit(max_head_bytes);
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());  // until it is asked for
    response_.set("X-Content-Type-Options", "nosniff");
    response_.set(http::field::cache_control, "no-store");
  }

  void readHead() {
    checkRead(connection_.read(connection_.limits.patience, [&](error_code& error) {
      http::read_header(*connection_.socket, connection_.unread, parser_, error);
    }));
    const auto& request = parser_.get();
    head_only_ = request.method() == http::verb::head;
    head_.method = head_only_ ? "GET" : std::string(request.method_string());
    head_.target = std::string(request.target());
    for (const auto& field : request)
      head_.headers.emplace_back(field.name_string(), field.value());
    response_.version(request.version());
  }

  const RequestHead& head() const override { return head_; }
  int status() const override { return status_; }

  const std::string& body() override {
    if (parser_.is_done()) return parser_.get().body();
    const HttpLimits& limits = connection_.limits;
    if (parser_.content_length().value_or(0) > limits.body_bytes)
      checkRead(http::error::body_limit);
    if (equalsIgnoringCase(head_.header("Expect"), "100-continue")) {
      connection_.write(asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")));
    }
    parser_.body_limit(limits.body_bytes);
    checkRead(connection_.read(limits.patience, [&](error_code& error) {
      http::read(*connection_.socket, connection_.unread, parser_, error);
    }));
    return parser_.get().body();
  }

  void setHeader(std::string_view name, std::string_view value) override {
    response_.set(name, value);
  }

  void answer(int status, std::string_view media_type, std::string_view body) override {
    if (!media_type.empty()) response_.set(http::field::content_type, media_type);
    response_.content_length(body.size());
    if (!head_only_) response_.body() = {body.data(), body.size()};
    begin(status, true);
    http::response_serializer<Body> serializer(response_);
    while (!serializer.is_done()) writeNext(serializer);
  }

  void stream(std::string_view bytes) override {
    if (status_ == 0) beginStream();
    if (bytes.empty()) return;
    if (response_.chunked()) {
      connection_.write(http::make_chunk(asio::buffer(bytes)));
    } else {
      connection_.write(asio::buffer(bytes));
    }
  }

  void checkClient() const override {
    pollfd hang_up{.fd = connection_.socket->native_handle(), .events = POLLRDHUP};
    if (poll(&hang_up, 1, 0) > 0) throw ClientGone();
  }

  /// Ends the answer, and says whether another request may follow.
  bool finish() {
    if (response_.chunked()) connection_.write(http::make_chunk_last());
    if (!parser_.is_done()) connection_.discardInput();
    return status_ != 0 && response_.keep_alive();
  }

 private:
  void checkRead(const error_code& error) const {
    if (!error) return;
    const HttpLimits& limits = connection_.limits;
    if (error == http::error::header_limit) {
      throw HttpError(413, "too_large",
                      fmt::format("the headers are larger than {}", formatSize(max_head_bytes)));
    }
    if (error == http::error::body_limit) {
      throw HttpError(413, "too_large",
                      fmt::format("the body is larger than {}, which is the service's --max-body",
                                  formatSize(limits.body_bytes)));
    }
    if (error == asio::error::timed_out) {
      throw HttpError(408, "timeout",
                      fmt::format("the request did not come within {}, which is the service's "
                                  "--client-timeout",
                                  formatDuration(limits.patience)));
    }
    if (error == http::error::end_of_stream ||
        error.category() == boost::system::system_category()) {
      throw ClientGone();
    }
    throw HttpError(400, "usage", "the request is not sound HTTP/1.1: " + error.message());
  }

  void begin(int status, bool has_an_end) {
    status_ = status;
    response_.result(static_cast<unsigned>(status));
    response_.keep_alive(has_an_end && parser_.is_done() && parser_.keep_alive() &&
                         !connection_.closing.stop_requested());
  }

  void beginStream() {
    response_.set(http::field::content_type, "text/event-stream");
    response_.set("X-Accel-Buffering", "no");  // or nginx holds events back
    response_.chunked(response_.version() >= 11);
    begin(200, response_.chunked());
    http::response_serializer<Body> serializer(response_);
    serializer.split(true);
    while (!serializer.is_header_done()) writeNext(serializer);
    if (head_only_) throw ClientGone();
  }

  void writeNext(auto& serializer) {
    error_code error;
    std::size_t written = 0;
    serializer.next(error, [&](error_code& /*error*/, const auto& buffers) {
      connection_.write(buffers);
      written = asio::buffer_size(buffers);
    });
    serializer.consume(written);
  }

  using Body = http::span_body<const char>;

  Connection& connection_;
  http::request_parser<http::string_body> parser_;
  http::response<Body> response_;
  RequestHead head_;
  bool head_only_ = false;
  int status_ = 0;
};

}  // namespace

void serveConnection(const Socket& socket, const std::stop_token& closing, const HttpLimits& limits,
                     const HttpServer::Handler& handler) try {
  Connection connection{socket, closing, limits};
  for (Duration patience = limits.patience; connection.awaitRequest(patience);
       patience = keep_alive) {
    BeastExchange exchange(connection);
    try {
      exchange.readHead();
      handler(exchange);
    } catch (const HttpError& refusal) {
      exchange.answerJson(refusal.toJson(), refusal.status());
    }
    if (!exchange.finish()) return;
  }
} catch (const ClientGone&) {
  return;  // there is nobody to tell
}

void turnAway(const Socket& socket, const HttpError& refusal) try {
  Connection connection{socket, {}, {.patience = linger}};
  BeastExchange exchange(connection);
  exchange.setHeader("Retry-After", "1");
  exchange.answerJson(refusal.toJson(), refusal.status());
  Connection::shutDown(socket, asio::socket_base::shutdown_send);
} catch (const ClientGone&) {
  return;
}

}  // namespace mortise::serve
