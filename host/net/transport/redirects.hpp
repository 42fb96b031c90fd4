// The parts that `send` is made of. Private to this layer.
#pragma once

#include <functional>

#include "net/http.hpp"
#include "net/url.hpp"

namespace mortise::net {

/// Sends to `url`, and takes a redirect as the response.
Response sendOnce(const Request& request, const Url& url, const Cancellation& cancellation,
                  const Reader& reader);

using Hop = std::function<Response(const Request&, const Url&)>;

/// Calls `hop` for the request, and again for each redirect that the request allows.
Response followRedirects(const Request& request, const Hop& hop);

}  // namespace mortise::net
