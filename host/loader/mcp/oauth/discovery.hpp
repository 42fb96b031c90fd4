// From an MCP server's refusal to the authorization server that can help. Every function throws an
// Error of kind `usage`, or net::TransferError.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <mortise/json.hpp>

#include "net/http.hpp"

namespace mortise::loader::mcp::oauth {

using Scopes = std::set<std::string>;

/// What a 401 or a 403 says in WWW-Authenticate.
struct Challenge {
  std::string resource_metadata;
  Scopes scopes;
  bool wants_more_scopes = false;
};

Challenge challengeIn(const net::Response& refusal);

struct Authority {
  std::string server;  ///< the MCP server's URL
  std::string issuer;
  std::string resource;    ///< the MCP server, as tokens are to name it
  Scopes resource_scopes;  ///< all that the MCP server knows
  Json metadata;           ///< the issuer's own (RFC 8414)

  /// Such as "token_endpoint". Empty if it has none.
  std::string endpoint(std::string_view name) const;

  /// Whether the list `name` of the metadata has `value`.
  bool lists(std::string_view name, std::string_view value) const;
};

/// If `issuer` is not empty, the server must name that one.
Authority discover(const std::string& server, const Challenge& challenge,
                   const std::string& issuer);

/// A secret travels only over TLS, or within this machine if the MCP server is on it too.
void requireSafeUrl(const std::string& url, const std::string& server);

/// The status and the JSON of the answer, which is null if it is none. It follows no redirect.
std::pair<int, Json> askForJson(net::Request request);

}  // namespace mortise::loader::mcp::oauth
