// What a client asks of an issuer. Each throws an Error of kind `usage` with the issuer's reason if
// it refuses, or net::TransferError if it may do better later.
#pragma once

#include <string>

#include "loader/mcp/oauth/discovery.hpp"
#include "loader/mcp/oauth/login_file.hpp"
#include "manifest/agent_manifest.hpp"

namespace mortise::loader::mcp::oauth {

/// A login with no tokens yet. It has the scopes of the one `before`, and those that are needed
/// now. If the manifest names no client, it registers one, to which people come back at
/// `redirect_uri`.
Login prepareLogin(const Authority& authority, const manifest::OAuthSettings& settings,
                   const Challenge& challenge, const Login& before,
                   const std::string& redirect_uri = {});

/// The issuer that the manifest's client belongs to: as it says, or else the first that it was used
/// with. Empty if any will do.
std::string issuerOfClient(const manifest::OAuthSettings& settings, const Login& before);

/// Adds the tokens that a grant, such as `{"grant_type": "refresh_token", ...}`, is exchanged for.
void redeem(JsonObject grant, const manifest::OAuthSettings& settings, Login& login);

}  // namespace mortise::loader::mcp::oauth
