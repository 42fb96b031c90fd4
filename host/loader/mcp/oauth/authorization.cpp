#include "loader/mcp/oauth/authorization.hpp"

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <mortise/text.hpp>

#include "base/percent.hpp"
#include "base/random.hpp"
#include "loader/mcp/oauth/assertion.hpp"
#include "loader/mcp/protocol.hpp"
#include "loader/recipe/encoding.hpp"
#include "manifest/context.hpp"

namespace mortise::loader::mcp::oauth {
namespace {

/// Asks with no token, to hear what the server wants.
Challenge challengeOf(const manifest::ServerSettings& server) {
  const std::string body = writeJson(requestMessage(1, "tools/list", {}));
  net::Request request{.method = "POST",
                       .url = server.url,
                       .headers = {{"Content-Type", "application/json"},
                                   {"Accept", "application/json, text/event-stream"}},
                       .body = body};
  for (const auto& [name, value] : server.headers) {
    if (!manifest::variesByRun(value))
      request.headers.emplace_back(name, manifest::RunValues().fill(value, name));
  }
  const auto hang_up = [](const net::Response& /*head*/, std::string_view /*bytes*/) {
    return net::Flow::enough;
  };
  return challengeIn(net::send(request, {}, hang_up));
}

std::map<std::string, std::string> fieldsOfQuery(std::string_view url) {
  std::map<std::string, std::string> fields;
  url = url.substr(0, url.find('#'));
  for (const std::string_view pair : split(url.substr(url.find('?') + 1), '&')) {
    const std::size_t equals = pair.find('=');
    if (equals != std::string_view::npos)
      fields.emplace(pair.substr(0, equals),
                     percentDecoded(replaceAll(pair.substr(equals + 1), "+", " ")));
  }
  return fields;
}

}  // namespace

Authorization::Authorization(const manifest::ServerSettings& server, const std::string& scope,
                             std::string redirect_uri)
    : settings_(server.oauth),
      file_(server, scope),
      redirect_uri_(std::move(redirect_uri)),
      state_(randomId(32)),
      verifier_(randomId(64)) {
  const Login before = file_.read();
  const Challenge challenge = challengeOf(server);
  authority_ = discover(server.url, challenge, issuerOfClient(settings_, before));
  if (!authority_.lists("code_challenge_methods_supported", "S256") ||
      authority_.endpoint("authorization_endpoint").empty()) {
    throw Error(ErrorKind::usage,
                "{} offers no login with PKCE (S256), without which a code could be stolen",
                authority_.issuer);
  }
  login_ = prepareLogin(authority_, settings_, challenge, before, redirect_uri_);
}

std::string Authorization::url() const {
  JsonObject query{{"response_type", "code"},
                   {"client_id", login_.client_id},
                   {"redirect_uri", redirect_uri_},
                   {"state", state_},
                   {"code_challenge", codeChallengeFor(verifier_)},
                   {"code_challenge_method", "S256"},
                   {"resource", login_.resource}};
  if (!login_.scopes.empty()) query["scope"] = join(login_.scopes, " ");
  return withQuery(authority_.endpoint("authorization_endpoint"), formEncoded(query));
}

bool Authorization::finish(std::string_view answer) {
  auto fields = fieldsOfQuery(answer);
  if (fields["state"] != state_) return false;
  // A code from another issuer must not be given to this one (RFC 9207).
  const bool must_say =
      flagField(authority_.metadata, "authorization_response_iss_parameter_supported");
  if ((must_say || fields.contains("iss")) && fields["iss"] != authority_.issuer) {
    throw Error(ErrorKind::usage, "the answer is not from the issuer {}, so it was not used",
                authority_.issuer);
  }
  if (fields["code"].empty()) {
    throw Error(ErrorKind::usage, "the login was refused: {}",
                shorten(trim(fields["error"] + ' ' + fields["error_description"]), 300));
  }
  const Descriptor lock = file_.lock();
  redeem({{"grant_type", "authorization_code"},
          {"code", fields["code"]},
          {"code_verifier", verifier_},
          {"redirect_uri", redirect_uri_}},
         settings_, login_);
  file_.write(login_);
  return true;
}

}  // namespace mortise::loader::mcp::oauth
