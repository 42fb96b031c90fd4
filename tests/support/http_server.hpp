// An HTTP/1.1 server on loopback, which behaves as well or as badly as a test tells it to.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "base/system/descriptor.hpp"
#include "base/units.hpp"

namespace mortise::test {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method;
  std::string target;  ///< the path and the query, as they were sent
  HttpHeaders headers;
  std::string body;

  /// The value of a header, whatever the letter case of its name; empty if there is none.
  std::string header(std::string_view name) const;
};

/// A handler's side of one exchange. If the handler sends nothing, the server hangs up. Functions
/// that return a flag return false once the client has gone or the server is stopping.
class HttpResponder {
 public:
  explicit HttpResponder(int socket) : socket_(socket) {}

  void answer(int status, std::string_view body, const HttpHeaders& headers = {});
  void answerJson(std::string_view body, int status = 200);

  /// Starts a chunked body, which ends properly when the handler returns.
  void beginStream(int status = 200,
                   const HttpHeaders& headers = {{"Content-Type", "text/event-stream"}});

  /// Sends part of a chunked body, and begins a stream of events if none has begun.
  bool chunk(std::string_view bytes);

  /// Sends bytes as they are. The connection closes when the handler returns.
  bool raw(std::string_view bytes);

  bool pause(Duration duration) const;

  /// Says nothing more until the client goes or the server stops.
  void stall();

  /// Closes the connection, even in the middle of a body.
  void hangUp();

  /// For the server: ends the response, and tells whether the connection can take another request.
  bool finish();

 private:
  enum class State { silent, streaming, answered, closing };

  bool write(std::string_view bytes) const;

  int socket_;
  State state_ = State::silent;
};

/// Serves each connection on a thread of its own, so calls of the handler may overlap.
class HttpServer {
 public:
  using Handler = std::function<void(const HttpRequest&, HttpResponder&)>;

  explicit HttpServer(Handler handler);
  ~HttpServer() { stop(); }
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  int port() const { return port_; }

  /// "http://127.0.0.1:PORT", then `path`.
  std::string url(std::string_view path = "") const;

  /// How many connections it has accepted.
  std::size_t connections() const;

  /// All requests so far, in the order in which they came.
  std::vector<HttpRequest> requests() const;

  /// Returns false if that many have not come within ten seconds.
  bool awaitRequests(std::size_t count) const;

  /// Closes every connection and waits for the handlers. New connections are then refused.
  void stop();

 private:
  void acceptAll();
  void serve(int socket);

  Handler handler_;
  Descriptor listener_;
  int port_ = 0;
  std::thread acceptor_;

  mutable std::mutex mutex_;
  mutable std::condition_variable requested_;
  std::vector<std::thread> threads_;   // guarded by mutex_
  std::set<int> open_sockets_;         // guarded by mutex_
  std::vector<HttpRequest> requests_;  // guarded by mutex_
};

/// A socket that listens on 127.0.0.1, and the port that the system chose for it.
std::pair<Descriptor, int> listenOnLoopback();

}  // namespace mortise::test
