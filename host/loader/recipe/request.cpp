#include <algorithm>
#include <span>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "loader/recipe/encoding.hpp"
#include "loader/recipe/run.hpp"
#include "manifest/recipe/recipe.hpp"
#include "net/http.hpp"
#include "net/retry.hpp"

namespace mortise::loader {
namespace {

constexpr std::size_t max_shown_body = 1200;

/// Throws if an argument could choose the host. That happens when a setting in the host's place is
/// empty, which could not be known when the manifest was read.
void requireFixedHost(const std::string& pattern, const Values& values) {
  const auto with_settings =
      values.text(pattern, [](std::string_view name, const std::string& /*text*/) {
        return fmt::format("${{{}}}", name);
      });
  if (with_settings && manifest::argumentReachesHost(*with_settings)) {
    throw Error(ErrorKind::usage, "nothing was sent, since the settings give the URL no host.");
  }
}

std::string filledUrl(const manifest::HttpTemplate& http, const Values& values) {
  const std::string pattern = http.url.substr(0, http.url.find('#'));
  requireFixedHost(pattern, values);
  const std::size_t path_end = std::min(pattern.find('?'), pattern.size());
  const auto path = values.text(pattern.substr(0, path_end), encodedForPath);
  const auto query = values.text(
      pattern.substr(path_end),
      [](std::string_view /*name*/, const std::string& text) { return net::escapeUrl(text); });
  if (!path || !query) {
    throw Error(ErrorKind::usage, "nothing was sent, since a value that the URL needs is missing.");
  }
  return withQuery(*path + *query, formEncoded(*values.json(http.query)));
}

/// Also adds a Content-Type to `headers`, unless the recipe has one.
std::string filledBody(const Json& pattern, const Values& values, net::Headers& headers) {
  const auto body = pattern.is_null() ? std::nullopt : values.json(pattern);
  if (!body) return "";
  const std::string type(net::findHeader(headers, "content-type").value_or(""));
  if (type.empty()) {
    headers.emplace_back("Content-Type",
                         body->is_string() ? "text/plain; charset=utf-8" : "application/json");
  }
  const bool is_form = body->is_object() && containsIgnoringCase(type, "x-www-form-urlencoded");
  return is_form ? formEncoded(*body) : toText(*body);
}

Outcome outcomeOfResponse(net::Response response, const Values& values, bool safe_to_repeat) {
  if (response.status / 100 != 2) {
    const bool redirects = response.status / 100 == 3;
    const std::string said =
        redirects ? "it is a redirect, and those are not followed"
                  : manifest::withoutSecrets(std::string(trim(response.body)), values.secrets());
    if (!safe_to_repeat && net::leavesOutcomeUnknown(response.status)) {
      return Outcome::failure(Status::lost,
                              fmt::format("got the answer {}{}{}", response.status,
                                          said.empty() ? "" : ": ", shorten(said, max_shown_body)));
    }
    Outcome outcome =
        Outcome::failure(net::isTransient(response) ? Status::transient : Status::failed,
                         fmt::format("the server answered {}{}{}", response.status,
                                     said.empty() ? "." : ": ", shorten(said, max_shown_body)));
    outcome.in_doubt = net::leavesOutcomeUnknown(response.status);
    return outcome;
  }
  const std::string type(net::findHeader(response.headers, "content-type").value_or(""));
  if (type.starts_with("text/") || isUtf8(response.body)) {
    return Outcome::ofText(std::move(response.body));
  }
  Outcome outcome;
  outcome.parts.push_back({PartKind::bytes, std::move(response.body), type});
  return outcome;
}

}  // namespace

Outcome runRequest(const manifest::HttpTemplate& http, const Values& values, bool safe_to_repeat,
                   const Cancellation& cancellation) {
  net::Request request{.method = http.method,
                       .url = filledUrl(http, values),
                       .patience = std::chrono::hours(24),  // the tool's timeout comes first
                       .max_bytes = max_recipe_bytes};
  for (const auto& [name, pattern] : http.headers) {
    if (auto value = values.text(pattern, checkedForHeader)) {
      request.headers.emplace_back(name, std::move(*value));
    }
  }
  std::string body = filledBody(http.body, values, request.headers);
  addParameters(http.parameters, values.arguments(), request, body);
  request.body = body;
  try {
    return outcomeOfResponse(net::send(request, cancellation), values, safe_to_repeat);
  } catch (const net::TransferError& error) {
    if (error.sent() && !safe_to_repeat) {
      return Outcome::failure(Status::lost, fmt::format("got no whole answer: {}", error.what()));
    }
    return Outcome::failure(error.transient() ? Status::transient : Status::failed, error.what());
  }
}

}  // namespace mortise::loader
