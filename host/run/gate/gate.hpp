// The one way in for every tool call, whoever made it and wherever the tool lives:
//
//   known and offered -> within limits -> parsed and repaired -> bound values added -> validated
//   -> in order -> grounded -> reviewed by policies -> approved -> intent and quota recorded
//   -> executed -> result checked, capped, marked and reviewed -> recorded
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/transcript/transcript.hpp"
#include "run/gate/bindings.hpp"
#include "run/gate/dispatch.hpp"
#include "run/gate/outcome.hpp"
#include "run/gate/repeats.hpp"
#include "run/grounding/grounding.hpp"
#include "run/policy/exposure.hpp"
#include "run/run.hpp"
#include "types/validate/repair.hpp"

namespace mortise::run {

struct CallRequest {
  std::string name;
  std::string arguments;
  /// If not 0, it is a strategy's search, whose value is up to so many hits.
  std::int64_t hits = 0;
  bool by_operator = false;  ///< no model had a say in the call or its arguments

  /// How many of the user's messages its model had heard. A later one withdraws it.
  std::optional<std::size_t> heard;
  const model::Transcript* transcript = nullptr;  ///< whose ledger it may read
};

/// A call on its way through the gate.
struct Call {
  std::string key;
  const CallRequest* request = nullptr;
  const agent::Tool* tool = nullptr;  ///< null if none of that name is on offer
  /// The same under today's policy, if the manifest has changed.
  std::unique_ptr<const agent::Tool> tool_today;
  const agent::Offer* offer = nullptr;
  const Exposure* exposure = nullptr;  ///< of its branch, before any call of the step
  CallState state;
  Author author = Author::strategy;
  journal::CallHeader header;  ///< for its next entry
  bool waits_within = false;   ///< it is an agent, one of whose own calls waits

  Exposure within;                  ///< of that agent, once it has been asked
  std::vector<std::string> deeds;   ///< as in journal::Result
  std::vector<std::string> doubts;  ///< why a person is asked, beyond what the manifest says
  bool over_quota = false;          ///< that is one of them

  /// Whether the run, which has had so many messages, must not start it.
  bool isSupersededBy(std::size_t messages) const {
    return request->heard && *request->heard < messages && !state.may_have_run &&
           state.phase != CallState::Phase::finished && !state.isDecided(Verdict::deny) &&
           !state.isDecided(Verdict::answer);
  }

  bool onlyReads() const { return tool && tool->effect == manifest::Effect::read; }

  // Of the policy that the run began with and today's, each of these follows the stricter.
  const agent::Tool& limited() const { return tool_today ? *tool_today : *tool; }
  bool safeToRepeat() const { return tool && tool->safeToRepeat() && limited().safeToRepeat(); }
  manifest::Approval approvalFor(const Json& arguments) const {
    return std::max(tool->approvalFor(arguments),
                    tool_today ? tool_today->approvalFor(arguments) : manifest::Approval::allow);
  }

  /// Whether its latest wait was for a question from the tool itself.
  bool askedByTool() const { return !state.asker_state.is_null(); }

  /// Builds the call's next journal entry.
  template <std::derived_from<journal::CallHeader> Kind>
  Record draft(Kind entry) const {
    static_cast<journal::CallHeader&>(entry) = header;
    if (state.phase != CallState::Phase::unrecorded) entry.tool = state.tool;
    entry.routine = header.routine || state.routine;
    return {key, std::move(entry)};
  }

  /// Moves the call on by a draft.
  void apply(const Record& record) {
    header = {};
    state.apply(record.entry);
  }

  Record advance(std::derived_from<journal::CallHeader> auto entry) {
    Record record = draft(std::move(entry));
    apply(record);
    return record;
  }
};

/// Does the sub-run behind a call of a routine. It is to `delegate` what a routine is to an agent.
using RoutineRunner = std::function<loader::Outcome(Call& call)>;

/// One branch's gate.
class Gate {
 public:
  Gate(Run& run, const Bindings& bindings, RoutineRunner run_routine = {})
      : run_(run), bindings_(bindings), run_routine_(std::move(run_routine)) {}

  /// Takes the calls of one step through, and returns them finished, in order. What the journal has
  /// is not done again. Throws Paused if any of them needs a decision. `exposure` is the branch's,
  /// and gains the sources of what they gave.
  std::vector<Call> pass(const std::string& key, const agent::Offer& offer,
                         std::span<const CallRequest> requests, Author author, Exposure& exposure);

 private:
  // gate.cpp: the order of things.
  void recall(Call& call);
  void learnFrom(std::span<const Call> calls, Exposure& exposure);
  void runInOrder(std::span<Call> calls);
  void withdrawSuperseded(std::span<Call> calls);
  void pauseIfWaiting(std::span<const Call> calls);
  journal::Wait waitFor(const Call& call, Pending pending, Json asker_state = {}) const;

  // admission.cpp: whether a call may run.
  void reconsider(std::span<Call> calls);
  void admit(std::span<Call> calls, Author author);
  std::optional<journal::Result> earlierResult(Call& call, const types::Reading& reading) const;
  std::optional<CallOutcome> screen(Call& call, types::Reading reading, bool within_step,
                                    bool first_to_run);
  std::optional<CallOutcome> askTool(const Call& call, const Json& arguments);
  std::optional<Record> waitFirst(Call& call) const;

  // rules.cpp: what the operator and the policies say of a valid call, and of its result.
  std::optional<CallOutcome> applyRules(Call& call, const Json& arguments) const;
  std::optional<CallOutcome> checkOrder(const Call& call) const;
  std::optional<CallOutcome> checkValues(Call& call, const Json& arguments, bool asks) const;
  std::optional<std::string> cautionAbout(const Call& call, const Json& arguments) const;
  std::optional<CallOutcome> checkAmount(const Call& call, const Json& arguments) const;
  std::optional<CallOutcome> askPolicies(Call& call, const Json& arguments) const;
  std::optional<store::Charge> chargeFor(const Call& call, const Json& arguments) const;
  static std::optional<CallOutcome> pastQuota(Call& call);
  Json editAsShown(const Call& call) const;
  bool reviewResult(Call& call, CallOutcome& outcome) const;

  // settlement.cpp: running it.
  void settle(Call& call);
  void carryOut(Call& call);
  void recordStart(Call& call, Record start, store::Durability durability);
  void execute(Call& call);
  Pending questionIn(Call& call, const Json& asked) const;
  std::string reasonInDoubt(Call& call, const loader::Outcome& answer) const;
  Dispatch dispatchFor(Call& call, const Json& arguments);
  void runAgent(Call& call);
  void revisitAgents(std::span<Call> calls);
  loader::Outcome askAgent(Call& call);
  bool markAndReview(Call& call, CallOutcome& outcome) const;
  void finish(Call& call, CallOutcome outcome, Duration took = {},
              const loader::Outcome* answer = nullptr);

  // reading.cpp: results by their handles.
  CallOutcome readResult(const Call& call) const;
  void restoreValue(Call& call) const;

  Run& run_;
  const Bindings& bindings_;
  RoutineRunner run_routine_;
  Repeats repeats_;
};

/// Parses, repairs and validates `text` as the arguments of `tool`, with its bound values, and
/// fills in defaults if the tool takes them. The value that it gives has no bound values in it.
types::Reading readArguments(const Bindings& bindings, const agent::Tool& tool,
                             std::string_view text);

/// Whether the gate refused every call of a step.
bool allRefused(std::span<const Call> calls);

}  // namespace mortise::run
