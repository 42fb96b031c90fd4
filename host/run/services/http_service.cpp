#include "run/services/http_service.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "net/web_client.hpp"

namespace mortise::run {
namespace {

constexpr std::int64_t default_body_bytes = 8 * mebibyte;
constexpr std::int64_t max_body_bytes = 64 * mebibyte;
constexpr std::int64_t most_redirects = 20;

std::optional<Duration> durationField(const Json& input, std::string_view key, Duration least) {
  const auto milliseconds = integerField(input, key);
  if (!milliseconds) return std::nullopt;
  return std::clamp<Duration>(Duration(*milliseconds), least, std::chrono::hours(24));
}

/// A fragment is never sent, and would swallow a query that followed it.
std::string urlWithQuery(const Json& input) {
  const std::string_view given = textField(input, "url");
  std::string url(given.substr(0, given.find('#')));
  for (const auto& [name, value] : objectField(input, "query")) {
    url += url.find('?') == std::string::npos ? '?' : '&';
    url += net::escapeUrl(name) + '=' + net::escapeUrl(toText(value));
  }
  return url;
}

net::Request httpRequest(const Json& input) {
  net::Request request{.url = urlWithQuery(input), .body = textField(input, "body")};
  if (findField(input, "method")) request.method = textField(input, "method");
  for (const auto& [name, value] : objectField(input, "headers")) {
    request.headers.emplace_back(name, toText(value));
  }
  request.patience = durationField(input, "timeout_ms", Duration(1)).value_or(request.patience);
  request.max_bytes = static_cast<std::size_t>(std::clamp<std::int64_t>(
      integerField(input, "max_bytes").value_or(default_body_bytes), 1, max_body_bytes));
  request.max_redirects = static_cast<int>(std::clamp<std::int64_t>(
      integerField(input, "max_redirects").value_or(0), 0, most_redirects));
  return request;
}

net::WebRequest webRequest(const Json& input, const std::string& scope) {
  return {.http = httpRequest(input),
          .scope = scope,
          .interval = durationField(input, "interval_ms", Duration()),
          .max_age = durationField(input, "max_age_ms", Duration()).value_or(Duration()),
          .hosts = textsField(input, "hosts"),
          .public_only = flagField(input, "public_only")};
}

loader::Outcome httpOutcome(net::Response response) {
  JsonObject headers;
  for (const auto& [name, value] : response.headers) headers[toLower(name)] = value;
  auto outcome = loader::Outcome::ofJson(
      JsonObject{{"status", response.status}, {"url", response.url}, {"headers", headers}});
  const auto type = net::findHeader(response.headers, "content-type");
  outcome.parts.push_back({.kind = loader::PartKind::bytes,
                           .data = std::move(response.body),
                           .media_type = std::string(type.value_or("application/octet-stream"))});
  return outcome;
}

}  // namespace

loader::Outcome performHttp(const Json& input, const std::string& scope,
                            const Cancellation& cancellation) {
  return httpOutcome(net::WebClient::shared().send(webRequest(input, scope), cancellation));
}

loader::Outcome performUncache(const Json& input, const std::string& scope) {
  net::WebClient::shared().uncache(webRequest(input, scope));
  return {};
}

}  // namespace mortise::run
