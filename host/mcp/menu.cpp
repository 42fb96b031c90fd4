#include "mcp/menu.hpp"

#include <algorithm>

#include <mortise/detail/fingerprint.hpp>

#include "loader/mcp/protocol.hpp"
#include "loader/tool_name.hpp"
#include "mcp/server.hpp"
#include "types/schema/to_schema.hpp"

namespace mortise::mcp {
namespace {

using manifest::Effect;

constexpr std::size_t max_agent_name_size = 48;

/// A client passes the name on to a model's API. One that is cut ends in a hash of the whole, so it
/// does not depend on what else is offered.
std::string withinNameLimit(const std::string& name) {
  if (name.size() <= loader::max_tool_name_size) return name;
  const std::string tail =
      fmt::format("_{:08x}", detail::Fingerprint().add(name).value() & 0xFFFFFFFFU);
  return name.substr(0, loader::max_tool_name_size - tail.size()) + tail;
}

bool isOffered(const agent::Tool& tool) {
  using agent::ToolKind;
  const bool runs_here = tool.kind == ToolKind::plugin || tool.kind == ToolKind::search ||
                         tool.kind == ToolKind::agent;
  return runs_here && (tool.approvalFor(nullptr) != manifest::Approval::deny || tool.unless);
}

/// The most that a call may do, through any agents behind it.
Effect worstEffect(const agent::Tool& tool) {
  Effect worst = tool.effect;
  if (!tool.agent) return worst;
  for (const agent::Tool* own : tool.agent->allTools().tools()) {
    worst = std::max(worst, worstEffect(*own));
  }
  return worst;
}

Json entryFor(const std::string& name, const agent::Tool& tool) {
  const types::Signature& signature = tool.signature;
  const Effect effect = worstEffect(tool);
  JsonObject entry{{"name", name},
                   {"description", signature.description.empty() ? name : signature.description},
                   {"inputSchema", types::parametersSchema(signature)},
                   {"annotations", JsonObject{{"readOnlyHint", effect == Effect::read},
                                              {"destructiveHint", effect == Effect::dangerous},
                                              {"idempotentHint", tool.idempotent},
                                              {"openWorldHint", !tool.isTrusted()}}}};
  // Only an object is a structured result in every version of the protocol.
  if (Json schema = signature.result ? types::toOpenSchema(*signature.result) : Json();
      textField(schema, "type") == "object") {
    entry["outputSchema"] = std::move(schema);
  }
  return entry;
}

}  // namespace

void Menu::add(const agent::AgentPtr& agent, const agent::AgentPtr& latest, bool prefixed) {
  const std::string& title = agent->manifest().name;
  const std::string name = loader::plainName(title).substr(0, max_agent_name_size);
  for (const agent::Tool* tool : latest->allTools().tools()) {
    if (!isOffered(*tool)) continue;
    offer(prefixed ? name + '_' + tool->name() : tool->name(), agent, *tool, tool->name());
  }
  agent::Tool whole = agent::agentTool(name, latest);
  std::string& description = whole.signature.description;
  if (description.empty()) description = fmt::format("Give a task to the agent {}.", title);
  offer(name, agent, whole, "");
}

void Menu::offer(std::string name, const agent::AgentPtr& agent, const agent::Tool& tool,
                 std::string tool_name) {
  while (positions_.contains(withinNameLimit(name))) name += tool_name.empty() ? "_agent" : "_tool";
  name = withinNameLimit(name);
  positions_.emplace(name, offerings_.size());
  Json description = entryFor(name, tool);
  offerings_.push_back({std::move(name), agent, std::move(tool_name), tool.signature.parameters,
                        std::move(description)});
}

const Offering* Menu::find(std::string_view name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? nullptr : &offerings_[found->second];
}

std::shared_ptr<const Menu> Server::menu() {
  std::vector<agent::AgentPtr> latest(agents_.size());
  std::ranges::transform(agents_, latest.begin(),
                         [this](const auto& agent) { return supervisor_.agents().latest(agent); });
  const std::scoped_lock lock(mutex_);
  if (menu_ && latest == listed_) return menu_;

  auto fresh = std::make_shared<Menu>();
  for (std::size_t index = 0; index < agents_.size(); ++index) {
    fresh->add(agents_[index], latest[index], agents_.size() > 1);
  }
  listed_ = std::move(latest);
  menu_ = std::move(fresh);
  return menu_;
}

}  // namespace mortise::mcp
