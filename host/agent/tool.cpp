#include "agent/tool.hpp"

#include <algorithm>
#include <cctype>

#include <fnmatch.h>

#include "agent/agent.hpp"
#include "types/signature/parse.hpp"

namespace mortise::agent {
namespace {

/// "my-notes" gives "MyNotes".
std::string capitalised(std::string_view name) {
  std::string result;
  bool starts_word = true;
  for (const unsigned char letter : name) {
    const bool in_word = std::isalnum(letter) != 0;
    if (in_word) result += static_cast<char>(starts_word ? std::toupper(letter) : letter);
    starts_word = !in_word;
  }
  return result;
}

Tool builtInTool(std::string_view signature, ToolKind kind) {
  Tool tool{.signature = types::parseSignature(signature),
            .kind = kind,
            .effect = manifest::Effect::read,
            .pinned = kind == ToolKind::question || kind == ToolKind::finder};
  tool.parameters = tool.signature.parameters;
  return tool;
}

}  // namespace

std::optional<manifest::Approval> Tool::statedApproval(const Json& arguments) const {
  using manifest::Approval;
  if (!unless) return approval ? approval : approval_of_effect;
  Json whole = arguments;
  if (whole.is_object()) types::fillDefaults(*parameters, whole);
  if (types::fits(*unless, whole)) return Approval::allow;
  // `unless` would mean nothing on a tool that never asks.
  return (approval ? approval : approval_of_effect) == Approval::deny ? Approval::deny
                                                                      : Approval::ask;
}

manifest::Approval Tool::approvalFor(const Json& arguments) const {
  using manifest::Approval;
  return statedApproval(arguments).value_or(
      effect == manifest::Effect::dangerous ? Approval::ask : Approval::allow);
}

bool Tool::hasPolicy() const {
  return approvalFor(nullptr) != manifest::Approval::allow || max_calls || grounded ||
         !bind.empty() || !after.empty() || quota;
}

const Tool& questionTool() {
  static const Tool tool = builtInTool(R"(
    // Ask the user for something that only they can know. Never invent such a value.
    type askUser = (_: { /** @minLength 1 */ question: string }) => string;)",
                                       ToolKind::question);
  return tool;
}

const Tool& finderTool() {
  static const Tool tool = builtInTool(R"(
    // Only some of the tools are on offer. If none fits, search for more, and then call one.
    type findTools = (_: {
      /** What the tool should do, in a few words, or its name. @minLength 1 */
      query: string,
    }) => string;)",
                                       ToolKind::finder);
  return tool;
}

const Tool& readerTool() {
  static const Tool tool = builtInTool(R"(
    // Read more of a result that was truncated or removed.
    type readResult = (_: {
      /** Such as r7. @maxLength 20 */
      id: string,
      /** Gives the passages around this text. @maxLength 500 */
      find?: string,
      /** The byte to start at. @minimum 0 */
      offset?: integer,
    }) => string;)",
                                       ToolKind::reader);
  return tool;
}

Tool routineTool(std::string_view signature, Json strategy) {
  Tool tool = builtInTool(signature, ToolKind::routine);
  tool.routine = std::move(strategy);
  tool.pinned = true;
  return tool;
}

Tool searchTool(const Source& source, const std::string& description) {
  Tool tool = builtInTool("type search = (_: { /** @minLength 1 */ query: string }) => string;",
                          ToolKind::search);
  tool.signature.name += capitalised(source.name);
  tool.signature.description = description;
  tool.own_name = tool.signature.name;
  tool.owner = source.name;
  tool.instance = source.instance;
  tool.timeout = source.timeout;
  tool.declared_trusted = source.declared_trusted;
  return tool;
}

Tool agentTool(const std::string& name, std::shared_ptr<const Agent> agent) {
  Tool tool = builtInTool(R"(
    type delegate = (_: {
      /** What to do, with all that it needs to know: it sees nothing else. @minLength 1 */
      task: string,
    }) => string;)",
                          ToolKind::agent);
  const manifest::AgentManifest& manifest = agent->manifest();
  tool.signature.name = name;
  tool.signature.description = manifest.description;
  if (manifest.output) tool.signature.result = manifest.output;
  tool.own_name = name;
  tool.owner = name;
  const auto reads = [](const Tool* own) { return own->effect == manifest::Effect::read; };
  if (!std::ranges::all_of(agent->allTools().tools(), reads)) tool.effect = manifest::Effect::write;
  tool.declared_trusted = agent->untrustedSources().empty();
  tool.agent = std::move(agent);
  return tool;
}

Json asBoundValue(const types::Type& parameter, Json value) {
  if (!value.is_string() || types::fits(parameter, value)) return value;
  auto parsed = tryParseJson(value.get_string());
  return parsed && types::fits(parameter, *parsed) ? std::move(*parsed) : std::move(value);
}

bool matchesPattern(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool isChosen(const manifest::InstanceSettings& instance, const std::string& name) {
  const auto matches = [&](const manifest::Reference& pattern) {
    return matchesPattern(pattern.name, name);
  };
  return !instance.tools || std::ranges::any_of(*instance.tools, matches);
}

}  // namespace mortise::agent
