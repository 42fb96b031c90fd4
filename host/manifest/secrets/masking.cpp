#include "manifest/secrets/masking.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/system/file.hpp"
#include "manifest/agent_manifest.hpp"
#include "manifest/secrets/secrets.hpp"

namespace mortise::manifest {
namespace {

void addSecrets(Secrets& secrets, const Secrets& more) {
  secrets.insert(secrets.end(), more.begin(), more.end());
}

void addIfSecret(Secrets& secrets, std::string_view name, std::string_view value) {
  if (!mayNameSecret(name)) return;
  value = trim(value);
  // Mask the last word, as in "Basic KEY". Unless the value starts with "Bearer", it may be a
  // passphrase, so mask the whole of it too.
  const std::size_t last_word = value.rfind(' ') + 1;
  if (last_word > 0 && !value.starts_with("Bearer ")) secrets.emplace_back(value);
  secrets.emplace_back(value.substr(last_word));
}

void addVariable(Secrets& secrets, const std::string& name) {
  if (const auto value = environmentVariable(name)) secrets.emplace_back(trim(*value));
}

bool isWrittenIn(const AgentSource& source, const std::string& value) {
  const auto holds = [&](const std::string& text) { return text.find(value) != std::string::npos; };
  return holds(source.text) || std::ranges::any_of(source.overrides, holds);
}

void maskSpelling(std::string& text, std::string_view spelling) {
  if (text.find(spelling) != std::string::npos) text = replaceAll(text, spelling, "[key]");
}

}  // namespace

Secrets secretsAmong(const std::map<std::string, std::string>& values) {
  Secrets secrets;
  for (const auto& [name, value] : values) addIfSecret(secrets, name, value);
  return secrets;
}

Secrets secretsWithin(const Json& json) {
  Secrets secrets;
  if (const JsonArray* items = json.if_array()) {
    for (const Json& item : *items) addSecrets(secrets, secretsWithin(item));
  } else if (const JsonObject* members = json.if_object()) {
    for (const auto& [name, value] : *members) {
      if (value.is_structured()) {
        addSecrets(secrets, secretsWithin(value));
      } else if (name == "key_env") {
        addVariable(secrets, toText(value));
      } else {
        addIfSecret(secrets, name, toText(value));
      }
    }
  }
  return secrets;
}

Secrets secretsInQuery(std::string_view url) {
  Secrets secrets;
  const std::size_t query = url.find('?');
  if (query == std::string_view::npos) return secrets;
  for (const std::string_view pair : split(url.substr(query + 1), '&')) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string_view::npos) continue;
    addIfSecret(secrets, pair.substr(0, equals), pair.substr(equals + 1));
  }
  return secrets;
}

Secrets secretsOf(const ModelSettings& model) {
  Secrets secrets;
  addVariable(secrets, model.key_env);
  addSecrets(secrets, secretsAmong(model.headers));
  addSecrets(secrets, secretsInQuery(model.url));
  return secrets;
}

Secrets secretsOf(const AgentManifest& agent) {
  Secrets secrets = secretsOf(agent.model);
  for (const auto& [role, model] : agent.models) addSecrets(secrets, secretsOf(model));
  for (const InstanceSettings& instance : agent.instances) {
    addSecrets(secrets, secretsAmong(instance.env));
    addSecrets(secrets, secretsWithin(instance.config.value));
    addSecrets(secrets, secretsWithin(instance.bind.value));
    addSecrets(secrets, secretsInQuery(instance.source));
    if (instance.openapi) {
      addSecrets(secrets, secretsAmong(instance.openapi->headers));
      addSecrets(secrets, secretsInQuery(instance.openapi->url));
    }
    if (!instance.server) continue;
    addSecrets(secrets, secretsAmong({{"secret", instance.server->oauth.client_secret}}));
    addSecrets(secrets, secretsAmong(instance.server->headers));
    addSecrets(secrets, secretsInQuery(instance.server->url));
  }
  for (const ToolSettings& tool : agent.tools) addSecrets(secrets, secretsWithin(tool.bind.value));
  // A value that is written in the manifest itself, such as that of a `sort_key`, is no secret.
  std::erase_if(secrets, [&](const std::string& text) { return isWrittenIn(agent.source, text); });
  return secrets;
}

std::string withoutSecrets(std::string text, const Secrets& secrets, std::size_t shortest) {
  for (const std::string& secret : secrets) {
    if (secret.size() < shortest) continue;
    maskSpelling(text, secret);
    if (secret.find_first_of("\"\\/") == std::string::npos) continue;
    const std::string escaped = replaceAll(replaceAll(secret, "\\", "\\\\"), "\"", "\\\"");
    maskSpelling(text, escaped);
    maskSpelling(text, replaceAll(escaped, "/", "\\/"));
  }
  return text;
}

}  // namespace mortise::manifest
