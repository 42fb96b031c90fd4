// The only file that includes Boost.Beast, which is slow to compile.
#include "serve/http/connection.hpp"

#include <array>
#include <limits>

#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/chunk_encode.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <mortise/text.hpp>

namespace mortise::serve {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;

constexpr std::size_t max_head_bytes = 32 * kibibyte;
constexpr std::chrono::seconds keep_alive{75};  // longer than load balancers keep theirs
constexpr std::chrono::seconds linger{5};

/// Whether one of `waits` became ready in time.
bool pollUntil(std::span<pollfd> waits, Clock::time_point deadline) {
  const auto left = std::clamp<Duration::rep>(-since(deadline).count(), 0, INT_MAX);
  return poll(waits.data(), waits.size(), static_cast<int>(left)) > 0;
}

bool isReady(int descriptor, short events, Clock::time_point deadline = Clock::now()) {
  pollfd wait{.fd = descriptor, .events = events};
  return pollUntil({&wait, 1}, deadline);
}

/// Beast's SyncStream on a socket, with the time limits that Asio's own lacks.
class TimedStream {
 public:
  TimedStream(int socket, Duration patience) : socket_(socket), patience_(patience) {}

  /// All reads from now on share one deadline, so a trickle does not keep a request alive.
  void startReading(Duration patience) { read_deadline_ = Clock::now() + patience; }

  // NOLINTBEGIN(readability-identifier-naming): Asio's names
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, error_code& error) {
    const asio::mutable_buffer buffer = *asio::buffer_sequence_begin(buffers);
    const std::size_t count = whenReady(POLLIN, read_deadline_, error, [&] {
      return recv(socket_, buffer.data(), buffer.size(), 0);
    });
    if (count == 0 && !error) error = asio::error::eof;
    return count;
  }

  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, error_code& error) {
    std::vector<iovec> pieces;
    for (const asio::const_buffer piece : boost::beast::buffers_range_ref(buffers)) {
      pieces.push_back({const_cast<void*>(piece.data()), piece.size()});
    }
    const msghdr message{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
    return whenReady(POLLOUT, Clock::now() + patience_, error,
                     [&] { return sendmsg(socket_, &message, MSG_NOSIGNAL); });
  }

  // The concept asks for these forms too, and nothing calls them.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers);
  // NOLINTEND(readability-identifier-naming)

 private:
  template <typename Transfer>
  std::size_t whenReady(short event, Clock::time_point deadline, error_code& error,
                        Transfer transfer) const {
    error = {};
    while (!error) {
      if (const ssize_t count = transfer(); count >= 0) return static_cast<std::size_t>(count);
      if (errno != EAGAIN) {
        error = {errno, boost::system::system_category()};
      } else if (!isReady(socket_, event, deadline)) {
        error = asio::error::timed_out;
      }
    }
    return 0;
  }

  int socket_;
  Duration patience_;
  Clock::time_point read_deadline_;
};

struct Connection {
  int socket;
  int closing;
  HttpLimits limits;
  TimedStream stream{socket, limits.patience};
  boost::beast::flat_buffer unread{4 * max_head_bytes};

  bool awaitRequest(Duration patience) const {
    if (unread.size() > 0) return true;
    std::array waits{pollfd{.fd = socket, .events = POLLIN},
                     pollfd{.fd = closing, .events = POLLIN}};
    return pollUntil(waits, Clock::now() + patience) && waits.front().revents != 0;
  }

  /// Closing with bytes unread resets the connection, which can cost the client the answer.
  void discardInput() {
    shutdown(socket, SHUT_WR);
    const auto deadline = Clock::now() + linger;
    stream.startReading(linger);
    std::string ignored(64 * kibibyte, '\0');
    for (error_code error; !error && Clock::now() < deadline;) {
      stream.read_some(asio::buffer(ignored), error);
    }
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
    error_code error;
    connection_.stream.startReading(connection_.limits.patience);
    http::read_header(connection_.stream, connection_.unread, parser_, error);
    checkRead(error);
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
      write(asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")));
    }
    error_code error;
    parser_.body_limit(limits.body_bytes);
    connection_.stream.startReading(limits.patience);
    http::read(connection_.stream, connection_.unread, parser_, error);
    checkRead(error);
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
    error_code error;
    http::write(connection_.stream, response_, error);
    if (error) throw ClientGone();
  }

  void stream(std::string_view bytes) override {
    if (status_ == 0) beginStream();
    if (bytes.empty()) return;
    if (response_.chunked()) {
      write(http::make_chunk(asio::buffer(bytes)));
    } else {
      write(asio::buffer(bytes));
    }
  }

  void checkClient() const override {
    if (isReady(connection_.socket, POLLRDHUP)) throw ClientGone();
  }

  /// Ends the answer, and says whether another request may follow.
  bool finish() {
    if (response_.chunked()) write(http::make_chunk_last());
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
                         !isReady(connection_.closing, POLLIN));
  }

  void beginStream() {
    response_.set(http::field::content_type, "text/event-stream");
    response_.set("X-Accel-Buffering", "no");  // or nginx holds events back
    response_.chunked(response_.version() >= 11);
    begin(200, response_.chunked());
    error_code error;
    http::response_serializer<Body> serializer(response_);
    http::write_header(connection_.stream, serializer, error);
    if (error || head_only_) throw ClientGone();
  }

  template <typename Buffers>
  void write(const Buffers& buffers) {
    error_code error;
    asio::write(connection_.stream, buffers, error);
    if (error) throw ClientGone();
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

void serveConnection(int socket, int closing, const HttpLimits& limits,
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

void turnAway(int socket, const HttpError& refusal) try {
  Connection connection{socket, -1, HttpLimits()};
  BeastExchange exchange(connection);
  exchange.setHeader("Retry-After", "1");
  exchange.answerJson(refusal.toJson(), refusal.status());
} catch (const ClientGone&) {
  return;
}

}  // namespace mortise::serve
