#include "loader/mcp/oauth/grants.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/base64.hpp>
#include <mortise/text.hpp>

#include "base/random.hpp"
#include "loader/mcp/oauth/assertion.hpp"
#include "loader/recipe/encoding.hpp"
#include "manifest/secrets/masking.hpp"

namespace mortise::loader::mcp::oauth {
namespace {

constexpr std::string_view methods_key = "token_endpoint_auth_methods_supported";
constexpr std::chrono::seconds life_of_assertion{300};
constexpr std::chrono::seconds margin_before_expiry{30};

std::string secretMethodOf(const Authority& authority) {
  const bool only_posts = authority.lists(methods_key, "client_secret_post") &&
                          !authority.lists(methods_key, "client_secret_basic");
  return only_posts ? "client_secret_post" : "client_secret_basic";
}

Json post(const std::string& url, const std::string& body, net::Headers headers,
          const manifest::Secrets& secrets) {
  auto [status, answer] =
      askForJson({.method = "POST", .url = url, .headers = std::move(headers), .body = body});
  if (status / 100 == 2) return std::move(answer);
  const std::string words = fmt::format("{} {} {}", status, textField(answer, "error"),
                                        textField(answer, "error_description"));
  const std::string message =
      "the authorization server answered " +
      shorten(manifest::withoutSecrets(std::string(trim(words)), secrets), 300);
  if (status >= 500 || status == 429) throw net::TransferError(message, true);
  throw Error(ErrorKind::usage, "{}", message);
}

void registerClient(const Authority& authority, const std::string& redirect_uri, Login& login) {
  const std::string endpoint = authority.endpoint("registration_endpoint");
  if (endpoint.empty()) {
    throw Error(ErrorKind::usage,
                "{} lets no client register itself; register one there, and set oauth.client_id",
                authority.issuer);
  }
  const bool may_be_public =
      authority.lists(methods_key, "none") || !findField(authority.metadata, methods_key);
  const JsonObject request{
      {"client_name", "Mortise"},
      {"application_type", "native"},
      {"redirect_uris", toJsonArray({redirect_uri})},
      {"grant_types", toJsonArray({"authorization_code", "refresh_token"})},
      {"response_types", toJsonArray({"code"})},
      {"token_endpoint_auth_method", may_be_public ? "none" : secretMethodOf(authority)}};
  const Json client =
      post(endpoint, writeJson(request), {{"Content-Type", "application/json"}}, {});
  login.client_id = textField(client, "client_id");
  login.client_secret = textField(client, "client_secret");
  login.auth_method = textField(client, "token_endpoint_auth_method");
  if (login.auth_method.empty())
    login.auth_method = toText(request.at("token_endpoint_auth_method"));
}

std::vector<std::string> scopesFor(const Authority& authority,
                                   const manifest::OAuthSettings& settings,
                                   const Challenge& challenge, const Login& before) {
  Scopes scopes(settings.scopes.begin(), settings.scopes.end());
  // An operator who has chosen the scopes grants no others, whatever the server asks for.
  if (scopes.empty()) {
    scopes = challenge.scopes.empty() ? authority.resource_scopes : challenge.scopes;
    if (before.issuer == authority.issuer)
      scopes.insert(before.scopes.begin(), before.scopes.end());
  }
  if (!settings.client_credentials && !scopes.empty() &&
      authority.lists("scopes_supported", "offline_access")) {
    scopes.emplace("offline_access");
  }
  return {scopes.begin(), scopes.end()};
}

}  // namespace

Login prepareLogin(const Authority& authority, const manifest::OAuthSettings& settings,
                   const Challenge& challenge, const Login& before,
                   const std::string& redirect_uri) {
  Login login{.issuer = authority.issuer,
              .token_endpoint = authority.endpoint("token_endpoint"),
              .resource = authority.resource,
              .client_id = settings.client_id,
              .auth_method = settings.client_secret.empty() ? "none" : secretMethodOf(authority),
              .scopes = scopesFor(authority, settings, challenge, before)};
  if (login.token_endpoint.empty())
    throw Error(ErrorKind::usage, "{} has no token_endpoint", authority.issuer);
  if (!settings.private_key.empty()) login.auth_method = "private_key_jwt";
  if (login.client_id.empty()) registerClient(authority, redirect_uri, login);
  return login;
}

std::string issuerOfClient(const manifest::OAuthSettings& settings, const Login& before) {
  const bool has_secret = !settings.client_secret.empty() || !settings.private_key.empty();
  return settings.issuer.empty() && has_secret && before.client_id == settings.client_id
             ? before.issuer
             : settings.issuer;
}

void redeem(JsonObject grant, const manifest::OAuthSettings& settings, Login& login) {
  using std::chrono::seconds;
  const auto now = std::chrono::floor<seconds>(std::chrono::system_clock::now().time_since_epoch());
  const std::string secret =
      login.client_id == settings.client_id ? settings.client_secret : login.client_secret;
  net::Headers headers{{"Content-Type", "application/x-www-form-urlencoded"}};
  grant["resource"] = login.resource;
  if (login.auth_method == "client_secret_basic") {
    headers.emplace_back("Authorization", "Basic " + encodeBase64(net::escapeUrl(login.client_id) +
                                                                  ':' + net::escapeUrl(secret)));
  } else {
    grant["client_id"] = login.client_id;
  }
  if (login.auth_method == "client_secret_post") grant["client_secret"] = secret;
  if (login.auth_method == "private_key_jwt" && login.client_id == settings.client_id) {
    grant["client_assertion_type"] = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
    grant["client_assertion"] = signedToken({{"iss", login.client_id},
                                             {"sub", login.client_id},
                                             {"aud", login.issuer},
                                             {"iat", now.count()},
                                             {"exp", (now + life_of_assertion).count()},
                                             {"jti", randomId(26)}},
                                            settings.private_key);
  }

  const Json tokens = post(login.token_endpoint, formEncoded(grant), std::move(headers),
                           {secret, login.refresh_token});
  const std::string_view token = textField(tokens, "access_token");
  if (token.empty() ||
      std::ranges::any_of(token, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
    throw Error(ErrorKind::usage, "the authorization server gave no token that fits in a header");
  }
  login.access_token = token;
  if (findField(tokens, "refresh_token")) login.refresh_token = textField(tokens, "refresh_token");
  const seconds life(
      std::clamp<std::int64_t>(integerField(tokens, "expires_in").value_or(0), 0, INT32_MAX));
  login.renew_at =
      life == seconds(0) ? Duration() : now + life - std::min(life / 2, margin_before_expiry);
}

}  // namespace mortise::loader::mcp::oauth
