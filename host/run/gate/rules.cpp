// The gate's stage of policy: order, exposure, grounds, quotas and policy plugins.
#include <algorithm>

#include "run/gate/gate.hpp"
#include "run/messages.hpp"
#include "run/policy/caution.hpp"

namespace mortise::run {
namespace {

Subject subjectOf(Stage stage, const Call& call, Json arguments) {
  return {.stage = stage,
          .tool = call.tool->name(),
          .effect = std::string(nameOf(call.tool->effect)),
          .arguments = std::move(arguments),
          .exposed_by = listSources(*call.exposure)};
}

void keepVerdicts(const journal::Review& found, Call& call) {
  std::ranges::copy(found.verdicts, std::back_inserter(call.header.verdicts));
}

}  // namespace

/// Gives the refusal of a call with these valid arguments, or else notes why it must wait.
std::optional<CallOutcome> Gate::applyRules(Call& call, const Json& arguments) const {
  using manifest::Approval;
  const Approval approval = call.approvalFor(bindings_.complete(*call.tool, arguments));
  if (approval == Approval::deny) return CallOutcome::forbidden();
  if (approval == Approval::ask &&
      call.tool->agent) {  // nobody is asked about a call that cannot run
    if (const auto limit = run_.budget().checkStep()) return CallOutcome::pastLimit(*limit);
  }
  if (auto refusal = checkOrder(call)) return refusal;
  if (auto refusal = checkValues(call, arguments, approval == Approval::ask)) return refusal;
  if (auto refusal = checkAmount(call, arguments)) return refusal;
  // This is only a look, so that nobody is asked in vain. The share is taken with the intent.
  if (const auto charge = chargeFor(call, arguments);
      charge && !run_.quotas().hasRoomFor(*charge)) {
    if (auto refusal = pastQuota(call)) return refusal;
  }
  return askPolicies(call, arguments);
}

std::optional<CallOutcome> Gate::checkOrder(const Call& call) const {
  for (const agent::Tool* tool : {call.tool, call.tool_today.get()}) {
    if (!tool || tool->after.empty()) continue;
    const auto missing = run_.prerequisites().missing(*bindings_.agent(), tool->after);
    if (missing.empty()) continue;
    return CallOutcome::refused(journal::Refusal::too_early,
                                call.author == Author::caller ? messages::cannotStandAlone(missing)
                                                              : messages::tooEarly(missing));
  }
  return std::nullopt;
}

/// A value that nobody gave is a slip, for the model to mend, until the run is exposed. From then
/// on it may be an attack, which is for a person to judge.
std::optional<CallOutcome> Gate::checkValues(Call& call, const Json& arguments, bool asks) const {
  if (call.author == Author::caller) return std::nullopt;
  if (auto caution = cautionAbout(call, arguments)) {
    call.doubts.push_back(std::move(*caution));
    return std::nullopt;
  }
  std::optional<std::string> objection;
  // A person who is to approve the call sees its values, and judges them better than the gate's own
  // guesses do. So then only the operator's `grounded` is checked.
  if (call.tool->grounded || !asks)
    objection = run_.grounding().objection(*call.tool, arguments, call.author);
  if (!objection && call.tool_today && call.tool_today->grounded) {
    objection = run_.grounding().objection(*call.tool_today, arguments, call.author);
  }
  if (!objection) return std::nullopt;
  return CallOutcome::refused(journal::Refusal::ungrounded, std::move(*objection));
}

/// Why a call must wait because its run is exposed, if it must.
std::optional<std::string> Gate::cautionAbout(const Call& call, const Json& arguments) const {
  if (call.exposure->empty()) return std::nullopt;
  const Json whole = bindings_.complete(*call.tool, arguments);
  for (const agent::Tool* tool : {call.tool, call.tool_today.get()}) {
    if (!tool) continue;
    const bool allowed =
        call.request->by_operator || tool->statedApproval(whole) == manifest::Approval::allow;
    auto caution =
        cautionFor({*tool, arguments.get_object(), allowed}, *call.exposure, run_.grounds());
    if (caution) return caution;
  }
  return std::nullopt;
}

/// To many an API, no amount means the whole amount, which a quota could not count.
std::optional<CallOutcome> Gate::checkAmount(const Call& call, const Json& arguments) const {
  const std::optional<manifest::Quota>& quota = call.limited().quota;
  if (!quota || !quota->sum) return std::nullopt;
  Json whole = bindings_.complete(*call.tool, arguments);
  types::fillDefaults(*call.tool->parameters, whole);
  if (numberField(whole, quota->sum->name)) return std::nullopt;
  return CallOutcome::refused(journal::Refusal::quota, messages::amountMissing(*quota));
}

std::optional<CallOutcome> Gate::askPolicies(Call& call, const Json& arguments) const {
  if (!anySees(bindings_.policies(), Stage::call)) return std::nullopt;
  Json whole = bindings_.shown(*call.tool, arguments);
  types::fillDefaults(*call.tool->parameters, whole);
  const journal::Review found = review(run_.handle(), bindings_.policies(), call.key,
                                       subjectOf(Stage::call, call, std::move(whole)));
  keepVerdicts(found, call);
  if (auto refusal = refusalIn(found.verdicts)) {
    return CallOutcome::refused(journal::Refusal::policy, std::move(*refusal));
  }
  for (const journal::PolicyVerdict& verdict : found.verdicts) {
    if (verdict.verdict != journal::Ruling::ask) continue;
    call.doubts.push_back(fmt::format("the policy {} asks for a person{}{}", verdict.policy,
                                      verdict.reason.empty() ? "" : ": ", verdict.reason));
  }
  return std::nullopt;
}

std::optional<store::Charge> Gate::chargeFor(const Call& call, const Json& arguments) const {
  if (!call.limited().quota) return std::nullopt;
  auto charge = shareOf(bindings_.agent()->manifest().name, call.limited(),
                        bindings_.complete(*call.tool, arguments));
  if (!charge) return std::nullopt;
  // A call that is made again after an unknown outcome may have its effect twice.
  charge->key = fmt::format("{} {}", call.key, call.state.unknown_outcomes);
  const bool is_approved =
      call.state.over_quota && call.limited().quota->when_over == manifest::Approval::ask;
  if (is_approved) charge->most = store::Charge().most;
  return charge;
}

/// Gives the refusal of a call that its quota has no room for, or else notes why it must wait.
std::optional<CallOutcome> Gate::pastQuota(Call& call) {
  const manifest::Quota& quota = *call.limited().quota;
  if (quota.when_over == manifest::Approval::deny) {
    return CallOutcome::refused(journal::Refusal::quota, messages::pastQuota(quota));
  }
  call.over_quota = true;
  call.doubts.push_back("it would pass the quota of " + quota.describe());
  return std::nullopt;
}

/// What the model is told of a person's edit, which the policies see as they do any of their words.
Json Gate::editAsShown(const Call& call) const {
  journal::Review found =
      review(run_.handle(), bindings_.policies(), call.key, {.value = call.state.arguments});
  if (refusalIn(found.verdicts)) return "arguments that a policy withholds";
  return std::move(found.value).value_or(call.state.arguments);
}

/// Returns false if the result is withheld.
bool Gate::reviewResult(Call& call, CallOutcome& outcome) const {
  // What a person gave was reviewed before their decision was stored.
  const bool from_person = call.state.phase == CallState::Phase::decided;
  if (outcome.ran == Ran::no || from_person || !anySees(bindings_.policies(), Stage::result))
    return true;
  Subject subject =
      subjectOf(Stage::result, call, bindings_.shown(*call.tool, call.state.arguments));
  subject.failed = outcome.failure.has_value();
  subject.value = subject.failed ? Json(outcome.failure->detail) : outcome.value;
  journal::Review found = review(run_.handle(), bindings_.policies(), call.key, std::move(subject));
  keepVerdicts(found, call);
  if (found.value) replaceValue(*bindings_.agent(), outcome, std::move(*found.value));
  const auto refusal = refusalIn(found.verdicts);
  if (!refusal) return true;

  const std::string withheld = "its result is withheld, since " + *refusal;
  // Told that a write failed, a model would make it again.
  outcome = outcome.failure || call.onlyReads()
                ? CallOutcome::failed(outcome.ran, withheld)
                : CallOutcome{.ran = Ran::yes, .value = Json("It was done, but " + withheld)};
  return false;
}

}  // namespace mortise::run
