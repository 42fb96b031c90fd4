#include "manifest/plugin_manifest.hpp"

#include "base/error.hpp"
#include "base/json_codec.hpp"
#include "base/system/file.hpp"
#include "manifest/recipe/recipe.hpp"
#include "manifest/toml/file.hpp"
#include "manifest/toml/table.hpp"
#include "manifest/toml/toml.hpp"
#include "manifest/toml/toml_text.hpp"

namespace mortise::manifest {
namespace {

// To add a key, add it here and read it below. Durations are checked as they are read.
constexpr std::string_view plugin_shape = R"({
  plugin: {
    name: string,
    version?: string,
    description?: string,
    instructions?: string,
    library?: string,
    python?: string,
    config?: string,
    types?: string,
    concurrent?: boolean,
    isolation?: "none" | "process",
  },
  tool?: {
    signature: string,
    effect?: "read" | "write" | "dangerous",
    idempotent?: boolean,
    timeout?: unknown,
    trusted?: boolean,
    external?: boolean,
    /** @minItems 1 */
    command?: string[],
    http?: {
      method?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE",
      url: string,
      query?: Record<string, string | number | boolean>,
      headers?: Record<string, string>,
      body?: unknown,
    },
  }[],
  retriever?: { description?: string, timeout?: unknown, trusted?: boolean },
  strategy?: { description?: string, options?: string, streams?: boolean },
  policy?: {
    /** @minItems 1 */
    sees?: ("input" | "call" | "result" | "reply" | "answer")[],
    timeout?: unknown,
  },
})";

constexpr std::string_view name_rule = "1 to 64 of the letters A-Z and a-z, digits, _ and -";

types::TypePtr settingsType(const Table& table, const std::string& key,
                            const types::NamedTypes& known) {
  static const types::TypePtr none = types::parseType("{}");
  const types::TypePtr type = table.objectType(key, known);
  return type ? type : none;
}

std::optional<ToolDeclaration> readTool(const Table& table, const types::NamedTypes& known) {
  ToolDeclaration tool{.place = table["signature"].place()};
  table.read("effect", tool.effect, effect_names);
  table.read("idempotent", tool.idempotent);
  table.read("timeout", tool.timeout);
  table.read("external", tool.external);
  tool.trusted = !table.has("http");
  table.read("trusted", tool.trusted);
  auto signature = table.parse(
      "signature", [&](std::string_view text) { return types::parseSignature(text, known); });
  if (!signature) return std::nullopt;
  tool.signature = std::move(*signature);
  return tool;
}

std::vector<ToolDeclaration> readTools(const Table& tables, const types::NamedTypes& known,
                                       const types::Type& config) {
  std::vector<ToolDeclaration> tools;
  std::map<std::string, std::size_t> lines;
  for (std::size_t index = 0; index < tables.itemCount(); ++index) {
    const Table table = tables[index];
    auto tool = readTool(table, known);
    if (!tool) continue;
    readRecipe(table, config, *tool);
    const std::string& name = tool->signature.name;
    if (!isToolName(name)) {
      table.report("signature", "model APIs refuse the name {}; use {}", shorten(name, 80),
                   name_rule);
    } else if (const auto [first, is_new] = lines.emplace(name, tool->place.line); !is_new) {
      table.report("signature", "there is already a tool called {}, on line {}", name,
                   first->second);
    }
    tools.push_back(std::move(*tool));
  }
  return tools;
}

/// Whether the plugin has anything that only a library can implement. A tool whose `external`,
/// `command` or `http` is faulty does not count, so that one mistake gives one message.
bool needsLibrary(const Table& root) {
  const Table tools = root["tool"];
  for (std::size_t index = 0; index < tools.itemCount(); ++index) {
    const Table tool = tools[index];
    bool external = tool.isFaulty("external") || tool.has("command") || tool.has("http");
    tool.read("external", external);
    if (!external) return true;
  }
  return tools.itemCount() == 0 || root.has("retriever") || root.has("strategy") ||
         root.has("policy");
}

void readPython(const Table& root, PluginManifest& manifest) {
  const Table plugin = root["plugin"];
  manifest.place = plugin["python"].place();
  manifest.isolation = Isolation::process;
  if (plugin.has("library"))
    plugin.report("library", "does not go with `python`; give one of them");
  const bool declares_more = root["tool"].itemCount() > 0 || root.has("retriever") ||
                             root.has("strategy") || root.has("policy");
  if (declares_more && needsLibrary(root)) {
    plugin.report(
        "python",
        "gives only tools, which @mortise.tool declares; remove the tables that need a library");
  }
  if (!plugin.read("python", manifest.python, manifest.folder)) return;
  const std::string relative =
      manifest.python.lexically_normal().lexically_relative(manifest.folder);
  std::error_code ignored;
  // A package and a lock have only what is in the folder, and is not hidden.
  if (relative.starts_with('.') || !relative.ends_with(".py") ||
      !is_regular_file(manifest.python, ignored)) {
    plugin.report("python", "must name a .py file in the plugin's folder");
  }
}

void readLibrary(const Table& root, PluginManifest& manifest) {
  const Table plugin = root["plugin"];
  manifest.place = plugin["library"].place();
  std::string name;
  if (!plugin.read("library", name)) {
    if (needsLibrary(root)) {
      plugin.report("library",
                    "is required, unless there is `python`, or each tool has `command`, `http` or "
                    "`external`");
    }
  } else if (!isBareKey(replaceAll(name, ".", "")) || name.ends_with(".so")) {
    plugin.report("library", "must be a bare name: \"clock\" means libclock.so beside this file");
  } else {
    manifest.library = manifest.folder / fmt::format("lib{}.so", name);
  }
}

/// Reads the config, the tools and the strategy, which may all use the plugin's named types.
void readTypedParts(const Table& root, const types::NamedTypes& known, PluginManifest& manifest) {
  manifest.named_types = known;
  manifest.config = settingsType(root["plugin"], "config", known);
  manifest.tools = readTools(root["tool"], known, *manifest.config);
  if (root.has("strategy")) {
    const Table table = root["strategy"];
    manifest.strategy = {.options = settingsType(table, "options", known), .place = table.place()};
    table.read("description", manifest.strategy->description);
    table.read("streams", manifest.strategy->streams);
  }
}

PolicyDeclaration readPolicy(const Table& table) {
  PolicyDeclaration policy{.place = table.place()};
  if (JsonArray names; table.read("sees", names)) policy.sees = stagesNamed(names);
  table.read("timeout", policy.timeout);
  return policy;
}

PluginManifest readPlugin(const Table& root, std::filesystem::path folder) {
  PluginManifest manifest{.folder = std::move(folder)};
  const Table plugin = root["plugin"];
  if (plugin.read("name", manifest.name) && !isToolName(manifest.name)) {
    plugin.report("name", "must be {}", name_rule);
  }
  plugin.read("version", manifest.version);
  plugin.read("description", manifest.description);
  plugin.read("instructions", manifest.instructions);
  plugin.read("concurrent", manifest.concurrent);
  plugin.read("isolation", manifest.isolation, isolation_names);
  if (plugin.has("python")) {
    readPython(root, manifest);
  } else {
    readLibrary(root, manifest);
  }

  if (root.has("retriever")) {
    const Table table = root["retriever"];
    manifest.retriever = {.place = table.place()};
    table.read("description", manifest.retriever->description);
    table.read("timeout", manifest.retriever->timeout);
    table.read("trusted", manifest.retriever->trusted);
  }
  if (root.has("policy")) manifest.policy = readPolicy(root["policy"]);

  // If `types` is faulty, skip the rest, or every use of a named type would be reported as well.
  const auto known = plugin.parse("types", types::parseDeclarations);
  if (known || !plugin.has("types")) {
    readTypedParts(root, known.value_or(types::NamedTypes()), manifest);
  }
  return manifest;
}

}  // namespace

std::string_view nameOf(Effect effect) {
  return effect_names.of(effect);
}

std::set<Stage> stagesNamed(const JsonArray& names) {
  std::set<Stage> stages;
  for (const Json& name : names) stages.insert(decodeJson<Stage>(name));
  return stages;
}

bool isToolName(std::string_view name) {
  return isBareKey(name) && name.size() <= 64;
}

std::optional<PluginManifest> readPluginManifest(const std::filesystem::path& path,
                                                 Diagnostics& diagnostics) {
  std::error_code ignored;  // whatever is wrong with the path, reading it will say
  const auto file = std::filesystem::is_directory(path, ignored) ? path / "plugin.toml" : path;
  std::string text;
  try {
    text = readTextFile(file, max_manifest_bytes);
  } catch (const Error& error) {
    diagnostics.add({file.string()}, "{}", error.what());
    return std::nullopt;
  }

  const std::size_t earlier_faults = diagnostics.size();
  auto document = parseToml(text, file.string(), diagnostics);
  if (!document) return std::nullopt;
  static const types::TypePtr shape = types::parseType(plugin_shape);
  document->check(*shape);
  PluginManifest manifest = readPlugin(Table(*document), folderOf(file));
  if (diagnostics.size() > earlier_faults) return std::nullopt;
  return manifest;
}

}  // namespace mortise::manifest
