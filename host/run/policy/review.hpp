// Asking policy plugins. They can only tighten: nothing that they say lets a call past the
// manifest.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "journal/entries.hpp"
#include "run/request.hpp"

namespace mortise::run {

class Run;
class RunHandle;
using manifest::Stage;

struct HeldPolicy {
  const agent::Policy* policy = nullptr;
  agent::AgentPtr holder;
};
using Policies = std::span<const HeldPolicy>;

/// The input of the operation `review`.
struct Subject {
  static constexpr std::array required{"stage", "exposed_by"};
  Stage stage = Stage::input;
  std::optional<Json> value;  ///< at every stage but `call`
  std::string tool;
  std::string effect;
  Json arguments;       ///< with the bound values, but none from the environment
  bool failed = false;  ///< the value is a tool's error
  std::vector<std::string> exposed_by;
};
BOOST_DESCRIBE_STRUCT(Subject, (), (stage, value, tool, effect, arguments, failed, exposed_by))

bool anySees(Policies policies, Stage stage);

/// Asks those that see the stage, in order, until one refuses. Each is shown what the one before
/// left. One that fails, or whose verdict does not go with the stage, has refused.
journal::Review review(const std::shared_ptr<RunHandle>& run, Policies policies,
                       const std::string& key, Subject subject);

/// The same as an entry of its own, so that a resumed run does not ask again.
journal::Review reviewOnce(Run& run, Policies policies, const std::string& key, Subject subject);

/// The request as it may be stored, with its verdicts. A text that was refused is left out.
Request reviewedRequest(const std::shared_ptr<RunHandle>& run, Policies policies);

/// Such as "the policy pii refused it: it holds a card's number", if one did.
std::optional<std::string> refusalIn(std::span<const journal::PolicyVerdict> verdicts);

}  // namespace mortise::run
