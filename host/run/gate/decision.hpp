#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/gate/bindings.hpp"
#include "run/later_turns.hpp"
#include "run/report.hpp"

namespace mortise::run {

/// What a person, or the run's caller, says about a call that waits.
struct Decision {
  std::string id;  ///< may be empty if only one call waits
  Verdict verdict = Verdict::deny;
  std::string text;  ///< a reason, an answer, or as JSON the edited arguments or the result
  std::string by;
};

/// The decision in a request to resume, `{id?, approve | deny | edit | answer | result}`, if it has
/// one. Throws an Error of kind `usage` if it has two, or only an id.
std::optional<Decision> readDecision(const JsonObject& request);

/// The call that waits under `id`, or with none, the only one that waits. Throws an Error of kind
/// `conflict` if there is no such call, or `usage` if there are several.
KeyedCall findWaiting(const std::string& id, const std::vector<Record>& records);

/// Checks a decision against what the run waits for, and gives the entry that records it. Throws an
/// Error of kind `conflict` if nothing waits for it, or `usage` if it is faulty.
Record recordDecision(const Decision& decision, const std::vector<Record>& records,
                      const Bindings& bindings, const LaterTurns& later,
                      const std::shared_ptr<RunHandle>& run);

bool hasExpired(const Pending& pending);

/// The entries that deny each call whose approval has expired.
std::vector<Record> denyExpired(const std::vector<Record>& records);

}  // namespace mortise::run
