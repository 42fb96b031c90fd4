// What came of a call: as data, and in the words that the model gets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "journal/entries.hpp"
#include "model/transcript/step.hpp"
#include "run/budget.hpp"

namespace mortise::run {

enum class Ran { no, yes, unknown };

struct CallFailure {
  std::string detail;                                       ///< a clause or more that says why
  journal::Refusal reason = journal::Refusal::unavailable;  ///< if it did not run
  std::string limit;                                        ///< if that is the reason
};

struct CallOutcome {
  Ran ran = Ran::no;
  std::optional<CallFailure> failure;
  Json value;  ///< whole, unless it failed
  std::vector<model::Image> images;
  std::vector<std::string> found;  ///< the names that `findTools` gave

  // Notes, which the model is told beside the value.
  std::optional<std::size_t> cut_at;  ///< the bytes of the value that it is shown, if not all
  std::int64_t handle = 0;            ///< by which it can read the rest, or 0
  std::vector<std::string> deeds;     ///< as in journal::Result
  Json edited_arguments;              ///< null unless a person changed them
  bool no_hits = false;
  std::string misfit;  ///< how the value of a write breaks its signature, if it does

  std::vector<std::string> exposed_by;  ///< the untrusted sources whose words it may hold

  static CallOutcome refused(journal::Refusal reason, std::string detail) {
    return {.failure = CallFailure{std::move(detail), reason}};
  }
  static CallOutcome forbidden() {
    return refused(journal::Refusal::forbidden, "the operator does not allow it.");
  }
  static CallOutcome superseded() {
    return refused(
        journal::Refusal::superseded,
        "the user sent a message first. Read it, and call again only what is still wanted.");
  }
  static CallOutcome pastLimit(const Limit& limit);
  static CallOutcome failed(Ran ran, std::string detail) {
    return {.ran = ran, .failure = CallFailure{std::move(detail)}};
  }
};

/// Of a call that ran and answered. The answer is checked against the tool's signature, and marked
/// as cut if it would take too much of the agent's context.
CallOutcome outcomeOf(const agent::Agent& agent, const agent::Tool& tool,
                      const loader::Outcome& answer);

/// The most bytes of one result that the agent's model is shown.
std::size_t shownBytes(const agent::Agent& agent);

/// Puts a policy's value in place of the tool's own, or of its error.
void replaceValue(const agent::Agent& agent, CallOutcome& outcome, Json value);

/// Whether anything in the outcome is in the tool's own words.
bool holdsWords(const agent::Tool& tool, const CallOutcome& outcome);

/// As `validate`, but a property that the type does not name is no fault.
types::Faults faultsOfResult(const types::Type& type, const Json& value);

/// The only place that words a result. A failure begins "Error:", says whether the tool ran, and is
/// under 2,000 bytes.
std::string renderForModel(std::string_view tool, const CallOutcome& outcome);

/// A value that is cut is left out: the caller stores it under its handle.
journal::Result toEntry(std::string_view tool, CallOutcome outcome);

/// As a transcript has it.
model::ToolResult shownResult(const journal::Result& result);

/// For a call that is not made, because the `earlier` one was the same.
journal::Result toRepeatedEntry(const journal::Result& earlier);

}  // namespace mortise::run
