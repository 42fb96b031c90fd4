// Listening and accepting. The sockets are not Asio's, which programs that a tool starts would
// inherit.
#include "serve/http/http.hpp"

#include <array>
#include <charconv>
#include <deque>
#include <set>

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "base/concurrency/threads.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system/descriptor.hpp"
#include "serve/http/connection.hpp"

namespace mortise::serve {
namespace {

constexpr std::chrono::seconds time_to_say_goodbye{2};

std::pair<std::string, std::string> hostAndPort(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  const std::string_view port = colon == std::string_view::npos ? "" : address.substr(colon + 1);
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.begin(), port.end(), number);
  if (error != std::errc() || end != port.end() || colon == 0) {
    throw Error(ErrorKind::usage,
                "--listen takes HOST:PORT, such as 127.0.0.1:8080, 0.0.0.0:8080 or [::1]:0");
  }
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string(host), std::string(port)};
}

Descriptor listenAt(std::string_view address) {
  const auto [host, port] = hostAndPort(address);
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &found)) {
    throw Error(ErrorKind::usage, "cannot listen at {}: {}", address, gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  int failure = 0;
  for (const addrinfo* choice = found; choice; choice = choice->ai_next) {
    Descriptor listener(socket(choice->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int on = 1;
    setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(listener.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);  // connections inherit it
    if (listener && bind(listener.get(), choice->ai_addr, choice->ai_addrlen) == 0 &&
        listen(listener.get(), SOMAXCONN) == 0) {
      return listener;
    }
    failure = errno;
  }
  throw Error(ErrorKind::usage, "cannot listen at {}: {}; choose another with --listen", address,
              describeErrno(failure));
}

std::string urlOf(const Descriptor& listener) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  getsockname(listener.get(), address, &size);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  if (address->sa_family == AF_INET6)
    return fmt::format("http://[{}]:{}", host.data(), port.data());
  return fmt::format("http://{}:{}", host.data(), port.data());
}

/// Connections that were turned away unread. To close one at once would reset it, and its client,
/// which is still sending, would never see the answer.
class Lingering {
 public:
  void add(Descriptor socket) {
    constexpr std::size_t most = 64;
    shutdown(socket.get(), SHUT_WR);
    if (sockets_.size() == most) sockets_.pop_front();
    sockets_.emplace_back(std::move(socket), Clock::now() + time_to_say_goodbye);
  }

  /// Closes those that have had their time, and gives the timeout for the next poll.
  int sweep() {
    while (!sockets_.empty() && sockets_.front().second <= Clock::now()) sockets_.pop_front();
    return sockets_.empty() ? -1 : static_cast<int>(Duration(time_to_say_goodbye).count());
  }

 private:
  std::deque<std::pair<Descriptor, Clock::time_point>> sockets_;
};

}  // namespace

class HttpServer::State {
 public:
  State(std::string_view address, const HttpLimits& limits)
      : limits_(limits), listener_(listenAt(address)), url_(urlOf(listener_)) {
    if (!closing_) throw Error(ErrorKind::internal, "cannot listen: {}", describeErrno(errno));
  }

  ~State() {
    close();
    std::unique_lock lock(mutex_);
    const auto all_left = [this] { return sockets_.empty(); };
    left_.wait_for(lock, time_to_say_goodbye, all_left);
    for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
    left_.wait(lock, all_left);
  }

  const std::string& url() const { return url_; }

  void start(Handler handler) {
    handler_ = std::move(handler);
    acceptor_ = startThread([this] { acceptAll(); });
  }

  void close() {
    eventfd_write(closing_.get(), 1);
    if (acceptor_.joinable()) acceptor_.join();
    listener_ = {};
  }

 private:
  void acceptAll() {
    std::array waits{pollfd{.fd = listener_.get(), .events = POLLIN},
                     pollfd{.fd = closing_.get(), .events = POLLIN}};
    while (poll(waits.data(), waits.size(), refused_.sweep()) < 0 || waits.back().revents == 0) {
      const int socket = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
      if (socket >= 0) {
        admit(socket);
      } else if (errno != EAGAIN && errno != ECONNABORTED) {
        logAt(LogLevel::warning, "cannot accept a connection: {}", describeErrno(errno));
        std::this_thread::sleep_for(Duration(100));  // out of descriptors, until some are closed
      }
    }
  }

  void admit(int socket) {
    std::unique_lock lock(mutex_);
    try {
      if (sockets_.size() < limits_.connections) {
        runInBackground([this, socket] { serve(socket); });
        sockets_.insert(socket);
        return;
      }
    } catch (const std::system_error& error) {
      logAt(LogLevel::warning, "cannot start a thread: {}", error.what());
    }
    lock.unlock();
    turnAway(socket,
             HttpError(429, "busy", "the service has too many connections; try again soon"));
    refused_.add(Descriptor(socket));
  }

  void serve(int socket) {
    try {
      serveConnection(socket, closing_.get(), limits_, handler_);
    } catch (const std::exception& error) {
      logAt(LogLevel::error, "a connection failed: {}", error.what());
    }
    dismiss(socket);
  }

  void dismiss(int socket) {
    const std::scoped_lock lock(mutex_);
    sockets_.erase(socket);
    ::close(socket);
    left_.notify_all();
  }

  HttpLimits limits_;
  Descriptor listener_;
  std::string url_;
  Descriptor closing_{eventfd(0, EFD_CLOEXEC)};  // readable from `close` on
  Handler handler_;
  std::thread acceptor_;
  Lingering refused_;  // used only by acceptor_

  std::mutex mutex_;
  std::condition_variable left_;
  std::set<int> sockets_;  // owned; guarded by mutex_
};

HttpServer::HttpServer(std::string_view address, const HttpLimits& limits)
    : state_(std::make_unique<State>(address, limits)) {}

HttpServer::~HttpServer() = default;

const std::string& HttpServer::url() const {
  return state_->url();
}

bool HttpServer::isLoopbackOnly() const {
  return url().starts_with("http://127.") || url().starts_with("http://[::1]:");
}

void HttpServer::start(Handler handler) {
  state_->start(std::move(handler));
}

void HttpServer::close() {
  state_->close();
}

}  // namespace mortise::serve
