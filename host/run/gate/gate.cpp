#include "run/gate/gate.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "agent/tool_policy.hpp"
#include "base/concurrency/threads.hpp"
#include "run/policy/learning.hpp"
#include "run/record_json.hpp"

namespace mortise::run {
namespace {

using Phase = CallState::Phase;

/// Throws if the journal's `first` entry is about another call than `request`.
void checkSameCall(const Record& first, const CallRequest& request) {
  const journal::CallHeader& header = *journal::callHeaderOf(first.entry);
  const std::string asked = header.asked.value_or(writeJson(header.arguments));
  if (model::withoutNamespace(header.tool) == model::withoutNamespace(request.name)) {
    if (asked == mendUtf8(request.arguments)) return;
    const auto was = tryParseJson(asked);
    const auto now = tryParseJson(request.arguments);
    if (was && now && sameJson(*was, *now)) return;
  }
  journal::diverge(first.key, fmt::format("{}({})", header.tool, shorten(asked, 200)),
                   fmt::format("{}({})", request.name, shorten(request.arguments, 200)));
}

/// Whether two calls that follow each other may be under way at once. The caller of a run gets
/// external calls in their order, and keeps to it itself.
bool goTogether(const Call& left, const Call& right) {
  const auto reads = [](const Call& call) {
    return !call.tool || (call.onlyReads() && call.tool->kind != agent::ToolKind::routine);
  };
  const auto external = [](const Call& call) {
    return call.tool && call.tool->kind == agent::ToolKind::external;
  };
  return (reads(left) && reads(right)) || (external(left) && external(right));
}

}  // namespace

bool allRefused(std::span<const Call> calls) {
  return !calls.empty() && std::ranges::all_of(calls, [](const Call& call) {
    return call.state.phase == Phase::finished && !call.state.admitted;
  });
}

std::vector<Call> Gate::pass(const std::string& key, const agent::Offer& offer,
                             std::span<const CallRequest> requests, Author author,
                             Exposure& exposure) {
  std::vector<Call> calls;
  calls.reserve(requests.size());
  for (const CallRequest& request : requests) {
    recall(calls.emplace_back(Call{.key = journal::itemKey(key, calls.size()),
                                   .request = &request,
                                   .offer = &offer,
                                   .exposure = &exposure,
                                   .author = author}));
  }
  revisitAgents(calls);

  const auto open = std::ranges::find_if(
      calls, [](const Call& call) { return call.state.phase != Phase::finished; });
  if (open != calls.end()) {
    run_.goLive(open->key, open->request->name);
    reconsider(calls);
    admit(calls, author);
    try {
      withdrawSuperseded(calls);
      pauseIfWaiting(calls);
      runInOrder(calls);
    } catch (const Paused&) {
      // The report of the pause says why, also where it is an inner agent that waits.
      for (const Call& call : calls) {
        addSources(exposure,
                   call.waits_within ? listSources(call.within) : call.state.result.exposed_by);
      }
      throw;
    }
  }

  for (Call& call : calls) restoreValue(call);
  learnFrom(calls, exposure);
  return calls;
}

/// Feeds the checks for loops and for made-up values. It uses only what the journal has, so a
/// resumed run comes to the same verdicts.
void Gate::learnFrom(std::span<const Call> calls, Exposure& exposure) {
  const bool was_exposed = !exposure.empty();
  std::vector<const CallState*> ran;
  for (const Call& call : calls) {
    if (call.state.result.ran && call.author != Author::strategy) ran.push_back(&call.state);
    if (call.tool && call.tool->delegates() && call.state.result.ran && call.state.result.failed)
      run_.attempts().addFailedAgent(call.key);
    addSources(exposure, learnFromCall(run_, {run_.handle()->id(), call.key, call.state}, call.tool,
                                       was_exposed, call.tool_today.get()));
  }
  repeats_.add(ran);
  for (const Call& call : calls) {
    if (!call.tool || call.state.admitted) continue;
    run_.grounding().noteInvalid(*call.tool,
                                 readArguments(bindings_, *call.tool, call.request->arguments));
  }
}

/// Finds the call's tool, and brings its state up to what the journal has.
void Gate::recall(Call& call) {
  const std::string& name = call.request->name;
  const bool repair = bindings_.agent()->manifest().repair;
  call.tool = call.offer->find(repair ? model::withoutNamespace(name) : name);
  const auto records = run_.journal().recall(call.key, journal::CallHeader::effect);
  if (!records.empty()) checkSameCall(*records.front(), *call.request);
  for (const Record* record : records) call.state.apply(record->entry);
  if (!call.tool) return;

  run_.addUsed(call.tool->instance);
  if (run_.edited()) {
    call.tool_today =
        std::make_unique<const agent::Tool>(agent::underPolicyOf(*run_.edited(), *call.tool));
  }
}

/// `pending` has all but the call's id, tool and arguments.
journal::Wait Gate::waitFor(const Call& call, Pending pending, Json asker_state) const {
  const CallState& state = call.state;
  pending.id = state.waits == 0 ? call.key : fmt::format("{}-{}", call.key, state.waits + 1);
  pending.tool = call.tool ? call.tool->name() : state.tool;
  pending.arguments = state.arguments;
  if (call.tool) {
    // A person sees the defaults that a server will apply, too.
    types::fillDefaults(*call.tool->signature.parameters, pending.arguments);
    pending.arguments = bindings_.shown(*call.tool, std::move(pending.arguments));
  }
  if (pending.kind == PendingKind::approval) {
    const std::optional<Duration> expiry = bindings_.expiryOf(call.limited());
    if (expiry) pending.expires = isoTime(store::now() + *expiry);
  }
  const bool over_quota = call.over_quota && pending.kind == PendingKind::approval;
  return {.pending = std::move(pending), .state = std::move(asker_state), .over_quota = over_quota};
}

void Gate::withdrawSuperseded(std::span<Call> calls) {
  const std::size_t messages = run_.inbox().collect();
  if (messages == 0) return;
  for (Call& call : calls) {
    if (call.isSupersededBy(messages)) finish(call, CallOutcome::superseded());
  }
}

void Gate::pauseIfWaiting(std::span<const Call> calls) {
  bool waiting = false;
  for (const Call& call : calls) {
    waiting |= call.waits_within;
    if (call.state.phase != Phase::waiting) continue;
    run_.addPending(call.state.pending);
    waiting = true;
  }
  if (waiting) throw Paused();
}

void Gate::runInOrder(std::span<Call> calls) {
  std::vector<Call*> group;
  const auto run_group = [&] {
    runTogether(group.size(), [&](std::size_t index) { settle(*group[index]); });
    group.clear();
    withdrawSuperseded(calls);
    // A later call may depend on one that now waits, so it must not overtake it.
    pauseIfWaiting(calls);
  };
  for (Call& call : calls) {
    if (call.state.phase == Phase::finished) continue;
    if (!group.empty() && !goTogether(*group.back(), call)) run_group();
    if (call.state.phase != Phase::finished) group.push_back(&call);  // unless that withdrew it
  }
  run_group();
}

}  // namespace mortise::run
