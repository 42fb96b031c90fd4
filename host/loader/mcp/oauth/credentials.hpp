#pragma once

#include <string>
#include <utility>

#include "loader/mcp/oauth/grants.hpp"

namespace mortise::loader::mcp::oauth {

/// The tokens of one scope for one server, kept fresh with no person. It holds none itself, so a
/// new login or an erased one counts at once. Any number of threads may use it. It throws as
/// `redeem` does.
class Credentials {
 public:
  Credentials(std::string instance, const manifest::ServerSettings& server, std::string scope)
      : instance_(std::move(instance)),
        url_(server.url),
        settings_(server.oauth),
        scope_(std::move(scope)),
        file_(server, scope_) {}

  /// Empty if there is none.
  std::string token() const;

  /// Takes note of a 401 or a 403 to a request with `used`. Returns whether there is another token
  /// to try now.
  bool renew(const net::Response& refusal, const std::string& used) const;

  /// What a person can do about such a refusal.
  std::string advice() const;

 private:
  bool refresh(Login& login) const;
  void grantToClient(const Challenge& challenge, Login& login) const;

  std::string instance_;
  std::string url_;
  manifest::OAuthSettings settings_;
  std::string scope_;
  LoginFile file_;
};

}  // namespace mortise::loader::mcp::oauth
