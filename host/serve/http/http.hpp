// An HTTP/1.1 server with a thread for each connection, so that a handler is straight-line code.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include <mortise/json.hpp>

#include "net/http.hpp"

namespace mortise::serve {

/// A request is answered with an error. `kind` is a literal.
class HttpError : public std::runtime_error {
 public:
  HttpError(int status, std::string_view kind, const std::string& message)
      : std::runtime_error(message), status_(status), kind_(kind) {}

  int status() const { return status_; }
  JsonObject toJson() const {
    return {{"error", JsonObject{{"kind", kind_}, {"message", what()}}}};
  }

 private:
  int status_;
  std::string_view kind_;
};

/// Unwinds a handler whose client has left, or has stopped reading.
struct ClientGone {};

struct RequestHead {
  std::string method;  ///< a HEAD reads as a GET, and the answer's body is left out
  std::string target;  ///< the path and the query, as they were sent
  net::Headers headers;

  /// Empty if there is none.
  std::string_view header(std::string_view name) const {
    return net::findHeader(headers, name).value_or("");
  }
};

/// One request and its answer, which is either whole or a stream of events.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual const RequestHead& head() const = 0;

  /// It is not read until it is asked for. Throws an HttpError if it is too large or too slow.
  virtual const std::string& body() = 0;

  /// For the answer, whichever that turns out to be.
  virtual void setHeader(std::string_view name, std::string_view value) = 0;

  virtual void answer(int status, std::string_view media_type, std::string_view body) = 0;

  /// Sends the next bytes of a `text/event-stream`, and begins it if these are the first.
  virtual void stream(std::string_view bytes) = 0;

  /// Of the answer; 0 until that has begun.
  virtual int status() const = 0;

  /// Throws ClientGone if it is so.
  virtual void checkClient() const = 0;

  void answerJson(const Json& json, int status = 200) {
    answer(status, "application/json", writeJson(json) + '\n');
  }
};

struct HttpLimits {
  std::size_t connections = 0;
  std::size_t body_bytes = 0;
  Duration patience{};  ///< for a client to send a head, to send a body, and to take any bytes
};

class HttpServer {
 public:
  using Handler = std::function<void(Exchange&)>;

  /// Listens at HOST:PORT, and accepts nobody yet. Throws an Error of kind `usage`.
  HttpServer(std::string_view address, const HttpLimits& limits);

  /// Cuts off the clients that are left after a moment, and waits for their handlers.
  ~HttpServer();

  /// With the port that it really has.
  const std::string& url() const;
  bool isLoopbackOnly() const;

  void start(Handler handler);

  /// Stops listening and closes idle connections. Each other one closes after its answer.
  void close();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace mortise::serve
