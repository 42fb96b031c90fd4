#include "net/web_client.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/system/file.hpp"
#include "base/version.hpp"
#include "net/address.hpp"
#include "net/retry.hpp"
#include "net/transport/redirects.hpp"

namespace mortise::net {
namespace {

constexpr Duration default_interval{100};

/// After a 429 with no Retry-After, the origin is left alone for this many intervals.
constexpr int intervals_after_refusal = 10;

/// The key includes the request's limits, so that a response fetched under lax limits never serves
/// a stricter request.
std::string cacheKeyOf(const WebRequest& request) {
  const Request& http = request.http;
  std::string key = fmt::format("{} {} {} {} {} ", request.public_only, http.max_redirects,
                                http.max_bytes, request.hosts.size(), http.headers.size());
  const auto add = [&](std::string_view part) { key += fmt::format("{}:{}", part.size(), part); };
  add(request.scope);
  add(http.method);
  add(http.url);
  add(http.body);
  for (const std::string& host : request.hosts) add(host);
  for (const auto& [name, value] : http.headers) {
    add(name);
    add(value);
  }
  return key;
}

Request outgoing(const WebRequest& request) {
  Request http = request.http;
  if (request.public_only) http.admits = isPublicAddress;
  const std::string contact(trim(environmentVariable("MORTISE_CONTACT").value_or("")));
  if (!contact.empty() && !findHeader(http.headers, "User-Agent")) {
    http.headers.emplace_back("User-Agent", fmt::format("mortise/{} ({})", version(), contact));
  }
  return http;
}

void checkHost(const std::vector<std::string>& patterns, const Url& url) {
  const auto fits = [&](auto& pattern) { return fitsHostPattern(pattern, url.host(), url.port()); };
  if (patterns.empty() || std::ranges::any_of(patterns, fits)) return;
  throw TransferError(fmt::format("{} is not an allowed host; use one of: {}", url.server(),
                                  shorten(join(patterns, ", "), 500)),
                      false);
}

Duration pauseAfter(const Response& response, Duration interval) {
  if (response.status != 429 && response.status != 503) return {};
  const Duration unasked = response.status == 429 ? intervals_after_refusal * interval : Duration();
  return askedDelay(response.headers).value_or(unasked);
}

}  // namespace

WebClient& WebClient::shared() {
  static WebClient& client = *new WebClient;  // never destroyed: calls may outlive main
  return client;
}

Response WebClient::send(const WebRequest& request, const Cancellation& cancellation) {
  const bool caching = request.max_age > Duration();
  std::string key = caching ? cacheKeyOf(request) : "";
  if (const auto cached = caching ? cache_.find(key, request.max_age) : nullptr) return *cached;

  Response response = followRedirects(outgoing(request), [&](const Request& hop, const Url& url) {
    checkHost(request.hosts, url);
    const std::string origin = url.origin();
    const Duration interval =
        request.interval.value_or(url.isLoopback() ? Duration() : default_interval);
    pacer_.awaitTurn(origin, interval, cancellation);
    Response answer = sendOnce(hop, url, cancellation, {});
    pacer_.hold(origin, pauseAfter(answer, interval));
    return answer;
  });
  if (caching && response.status / 100 == 2) cache_.put(std::move(key), response);
  return response;
}

void WebClient::uncache(const WebRequest& request) {
  cache_.erase(cacheKeyOf(request));
}

}  // namespace mortise::net
