// The two things that OAuth has a client sign or hash.
#pragma once

#include <string>
#include <string_view>

#include <mortise/json.hpp>

namespace mortise::loader::mcp::oauth {

/// PKCE's S256.
std::string codeChallengeFor(std::string_view verifier);

/// A JWT with these claims: RS256 for an RSA key, and ES256 for one on P-256. Throws an Error of
/// kind `usage` for any other.
std::string signedToken(const JsonObject& claims, const std::string& private_key_pem);

}  // namespace mortise::loader::mcp::oauth
