#include "run/effects/answer.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "run/gate/own_checks.hpp"
#include "run/messages.hpp"
#include "types/validate/repair.hpp"

namespace mortise::run {
namespace {

using store::Status;

Status statusAfter(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::limit:
      return Status::limit;
    case ErrorKind::cancelled:
      return Status::cancelled;
    case ErrorKind::interrupted:
      return Status::interrupted;
    default:
      return Status::failed;
  }
}

void takeAnswer(Completed completed, Report& report) {
  report.answer = completed.value ? writeJson(*completed.value) : std::move(completed.reply.text);
  report.output = std::move(completed.value);
}

Chat chatWithEvidence(const Task& task, const EvidenceLog& evidence) {
  Chat chat = task.openChat({});
  if (!evidence.items.empty()) chat.transcript.addUser(describeEvidence(evidence));
  return chat;
}

/// Puts a policy's value in place of the answer. Returns false if it breaks the agent's `output`.
bool replaceAnswer(const Task& task, Json value, Report& report) {
  const types::TypePtr& type = task.agent().manifest().output;
  if (!report.output) {
    report.answer = toText(value);
    return true;
  }
  takeAnswer({.value = std::move(value)}, report);
  return !type || types::fits(*type, *report.output);
}

}  // namespace

Report failedReport(Failure failure) {
  return {.status = statusAfter(failure.kind), .error = std::move(failure)};
}

Failure limitFailure(const Limit& limit) {
  return {ErrorKind::limit, fmt::format("limits.{} = {} was reached", limit.name, limit.value)};
}

std::string describeEvidence(const EvidenceLog& evidence) {
  std::string known = "This is what was found so far.";
  for (const abi::Evidence& seen : evidence.items) {
    known += fmt::format("\n\n{}:\n{}", seen.origin, shorten(seen.text, 2 * kibibyte));
  }
  return known;
}

Report typedAnswer(Run& run, const Task& task, const types::Type& type, std::string answer) {
  Report report{.status = Status::done};
  types::Reading reading = types::readValue(type, answer, types::Repair::on);
  if (reading.faults.empty()) types::fillDefaults(type, reading.value);
  if (reading.faults.empty() &&
      faultsOfOutput(run, task.agent(), task.keyOf("output"), reading.value).empty()) {
    takeAnswer({.value = std::move(reading.value)}, report);
    return report;
  }
  Chat chat = task.openChat({});
  chat.transcript.addAssistant(std::move(answer));
  chat.transcript.addUser(messages::askForType(type));
  Completed completed = complete(run, task.agent(), task.keyOf("output"), chat, {});
  if (!completed.error.empty()) return failedReport({ErrorKind::model, completed.error});
  takeAnswer(std::move(completed), report);
  return report;
}

Report answerAtLimit(Run& run, const Task& task, const EvidenceLog& evidence, OutOfBudget& out) {
  Chat chat = out.chat ? std::move(*out.chat) : chatWithEvidence(task, evidence);
  chat.transcript.addUser(messages::lastRequest(out.limit));
  Completed completed =
      complete(run, task.agent(), "last", chat, {.offer = chat.offer, .last = true});
  Report report = failedReport(limitFailure(out.limit));
  if (!completed.reply.text.empty()) takeAnswer(std::move(completed), report);
  return report;
}

Report withAnswerReviewed(Run& run, const Task& task, const EvidenceLog& evidence, Report report,
                          std::string_view name) {
  std::optional<Chat> chat;
  for (std::int64_t tries = 0; report.answer; ++tries) {
    const std::string key = task.keyOf(fmt::format("{}-{}", name, tries + 1));
    journal::Review found = reviewOnce(run, task.bindings->ownPolicies(), key,
                                       {.stage = Stage::answer,
                                        .value = report.output.value_or(Json(*report.answer)),
                                        .exposed_by = listSources(evidence.exposure)});
    if (found.value && !replaceAnswer(task, std::move(*found.value), report)) {
      return failedReport(
          {ErrorKind::policy, "a policy changed the answer so that it does not fit `output`"});
    }
    const auto refusal = refusalIn(found.verdicts);
    if (!refusal) break;
    const Failure failure{ErrorKind::policy, "the answer is withheld, since " + *refusal};
    if (tries == run.limits().corrections || found.verdicts.back().failed || report.error) {
      return failedReport(failure);
    }
    if (!chat) {
      chat = chatWithEvidence(task, evidence);
      chat->transcript.addAssistant(*report.answer);
    }
    chat->transcript.addUser(messages::refusedText(*refusal));
    try {
      Completed completed = complete(run, task.agent(), key + "-again", *chat, {});
      if (!completed.error.empty()) return failedReport(failure);
      takeAnswer(std::move(completed), report);
    } catch (const OutOfBudget&) {
      return failedReport(failure);
    }
  }
  return report;
}

Report withMessagesHeard(Run& run, const Task& task, const EvidenceLog& evidence, Report report) {
  for (int round = 1; report.status == Status::done; ++round) {
    run.inbox().collect();
    if (!run.inbox().hasUnheard()) break;
    Chat chat = chatWithEvidence(task, evidence);
    chat.transcript.addAssistant(*report.answer);
    const std::string key = fmt::format("late-{}", round);
    try {
      Completed completed = complete(run, task.agent(), key, chat, {});
      if (!completed.error.empty()) return failedReport({ErrorKind::model, completed.error});
      takeAnswer(std::move(completed), report);
    } catch (const OutOfBudget& out) {
      report.status = Status::limit;
      report.error = limitFailure(out.limit);
      break;
    }
    report = withAnswerReviewed(run, task, evidence, std::move(report), key + "-answer");
  }
  return report;
}

}  // namespace mortise::run
