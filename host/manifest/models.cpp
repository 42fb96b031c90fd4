#include "manifest/models.hpp"

#include <mortise/suggest.hpp>

#include "base/system/file.hpp"
#include "manifest/embedding.hpp"
#include "manifest/secrets/secrets.hpp"
#include "manifest/web.hpp"

namespace mortise::manifest {
namespace {

// To add a key, add it here and read it in `readKeys`.
constexpr std::string_view model_shape = R"(
interface Model {
  api?: "openai-chat" | "openai-responses" | "anthropic" | "scripted",
  url?: string,
  /** @minLength 1 */
  name?: string,
  key_env?: string,
  stream?: boolean,
  tool_protocol?: "auto" | "native" | "prompt" | "constrained",
  timeout?: unknown,
  /** @minimum 0 @maximum 100 */
  retries?: integer,
  /** @minimum 0 @maximum 2 */
  temperature?: number,
  /** @minimum 1 @maximum 1000000000 */
  max_tokens?: integer,
  /** @minimum 100 @maximum 1000000000 */
  context_tokens?: integer,
  price?: {
    /** @minimum 0 @maximum 1000000000 */
    input: number,
    /** @minimum 0 @maximum 1000000000 */
    output: number,
    /** @minimum 0 @maximum 1000000000 */
    cached_input?: number,
    /** @minimum 0 @maximum 1000000000 */
    cache_write?: number,
  },
  headers?: Record<string, string>,
  extra?: Record<string, unknown>,
  /** @minLength 1 */
  fallback?: string,
  /** @minItems 1 */
  replies?: { text?: string, calls?: { name: string, arguments?: unknown }[] }[],
}
)";

constexpr std::size_t max_roles = 64;  // each holds a copy of what it inherits

constexpr auto api_names =
    enumNames<Api>("openai-chat", "scripted", "openai-responses", "anthropic");
constexpr auto protocol_names = enumNames<ToolProtocol>("auto", "native", "prompt", "constrained");

void readUrl(const Table& table, ModelSettings& model) {
  std::string url;
  if (!table.read("url", url)) return;
  if (holdsCredentials(url)) {
    table.report("url",
                 "must hold no credentials; name the key's variable in key_env, or send it "
                 "in one of the headers as ${{env.NAME}}");
  } else if (!originOf(url) && url != embedder_name) {
    table.report("url", "expected an http:// or https:// URL, such as http://127.0.0.1:11434/v1");
  } else {
    model.url = std::move(url);
  }
}

void readKeyEnv(const Table& table, ModelSettings& model) {
  std::string name;
  if (!table.read("key_env", name)) return;
  // With key_env = "${env.KEY}" this is the key itself, and a later "is not set" would echo it.
  if (table.unexpanded("key_env") && !environmentVariable(name)) {
    table.report("key_env",
                 "takes a variable's name, not its value: write \"NAME\", not "
                 "\"${{env.NAME}}\"");
  } else if (!name.empty() && !isVariableName(name)) {
    table.report("key_env",
                 "must be the name of an environment variable, such as "
                 "OPENAI_API_KEY; the key itself is never written in a manifest");
  } else {
    model.key_env = std::move(name);
    model.key_env_place = table["key_env"].place();
  }
}

Price readPrice(const Table& table) {
  Price price;
  table.read("input", price.input);
  table.read("output", price.output);
  table.read("cached_input", price.cached_input);
  table.read("cache_write", price.cache_write);
  return price;
}

/// Reads every key but `url`.
void readKeys(const Table& table, ModelSettings& model) {
  refuseWrittenKeys(table["headers"]);
  refuseWrittenKeys(table["extra"]);
  model.place = table.place();
  table.read("api", model.api, api_names);
  table.read("name", model.name);
  readKeyEnv(table, model);
  table.read("stream", model.stream);
  table.read("tool_protocol", model.tool_protocol, protocol_names);
  table.read("timeout", model.timeout);
  table.read("retries", model.retries);
  table.read("temperature", model.temperature);
  table.read("max_tokens", model.max_tokens);
  table.read("context_tokens", model.context_tokens);
  if (table.has("price")) model.price = readPrice(table["price"]);
  if (table.has("headers")) model.headers = readHeaders(table["headers"]);
  table.read("extra", model.extra);
  table.read("fallback", model.fallback);
  table.read("replies", model.replies);
}

ModelSettings readModel(const Table& table, const ModelSettings& inherited) {
  ModelSettings model = inherited;
  model.fallback.clear();
  readUrl(table, model);
  // Never send the inherited key, headers or fields to a different server.
  const bool has_moved = originOf(model.url) != originOf(inherited.url);
  if (has_moved) {
    model.key_env.clear();
    model.headers.clear();
    model.extra.clear();
  }
  readKeys(table, model);
  if ((has_moved || model.name != inherited.name) && !table.has("price")) model.price.reset();
  return model;
}

/// Another server may speak the API of [model] or the usual one, and nothing tells which. A stored
/// run is not asked, and goes on with the inherited one as it began.
void checkApiIsKnown(const Table& table, const std::string& role, const AgentManifest& manifest) {
  const ModelSettings& main = manifest.model;
  if (manifest.source.of_stored_run || table.has("api") || main.api == Api::openai_chat) return;
  if (role == "embeddings" && main.api != Api::scripted) return;  // they have only one API
  if (originOf(manifest.models.at(role).url) == originOf(main.url)) return;
  table.report("api",
               "is required, since this role is on another server than [model]; write "
               "\"openai-chat\", or \"{}\" as there",
               api_names.of(main.api));
}

/// Reports each required key that `model` lacks. Returns true if it is complete.
bool checkComplete(const Table& table, const ModelSettings& model) {
  if (table.isFaulty("api")) return false;
  if (model.api == Api::scripted) {
    if (model.replies.empty()) table.report("replies", "is required with api = \"scripted\"");
    return !model.replies.empty();
  }
  if (model.url.empty()) table.report("url", "is required, such as \"http://127.0.0.1:11434/v1\"");
  if (model.name.empty()) table.report("name", "is required: the server's name for the model");
  return !model.url.empty() && !model.name.empty();
}

/// Each fallback must lead to a model, and none of them back to an earlier one.
void checkFallback(const Table& table, const ModelSettings& model, const AgentManifest& manifest,
                   const std::vector<std::string>& roles) {
  if (model.fallback.empty()) return;
  if (!manifest.models.contains(model.fallback)) {
    table.report("fallback", "there is no [models.{}]{}", model.fallback,
                 suggestion(model.fallback, roles));
  }
  auto next = manifest.models.find(model.fallback);
  for (std::size_t hops = 0; next != manifest.models.end() && hops < roles.size(); ++hops) {
    if (&next->second == &model) {
      table.report("fallback", "leads back to this model; the last one must have no fallback");
      return;
    }
    next = manifest.models.find(next->second.fallback);
  }
}

}  // namespace

std::string_view modelShape() {
  return model_shape;
}

void readModels(const Table& root, AgentManifest& manifest) {
  manifest.model = readModel(root["model"], {});
  const bool complete = checkComplete(root["model"], manifest.model);

  const std::vector<std::string> roles = root["models"].keys();
  if (roles.size() > max_roles) {
    root.report("models", "past the limit of {} roles", max_roles);
    return;
  }
  for (const std::string& role : roles) {
    const Table table = root["models"][role];
    manifest.models[role] = readModel(table, manifest.model);
    // If [model] is incomplete, each role would only repeat its faults.
    if (!complete) continue;
    checkApiIsKnown(table, role, manifest);
    checkComplete(table, manifest.models[role]);
  }
  checkFallback(root["model"], manifest.model, manifest, roles);
  for (const auto& [role, model] : manifest.models) {
    checkFallback(root["models"][role], model, manifest, roles);
  }
  if (const auto role = manifest.models.find("embeddings"); role != manifest.models.end()) {
    // Anthropic's API has no embeddings, so this role must be on another server. Treat that as an
    // OpenAI-style one.
    if (role->second.api == Api::anthropic) role->second.api = Api::openai_chat;
  }
}

}  // namespace mortise::manifest
