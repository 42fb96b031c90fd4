// Private to the HTTP server.
#pragma once

#include "serve/http/http.hpp"

namespace mortise::serve {

/// Answers requests on a socket that does not block, until the client leaves or, between requests,
/// the descriptor `closing` is readable.
void serveConnection(int socket, int closing, const HttpLimits& limits,
                     const HttpServer::Handler& handler);

/// Answers at once, without reading a request or waiting for the client.
void turnAway(int socket, const HttpError& refusal);

}  // namespace mortise::serve
