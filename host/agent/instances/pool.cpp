#include "agent/instances/pool.hpp"

#include "loader/mcp/oauth/login_file.hpp"
#include "loader/packages/digest.hpp"

namespace mortise::agent {
namespace {

Json pathsOf(const std::optional<std::vector<std::filesystem::path>>& paths) {
  if (!paths) return nullptr;
  JsonArray texts;
  for (const std::filesystem::path& path : *paths) texts.emplace_back(path.string());
  return texts;
}

JsonObject objectOf(const std::map<std::string, std::string>& texts) {
  JsonObject object;
  for (const auto& [name, text] : texts) object[name] = text;
  return object;
}

Json partsOf(const std::optional<manifest::ServerSettings>& server) {
  if (!server) return nullptr;
  const auto& [command, url, headers, shared, oauth] = *server;
  // A person's login outlasts a new secret, but an instance would renew it with the old one.
  const std::string proof = loader::hexSha256(oauth.client_secret + oauth.private_key);
  return JsonArray{toJsonArray(command),
                   url,
                   objectOf(headers),
                   shared,
                   oauth.is_written,
                   loader::mcp::oauth::identityOf(*server),
                   proof};
}

}  // namespace

InstanceKey keyOf(const AgentSpec& spec, const manifest::InstanceSettings& settings) {
  const auto& [memory, read, write, network] = settings.sandbox;

  JsonArray api;
  if (settings.openapi) {
    api = {settings.openapi->description, settings.openapi->url,
           objectOf(settings.openapi->headers)};
    for (const manifest::Reference& pattern :
         settings.tools.value_or(std::vector<manifest::Reference>()))
      api.emplace_back(pattern.name);
  }
  return writeJson(
      JsonArray{spec.manifest.name, spec.route, spec.manifest.source.folder.string(), settings.name,
                settings.plugin.name, settings.path.value_or("").string(), settings.config.value,
                settings.isolation ? Json(static_cast<int>(*settings.isolation)) : Json(),
                objectOf(settings.env), memory.value_or(0), pathsOf(read), pathsOf(write), network,
                settings.workers.value_or(0), partsOf(settings.server), settings.source, api,
                spec.lock.isInUse()});
}

}  // namespace mortise::agent
