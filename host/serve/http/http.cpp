// Listening and accepting.
#include "serve/http/http.hpp"

#include <charconv>
#include <future>
#include <map>
#include <set>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fcntl.h>

#include "base/concurrency/threads.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "serve/http/connection.hpp"

namespace mortise::serve {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

constexpr std::chrono::seconds time_to_say_goodbye{2};
constexpr std::size_t max_turned_away = 64;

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

/// A program that a plugin starts would otherwise keep the port, or a client, from closing.
void closeOnExec(auto& socket) {
  ::fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
}

tcp::acceptor listenAt(asio::io_context& context, std::string_view address) {
  const auto [host, port] = hostAndPort(address);
  boost::system::error_code failure;
  for (const auto& choice :
       tcp::resolver(context).resolve(host, port, tcp::resolver::numeric_service, failure)) {
    try {
      tcp::acceptor acceptor(context, choice.endpoint());
      acceptor.set_option(tcp::no_delay(true));  // connections inherit it
      closeOnExec(acceptor);
      return acceptor;
    } catch (const boost::system::system_error& error) {
      failure = error.code();
    }
  }
  throw Error(ErrorKind::usage, "cannot listen at {}: {}; choose another with --listen", address,
              failure.message());
}

HttpError tooManyConnections() {
  return {429, "busy", "the service has too many connections; try again soon"};
}

std::string urlOf(const tcp::endpoint& endpoint) {
  const std::string host = endpoint.address().to_string();
  return fmt::format("http://{}:{}", endpoint.address().is_v6() ? '[' + host + ']' : host,
                     endpoint.port());
}

}  // namespace

/// One thread accepts connections and keeps their time limits. No handler runs on it.
class HttpServer::State {
 public:
  State(std::string_view address, const HttpLimits& limits)
      : limits_(limits),
        acceptor_(listenAt(context_, address)),
        url_(urlOf(acceptor_.local_endpoint())) {}

  // NOLINTNEXTLINE(bugprone-exception-escape): only for want of memory, with no way to go on
  ~State() {
    close();
    std::unique_lock lock(mutex_);
    const auto all_left = [this] { return sockets_.empty(); };
    left_.wait_for(lock, time_to_say_goodbye, all_left);
    boost::system::error_code ignored;
    for (const Socket& socket : sockets_)
      std::ignore = socket->shutdown(tcp::socket::shutdown_both, ignored);
    left_.wait(lock, all_left);
    context_.stop();
    if (thread_.joinable()) thread_.join();
  }

  const std::string& url() const { return url_; }

  void start(Handler handler) {
    handler_ = std::move(handler);
    acceptNext();
    thread_ = startThread([this, busy = asio::make_work_guard(context_)] { context_.run(); });
  }

  void close() {
    if (!closing_.request_stop() || !thread_.joinable()) return;
    asio::post(context_, std::packaged_task<void()>([this] { acceptor_.close(); })).wait();
  }

 private:
  void acceptNext() {
    acceptor_.async_accept([this](const boost::system::error_code& error, tcp::socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {
        logAt(LogLevel::warning, "cannot accept a connection: {}", error.message());
        after(Duration(100),
              [this] { acceptNext(); });  // out of descriptors, until some are closed
        return;
      }
      closeOnExec(socket);
      socket.native_non_blocking(true);  // or one write would block until all of it is taken
      admit(std::make_shared<tcp::socket>(std::move(socket)));
      acceptNext();
    });
  }

  void after(Duration delay, std::function<void()> work) {
    const auto timer = std::make_shared<asio::steady_timer>(context_, delay);
    timer->async_wait([timer, work = std::move(work)](const auto& /*error*/) { work(); });
  }

  void admit(const Socket& socket) {
    std::unique_lock lock(mutex_);
    try {
      if (sockets_.size() < limits_.connections || evictIdle()) {
        const std::uint64_t ticket = ++last_ticket_;
        runInBackground([this, own = socket, ticket]() mutable { serve(std::move(own), ticket); });
        sockets_.insert(socket);
        idle_.emplace(ticket, socket);
        return;
      }
    } catch (const std::system_error& error) {
      logAt(LogLevel::warning, "cannot start a thread: {}", error.what());
    }
    lock.unlock();
    turnAway(socket, tooManyConnections());
    // To close at once would reset it, and its client, which is still sending, would see no answer.
    if (turned_away_ == max_turned_away) return;
    ++turned_away_;
    after(time_to_say_goodbye, [this, socket] { --turned_away_; });
  }

  /// Ends the connection that has been without a request for longest, if there is one. So those who
  /// only hold connections open keep nobody out. The caller holds the mutex.
  bool evictIdle() {
    if (idle_.empty()) return false;
    boost::system::error_code ignored;
    std::ignore = idle_.begin()->second->shutdown(tcp::socket::shutdown_receive, ignored);
    idle_.erase(idle_.begin());
    return true;
  }

  void serve(Socket socket, std::uint64_t ticket) {
    const auto handle = [&](Exchange& exchange) {
      std::unique_lock lock(mutex_);
      if (idle_.erase(ticket) == 0) throw tooManyConnections();  // evicted as the request came
      lock.unlock();
      handler_(exchange);
      lock.lock();
      ticket = ++last_ticket_;
      idle_.emplace(ticket, socket);
    };
    try {
      serveConnection(socket, closing_.get_token(), limits_, handle);
    } catch (const std::exception& error) {
      logAt(LogLevel::error, "a connection failed: {}", error.what());
    }
    const std::scoped_lock lock(mutex_);
    idle_.erase(ticket);
    sockets_.erase(std::exchange(socket, nullptr));  // a socket must not outlive its context
    left_.notify_all();
  }

  HttpLimits limits_;
  asio::io_context context_;
  tcp::acceptor acceptor_;
  std::string url_;
  std::stop_source closing_;
  Handler handler_;
  std::thread thread_;
  std::size_t turned_away_ = 0;  // and still open; used only by thread_

  std::mutex mutex_;  // guards all below
  std::condition_variable left_;
  std::set<Socket> sockets_;
  std::map<std::uint64_t, Socket> idle_;  // by a ticket, which is lower the longer it has been so
  std::uint64_t last_ticket_ = 0;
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
