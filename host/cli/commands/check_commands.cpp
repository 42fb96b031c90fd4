// The commands that look at an agent or a plugin without running it: check and tools.
#include <algorithm>
#include <filesystem>

#include <mortise/text.hpp>

#include "base/json_codec.hpp"
#include "check/compatibility.hpp"
#include "check/library.hpp"
#include "check/lint.hpp"
#include "check/rules.hpp"
#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/terminal/narration.hpp"
#include "cli/terminal/table.hpp"
#include "loader/packages/archive.hpp"

namespace mortise::cli {
namespace {

struct CheckResult {
  std::string summary;
  JsonObject facts;
  std::vector<check::Warning> lints;
  std::vector<Diagnostic> breaks;
  JsonArray warnings;  ///< that plugins gave of their settings, and that have been logged
};

CheckResult checkPlugin(const Options& options) {
  const manifest::PluginManifest plugin =
      check::inspectPlugin(loader::unpackedIfArchive(options.path));
  JsonArray tools;
  for (const auto& tool : plugin.tools) tools.emplace_back(tool.signature.name);
  CheckResult checked{
      fmt::format("The plugin {} is sound: {}{}{}{}.", trim(plugin.name + ' ' + plugin.version),
                  countOf(tools.size(), "tool", "tools"), plugin.retriever ? ", a retriever" : "",
                  plugin.strategy ? ", a strategy" : "", plugin.policy ? ", a policy" : ""),
      {{"plugin", plugin.name}, {"tools", tools}},
      check::lint(plugin)};
  if (auto leak = check::leakedSymbols(plugin)) checked.lints.push_back(std::move(*leak));
  if (options.against.empty()) return checked;

  Diagnostics diagnostics;
  const std::filesystem::path earlier = loader::unpackedIfArchive(options.against);
  auto old = manifest::readPluginManifest(earlier, diagnostics);
  diagnostics.throwIfAny();
  if (!old->python.empty()) old = check::inspectPlugin(earlier);  // only its code knows its tools
  checked.breaks = check::breakingChanges(*old, plugin);
  checked.summary += fmt::format(
      "\n{} would break callers of {}.",
      checked.breaks.empty() ? "Nothing" : countOf(checked.breaks.size(), "change", "changes"),
      trim(old->name + ' ' + old->version));
  return checked;
}

CheckResult checkAgent(const Options& options) {
  const auto agent = loadAgent(options, agent::Keys::required);
  const std::vector<std::string> tools = agent->allTools().names();
  CheckResult checked{fmt::format("The agent {} is sound: {}, {}, and the strategy {}.",
                                  agent->manifest().name, countOf(tools.size(), "tool", "tools"),
                                  countOf(agent->sources().size(), "retriever", "retrievers"),
                                  agent->strategy().name),
                      {{"agent", agent->manifest().name}, {"tools", toJsonArray(tools)}},
                      check::lint(*agent)};
  for (const Diagnostic& warning : agent->warnings())
    checked.warnings.emplace_back(describe(warning));
  const std::vector<std::string> asks = check::explainExposure(*agent);
  checked.facts["untrusted"] = toJsonArray(agent->untrustedSources());
  checked.facts["when_exposed"] = toJsonArray(asks);
  if (asks.empty()) return checked;
  const std::vector<std::string> sources = agent->untrustedSources();
  checked.summary += fmt::format("\nOnce a run has read untrusted words from {}:\n  {}",
                                 listNames(sources), join(asks, "\n  "));
  return checked;
}

JsonObject checkedAsJson(CheckResult checked) {
  JsonArray lints;
  for (const auto& [rule, tool, diagnostic] : checked.lints) {
    checked.warnings.emplace_back(describe(diagnostic));
    lints.push_back(JsonObject{{"rule", rule.name},
                               {"tool", tool},
                               {"message", describe(diagnostic)},
                               {"reason", rule.reason}});
  }
  JsonArray breaks;
  for (const Diagnostic& change : checked.breaks) breaks.emplace_back(describe(change));
  checked.facts["warnings"] = std::move(checked.warnings);
  checked.facts["lints"] = std::move(lints);
  checked.facts["breaking"] = std::move(breaks);
  return std::move(checked.facts);
}

void printChecked(const CheckResult& checked, const Console& console) {
  for (const auto& [rule, tool, diagnostic] : checked.lints) {
    const std::string message = fmt::format("warning: {} [{}]", diagnostic.message, rule.name);
    console.tellLine(Tone::waiting, describe(Diagnostic{diagnostic.place, message}));
    console.tellLine(Tone::faint, fmt::format("  {}", rule.reason));
  }
  for (const auto& [place, message] : checked.breaks) {
    console.tellLine(Tone::bad, describe(Diagnostic{place, "breaking: " + message}));
  }
  console.printLine(checked.summary);
}

void printRules(const agent::Offer& offer, const Options& options, const Console& console) {
  std::vector<check::ToolRules> all;
  for (const agent::Tool* tool : offer.tools()) all.push_back(check::rulesOf(*tool));
  if (options.json) {
    console.printLine(encodeText(all));
    return;
  }
  std::vector<Row> rows{{"TOOL", "EFFECT", "TRUST", "APPROVAL", "WHEN EXPOSED", "QUOTA", "AFTER"}};
  for (const auto& [tool, effect, trust, approval, when_exposed, quota, after] : all) {
    rows.push_back({tool, effect, trust, approval, when_exposed, quota.empty() ? "-" : quota,
                    after.empty() ? "-" : after});
  }
  printTable(rows, console);
}

void printTools(const agent::Offer& offer, const Options& options, const Console& console) {
  const model::Toolset& toolset = offer.toolset();
  if (options.format == "policy") {
    printRules(offer, options, console);
  } else if (options.json) {
    console.printLine(toolset.chatJson());
  } else if (options.format == "json") {
    console.printLine(prettyJson(parseJson(toolset.chatJson(), JsonRules::lenient)));
  } else {
    console.printLine(trim(toolset.typescript()));
  }
}

void printSelection(const agent::Agent& agent, const std::string& task, const Options& options,
                    const Console& console) {
  const agent::Offer& all = agent.allTools();
  agent::Shortlist shortlist(agent.toolIndex().rank(all, task, agent.maxOffered(), {}));
  const agent::Offer& offer = shortlist.choose(all, agent.maxOffered());
  if (!options.json) {
    printTools(offer, options, console);
    return;
  }
  std::vector<std::string> names = offer.names();
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    return std::ranges::find(shortlist.wanted(), name);
  });
  console.printLine(writeJson(JsonObject{{"tools", toJsonArray(names)}}));
}

}  // namespace

int checkCommand(const Options& options, Console& console) {
  const std::filesystem::path path = options.path;
  std::error_code ignored;
  const bool is_plugin =
      path.filename() == "plugin.toml" || loader::isArchive(path) || is_directory(path, ignored);
  if (!is_plugin && !options.against.empty()) {
    throw Error(ErrorKind::usage, "--against compares plugins, and {} is no plugin's folder",
                options.path);
  }
  const CheckResult checked = is_plugin ? checkPlugin(options) : checkAgent(options);
  if (options.json) {
    console.printLine(writeJson(checkedAsJson(checked)));
  } else {
    printChecked(checked, console);
  }
  const bool warned = !checked.lints.empty() || !checked.warnings.empty();
  const bool fails = !checked.breaks.empty() || (options.strict && warned);
  return fails ? exit_status::failed : exit_status::done;
}

int toolsCommand(const Options& options, Console& console) {
  const auto agent = loadAgent(options, agent::Keys::optional);
  if (options.text.empty()) {
    printTools(agent->allTools(), options, console);
  } else if (options.text != "-") {
    printSelection(*agent, options.text, options, console);
  } else {
    while (const auto line = console.readLine()) printSelection(*agent, *line, options, console);
  }
  return exit_status::done;
}

}  // namespace mortise::cli
