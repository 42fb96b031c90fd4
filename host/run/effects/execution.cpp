#include "run/effects/execution.hpp"

#include <mortise/text.hpp>

#include "run/context/ledger.hpp"
#include "run/effects/answer.hpp"
#include "run/effects/frame.hpp"
#include "run/policy/learning.hpp"

namespace mortise::run {
namespace {

using store::Status;

Report answerTask(Run& run, const Task& task, EvidenceLog& evidence) {
  Answer answer = Frame(run, task, task.agent().strategy(), evidence).perform();
  if (answer.failure) {
    if (auto limit = run.budget().outOfCalls()) throw OutOfBudget{std::move(*limit)};
    return failedReport(std::move(*answer.failure));
  }
  const types::TypePtr& type = task.agent().manifest().output;
  Report report = type ? typedAnswer(run, task, *type, std::move(answer.text))
                       : Report{.status = Status::done, .answer = std::move(answer.text)};
  report.unconfirmed = answer.unconfirmed;
  if (const auto limit = run.budget().outOfCalls(); limit && report.status == Status::done) {
    report.status = Status::limit;
    report.error = limitFailure(*limit);
  }
  return report;
}

/// With their results, which an agent's caller has no handle to read.
std::vector<std::string> writesIn(const EvidenceLog& evidence) {
  std::vector<std::string> lines;
  for (const abi::Evidence& seen : evidence.items) {
    if (seen.wrote) lines.push_back(shorten(seen.origin, 200) + ": " + shorten(seen.text, 200));
  }
  return lines;
}

ShownAttachments attachmentsOf(Run& run, const agent::Agent& agent) {
  const Request& request = run.handle()->request();
  if (request.attachments.empty()) return {};
  const auto how =
      run.recordOnce<journal::Attached>(std::string(journal::Attached::entry_kind), [&] {
        return journal::Attached{run.handles().take(request.attachments.size()),
                                 bytesToShow(request.attachments, agent, run.cancellation())};
      });
  ShownAttachments attached = showAttachments(run.store(), request, how);
  learnFromAttachments(run, attached);
  return attached;
}

Report callOneTool(Run& run, const Task& task, Exposure& exposure) {
  const CallRequest request{run.handle()->request().tool, task.text};
  const std::vector<Call> calls =
      Gate(run, *task.bindings).pass("0", *task.tools, {&request, 1}, Author::caller, exposure);
  const journal::Result& result = calls.front().state.result;
  if (result.failed) return failedReport({ErrorKind::plugin, result.text});
  return {.status = Status::done,
          .answer = result.text,
          .output = result.json ? tryParseJson(result.text) : std::nullopt};
}

/// The input was reviewed before the run was stored. This puts the verdicts in the journal.
void checkInput(Run& run) {
  const std::vector<journal::PolicyVerdict>& verdicts = run.handle()->request().verdicts;
  if (verdicts.empty()) return;
  run.recordOnce<journal::Review>("input", [&] { return journal::Review{verdicts}; });
  if (const auto refusal = refusalIn(verdicts)) {
    throw Error(ErrorKind::policy, "the input was not taken, since {}", *refusal);
  }
}

Report perform(Run& run, Task task, EvidenceLog& evidence) {
  evidence.exposure = learnFromStart(run, *task.bindings, *task.conversation);
  checkInput(run);
  if (!run.handle()->request().tool.empty()) return callOneTool(run, task, evidence.exposure);
  const ShownAttachments attached = attachmentsOf(run, task.agent());
  task.attached = &attached;
  Report report;
  try {
    report = answerTask(run, task, evidence);
  } catch (OutOfBudget& out) {
    report = answerAtLimit(run, task, evidence, out);
  }
  return withMessagesHeard(run, task, evidence,
                           withAnswerReviewed(run, task, evidence, std::move(report)));
}

loader::Outcome performForCaller(Run& run, Task task, EvidenceLog& evidence) try {
  const journal::Review found = reviewOnce(run, task.bindings->ownPolicies(), task.keyOf("input"),
                                           {.value = Json(task.text)});
  if (auto refusal = refusalIn(found.verdicts)) {
    return loader::Outcome::failure(loader::Status::failed, std::move(*refusal));
  }
  if (found.value) task.text = toText(*found.value);

  const Report report = withAnswerReviewed(run, task, evidence, answerTask(run, task, evidence));
  if (!report.answer) {
    return loader::Outcome::failure(loader::Status::failed,
                                    report.error->message + listDeeds(writesIn(evidence), ""));
  }
  return loader::Outcome::ofJson(report.output.value_or(Json(*report.answer)));
} catch (const OutOfBudget& out) {
  std::string reason = limitFailure(out.limit).message + '.';
  if (!evidence.items.empty()) reason += ' ' + describeEvidence(evidence);
  return loader::Outcome::failure(loader::Status::failed, std::move(reason));
}

/// If the run failed on an answer that was stopped, its caller gets what there is of that.
void explainStop(const Run& run, Report& report) {
  const auto stopped = report.error ? run.stoppedBy(report.error->message) : std::nullopt;
  if (!stopped) return;
  if (stopped->reason == FinishReason::length)
    report = failedReport({ErrorKind::limit, stopped->message});
  report.finish_reason = stopped->reason;
  if (!stopped->text.empty()) report.answer = stopped->text;
}

}  // namespace

Report execute(Run& run, const Bindings& bindings, const std::function<Conversation()>& earlier) {
  Report report;
  EvidenceLog evidence;
  try {
    const Conversation conversation = earlier();
    report =
        perform(run, Task::whole(bindings, conversation, run.handle()->request().input), evidence);
  } catch (const Paused&) {
    report = {.status = Status::paused, .pending = run.pending()};
  } catch (const Error& error) {
    const Error reason = run.reasonFor(error);
    report = failedReport({reason.kind(), reason.what()});
  } catch (const std::exception& error) {
    report = failedReport({ErrorKind::internal, error.what()});
  }
  explainStop(run, report);
  if (report.finish_reason && anySees(bindings.policies(), Stage::answer)) report.answer.reset();
  report.exposed_by = listSources(evidence.exposure);
  report.files = run.files().list();
  report.run = run.handle()->id();
  report.usage = run.budget().usage();
  return report;
}

loader::Outcome delegate(Run& run, const Bindings& bindings, const std::string& key,
                         std::string text, Exposure& exposure) {
  const Conversation no_conversation;
  Task task = Task::whole(bindings, no_conversation, std::move(text));
  task.key = key;
  // The task is not added, since a model wrote it.
  run.grounds().add(Origin::setup, bindings.instructions());
  EvidenceLog evidence{.exposure = exposure};
  const std::shared_ptr<void> handing_back(
      nullptr, [&](void* /*none*/) { exposure = std::move(evidence.exposure); });
  return performForCaller(run, std::move(task), evidence);
}

}  // namespace mortise::run
