// The one way in for every tool call, whoever made it and wherever the tool lives:
//
//   known and offered -> within limits -> parsed and repaired -> bound values added -> validated
//   -> grounded -> approved -> intent recorded -> executed -> result checked and capped -> recorded
#pragma once

#include <span>
#include <string>
#include <vector>

#include "run/gate/bindings.hpp"
#include "run/gate/dispatch.hpp"
#include "run/gate/grounding.hpp"
#include "run/gate/outcome.hpp"
#include "run/gate/repeats.hpp"
#include "run/run.hpp"
#include "types/validate/repair.hpp"

namespace mortise::run {

struct CallRequest {
  std::string name;
  std::string arguments;
  std::int64_t hits =
      0;  ///< if not 0, it is a strategy's search, whose value is up to so many hits
};

/// A call on its way through the gate.
struct Call {
  std::string key;
  const CallRequest* request = nullptr;
  const agent::Tool* tool = nullptr;  ///< null if none of that name is on offer
  std::unique_ptr<const agent::Tool>
      edited;  ///< the same under today's policy, if the manifest has changed
  const agent::Offer* offer = nullptr;
  CallState state;
  Author author = Author::strategy;
  journal::CallHeader header;  ///< for its first entry, until that has been built
  bool waits_within = false;   ///< it is an agent, one of whose own calls waits

  std::string doubt;  ///< if set, why a person is asked although the manifest would not have it

  bool onlyReads() const { return tool && tool->effect == manifest::Effect::read; }

  // Of the policy that the run began with and today's, each of these follows the stricter.
  const agent::Tool& limited() const { return edited ? *edited : *tool; }
  bool safeToRepeat() const { return tool && tool->safeToRepeat() && limited().safeToRepeat(); }
  manifest::Approval approvalFor(const Json& arguments) const {
    return std::max(tool->approvalFor(arguments),
                    edited ? edited->approvalFor(arguments) : manifest::Approval::allow);
  }

  /// Whether its latest wait was for a question from the tool itself.
  bool askedByTool() const { return !state.asker_state.is_null(); }

  /// Builds the call's next journal entry, and applies it to the call's state.
  template <std::derived_from<journal::CallHeader> Kind>
  Record advance(Kind entry) {
    static_cast<journal::CallHeader&>(entry) = std::exchange(header, {});
    if (state.phase != CallState::Phase::unrecorded) entry.tool = state.tool;
    Record record{key, std::move(entry)};
    state.apply(record.entry);
    return record;
  }
};

/// One branch's gate.
class Gate {
 public:
  Gate(Run& run, const Bindings& bindings) : run_(run), bindings_(bindings) {}

  /// Takes the calls of one step through, and returns them finished, in order. What the journal has
  /// is not done again. Throws Paused if any of them needs a decision.
  std::vector<Call> pass(const std::string& key, const agent::Offer& offer,
                         std::span<const CallRequest> requests, Author author);

 private:
  // gate.cpp: the order of things.
  void recall(Call& call);
  void learnFrom(std::span<const Call> calls);
  void runInOrder(std::span<Call> calls);
  void pauseIfWaiting(std::span<const Call> calls);
  Record waitEntry(Call& call, Pending pending, Json asker_state = {}) const;

  // admission.cpp: whether a call may run.
  void reconsider(std::span<Call> calls);
  void admit(std::span<Call> calls, Author author);
  std::optional<journal::Result> earlierResult(Call& call) const;
  std::optional<CallOutcome> screen(Call& call, bool within_step, bool first_to_run);
  std::optional<CallOutcome> applyPolicy(const Call& call, const Json& arguments) const;
  std::optional<Record> waitFirst(Call& call) const;

  // settlement.cpp: running it.
  void settle(Call& call);
  void execute(Call& call);
  Dispatch dispatchFor(Call& call, const Json& arguments);
  void runAgent(Call& call);
  void revisitAgents(std::span<const Call> calls);
  loader::Outcome askAgent(const Call& call);
  void finish(Call& call, CallOutcome outcome, Duration took = {});

  Run& run_;
  const Bindings& bindings_;
  Repeats repeats_;
};

/// Parses, repairs and validates `text` as the arguments of `tool`, with its bound values, and
/// fills in defaults if the tool takes them. The value that it gives has no bound values in it.
types::Reading readArguments(const Bindings& bindings, const agent::Tool& tool,
                             std::string_view text);

/// Whether the gate refused every call of a step.
bool allRefused(std::span<const Call> calls);

}  // namespace mortise::run
