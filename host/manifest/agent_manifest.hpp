// An agent's manifest, checked as far as it can be without its plugins.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "manifest/model_settings.hpp"
#include "manifest/plugin_manifest.hpp"
#include "manifest/toml/setting.hpp"

namespace mortise::manifest {

/// All that an agent is made from, before `${env}` is expanded. A run keeps a copy.
struct AgentSource {
  std::string name;              ///< for messages: the file, as the user wrote it
  std::filesystem::path folder;  ///< absolute; the manifest's paths are relative to it
  std::string text;
  std::vector<std::string> overrides;  ///< each KEY=VALUE, as for --set

  /// The manifest texts of its sub-agents at any depth, by route. A sub-agent that is not here is
  /// read from its file.
  std::map<std::string, std::string> inner;

  /// The hash of each locked plugin when the run began, by its key in the lock.
  std::map<std::string, std::string> pins;

  /// It is read for `mortise lock`, so the lock that it has does not hold.
  bool is_being_locked = false;

  /// It is for a run that has begun, which a rule that came later must not keep from going on.
  bool of_stored_run = false;
};

/// Throws an Error of kind `usage` if the file cannot be read.
AgentSource readAgentSource(const std::filesystem::path& file, std::vector<std::string> overrides);

enum class Approval { allow, ask, deny };
constexpr auto namesOf(Approval /*approval*/) {
  return enumNames<Approval>("allow", "ask", "deny");
}

/// What a worker may use. What is not set is not limited.
struct Sandbox {
  std::optional<std::size_t> memory;
  std::optional<std::vector<std::filesystem::path>> read;   ///< absolute
  std::optional<std::vector<std::filesystem::path>> write;  ///< absolute
  bool network = true;
};

/// How to get a token for an MCP server. With none of it, a person logs in with `mortise login`.
struct OAuthSettings {
  bool is_written = false;          ///< the manifest has the table
  bool client_credentials = false;  ///< the host gets tokens as itself, with no person
  std::string client_id;
  std::string client_secret;
  std::string private_key;  ///< in PEM, which signs an assertion in place of a secret
  std::string issuer;       ///< if set, the only one that is sent these credentials
  std::vector<std::string> scopes;
  std::int64_t redirect_port = 0;
};

/// An MCP server, which has a command or a URL.
struct ServerSettings {
  std::vector<std::string> command;
  std::string url;
  std::map<std::string, std::string> headers;  ///< as RunValues::fill takes them
  bool shared = false;                         ///< all scopes use one process or session
  OAuthSettings oauth;
};

/// An API whose description gives the tools.
struct OpenApiSettings {
  std::string description;                     ///< a URL, or an absolute path
  std::string url;                             ///< by default, the description's first server
  std::map<std::string, std::string> headers;  ///< as a recipe has them
};

/// Which plugin a table means.
struct PluginOrigin {
  Reference plugin;  ///< its place is that of `path` or `source`, if one is set
  std::optional<std::filesystem::path> path;  ///< absolute; of a folder or an archive
  std::string source;                         ///< the URL of an archive
};

/// [plugins.NAME]
struct InstanceSettings : PluginOrigin {
  std::string name;                            ///< which is also the plugin's, by default
  std::optional<std::filesystem::path> agent;  ///< absolute; of a sub-agent's manifest
  std::optional<OpenApiSettings> openapi;
  std::optional<ServerSettings> server;
  std::optional<Isolation> isolation;      ///< by default, as the plugin says
  std::map<std::string, std::string> env;  ///< for its processes, as RunValues::fill takes them
  Sandbox sandbox;
  std::optional<std::int64_t> workers;
  std::optional<Approval> approval;
  std::optional<bool> trusted;
  Setting bind;                                 ///< for each of its tools that has the parameter
  std::optional<std::vector<Reference>> tools;  ///< patterns with `*`
  std::string prefix;
  Setting config;
  Place place;
};

/// How much a scope may use a tool, over all its runs.
struct Quota {
  std::optional<Reference> sum;  ///< the parameter that is added up; with none, calls are counted
  double max = 0;
  Duration per{};
  Approval when_over = Approval::deny;

  std::string_view summed() const { return sum ? std::string_view(sum->name) : "calls"; }

  /// Such as "100 dollars per 1d".
  std::string describe() const {
    return fmt::format("{} {} per {}", max, !sum && max == 1 ? "call" : summed(),
                       formatDuration(per));
  }
};

/// [tools.NAME]
struct ToolSettings {
  Reference tool;  ///< a name, or a pattern with `*`
  std::optional<Approval> approval;
  types::TypePtr unless;  ///< an object type, or null
  Place unless_place;
  std::optional<Effect> effect;
  std::optional<bool> idempotent;
  std::optional<bool> trusted;
  std::optional<bool> pinned;  ///< always among those selected
  std::optional<std::int64_t> max_calls;
  std::optional<Duration> timeout;
  std::optional<Duration> approval_expires;
  std::optional<std::vector<Reference>> grounded;  ///< names of parameters
  std::optional<std::vector<Reference>> after;     ///< names of tools
  std::optional<Quota> quota;
  Setting bind;  ///< as RunValues::fill takes it

  bool isPattern() const { return tool.name.find('*') != std::string::npos; }
};

/// [strategy]
struct StrategySettings : PluginOrigin {
  Setting options;  ///< every key but `name` and `path`
};

enum class WhenOver { error, select };

/// How much a scope may use an agent, over all its runs.
struct ScopeLimits {
  std::optional<std::int64_t> runs;
  std::optional<std::int64_t> tokens;
  std::optional<double> cost;
  Duration per{};
};

struct Limits {
  std::int64_t tools_offered = 20;
  WhenOver when_over = WhenOver::error;
  std::int64_t tool_calls = 50;
  std::int64_t tool_calls_per_step = 10;
  std::int64_t steps = 25;
  std::int64_t corrections = 3;
  std::int64_t repeats = 3;
  std::size_t tool_output = 32 * kibibyte;
  std::optional<std::int64_t> tokens;
  std::optional<double> cost;
  std::optional<Duration> time;
  ScopeLimits per_scope;
  Place tools_offered_place;  ///< of that key, or of the file if it is not set
};

struct AgentManifest {
  AgentSource source;
  std::string name;
  std::string description;
  std::string instructions;  ///< as RunValues::fill takes them
  types::TypePtr output;     ///< or null
  bool repair = true;
  ModelSettings model;
  std::map<std::string, ModelSettings> models;  ///< by role
  StrategySettings strategy;
  std::vector<InstanceSettings> instances;  ///< in the file's order
  bool lacks_instances = false;             ///< some are too faulty to be among those
  std::vector<ToolSettings> tools;
  std::map<Effect, Approval> approval;       ///< for tools that have none of their own
  std::optional<Duration> approval_expires;  ///< likewise
  Limits limits;
};

/// Gives nothing only if the text is not TOML. After any other fault it still gives a manifest,
/// with defaults for the faulty keys, so that the plugins can be checked and all faults reported at
/// once.
/// It does not look at the variables that `key_env` names.
std::optional<AgentManifest> parseAgentManifest(AgentSource source, Diagnostics& diagnostics);

}  // namespace mortise::manifest
