#include "agent/instances/assembly.hpp"

#include <algorithm>
#include <map>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "agent/agent.hpp"
#include "agent/policy_checks.hpp"
#include "agent/tool_policy.hpp"
#include "loader/mcp/protocol.hpp"
#include "loader/tool_name.hpp"
#include "loader/worker/launch.hpp"
#include "manifest/embedding.hpp"
#include "manifest/recipe/recipe.hpp"

namespace mortise::agent {
namespace {

std::vector<std::string> namesOf(const std::vector<Tool>& tools) {
  std::vector<std::string> names;
  names.reserve(tools.size());
  for (const Tool& tool : tools) names.push_back(tool.name());
  return names;
}

Tool declaredTool(const manifest::ToolDeclaration& declared, const std::string& owner,
                  std::shared_ptr<loader::Instance> instance) {
  return {.signature = declared.signature,
          .parameters = declared.signature.parameters,
          .own_name = declared.signature.name,
          .owner = owner,
          .kind = declared.external ? ToolKind::external : ToolKind::plugin,
          .instance = std::move(instance),
          .effect = declared.effect,
          .idempotent = declared.idempotent,
          .declared_trusted = declared.trusted,
          .is_recipe = manifest::hasRecipe(declared),
          .concurrent = declared.concurrent,
          .validates = declared.validates,
          .timeout = declared.timeout};
}

class Assembler {
 public:
  Assembler(const AgentSpec& spec, const Environment& environment, Findings& findings)
      : spec_(spec), manifest_(spec.manifest), environment_(environment), findings_(findings) {}

  Assembly assemble() && {
    if (selects()) owners_.emplace(finderTool().name(), "the host");
    for (const manifest::InstanceSettings& settings : manifest_.instances) {
      if (settings.server) {
        addServer(settings);
      } else if (settings.openapi) {
        addApi(settings);
      } else if (settings.agent) {
        addAgent(settings);
      } else if (settings.plugin.name == manifest::embedder_name && !settings.path &&
                 settings.source.empty()) {
        addEmbedder(settings);
      } else {
        addInstance(settings);
      }
    }
    assembly_.lacks_tools = !all_opened_ && !findings_.faults.empty();
    applyPolicies();
    checkCount();
    for (Source& source : assembly_.sources) source.search = &searchOf(source);
    return std::move(assembly_);
  }

 private:
  void addInstance(const manifest::InstanceSettings& settings) {
    // A plugin that was opened and not started stays out of the pool, but its tools are checked.
    std::shared_ptr<const Started> opened;
    const auto started = acquire(settings, [&] {
      opened = startPlugin(spec_, settings, environment_, findings_);
      return findings_.faults.empty() ? opened : nullptr;
    });
    if (started) opened = started;
    all_opened_ &= opened != nullptr;
    if (!opened) return;
    const manifest::PluginManifest& plugin = opened->plugin;
    const std::shared_ptr<loader::Instance>& instance = opened->instance;
    if (const std::string hash = opened->provenance->hash(); !hash.empty()) {
      assembly_.pins[settings.name] = {plugin.version, hash, loader::pinOfSource(settings.source)};
    }

    std::vector<Tool> tools;
    tools.reserve(plugin.tools.size() + 1);
    for (const auto& tool : plugin.tools) {
      tools.push_back(declaredTool(tool, settings.name, instance));
    }
    if (plugin.policy) assembly_.policies.push_back({settings.name, instance, *plugin.policy});
    if (plugin.retriever) {
      const Source& source = assembly_.sources.emplace_back(
          Source{settings.name, instance, plugin.retriever->timeout, plugin.retriever->trusted});
      const std::string& description = plugin.retriever->description;
      if (!description.empty()) tools.push_back(searchTool(source, description));
    }
    keepChosen(settings, tools);
    addTools(std::move(tools), settings, trim(plugin.instructions));
  }

  void addAgent(const manifest::InstanceSettings& settings) {
    const auto inner = spec_.inner.find(settings.name);
    if (inner != spec_.inner.end() && inner->second->manifest.description.empty()) {
      findings_.warnings.push_back(
          {settings.plugin.place,
           fmt::format(
               "{} has no `description` under [agent], so a model cannot tell what it is for",
               settings.agent->filename().string())});
    }
    const AgentPtr agent =
        inner == spec_.inner.end() ? nullptr : Agent::bind(inner->second, environment_, findings_);
    all_opened_ &= agent != nullptr;
    if (!agent) return;
    std::vector<Tool> tools{agentTool(settings.name, agent)};
    keepChosen(settings, tools);
    addTools(std::move(tools), settings);
  }

  void addEmbedder(const manifest::InstanceSettings& settings) {
    if (settings.isolation == manifest::Isolation::process || !settings.env.empty() ||
        loader::limitsAnything(settings.sandbox)) {
      findings_.faults.add(settings.place,
                           "the program's callbacks run in its own process, so `isolation`, `env` "
                           "and `sandbox` cannot apply to them");
    }
    if (!environment_.embedder) {
      findings_.faults.add(settings.place,
                           "these tools are callbacks of a program that embeds Mortise, so only "
                           "that program can run this agent");
      all_opened_ = false;
      return;
    }
    std::ranges::copy(environment_.embedder->policies, std::back_inserter(assembly_.policies));
    std::vector<Tool> tools;
    for (const Embedder::Tool& tool : environment_.embedder->tools) {
      tools.push_back(declaredTool(tool.declaration, settings.name, tool.instance));
    }
    keepChosen(settings, tools);
    addTools(std::move(tools), settings);
  }

  void addServer(const manifest::InstanceSettings& settings) {
    const auto started =
        acquire(settings, [&] { return startServer(spec_, settings, findings_.faults); });
    all_opened_ &= started != nullptr;
    if (!started) return;
    const loader::mcp::ServerTools& server =
        assembly_.servers.emplace_back(started->server->latest(environment_.run));
    if (server.isLate()) {
      warn(settings,
           "the server has not listed its tools yet, so runs go without them until it does");
    }
    if (server.needsLogin() && !environment_.run) {
      warn(settings, fmt::format("only a scope that has logged in gets its tools, as with `mortise "
                                 "login AGENT {} --scope NAME`",
                                 settings.name));
    }
    // Which tools it has is not known yet, or depends on the caller, so no name can be called
    // wrong.
    const bool is_open = server.isLate() || server.isPersonal();
    all_opened_ &= !is_open;
    const loader::mcp::ToolList& list = server.toolList();
    std::vector<const manifest::ToolDeclaration*> declared;
    declared.reserve(list.tools.size());
    for (const auto& tool : list.tools) declared.push_back(&tool.declared);
    if (is_open && spec_.lock.is_being_written && (server.isLate() || environment_.run) &&
        declared.empty()) {
      findings_.faults.add(settings.place, "{}: the server has listed no tools to lock",
                           settings.name);
    }
    addRemoteTools({declared, list.skipped, list.instructions, is_open}, server.instance(),
                   settings);
  }

  void addApi(const manifest::InstanceSettings& settings) {
    const auto started =
        acquire(settings, [&] { return startApi(settings, spec_.lock, findings_.faults); });
    all_opened_ &= started != nullptr;
    if (!started) return;
    std::vector<const manifest::ToolDeclaration*> declared;
    declared.reserve(started->plugin.tools.size());
    for (const auto& tool : started->plugin.tools) declared.push_back(&tool);
    addRemoteTools({declared, started->skipped, "", true}, started->instance, settings);
  }

  /// The tools that someone other than the operator declares, and may change.
  struct Remote {
    std::vector<const manifest::ToolDeclaration*> tools;
    const std::map<std::string, std::string>& skipped;
    std::string instructions;
    bool is_partial = false;  ///< so the instance's `tools` may well match none of them
  };

  void addRemoteTools(Remote remote, const std::shared_ptr<loader::Instance>& instance,
                      const manifest::InstanceSettings& settings) {
    for (const auto& [name, reason] : remote.skipped) {
      if (isChosen(settings, loader::plainName(name)))
        warn(settings, fmt::format("the tool {} is skipped: {}", name, reason));
    }
    std::vector<Tool> tools;
    for (const manifest::ToolDeclaration* declared : remote.tools) {
      if (!isChosen(settings, declared->signature.name)) {
        if (remote.is_partial) continue;
      } else if (!isAsLocked(*declared, settings)) {
        remote.is_partial = true;
        continue;
      }
      tools.emplace_back(declaredTool(*declared, settings.name, instance)).takes_defaults = false;
    }
    if (!remote.is_partial) keepChosen(settings, tools);
    std::erase_if(tools, [&](const Tool& tool) { return !isChosen(settings, tool.name()); });

    if (spec_.lock.is_being_written)
      assembly_.pins[settings.name].instructions = remote.instructions;
    if (!spec_.lock.file.empty() && !remote.instructions.empty() &&
        remote.instructions != spec_.lock.pinOf(settings.name).instructions) {
      warn(settings,
           fmt::format("its instructions are left out, since they changed to {}; {}",
                       writeJson(Json(shorten(std::exchange(remote.instructions, ""), 300))),
                       spec_.lock.cure()));
    }
    // What a server says is text, and must not be read as ${context.NAME}.
    addTools(std::move(tools), settings, asLiteral(remote.instructions));
  }

  bool isAsLocked(const manifest::ToolDeclaration& tool,
                  const manifest::InstanceSettings& settings) {
    const loader::Lock& lock = spec_.lock;
    const std::string& name = tool.signature.name;
    if (lock.is_being_written) assembly_.pins[settings.name].tools[name] = loader::pinOfTool(tool);
    if (lock.file.empty()) return true;
    const loader::Pin& pin = lock.pinOf(settings.name);
    if (pin.tools.contains(name) && pin.tools.at(name).sha256 == tool.digest) return true;
    warn(settings,
         fmt::format("the tool {} is not offered, since {}; {}", name,
                     loader::describeChange(pin, name, loader::pinOfTool(tool)).value_or(""),
                     lock.cure()));
    all_opened_ = false;
    return false;
  }

  void warn(const manifest::InstanceSettings& settings, std::string_view message) {
    findings_.warnings.push_back({settings.place, fmt::format("{}: {}", settings.name, message)});
  }

  /// From the pool, or else from `start`, which may give null.
  std::shared_ptr<const Started> acquire(const manifest::InstanceSettings& settings, auto start) {
    return assembly_.started.emplace_back(environment_.pool->get(keyOf(spec_, settings), start));
  }

  /// If there are any tools, it adds the instance's `instructions` too.
  void addTools(std::vector<Tool> tools, const manifest::InstanceSettings& settings,
                std::string_view instructions = {}) {
    if (!tools.empty() && !instructions.empty()) assembly_.instructions.emplace_back(instructions);
    for (Tool& tool : tools) addTool(std::move(tool), settings);
  }

  void keepChosen(const manifest::InstanceSettings& settings, std::vector<Tool>& tools) {
    checkPatterns(settings, namesOf(tools), findings_.faults);
    std::erase_if(tools, [&](const Tool& tool) { return !isChosen(settings, tool.name()); });
  }

  void addTool(Tool tool, const manifest::InstanceSettings& settings) {
    tool.signature.name = settings.prefix + tool.name();
    tool.holder = spec_.route;
    tool.declared_effect = tool.effect;
    tool.declared_idempotent = tool.idempotent;
    const auto [known, is_new] = owners_.emplace(tool.name(), settings.name);
    if (!is_new) {
      findings_.faults.add(settings.place,
                           "{} and {} both have a tool named {}; give one of them a `prefix`",
                           known->second, settings.name, tool.name());
    } else if (tool.name().size() > loader::max_tool_name_size) {
      findings_.faults.add(settings.place, "the name {} has over {} characters; shorten `prefix`",
                           tool.name(), loader::max_tool_name_size);
    } else {
      assembly_.tools.push_back(std::move(tool));
    }
  }

  /// If no model is offered one, it is a tool with no table of its own.
  const Tool& searchOf(const Source& source) {
    for (const Tool& tool : assembly_.tools) {
      if (tool.kind == ToolKind::search && tool.owner == source.name) return tool;
    }
    Tool& tool = assembly_.unoffered.emplace_back(searchTool(source, ""));
    tool.holder = spec_.route;
    tool.declared_effect = tool.effect;
    tool.offered = false;
    applyPolicy(manifest_, tool, findings_.faults);
    return tool;
  }

  /// While some tools are unknown, a rule that matches nothing may be for one of those.
  void applyPolicies() {
    for (Tool& tool : assembly_.tools) applyPolicy(manifest_, tool, findings_.faults);
    Diagnostics unmatched;
    checkPolicy(manifest_, assembly_.tools, all_opened_ ? findings_.faults : unmatched);
    if (!environment_.run) return;
    for (const auto& [place, message] : unmatched.sorted()) {
      findings_.warnings.push_back({place, "for this run, " + message});
    }
  }

  bool selects() const { return manifest_.limits.when_over == manifest::WhenOver::select; }

  void checkRoom(bool asks) {
    std::vector<std::string> always{finderTool().name()};
    if (asks) always.push_back(questionTool().name());
    for (const Tool& tool : assembly_.tools) {
      if (tool.pinned) always.push_back(tool.name());
    }
    if (std::ssize(always) < manifest_.limits.tools_offered) return;
    findings_.faults.add(manifest_.limits.tools_offered_place,
                         "limits.tools_offered is {}, which leaves no room to select a tool beside "
                         "those that are always offered ({}); raise it to {}, or pin fewer",
                         manifest_.limits.tools_offered, listNames(always), always.size() + 1);
  }

  void checkCount() {
    std::map<std::string, std::size_t> counts;
    for (const Tool& tool : assembly_.tools) ++counts[tool.owner];
    const bool asks = flagField(manifest_.strategy.options.value, "ask_user");
    if (asks) counts["ask_user"] = 1;
    const auto total = std::ssize(assembly_.tools) + (asks ? 1 : 0);
    if (total <= manifest_.limits.tools_offered) return;
    if (selects()) {
      checkRoom(asks);
      return;
    }

    std::vector<std::string> shares;
    shares.reserve(counts.size());
    for (const auto& [owner, count] : counts)
      shares.push_back(fmt::format("{} from {}", count, owner));
    findings_.faults.add(
        manifest_.limits.tools_offered_place,
        "the agent has {} tools ({}), and limits.tools_offered is {}; choose "
        "fewer with an instance's `tools`, raise the limit, or set when_over = \"select\"",
        total, listNames(shares), manifest_.limits.tools_offered);
  }

  const AgentSpec& spec_;
  const manifest::AgentManifest& manifest_;
  const Environment& environment_;
  Findings& findings_;
  Assembly assembly_;
  std::map<std::string, std::string> owners_{{questionTool().name(), "the host"}};  // by tool
  bool all_opened_ = !manifest_.lacks_instances;
};

}  // namespace

Assembly assemble(const AgentSpec& spec, const Environment& environment, Findings& findings) {
  return Assembler(spec, environment, findings).assemble();
}

}  // namespace mortise::agent
