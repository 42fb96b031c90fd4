// The API, as one table that both answers requests and describes itself.
#pragma once

#include <vector>

#include "serve/routes/call.hpp"

namespace mortise::serve {

struct Route {
  struct Access {
    bool open = false;       ///< it needs no token
    std::set<Right> rights;  ///< the token needs one of these, if there are any
  };

  struct Form {
    // For `shapeNamed`. With no `body`, the handler may read that itself.
    std::string_view query;
    std::string_view body;
    std::string_view answer;

    std::string_view other_answer;          ///< the media type of an answer that has no shape
    std::vector<std::string_view> headers;  ///< of the request, that the handler heeds
    bool only_accepts = false;              ///< its status is always 202
  };

  std::string_view method;
  std::string_view path;  ///< one of its steps may be `{id}`, and a later one `{file}`
  void (*handle)(Call& call) = nullptr;
  std::string_view name;  ///< of the operation; with none, OpenAPI leaves the route out
  std::string_view summary;
  Access access;
  Form form;
};

std::vector<Route> runRoutes();
std::vector<Route> listRoutes();
std::vector<Route> chatRoutes();
std::vector<Route> serviceRoutes();
std::vector<Route> consoleRoutes();

/// All of the above.
const std::vector<Route>& routes();

/// The handler of `POST /mcp`, which is MCP's Streamable HTTP transport.
void takeMcpMessage(Call& call);

/// The OpenAPI description of `routes()`.
JsonObject openApi();

/// Answers a request, whatever goes wrong.
void respond(Backend& backend, Exchange& exchange);

}  // namespace mortise::serve
