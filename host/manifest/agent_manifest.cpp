#include "manifest/agent_manifest.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/system/file.hpp"
#include "manifest/models.hpp"
#include "manifest/placement.hpp"
#include "manifest/remote.hpp"
#include "manifest/secrets/secrets.hpp"
#include "manifest/secrets/written_keys.hpp"
#include "manifest/toml/file.hpp"
#include "manifest/toml/overrides.hpp"
#include "manifest/toml/table.hpp"
#include "manifest/toml/toml.hpp"
#include "manifest/toml/variables.hpp"
#include "types/schema/from_schema.hpp"

namespace mortise::manifest {
namespace {

// To add a key, add it here and read it below. Durations and sizes are checked as they are read.
constexpr std::string_view agent_shape = R"(
type Approval = "allow" | "ask" | "deny";
{
  agent?: {
    /** @minLength 1 @maxLength 200 */
    name?: string,
    description?: string,
    instructions?: string,
    output?: string,
    repair?: boolean,
  },
  model?: Model,
  models?: Record<string, Model>,
  strategy?: { name?: string, path?: string, [option: string]: unknown },
  plugins?: Record<string, {
    plugin?: string,
    path?: string,
    source?: string,
    agent?: string,
    openapi?: string,
    /** @minItems 1 */
    command?: string[],
    url?: string,
    headers?: Record<string, string>,
    shared?: boolean,
    oauth?: {
      grant?: "authorization_code" | "client_credentials",
      client_id?: string,
      client_secret?: string,
      private_key?: string,
      issuer?: string,
      scopes?: string[],
      /** @minimum 1 @maximum 65535 */
      redirect_port?: integer,
    },
    approval?: Approval,
    trusted?: boolean,
    bind?: Record<string, unknown>,
    tools?: string[],
    prefix?: string,
    isolation?: "none" | "process",
    /** @minimum 1 @maximum 64 */
    workers?: integer,
    env?: Record<string, string>,
    sandbox?: { memory?: unknown, read?: string[], write?: string[], network?: boolean },
    config?: Record<string, unknown>,
  }>,
  tools?: Record<string, {
    approval?: Approval,
    approval_expires?: unknown,
    unless?: string,
    effect?: "read" | "write" | "dangerous",
    idempotent?: boolean,
    pinned?: boolean,
    /** @minimum 0 @maximum 1000000000 */
    max_calls?: integer,
    timeout?: unknown,
    trusted?: boolean,
    grounded?: string[],
    after?: string[],
    quota?: {
      sum?: string,
      /** @minimum 0 @maximum 1000000000 */
      max: number,
      per?: unknown,
      when_over?: "ask" | "deny",
    },
    bind?: Record<string, unknown>,
  }>,
  approval?: { read?: Approval, write?: Approval, dangerous?: Approval, expires?: unknown },
  limits?: {
    /** @minimum 0 @maximum 100000 */
    tools_offered?: integer,
    when_over?: "error" | "select",
    /** @minimum 0 @maximum 1000000000 */
    tool_calls?: integer,
    /** @minimum 1 @maximum 10000 */
    tool_calls_per_step?: integer,
    /** @minimum 1 @maximum 1000000000 */
    steps?: integer,
    /** @minimum 0 @maximum 1000000000 */
    corrections?: integer,
    /** @minimum 1 @maximum 1000000000 */
    repeats?: integer,
    tool_output?: unknown,
    /** @minimum 1 @maximum 1000000000000 */
    tokens?: integer,
    /** @minimum 0 @maximum 1000000000 */
    cost?: number,
    time?: unknown,
    per_scope?: {
      /** @minimum 0 @maximum 1000000000 */
      runs?: integer,
      /** @minimum 0 @maximum 1000000000000 */
      tokens?: integer,
      /** @minimum 0 @maximum 1000000000 */
      cost?: number,
      per?: unknown,
    },
  },
})";

constexpr auto approval_names = namesOf(Approval());

/// A plugin is looked for by name in a list of folders, which the name must not lead out of.
bool isPluginName(std::string_view name) {
  return !name.empty() && !name.starts_with('.') &&
         std::ranges::none_of(name, [](unsigned char c) { return c == '/' || c < ' '; });
}

/// Reads which plugin a table means: by the name under `name_key`, or by `path`.
void readOrigin(const Table& table, const std::string& name_key, PluginOrigin& settings,
                const std::filesystem::path& folder) {
  settings.plugin.place = table.place();
  table.read(name_key, settings.plugin);
  if (table.read("path", settings.path, folder)) {
    settings.plugin.place = table["path"].place();
  } else if (!table.has("path") && !isPluginName(settings.plugin.name)) {
    table.report(name_key, "expected a plugin's name; for a folder, use path");
  }
}

/// A JSON Schema would also parse as a type, one that only the schema itself fits.
types::TypePtr readOutputType(std::string_view text) {
  const Json json = tryParseJson(text).value_or(nullptr);
  const auto has = [&](const auto&... keywords) { return (findField(json, keywords) || ...); };
  if (!has("$schema", "$ref", "type", "properties", "enum", "anyOf", "oneOf", "allOf")) {
    return types::parseType(text);
  }
  try {
    return types::fromSchema(json);
  } catch (const Error& error) {
    throw types::SyntaxError(fmt::format("as a JSON Schema, {}", error.what()), 0);
  }
}

void readAgent(const Table& table, AgentManifest& manifest) {
  manifest.name = std::filesystem::path(manifest.source.name).stem().string();
  table.read("name", manifest.name);
  table.read("description", manifest.description);
  table.read("instructions", manifest.instructions);
  table.read("repair", manifest.repair);
  manifest.output = table.parse("output", readOutputType).value_or(nullptr);
}

StrategySettings readStrategy(const Table& table, const std::filesystem::path& folder) {
  constexpr const char* usual = "tools";
  StrategySettings strategy{{{usual}}};
  readOrigin(table, "name", strategy, folder);
  if (table.isFaulty("name") || table.isFaulty("path")) {
    // Use the default strategy with no options, since those written are for an unknown one.
    return {{{usual, table.place()}}};
  }
  strategy.options = table.setting();
  if (JsonObject* options = strategy.options.value.if_object()) {
    options->erase("name");
    options->erase("path");
  }
  return strategy;
}

void readSubAgent(const Table& table, InstanceSettings& instance,
                  const std::filesystem::path& folder) {
  if (!table.read("agent", instance.agent, folder)) return;
  instance.plugin.place = table["agent"].place();
  for (const char* key : {"plugin", "path", "source", "config", "isolation", "env", "sandbox"}) {
    if (table.has(key)) table.report(key, "does not go with `agent`, whose manifest says it all");
  }
}

/// A list of names, each with its place. Gives nothing if the key is absent.
std::optional<std::vector<Reference>> readReferences(const Table& table, const char* key) {
  if (!table.find(key)) return std::nullopt;
  std::vector<Reference> references;
  for (std::size_t index = 0; index < table[key].itemCount(); ++index) {
    if (Reference name; table[key].read(index, name)) references.push_back(name);
  }
  return references;
}

/// Gives nothing if it is not known which plugin is meant.
std::optional<InstanceSettings> readInstance(const std::string& name, const Table& table,
                                             const std::filesystem::path& folder) {
  InstanceSettings instance{{{name}}, name};
  instance.place = table.place();
  readOrigin(table, "plugin", instance, folder);
  readSource(table, instance);
  instance.openapi = readOpenApi(table, folder);
  if (!table.has("openapi")) instance.server = readServer(table);
  readSubAgent(table, instance, folder);
  readPlacement(table, instance, folder);
  table.read("approval", instance.approval, approval_names);
  table.read("trusted", instance.trusted);
  instance.bind = table["bind"].setting();
  // A prefix must leave room for at least one character of a tool's name.
  if (table.read("prefix", instance.prefix) && !isToolName(instance.prefix + "x")) {
    table.report("prefix", "must be at most 63 of the letters A-Z and a-z, digits, _ and -");
    instance.prefix.clear();
  }
  instance.tools = readReferences(table, "tools");
  instance.config = table["config"].setting();

  for (const char* key : {"plugin", "path", "source", "agent", "openapi", "command", "url"}) {
    if (table.isFaulty(key)) return std::nullopt;
  }
  return instance;
}

void readPeriod(const Table& table, Duration& per) {
  if (!table.find("per"))
    table.report("per", R"(is missing; say how long each use counts, as in per = "1d")");
  table.read("per", per);
}

Quota readQuota(const Table& table) {
  Quota quota;
  table.read("sum", quota.sum);
  table.read("max", quota.max);
  if (!quota.sum && quota.max != std::floor(quota.max)) {
    table.report("max", "counts calls, so it must be whole; to count an amount, name it in `sum`");
  }
  readPeriod(table, quota.per);
  table.read("when_over", quota.when_over, approval_names);
  return quota;
}

ToolSettings readToolSettings(const std::string& name, const Table& table) {
  ToolSettings tool{.tool = {name, table.place()}};
  table.read("approval", tool.approval, approval_names);
  tool.unless = table.objectType("unless");
  tool.unless_place = table["unless"].place();
  table.read("effect", tool.effect, effect_names);
  table.read("idempotent", tool.idempotent);
  table.read("pinned", tool.pinned);
  table.read("max_calls", tool.max_calls);
  table.read("timeout", tool.timeout);
  table.read("approval_expires", tool.approval_expires);
  tool.grounded = readReferences(table, "grounded");
  tool.after = readReferences(table, "after");
  table.read("trusted", tool.trusted);
  if (table.find("quota")) tool.quota = readQuota(table["quota"]);
  tool.bind = table["bind"].setting();
  return tool;
}

void readApprovals(const Table& table, AgentManifest& manifest) {
  table.read("expires", manifest.approval_expires);
  for (const Effect effect : {Effect::read, Effect::write, Effect::dangerous}) {
    if (Approval approval{}; table.read(std::string(nameOf(effect)), approval, approval_names)) {
      manifest.approval[effect] = approval;
    }
  }
}

void readCost(const Table& table, std::optional<double>& cost, const ModelSettings& model) {
  if (table.read("cost", cost) && !model.price) {
    table.report("cost",
                 "needs the price of a million tokens under [model], such as "
                 "price = {{ input = 0.4, output = 1.6 }}");
  }
}

void readLimits(const Table& table, AgentManifest& manifest) {
  Limits& limits = manifest.limits;
  limits.tools_offered_place = table.read("tools_offered", limits.tools_offered)
                                   ? table["tools_offered"].place()
                                   : Place{manifest.source.name};
  table.read("when_over", limits.when_over, enumNames<WhenOver>("error", "select"));
  table.read("tool_calls", limits.tool_calls);
  table.read("tool_calls_per_step", limits.tool_calls_per_step);
  table.read("steps", limits.steps);
  table.read("corrections", limits.corrections);
  table.read("repeats", limits.repeats);
  table.read("tool_output", limits.tool_output);
  table.read("tokens", limits.tokens);
  table.read("time", limits.time);
  readCost(table, limits.cost, manifest.model);

  if (!table.find("per_scope")) return;
  const Table per_scope = table["per_scope"];
  per_scope.read("runs", limits.per_scope.runs);
  per_scope.read("tokens", limits.per_scope.tokens);
  readCost(per_scope, limits.per_scope.cost, manifest.model);
  readPeriod(per_scope, limits.per_scope.per);
  if (!per_scope.find("runs") && !per_scope.find("tokens") && !per_scope.find("cost")) {
    table.report("per_scope", "limits nothing; give it `runs`, `tokens` or `cost`");
  }
}

/// A stored run may have begun when every role inherited the price. Its limit must go on holding.
void priceRolesUnderLimit(AgentManifest& manifest) {
  if (!manifest.limits.cost) return;
  for (auto& [role, model] : manifest.models) {
    if (!model.price) model.price = manifest.model.price;
  }
}

const types::Type& agentShape() {
  static const types::TypePtr shape =
      types::parseType(fmt::format("{}{}", modelShape(), agent_shape));
  return *shape;
}

}  // namespace

AgentSource readAgentSource(const std::filesystem::path& file, std::vector<std::string> overrides) {
  std::string text = readTextFile(file, max_manifest_bytes);
  return {.name = file.string(),
          .folder = folderOf(file),
          .text = std::move(text),
          .overrides = std::move(overrides)};
}

std::optional<AgentManifest> parseAgentManifest(AgentSource source, Diagnostics& diagnostics) {
  AgentManifest manifest{.source = std::move(source)};
  auto document = parseToml(manifest.source.text, manifest.source.name, diagnostics);
  if (!document) return std::nullopt;
  for (const std::string& assignment : manifest.source.overrides) {
    applyOverride(*document, assignment);
  }
  document->root.suitOverrides(agentShape());
  expandVariables(*document,
                  manifest.source.of_stored_run ? UnknownNames::text : UnknownNames::faults);
  document->check(agentShape());

  const Table root(*document);
  const std::filesystem::path& folder = manifest.source.folder;
  readAgent(root["agent"], manifest);
  readModels(root, manifest);
  manifest.strategy = readStrategy(root["strategy"], folder);
  for (const std::string& name : root["plugins"].keys()) {
    auto instance = readInstance(name, root["plugins"][name], folder);
    manifest.lacks_instances |= !instance;
    if (instance) manifest.instances.push_back(std::move(*instance));
  }
  for (const std::string& name : root["tools"].keys()) {
    if (!root["tools"].find(name)) continue;
    manifest.tools.push_back(readToolSettings(name, root["tools"][name]));
  }
  readApprovals(root["approval"], manifest);
  readLimits(root["limits"], manifest);
  if (manifest.source.of_stored_run) {
    priceRolesUnderLimit(manifest);
  } else {
    refuseKeysForPlugins(root);
  }
  return manifest;
}

}  // namespace mortise::manifest
