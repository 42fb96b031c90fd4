#include "net/retry.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>

#include <curl/curl.h>

#include <mortise/text.hpp>

#include "base/random.hpp"

namespace mortise::net {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds first_delay{0.5};
constexpr int most_doublings = 4;
constexpr std::chrono::minutes longest_asked_delay{2};

std::optional<double> parseAmount(std::string_view text) {
  double amount = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), amount);
  if (error == std::errc() && end == text.end() && amount >= 0) return amount;
  return std::nullopt;
}

std::optional<Seconds> askedSeconds(const Headers& headers) {
  if (const auto amount = parseAmount(findHeader(headers, "retry-after-ms").value_or(""))) {
    return Seconds(*amount / 1000);
  }
  const std::string after(findHeader(headers, "retry-after").value_or(""));
  if (const auto amount = parseAmount(after)) return Seconds(*amount);

  const std::time_t date = curl_getdate(after.c_str(), nullptr);
  const std::time_t now = std::time(nullptr);
  if (date > now) return Seconds(std::difftime(date, now));
  return std::nullopt;
}

}  // namespace

bool isTransient(const Response& response) {
  const std::string_view advice = findHeader(response.headers, "x-should-retry").value_or("");
  if (equalsIgnoringCase(advice, "true")) return true;
  if (equalsIgnoringCase(advice, "false")) return false;
  const int status = response.status;
  return status == 408 || status == 409 || status == 429 || status >= 500;
}

std::optional<Duration> askedDelay(const Headers& headers) {
  const auto asked = askedSeconds(headers);
  if (!asked) return std::nullopt;
  return std::chrono::round<Duration>(std::min<Seconds>(*asked, std::chrono::days(1)));
}

std::optional<Duration> retryDelay(int failures, const Headers& headers) {
  if (const auto asked = askedDelay(headers)) {
    if (*asked > longest_asked_delay) return std::nullopt;
    return asked;
  }
  const int doublings = std::clamp(failures - 1, 0, most_doublings);
  return std::chrono::round<Duration>(first_delay * (1 << doublings) * (1 - randomFraction() / 4));
}

}  // namespace mortise::net
