#include "check/lint.hpp"

#include <algorithm>
#include <set>

#include <mortise/text.hpp>

#include "agent/agent.hpp"
#include "base/system/file.hpp"
#include "check/wording.hpp"
#include "loader/packages/search_path.hpp"
#include "manifest/recipe/recipe.hpp"
#include "types/validate/repair.hpp"

namespace mortise::check {
namespace {

constexpr std::size_t most_tools = 20;
constexpr std::size_t most_parameters = 7;
constexpr std::size_t most_compared = 128;  // tools; the overlap rule compares every pair

constexpr Rule too_many_tools{
    "too-many-tools", "The more tools a model is shown, the more often it picks a wrong one."};
constexpr Rule overlap{"overlap", "Between two tools that sound alike, a model picks at random."};
constexpr Rule vague_name{"vague-name", "A model chooses a tool mostly by its name."};
constexpr Rule run_together{
    "run-together", "A model reads a name as tokens, and with no breaks they are not its words."};
constexpr Rule no_description{"no-description",
                              "It is all that tells a model when to use the tool, and when not."};
constexpr Rule many_parameters{"many-parameters",
                               "Each one is another chance for a wrong or an invented value."};
constexpr Rule long_text{
    "long-text",
    "In JSON a model must escape each quote and line break, and over a long text it slips."};
constexpr Rule invented_value{"invented-value",
                              "A model that lacks a required value makes up a likely one."};
constexpr Rule needs_approval{"needs-approval",
                              "A model will sometimes call it by mistake, and nothing stops that."};
constexpr Rule confirm_in_prose{
    "confirm-in-prose",
    "A model will sometimes skip that, and only the host can make a call wait."};
constexpr Rule bad_example{"bad-example", "A model copies an example, with its faults."};
constexpr Rule may_run_code{
    "may-run-code",
    "The host cannot tell which words this program obeys, so a model may steer it."};

/// A tool, as far as the rules are concerned.
struct LintedTool {
  const types::Signature* signature;
  std::string own_name;
  manifest::Effect effect;
  bool guarded;  ///< whether a call needs approval, or is denied
  Place place;
  std::vector<std::string> command;  ///< known only from a plugin's own manifest
};

/// Whether `type` has a property that a model would take for the value of `parameter`.
bool offersValue(const types::Type& type, std::string_view parameter, int depth = 3) {
  const types::Type& shape = types::resolved(type);
  if (depth == 0) return false;
  if (shape.array.items && offersValue(*shape.array.items, parameter, depth - 1)) return true;
  return std::ranges::any_of(shape.object.properties, [&](const types::Property& property) {
    return toLower(parameter).ends_with(toLower(property.name)) ||
           offersValue(*property.type, parameter, depth - 1);
  });
}

class Linter {
 public:
  explicit Linter(std::vector<LintedTool> tools) : tools_(std::move(tools)) {}

  /// Takes note of each `# check: allow RULE [in TOOL]`, after which a colon may start a reason.
  void readAllowances(std::string_view manifest) {
    constexpr std::string_view marker = "# check: allow ";
    for (std::string_view line : split(manifest, '\n')) {
      if (!trim(line).starts_with(marker)) continue;
      line = trim(line).substr(marker.size());
      allowed_.emplace(trim(line.substr(0, line.find(':'))));
    }
  }

  void checkCount(const Place& place) {
    if (tools_.size() <= most_tools || allowed_.contains(too_many_tools.name)) return;
    const std::string message = fmt::format("there are {} tools; keep to {}, or offer a selection",
                                            tools_.size(), most_tools);
    warnings_.push_back({too_many_tools, "", {place, message}});
  }

  std::vector<Warning> checkTools() && {
    for (const LintedTool& tool : tools_) {
      checkName(tool);
      checkDescription(tool);
      checkParameters(tool);
      checkApproval(tool);
      checkCommand(tool);
      checkOverlap(tool);
    }
    return std::move(warnings_);
  }

 private:
  template <typename... Args>
  void warn(const Rule& rule, const LintedTool& tool, fmt::format_string<Args...> format,
            Args&&... args) {
    const std::string& name = tool.signature->name;
    const auto allowed_in = [&](const std::string& where) {
      return allowed_.contains(fmt::format("{} in {}", rule.name, where));
    };
    if (allowed_.contains(rule.name) || allowed_in(name) || allowed_in(tool.own_name)) return;
    const std::string message = fmt::format(format, std::forward<Args>(args)...);
    warnings_.push_back({rule, name, {tool.place, name + ' ' + message}});
  }

  void checkName(const LintedTool& tool) {
    if (const auto better = splitRunTogether(tool.own_name)) {
      warn(run_together, tool, "has words that are run together; call it {}", *better);
    } else if (isVague(tool.signature->name)) {
      warn(vague_name, tool, "is a vague name; use a verb and its object, as in sendInvoice");
    }
  }

  /// Also checks each @example that is written as a call, which the parser put in the description
  /// unchecked. The parser has already checked those written as JSON.
  void checkDescription(const LintedTool& tool) {
    const std::string& description = tool.signature->description;
    if (trim(description).empty()) {
      warn(no_description, tool, "has no description; put a comment above its signature");
    }
    const std::string opening = "Example: " + tool.own_name + '(';
    for (const std::string_view line : split(description, '\n')) {
      if (!line.starts_with(opening)) continue;
      const auto arguments = line.substr(0, line.rfind(')')).substr(opening.size());
      const auto reading = types::readValue(
          *tool.signature->parameters, arguments.empty() ? "{}" : arguments, types::Repair::off);
      if (reading.faults.empty()) continue;
      warn(bad_example, tool,
           "has an @example that it would refuse ({}); give its arguments as JSON",
           types::describe(reading.faults.first.front()));
    }
  }

  void checkParameters(const LintedTool& tool) {
    const types::Type& type = types::resolved(*tool.signature->parameters);
    const auto& parameters = type.object.properties;
    if (parameters.size() > most_parameters) {
      warn(many_parameters, tool, "has {} parameters; keep to {}, or split the tool",
           parameters.size(), most_parameters);
    }
    for (const types::Property& parameter : parameters) {
      if (holdsLongText(parameter)) {
        warn(long_text, tool,
             "takes a long text in {}; take a path or an edit, or set a @maxLength",
             parameter.name);
      }
      if (types::isRequired(type, parameter.name) && invitesInvention(parameter) &&
          !isSuppliedByAnother(tool, parameter)) {
        warn(invented_value, tool,
             "requires {}, which a model cannot know; say where it comes from, make it optional, "
             "or `bind` it",
             parameter.name);
      }
    }
  }

  bool isSuppliedByAnother(const LintedTool& tool, const types::Property& parameter) const {
    return std::ranges::any_of(tools_, [&](const LintedTool& other) {
      if (&other == &tool) return false;
      const types::TypePtr& result = other.signature->result;
      return parameter.type->description.find(other.own_name) != std::string::npos ||
             (result && offersValue(*result, parameter.name));
    });
  }

  void checkApproval(const LintedTool& tool) {
    constexpr std::string_view advice =
        R"(set effect = "dangerous" in the plugin, or approval = "ask" in the agent)";
    if (tool.guarded) return;
    if (asksToConfirm(tool.signature->description)) {
      warn(confirm_in_prose, tool, "asks the model to confirm first, but needs no approval; {}",
           advice);
    } else if (soundsDangerous(*tool.signature, tool.effect == manifest::Effect::read)) {
      warn(needs_approval, tool, "sounds dangerous, but needs no approval; {}", advice);
    }
  }

  void checkCommand(const LintedTool& tool) {
    const std::string_view program = manifest::programThatMayRunCode(
        manifest::wordsOf(tool.command, *tool.signature->parameters));
    if (tool.guarded || program.empty()) return;
    warn(may_run_code, tool,
         R"(gives free text to {}; list the choices, or set effect = "dangerous")", program);
  }

  void checkOverlap(const LintedTool& tool) {
    if (tools_.size() > most_compared) return;
    const types::Signature& ours = *tool.signature;
    for (const LintedTool* other = tools_.data(); other != &tool; ++other) {
      const types::Signature& theirs = *other->signature;
      if (namesOverlap(ours.name, theirs.name) ||
          (tool.effect == other->effect &&
           descriptionsOverlap(ours.description, theirs.description))) {
        warn(overlap, tool, "overlaps with {}; merge them, or name and describe what differs",
             theirs.name);
        return;
      }
    }
  }

  std::vector<LintedTool> tools_;
  std::set<std::string, std::less<>> allowed_;
  std::vector<Warning> warnings_;
};

/// The text of the plugin.toml at `path`, which is the file or its folder, if there is one.
std::string manifestText(const std::filesystem::path& path) {
  std::error_code ignored;
  const auto file = is_directory(path, ignored) ? path / "plugin.toml" : path;
  return is_regular_file(file, ignored) ? readTextFile(file, mebibyte) : "";
}

}  // namespace

std::vector<Warning> lint(const manifest::PluginManifest& plugin) {
  std::vector<LintedTool> tools;
  tools.reserve(plugin.tools.size());
  for (const manifest::ToolDeclaration& tool : plugin.tools) {
    tools.push_back({&tool.signature, tool.signature.name, tool.effect,
                     tool.effect == manifest::Effect::dangerous, tool.place, tool.command});
  }
  Linter linter(std::move(tools));
  linter.readAllowances(manifestText(plugin.folder));
  linter.checkCount(plugin.place);
  return std::move(linter).checkTools();
}

std::vector<Warning> lint(const agent::Agent& agent) {
  const manifest::AgentManifest& manifest = agent.manifest();
  std::vector<LintedTool> tools;
  for (const agent::Tool* tool : agent.allTools().tools()) {
    const auto owner =
        std::ranges::find(manifest.instances, tool->owner, &manifest::InstanceSettings::name);
    if (owner == manifest.instances.end()) continue;
    // Any explicit approval, even "allow", shows that the operator has considered this tool.
    const bool guarded =
        tool->statedApproval(nullptr) || tool->effect == manifest::Effect::dangerous;
    tools.push_back({&tool->signature, tool->own_name, tool->effect, guarded, owner->place});
  }
  Linter linter(std::move(tools));
  linter.readAllowances(manifest.source.text);
  if (manifest.limits.when_over != manifest::WhenOver::select) {
    linter.checkCount(manifest.limits.tools_offered_place);
  }
  for (const manifest::InstanceSettings& instance : manifest.instances) {
    const auto path = instance.path ? instance.path : loader::findPlugin(instance.plugin.name);
    if (path) linter.readAllowances(manifestText(*path));
  }
  return std::move(linter).checkTools();
}

}  // namespace mortise::check
