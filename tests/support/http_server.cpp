#include "support/http_server.hpp"

#include <array>
#include <cerrno>
#include <optional>
#include <ranges>
#include <system_error>
#include <tuple>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"

namespace mortise::test {
namespace {

std::string responseHead(int status, const HttpHeaders& headers, std::string_view framing) {
  std::string head = fmt::format("HTTP/1.1 {} Status\r\n{}\r\n", status, framing);
  for (const auto& [name, value] : headers) head += fmt::format("{}: {}\r\n", name, value);
  return head + "\r\n";
}

HttpRequest parseRequestHead(std::string_view head) {
  const auto lines = split(head, '\n');
  const auto words = split(lines.front(), ' ');
  HttpRequest request{.method = std::string(words.at(0)), .target = std::string(words.at(1))};
  for (const std::string_view line : lines | std::views::drop(1)) {
    const std::size_t colon = line.find(':');
    request.headers.emplace_back(line.substr(0, colon), trim(line.substr(colon + 1)));
  }
  return request;
}

/// Reads requests whose bodies have a Content-Length.
class RequestReader {
 public:
  explicit RequestReader(int socket) : socket_(socket) {}

  std::optional<HttpRequest> next() {
    constexpr std::string_view blank_line = "\r\n\r\n";
    while (buffer_.find(blank_line) == std::string::npos) {
      if (!readMore()) return std::nullopt;
    }
    HttpRequest request = parseRequestHead(take(buffer_.find(blank_line)));
    take(blank_line.size());

    const std::size_t length = std::stoul("0" + request.header("Content-Length"));
    while (buffer_.size() < length) {
      if (!readMore()) return std::nullopt;
    }
    request.body = take(length);
    return request;
  }

 private:
  bool readMore() {
    std::array<char, 16 * kibibyte> bytes{};
    const ssize_t count = ::recv(socket_, bytes.data(), bytes.size(), 0);
    if (count > 0) buffer_.append(bytes.data(), static_cast<std::size_t>(count));
    return count > 0;
  }

  std::string take(std::size_t count) {
    std::string taken = buffer_.substr(0, count);
    buffer_.erase(0, count);
    return taken;
  }

  int socket_;
  std::string buffer_;
};

}  // namespace

std::string HttpRequest::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (equalsIgnoringCase(key, name)) return value;
  }
  return "";
}

void HttpResponder::answer(int status, std::string_view body, const HttpHeaders& headers) {
  state_ = State::answered;
  write(responseHead(status, headers, fmt::format("Content-Length: {}", body.size())).append(body));
}

void HttpResponder::answerJson(std::string_view body, int status) {
  answer(status, body, {{"Content-Type", "application/json"}});
}

void HttpResponder::beginStream(int status, const HttpHeaders& headers) {
  state_ = State::streaming;
  write(responseHead(status, headers, "Transfer-Encoding: chunked"));
}

bool HttpResponder::chunk(std::string_view bytes) {
  if (state_ == State::silent) beginStream();
  return bytes.empty() || write(fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
}

bool HttpResponder::raw(std::string_view bytes) {
  state_ = State::closing;
  return write(bytes);
}

bool HttpResponder::pause(Duration duration) const {
  pollfd closed{.fd = socket_, .events = POLLRDHUP};
  return ::poll(&closed, 1, static_cast<int>(duration.count())) == 0;
}

void HttpResponder::stall() {
  pause(std::chrono::hours(1));
  hangUp();
}

void HttpResponder::hangUp() {
  state_ = State::closing;
  ::shutdown(socket_, SHUT_RDWR);
}

bool HttpResponder::finish() {
  return state_ == State::answered || (state_ == State::streaming && write("0\r\n\r\n"));
}

bool HttpResponder::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

HttpServer::HttpServer(Handler handler) : handler_(std::move(handler)) {
  std::tie(listener_, port_) = listenOnLoopback();
  acceptor_ = startThread([this] { acceptAll(); });
}

std::string HttpServer::url(std::string_view path) const {
  return fmt::format("http://127.0.0.1:{}{}", port_, path);
}

std::size_t HttpServer::connections() const {
  const std::scoped_lock lock(mutex_);
  return threads_.size();
}

std::vector<HttpRequest> HttpServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

bool HttpServer::awaitRequests(std::size_t count) const {
  std::unique_lock lock(mutex_);
  return requested_.wait_for(lock, std::chrono::seconds(10),
                             [&] { return requests_.size() >= count; });
}

void HttpServer::stop() {
  if (!acceptor_.joinable()) return;
  ::shutdown(listener_.get(), SHUT_RDWR);
  acceptor_.join();
  {
    const std::scoped_lock lock(mutex_);
    for (const int socket : open_sockets_) ::shutdown(socket, SHUT_RDWR);
  }
  for (std::thread& thread : threads_) thread.join();
}

void HttpServer::acceptAll() {
  for (;;) {
    const int socket = ::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (socket < 0 && errno == ECONNABORTED) continue;
    if (socket < 0) return;
    const int on = 1;
    ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);

    const std::scoped_lock lock(mutex_);
    open_sockets_.insert(socket);
    threads_.push_back(startThread([this, socket] {
      const Descriptor owned(socket);
      serve(socket);
      const std::scoped_lock closing(mutex_);
      open_sockets_.erase(socket);
    }));
  }
}

void HttpServer::serve(int socket) {
  try {
    RequestReader reader(socket);
    while (const auto request = reader.next()) {
      {
        const std::scoped_lock lock(mutex_);
        requests_.push_back(*request);
      }
      requested_.notify_all();
      HttpResponder responder(socket);
      handler_(*request, responder);
      if (!responder.finish()) return;
    }
  } catch (const std::exception& error) {
    ADD_FAILURE() << "the test's HTTP server failed: " << error.what();
  }
}

std::pair<Descriptor, int> listenOnLoopback() {
  Descriptor listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(listener.get(), generic, size) != 0 || ::listen(listener.get(), SOMAXCONN) != 0 ||
      ::getsockname(listener.get(), generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot listen on loopback");
  }
  return {std::move(listener), ntohs(address.sin_port)};
}

}  // namespace mortise::test
