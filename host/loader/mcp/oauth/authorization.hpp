#pragma once

#include <string>
#include <string_view>

#include "loader/mcp/oauth/grants.hpp"

namespace mortise::loader::mcp::oauth {

/// One login by a person: the authorization code flow, with PKCE. It throws as `redeem` does.
class Authorization {
 public:
  /// Finds the server's issuer, and registers a client there if it must.
  Authorization(const manifest::ServerSettings& server, const std::string& scope,
                std::string redirect_uri);

  /// The page on which the person agrees.
  std::string url() const;

  /// Takes the URL, or only the query, that their browser was sent back to, and stores the tokens.
  /// Returns false, and does nothing, if that is no answer to this login.
  bool finish(std::string_view answer);

 private:
  manifest::OAuthSettings settings_;
  LoginFile file_;
  std::string redirect_uri_;
  std::string state_;
  std::string verifier_;
  Authority authority_;
  Login login_;
};

}  // namespace mortise::loader::mcp::oauth
