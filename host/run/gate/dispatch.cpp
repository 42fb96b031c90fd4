#include "run/gate/dispatch.hpp"

#include "base/log.hpp"
#include "loader/masking.hpp"
#include "net/retry.hpp"
#include "run/services/services.hpp"

namespace mortise::run {
namespace {

constexpr int max_tries = 3;
constexpr std::chrono::seconds time_to_hear_of_end{5};
constexpr std::chrono::minutes patience_with_notice{10};

loader::Outcome tryOnce(const std::shared_ptr<RunHandle>& run, const agent::AgentPtr& agent,
                        const Dispatch& work, const Cancellation& outer) {
  loader::CallPermit permit = work.instance.acquirePermit(
      {run->request().scope, work.timeout, work.patience.value_or(work.timeout), work.overlaps},
      outer);
  if (!permit) return loader::Outcome::failure(loader::Status::busy, permit.refusal());
  outer.check();
  if (work.before_start) work.before_start();

  const Cancellation cancellation = outer.within(work.timeout);
  auto services = std::make_shared<CallServices>(Caller{run, agent, work.instance.name(), work.key,
                                                        cancellation, work.safe_to_repeat,
                                                        work.withholds_progress});
  loader::Outcome outcome =
      work.instance.call(std::move(permit), work.operation, work.json, services, cancellation);
  const bool failed =
      outcome.status == loader::Status::failed || outcome.status == loader::Status::transient;
  if (failed && services->isInDoubt()) {
    outcome = loader::Outcome::failure(
        loader::Status::lost,
        "failed after a request that may have taken effect: " + outcome.text());
  }
  // A call that gave up because it was told to has not said what it did, any more than one that
  // hung.
  if (outcome.ok() || !cancellation.requested()) {
    return loader::masked(std::move(outcome), run->secrets());
  }
  outer.check();
  return loader::Outcome::failure(loader::Status::lost,
                                  "timed out after " + formatDuration(work.timeout));
}

}  // namespace

loader::Outcome dispatch(Run& run, const agent::AgentPtr& agent, const Dispatch& work) {
  bool in_doubt = false;  // a later try's refusal says nothing of an earlier try
  for (int tries = 1;; ++tries) {
    auto outcome = tryOnce(run.handle(), agent, work, run.cancellation());
    if (!outcome.ok()) {
      in_doubt = in_doubt || outcome.in_doubt;
      outcome.in_doubt = in_doubt;
    }
    if (outcome.status == loader::Status::fatal) {
      throw Error(ErrorKind::plugin, "{}: {}", work.instance.name(), outcome.text());
    }
    const bool transient = outcome.status == loader::Status::transient;
    if (!transient || !work.safe_to_repeat || tries == max_tries) return outcome;
    run.cancellation().sleep(*net::retryDelay(tries));
  }
}

loader::Outcome dispatchAlone(const std::shared_ptr<RunHandle>& run, const agent::AgentPtr& agent,
                              const Dispatch& work) {
  return tryOnce(run, agent, work, {});
}

void announceEnd(Run& run, const agent::AgentPtr& agent, store::Status status) {
  for (const auto& instance : run.used()) {
    const auto announce = [instance, agent, handle = run.handle(), status] {
      const JsonObject input{{"run", handle->id()}, {"status", nameOf(status)}};
      const Dispatch work{.instance = *instance,
                          .operation = "ended",
                          .json = writeJson(input),
                          .key = "ended",
                          .timeout = time_to_hear_of_end,
                          .patience = patience_with_notice};
      const loader::Outcome outcome = dispatchAlone(handle, agent, work);
      if (outcome.status == loader::Status::unsupported) instance->hears_ended = false;
      if (outcome.status == loader::Status::busy) {
        logAt(LogLevel::warning, "{} was too busy to hear that a run ended", instance->name());
      }
    };
    instance->doWhenFree(run.handle()->request().scope, announce);
  }
}

}  // namespace mortise::run
