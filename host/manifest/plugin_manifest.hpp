// plugin.toml, checked as far as it can be without its library.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/diagnostics.hpp"
#include "base/names.hpp"
#include "base/units.hpp"
#include "types/signature/parse.hpp"
#include "types/type.hpp"

namespace mortise::manifest {

enum class Effect { read, write, dangerous };
inline constexpr auto effect_names = enumNames<Effect>("read", "write", "dangerous");
std::string_view nameOf(Effect effect);

/// Whether model APIs accept `name` for a tool: 1 to 64 of A-Z, a-z, 0-9, _ and -.
bool isToolName(std::string_view name);

enum class Isolation { none, process };
inline constexpr auto isolation_names = enumNames<Isolation>("none", "process");

/// An argument that goes into a request as an OpenAPI description says.
struct HttpParameter {
  enum class In { path, query, header, cookie, body };

  std::string argument;
  std::string name;  ///< in the request
  In in = In::query;
  std::string style;  ///< as OpenAPI names it; or a media type, in which the whole value is written
  bool explode = true;
};

/// The HTTP request that implements a tool. In its text, `${name}` is an argument of the call.
struct HttpTemplate {
  std::string method;
  std::string url;
  std::map<std::string, std::string> headers;
  JsonObject query;
  Json body;                         ///< null for none
  std::set<std::string> run_values;  ///< the placeholders that the run fills, and never the model
  std::vector<HttpParameter> parameters;
};

struct ToolDeclaration {
  types::Signature signature;
  Effect effect = Effect::write;
  bool idempotent = false;
  Duration timeout = std::chrono::seconds(60);
  bool trusted = true;      ///< whether a model may act on the words in its results
  bool external = false;    ///< the run's caller supplies the result
  bool concurrent = false;  ///< its calls may overlap, even if its plugin's others may not
  bool validates = false;   ///< it has checks of its own, which the gate asks with `validate`
  std::vector<std::string> command;  ///< `${name}` is an argument of the call
  std::optional<HttpTemplate> http;
  std::string digest;  ///< of the definition that a server or a description gave, for a lock
  Place place;
};

struct RetrieverDeclaration {
  std::string description;  ///< if empty, it is not offered as a tool
  Duration timeout = std::chrono::seconds(60);
  bool trusted = true;
  Place place;
};

struct StrategyDeclaration {
  std::string description;
  types::TypePtr options;  ///< an object type; never null
  bool streams = false;  ///< its own replies are words for the user, and may be shown as they come
  Place place;
};

/// Where in a run a policy is asked.
enum class Stage { input, call, result, reply, answer };
constexpr auto namesOf(Stage /*stage*/) {
  return enumNames<Stage>("input", "call", "result", "reply", "answer");
}

struct PolicyDeclaration {
  std::set<Stage> sees{Stage::input, Stage::call, Stage::result, Stage::answer};
  Duration timeout = std::chrono::seconds(10);
  Place place;
};

/// The stages that a checked list of names stands for.
std::set<Stage> stagesNamed(const JsonArray& names);

struct PluginManifest {
  std::filesystem::path folder;  ///< absolute
  std::string name;
  std::string version;
  std::string description;
  std::string instructions;
  std::filesystem::path library;          ///< absolute; empty if the plugin needs none
  std::filesystem::path python;           ///< likewise, the module that has its tools
  std::vector<std::string> python_tools;  ///< their names, in its order, once it has been asked
  std::string described;                  ///< and what it said of them
  types::TypePtr config;                  ///< an object type; never null
  types::NamedTypes named_types;
  bool concurrent = false;
  Isolation isolation = Isolation::none;
  std::vector<ToolDeclaration> tools;
  std::optional<RetrieverDeclaration> retriever;
  std::optional<StrategyDeclaration> strategy;
  std::optional<PolicyDeclaration> policy;
  Place place;  ///< of `library`, or else of [plugin]

  /// The file that a worker loads, if there is one.
  const std::filesystem::path& code() const { return python.empty() ? library : python; }
};

/// Reads `path`, which is a plugin.toml or its folder. With any fault, it gives nothing.
std::optional<PluginManifest> readPluginManifest(const std::filesystem::path& path,
                                                 Diagnostics& diagnostics);

}  // namespace mortise::manifest
