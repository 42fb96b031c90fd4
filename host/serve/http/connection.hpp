// Private to the HTTP server.
#pragma once

#include <memory>
#include <stop_token>

#include <boost/asio/ip/tcp.hpp>

#include "serve/http/http.hpp"

namespace mortise::serve {

using Socket = std::shared_ptr<boost::asio::ip::tcp::socket>;

/// Answers requests on this thread, until the client leaves or, between requests, `closing` stops.
/// Another thread must run the socket's executor, on which the time limits are kept.
void serveConnection(const Socket& socket, const std::stop_token& closing, const HttpLimits& limits,
                     const HttpServer::Handler& handler);

/// Answers at once, without reading a request or waiting for the client.
void turnAway(const Socket& socket, const HttpError& refusal);

}  // namespace mortise::serve
