#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "loader/instance.hpp"
#include "manifest/agent_manifest.hpp"

namespace mortise::agent {

class Agent;

struct Tool;

/// A retriever, by the name of its instance.
struct Source {
  std::string name;
  std::shared_ptr<loader::Instance> instance;
  Duration timeout;
  bool declared_trusted = true;
  const Tool* search = nullptr;  ///< whose policy holds for a strategy's searches too
};

/// The rules that a team wrote in code, by the name of their instance.
struct Policy {
  std::string name;
  std::shared_ptr<loader::Instance> instance;
  manifest::PolicyDeclaration declared;
};

enum class ToolKind {
  plugin,    ///< its instance answers `call`
  search,    ///< its instance answers `retrieve`
  external,  ///< the run's caller supplies the result
  question,  ///< a person answers
  agent,     ///< another agent answers, in a sub-run
  finder,    ///< the host looks among the tools that are not on offer
  reader,    ///< the host reads a result by its handle
  routine,   ///< a strategy offers it, and a sub-run answers
};

/// A tool with all that its plugin and the operator said about it.
struct Tool {
  types::Signature signature;  ///< as the model sees it: prefixed, and without what is bound
  types::TypePtr parameters;   ///< as the plugin sees them
  std::string own_name;        ///< the plugin's name for it
  std::string owner;           ///< the instance's name
  ToolKind kind = ToolKind::plugin;
  std::shared_ptr<loader::Instance> instance;
  std::shared_ptr<const Agent> agent;  ///< that answers, if it is of that kind
  Json routine;                        ///< the strategy that answers, if it is of that kind
  std::string holder;                  ///< the route to the agent that has this tool

  manifest::Effect effect = manifest::Effect::write;
  bool idempotent = false;
  manifest::Effect declared_effect = effect;  ///< before the manifest's [tools.NAME]
  bool declared_idempotent = idempotent;      ///< likewise
  bool declared_trusted = true;  ///< likewise; of an agent, whether all of its own sources are
  bool offered = true;           ///< false for a search that only a strategy can make
  bool takes_defaults = true;    ///< false if its server applies them itself
  bool is_recipe = false;        ///< a command or a request, which keeps no state in the host
  bool concurrent = false;       ///< as it was declared
  bool validates = false;        ///< likewise
  bool pinned = false;           ///< no selection leaves it out
  Duration timeout{};

  std::optional<manifest::Approval> approval;            ///< its own, or its instance's
  std::optional<manifest::Approval> approval_of_effect;  ///< from the agent's [approval]
  std::optional<Duration> approval_expires;
  types::TypePtr unless;
  std::optional<bool> trusted;  ///< as the operator says
  std::optional<std::int64_t> max_calls;
  /// The parameters whose values a model may not make up. If this is not set, the gate chooses.
  std::optional<std::vector<std::string>> grounded;
  std::vector<std::string> after;  ///< the tools that must have succeeded first
  std::optional<manifest::Quota> quota;
  JsonObject bind;
  JsonObject bind_as_shown;

  const std::string& name() const { return signature.name; }
  bool isTrusted() const { return trusted.value_or(declared_trusted); }

  /// Whether a sub-run answers, whose own calls pass the gate.
  bool delegates() const { return agent || kind == ToolKind::routine; }

  /// A sub-run's own calls are in the journal, so it goes on from where it was.
  bool safeToRepeat() const {
    return effect == manifest::Effect::read || idempotent || delegates();
  }

  /// Whether the manifest may stand in the way of a call.
  bool hasPolicy() const;

  /// What the operator has decided about a call, if anything. `arguments` have their bound values.
  /// Defaults count, whoever applies them.
  std::optional<manifest::Approval> statedApproval(const Json& arguments) const;

  /// The same, or else what follows from the effect.
  manifest::Approval approvalFor(const Json& arguments) const;
};

/// `askUser`, which a strategy may offer beside the agent's own tools.
const Tool& questionTool();

/// `findTools`, which the host adds where there are more tools than may be offered.
const Tool& finderTool();

/// `readResult`, which the host adds once a model has been shown a handle.
const Tool& readerTool();

/// A strategy's own tool. `strategy` is given a call's arguments, as JSON, for its task.
Tool routineTool(std::string_view signature, Json strategy);

/// `search<Instance>`
Tool searchTool(const Source& source, const std::string& description);

/// `NAME({task})`. It is `read` if all of the agent's tools are.
Tool agentTool(const std::string& name, std::shared_ptr<const Agent> agent);

/// A bound value as its parameter wants it. Variables hold only text, so text that does not fit is
/// tried as JSON.
Json asBoundValue(const types::Type& parameter, Json value);

/// Whether `name` matches `pattern`, in which `*` stands for any text.
bool matchesPattern(const std::string& pattern, const std::string& name);

/// Whether an instance's `tools` choose the tool that its plugin calls `name`.
bool isChosen(const manifest::InstanceSettings& instance, const std::string& name);

}  // namespace mortise::agent
