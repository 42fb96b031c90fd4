#include "loader/mcp/oauth/discovery.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "manifest/web.hpp"

namespace mortise::loader::mcp::oauth {
namespace {

constexpr std::chrono::seconds time_for_authority{30};

/// The parameters of a header such as `Bearer a="x, y", b=z`, by their names in lower case.
std::map<std::string, std::string> parametersIn(std::string_view header) {
  std::map<std::string, std::string> parameters;
  for (std::size_t equals = 0; (equals = header.find('=')) != std::string_view::npos;) {
    const std::string_view before = trim(header.substr(0, equals));
    header = trim(header.substr(equals + 1));
    const bool quoted = header.starts_with('"');
    std::string value;
    std::size_t at = quoted ? 1 : 0;
    for (; at < header.size() && header[at] != (quoted ? '"' : ','); ++at) {
      if (quoted && header[at] == '\\' && at + 1 < header.size()) ++at;
      value += header[at];
    }
    header.remove_prefix(std::min(at + 1, header.size()));
    parameters.emplace(toLower(before.substr(before.find_last_of(" ,") + 1)), std::move(value));
  }
  return parameters;
}

/// "https://host:port" as it is written, and the path with no last slash.
std::pair<std::string, std::string> splitAtPath(const std::string& url) {
  const std::string plain = manifest::withoutQuery(url);
  const std::size_t path_at = std::min(plain.find('/', plain.find("://") + 3), plain.size());
  const std::string path = plain.substr(path_at);
  return {plain.substr(0, path_at), path.substr(0, path.find_last_not_of('/') + 1)};
}

/// The first of them that gives an object, or null.
Json firstDocument(const std::vector<std::string>& urls, const std::string& server) {
  for (const std::string& url : urls) {
    requireSafeUrl(url, server);
    auto [status, document] = askForJson({.url = url});
    if (status == 200 && document.is_object()) return std::move(document);
    if (status >= 500) throw net::TransferError(fmt::format("{} answered {}", url, status), true);
  }
  return nullptr;
}

Json resourceMetadata(const std::string& server, const Challenge& challenge) {
  if (!challenge.resource_metadata.empty())
    return firstDocument({challenge.resource_metadata}, server);
  const auto [origin, path] = splitAtPath(server);
  const std::string root = origin + "/.well-known/oauth-protected-resource";
  return firstDocument(path.empty() ? std::vector{root} : std::vector{root + path, root}, server);
}

Json issuerMetadata(const std::string& issuer, const std::string& server) {
  const auto [origin, path] = splitAtPath(issuer);
  std::vector urls{origin + "/.well-known/oauth-authorization-server" + path,
                   origin + "/.well-known/openid-configuration" + path};
  if (!path.empty()) urls.push_back(origin + path + "/.well-known/openid-configuration");
  return firstDocument(urls, server);
}

/// Otherwise one server could ask for a token that is good for another.
void requireOwnResource(const std::string& resource, const std::string& server) {
  if (manifest::originOf(resource) == manifest::originOf(server) &&
      (splitAtPath(server).second + '/').starts_with(splitAtPath(resource).second + '/')) {
    return;
  }
  throw Error(ErrorKind::usage, "the server asks for a token for {}, which is not its own address",
              shorten(resource, 200));
}

/// A server from before June 2025 is its own issuer, and may have only the usual paths.
Authority ofOldServer(const std::string& server) {
  const std::string origin = splitAtPath(server).first;
  Json metadata = issuerMetadata(origin, server);
  if (metadata.is_null()) {
    metadata = {{"issuer", origin},
                {"authorization_endpoint", origin + "/authorize"},
                {"token_endpoint", origin + "/token"},
                {"registration_endpoint", origin + "/register"},
                {"code_challenge_methods_supported", toJsonArray({"S256"})}};
  }
  std::string issuer(textField(metadata, "issuer"));
  if (manifest::originOf(issuer) != manifest::originOf(server)) issuer = origin;
  return {server, std::move(issuer), manifest::withoutQuery(server), {}, std::move(metadata)};
}

Authority ofResource(const Json& resource, const std::string& server,
                     const std::string& wanted_issuer) {
  const std::vector<std::string> scopes = textsField(resource, "scopes_supported");
  Authority authority{.server = server,
                      .resource = std::string(textField(resource, "resource")),
                      .resource_scopes = {scopes.begin(), scopes.end()}};
  requireOwnResource(authority.resource, server);
  const std::vector<std::string> issuers = textsField(resource, "authorization_servers");
  if (issuers.empty()) throw Error(ErrorKind::usage, "the server names no authorization server");
  const std::string& named =
      std::ranges::count(issuers, wanted_issuer) > 0 ? wanted_issuer : issuers.front();
  requireSafeUrl(named, server);
  authority.metadata = issuerMetadata(named, server);
  authority.issuer = textField(authority.metadata, "issuer");
  if (authority.issuer != named && authority.issuer + '/' != named &&
      authority.issuer != named + '/') {
    throw Error(ErrorKind::usage,
                "the authorization server {} has no metadata that names it as the issuer",
                shorten(named, 200));
  }
  return authority;
}

}  // namespace

Challenge challengeIn(const net::Response& refusal) {
  Challenge challenge;
  for (const auto& [name, header] : refusal.headers) {
    if (!equalsIgnoringCase(name, "WWW-Authenticate") || !containsIgnoringCase(header, "bearer"))
      continue;
    auto parameters = parametersIn(header);
    challenge.resource_metadata = parameters["resource_metadata"];
    challenge.wants_more_scopes = parameters["error"] == "insufficient_scope";
    for (const std::string_view scope : split(parameters["scope"], ' ')) {
      if (!scope.empty()) challenge.scopes.emplace(scope);
    }
  }
  return challenge;
}

std::string Authority::endpoint(std::string_view name) const {
  std::string url(textField(metadata, name));
  if (!url.empty()) requireSafeUrl(url, server);
  return url;
}

bool Authority::lists(std::string_view name, std::string_view value) const {
  return std::ranges::count(textsField(metadata, name), value) > 0;
}

Authority discover(const std::string& server, const Challenge& challenge,
                   const std::string& issuer) {
  requireSafeUrl(server, server);
  const Json resource = resourceMetadata(server, challenge);
  Authority authority =
      resource.is_null() ? ofOldServer(server) : ofResource(resource, server, issuer);
  if (!issuer.empty() && authority.issuer != issuer) {
    throw Error(ErrorKind::usage,
                "the server now names the issuer {}, and the client was registered with {}; if "
                "that is right, set oauth.issuer",
                shorten(authority.issuer, 200), issuer);
  }
  return authority;
}

void requireSafeUrl(const std::string& url, const std::string& server) {
  const auto origin = manifest::originOf(url);
  if (origin &&
      (net::isLoopbackUrl(url) ? net::isLoopbackUrl(server) : origin->starts_with("https")))
    return;
  throw Error(
      ErrorKind::usage,
      "a login needs an https:// URL, on this machine only if the server is, and {} is none",
      shorten(manifest::withoutQuery(url), 200));
}

std::pair<int, Json> askForJson(net::Request request) {
  request.headers.emplace_back("Accept", "application/json");
  request.max_bytes = mebibyte;
  const net::Response response = net::send(request, Cancellation().within(time_for_authority));
  return {response.status, tryParseJson(response.body, JsonRules::lenient).value_or(nullptr)};
}

}  // namespace mortise::loader::mcp::oauth
