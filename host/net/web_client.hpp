// HTTP for plugins, which reach other people's servers at a model's word.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/cache.hpp"
#include "net/http.hpp"
#include "net/pacer.hpp"

namespace mortise::net {

struct WebRequest {
  Request http;
  std::string scope;  ///< cached responses are never shared between scopes

  /// The least time between requests to an origin. By default 100 ms, and none on loopback.
  std::optional<Duration> interval;

  /// How old a cached response may be. With zero, the cache is neither read nor written.
  Duration max_age{};

  // These hold after each redirect too.
  std::vector<std::string> hosts;  ///< if any, the URL must fit one, as for fitsHostPattern
  bool public_only = false;
};

/// Adds a rate limit, a cache, a guard and the operator's contact to `send`. Any thread may use it.
class WebClient {
 public:
  /// The one that all runs of the process share.
  static WebClient& shared();

  /// Throws what net::send throws. Only a 2xx response is cached.
  Response send(const WebRequest& request, const Cancellation& cancellation);

  /// Drops the cached response to this request, if there is one.
  void uncache(const WebRequest& request);

 private:
  Pacer pacer_;
  ResponseCache cache_{64 * mebibyte};
};

}  // namespace mortise::net
