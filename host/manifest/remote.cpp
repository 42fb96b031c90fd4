#include "manifest/remote.hpp"

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <mortise/text.hpp>

#include "manifest/secrets/secrets.hpp"
#include "manifest/web.hpp"

namespace mortise::manifest {
namespace {

bool readUrl(const Table& table, const char* key, std::string& url, std::string_view example) {
  if (!table.read(key, url)) return false;
  if (holdsCredentials(url) && !table.unexpanded(key)) {
    table.report(key, "must hold no key; write ${{env.NAME}} in its place");
  } else if (!originOf(url)) {
    table.report(key, "expected an http:// or https:// URL, such as https://example.com/{}",
                 example);
  }
  return true;
}

void refuseBeside(const Table& table, std::initializer_list<const char*> keys,
                  std::string_view what) {
  for (const char* key : keys) {
    if (table.has(key)) table.report(key, "does not go with {}", what);
  }
}

OAuthSettings readOAuth(const Table& table) {
  OAuthSettings oauth{.is_written = true};
  std::string grant;
  table.read("grant", grant);
  oauth.client_credentials = grant == "client_credentials";
  table.read("client_id", oauth.client_id);
  table.read("issuer", oauth.issuer);
  table.read("redirect_port", oauth.redirect_port);
  for (std::size_t index = 0; index < table["scopes"].itemCount(); ++index) {
    table["scopes"].read(index, oauth.scopes.emplace_back());
  }
  for (const auto& [key, secret] :
       {std::pair("client_secret", &oauth.client_secret), {"private_key", &oauth.private_key}}) {
    if (!table.read(key, *secret)) continue;
    if (!table.unexpanded(key)) table.report(key, "{}", key_in_manifest);
    if (!table.has("client_id")) table.report(key, "needs a `client_id`");
  }
  if (oauth.client_credentials && !table.has("client_secret") && !table.has("private_key")) {
    table.report("grant", "needs a `client_id`, with a `client_secret` or a `private_key`");
  }
  return oauth;
}

void readServerUrl(const Table& table, ServerSettings& server) {
  if (table.has("command")) table.report("url", "does not go with `command`; give one of them");
  if (table.has("env")) table.report("env", "goes with `command`; a `url` takes `headers`");
  if (!readUrl(table, "url", server.url, "mcp")) return;
  refuseWrittenKeys(table["headers"]);
  server.headers = readHeaders(table["headers"]);
  if (table.find("oauth")) server.oauth = readOAuth(table["oauth"]);
  for (const auto& [name, value] : server.headers) {
    if (server.oauth.is_written && equalsIgnoringCase(name, "authorization")) {
      table.report("oauth", "does not go with the header {}; give one of them", name);
    }
    if (value.find("${idempotency_key}") != std::string::npos) {
      table["headers"].report(
          name, "${{idempotency_key}} is only for the requests of `openapi` and `http`");
    }
  }
}

}  // namespace

std::optional<ServerSettings> readServer(const Table& table) {
  for (const char* key : {"headers", "oauth"}) {
    if (table.has(key) && !table.has("url"))
      table.report(key, "goes with the `url` of an MCP server");
  }
  if (!table.has("command") && !table.has("url")) {
    if (table.has("shared")) table.report("shared", "goes with an MCP server's `command` or `url`");
    return std::nullopt;
  }
  refuseBeside(table, {"plugin", "path", "source", "agent", "config", "isolation", "sandbox"},
               "an MCP server's `command` or `url`");
  ServerSettings server;
  table.read("shared", server.shared);
  if (table.has("url")) {
    readServerUrl(table, server);
  } else {
    for (std::size_t index = 0; index < table["command"].itemCount(); ++index) {
      table["command"].read(index, server.command.emplace_back());
    }
  }
  return server;
}

std::optional<OpenApiSettings> readOpenApi(const Table& table,
                                           const std::filesystem::path& folder) {
  OpenApiSettings api;
  if (!table.read("openapi", api.description)) return std::nullopt;
  refuseBeside(table,
               {"plugin", "path", "source", "agent", "command", "shared", "oauth", "config",
                "isolation", "workers", "env", "sandbox"},
               "`openapi`");
  if (std::filesystem::path file; api.description.find("://") != std::string::npos) {
    readUrl(table, "openapi", api.description, "openapi.json");
  } else if (table.read("openapi", file, folder)) {
    api.description = file;
  }
  readUrl(table, "url", api.url, "v2");
  refuseWrittenKeys(table["headers"]);
  api.headers = readHeaders(table["headers"]);
  return api;
}

void readSource(const Table& table, PluginOrigin& origin) {
  if (!readUrl(table, "source", origin.source, "shop-1.0.0.tar.gz")) return;
  origin.plugin.place = table["source"].place();
  refuseBeside(table, {"path"}, "`source`; give one of them");
}

}  // namespace mortise::manifest
