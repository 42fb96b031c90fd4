#include "loader/mcp/oauth/credentials.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/log.hpp"

namespace mortise::loader::mcp::oauth {
namespace {

bool isDue(const Login& login) {
  return login.renew_at != Duration() &&
         std::chrono::system_clock::now().time_since_epoch() >= login.renew_at;
}

}  // namespace

std::string Credentials::token() const {
  Login login = file_.read();
  if (!isDue(login) || login.refresh_token.empty()) return login.access_token;
  const Descriptor lock = file_.lock();
  login = file_.read();
  if (isDue(login)) refresh(login);
  return login.access_token;
}

bool Credentials::renew(const net::Response& refusal, const std::string& used) const {
  const Challenge challenge = challengeIn(refusal);
  if (refusal.status == 403 && !challenge.wants_more_scopes) return false;
  if (used.empty() && !settings_.client_credentials) return false;
  const Descriptor lock = file_.lock();
  Login login = file_.read();
  if (login.access_token != used) return !login.access_token.empty();  // another was quicker

  if (settings_.client_credentials) {
    grantToClient(challenge, login);
    return true;
  }
  if (!challenge.wants_more_scopes) return refresh(login);
  // Only a person can grant more. The next login asks for these too.
  for (const std::string& scope : challenge.scopes) {
    if (std::ranges::count(login.scopes, scope) == 0) login.scopes.push_back(scope);
  }
  file_.write(login);
  return false;
}

/// The caller holds the lock. The issuer is the one that gave the refresh token, whatever the
/// server says now.
bool Credentials::refresh(Login& login) const {
  if (login.refresh_token.empty()) return false;
  try {
    redeem({{"grant_type", "refresh_token"}, {"refresh_token", login.refresh_token}}, settings_,
           login);
    file_.write(login);
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::usage) throw;
    logAt(LogLevel::warning, "{}: the login was not renewed: {}", instance_, error.what());
    return false;
  }
}

void Credentials::grantToClient(const Challenge& challenge, Login& login) const {
  const Authority authority = discover(url_, challenge, issuerOfClient(settings_, login));
  login = prepareLogin(authority, settings_, challenge, login);
  JsonObject grant{{"grant_type", "client_credentials"}};
  if (!login.scopes.empty()) grant["scope"] = join(login.scopes, " ");
  redeem(std::move(grant), settings_, login);
  file_.write(login);
}

std::string Credentials::advice() const {
  if (settings_.client_credentials) return "; check what the client in its `oauth` may do";
  return fmt::format("; log in with `mortise login AGENT {}{}`{}", instance_,
                     scope_.empty() ? "" : " --scope " + scope_,
                     settings_.is_written ? "" : ", or check the key in its `headers`");
}

}  // namespace mortise::loader::mcp::oauth
