// Where tokens are kept: a file for each server, client and scope, which only its owner can read.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <boost/describe.hpp>

#include "base/system/descriptor.hpp"
#include "base/units.hpp"
#include "manifest/agent_manifest.hpp"

namespace mortise::loader::mcp::oauth {

/// All that it takes to use a token and to get the next. It is stored.
struct Login {
  std::string issuer;
  std::string token_endpoint;
  std::string resource;
  std::string client_id;
  std::string client_secret;  ///< only one that the issuer made up; a manifest's is never stored
  std::string auth_method;    ///< how the client proves who it is, as OAuth names the ways
  std::string access_token;
  std::string refresh_token;
  Duration renew_at{};  ///< since 1970; zero if the token's end is not known
  std::vector<std::string>
      scopes;  ///< those asked for so far, and those the server has missed since
};
BOOST_DESCRIBE_STRUCT(Login, (),
                      (issuer, token_endpoint, resource, client_id, client_secret, auth_method,
                       access_token, refresh_token, renew_at, scopes))

/// A hash that two instances share only if they would be granted the same tokens. It names the
/// folder of their logins.
std::string identityOf(const manifest::ServerSettings& server);

/// Every function throws an Error of kind `usage` if the file cannot be used.
class LoginFile {
 public:
  LoginFile(const manifest::ServerSettings& server, const std::string& scope);

  /// An empty Login if there is none.
  Login read() const;
  void write(const Login& login) const;

  /// Keeps other threads and processes waiting until the result is destroyed. A refresh token may
  /// be good only once, so they must not each use it.
  Descriptor lock() const;

 private:
  std::filesystem::path path_;  ///< empty if there is no home
};

/// Whether anyone has logged in to this server.
bool hasLogins(const manifest::ServerSettings& server);

/// For every server. Throws an Error of kind `store` if one remains.
void eraseLogins(const std::string& scope);

}  // namespace mortise::loader::mcp::oauth
