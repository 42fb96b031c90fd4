#include "run/policy/review.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/json_codec.hpp"
#include "base/log.hpp"
#include "run/gate/dispatch.hpp"
#include "run/run.hpp"

namespace mortise::run {
namespace {

using journal::PolicyVerdict;
using journal::Ruling;

constexpr std::size_t max_reason_bytes = 1000;

/// Throws an Error that says why there is no verdict.
Json askPolicy(const std::shared_ptr<RunHandle>& run, const HeldPolicy& held,
               const std::string& key, const Subject& subject) {
  const auto& [name, instance, declared] = *held.policy;
  const loader::Outcome outcome = dispatchAlone(
      run, held.holder, {*instance, "review", encodeText(subject), key, declared.timeout});
  if (!outcome.ok()) throw Error(ErrorKind::plugin, "{}", outcome.text());
  return outcome.json();
}

/// Throws likewise.
Ruling rulingIn(const Json& answer, Stage stage) {
  const std::optional<Ruling> ruling = enumNamed<Ruling>(textField(answer, "verdict"));
  if (!ruling) throw Error(ErrorKind::plugin, "its verdict is not pass, refuse, ask or replace");
  if (ruling == Ruling::ask && stage != Stage::call) {
    throw Error(ErrorKind::plugin, "only a call can wait for a person");
  }
  if (ruling == Ruling::replace && (stage == Stage::call || !findField(answer, "value"))) {
    throw Error(ErrorKind::plugin, "`replace` needs a `value`, and cannot change a call");
  }
  return *ruling;
}

}  // namespace

bool anySees(Policies policies, Stage stage) {
  return std::ranges::any_of(
      policies, [&](const HeldPolicy& held) { return held.policy->declared.sees.contains(stage); });
}

journal::Review review(const std::shared_ptr<RunHandle>& run, Policies policies,
                       const std::string& key, Subject subject) {
  journal::Review found;
  for (const HeldPolicy& held : policies) {
    if (!anySees({&held, 1}, subject.stage)) continue;
    PolicyVerdict& verdict =
        found.verdicts.emplace_back(PolicyVerdict{held.policy->name, subject.stage});
    try {
      const Json answer = askPolicy(run, held, key, subject);
      verdict.verdict = rulingIn(answer, subject.stage);
      verdict.reason = shorten(textField(answer, "reason"), max_reason_bytes);
      if (verdict.verdict == Ruling::replace) found.value = subject.value = field(answer, "value");
    } catch (const Error& error) {
      // Its words may quote what it was meant to keep out of the store, so only the log has them.
      logAt(LogLevel::warning, "the policy {} failed: {}", verdict.policy, error.what());
      verdict.failed = true;
    }
    if (verdict.verdict == Ruling::refuse) return {.verdicts = std::move(found.verdicts)};
  }
  return found;
}

journal::Review reviewOnce(Run& run, Policies policies, const std::string& key, Subject subject) {
  if (!anySees(policies, subject.stage)) return {};
  return run.recordOnce<journal::Review>(
      key, [&] { return review(run.handle(), policies, key, std::move(subject)); });
}

Request reviewedRequest(const std::shared_ptr<RunHandle>& run, Policies policies) {
  Request request = run->request();
  const auto review_text = [&](std::string& text) {
    journal::Review found = review(run, policies, "input", {.value = Json(text)});
    if (found.value) text = toText(*found.value);
    if (refusalIn(found.verdicts)) text = "(A policy withheld this message.)";
    return std::move(found.verdicts);
  };
  for (auto& [input, answer] : request.history) {
    review_text(input);
    review_text(answer);
  }
  request.verdicts = review_text(request.input);
  for (Attachment& file : request.attachments) {
    review_text(file.name);
    if (file.is_image) continue;
    auto verdicts = review_text(file.contents);
    if (!refusalIn(request.verdicts))
      std::ranges::move(verdicts, std::back_inserter(request.verdicts));
  }
  return request;
}

std::optional<std::string> refusalIn(std::span<const PolicyVerdict> verdicts) {
  if (verdicts.empty() || verdicts.back().verdict != Ruling::refuse) return std::nullopt;
  const PolicyVerdict& last = verdicts.back();
  if (last.failed)
    return fmt::format("the policy {} failed, which counts as a refusal", last.policy);
  return fmt::format("the policy {} refused it{}{}", last.policy, last.reason.empty() ? "" : ": ",
                     last.reason);
}

}  // namespace mortise::run
