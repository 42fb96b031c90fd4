#include "run/effects/selection.hpp"

#include <algorithm>

#include "run/messages.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_found = 5;

/// So many of a new turn's best tools must be on offer, or else the choice is made again.
constexpr std::size_t max_leaders = 3;

/// Half of the places that are not pinned, so that what is new leaves room for what is in use.
std::size_t halfTheRoom(const agent::Agent& agent, const agent::Offer& pool) {
  const auto pinned = std::ranges::count(pool.tools(), true, &agent::Tool::pinned);
  const std::int64_t room = agent.manifest().limits.tools_offered - pinned;
  return static_cast<std::size_t>(std::max<std::int64_t>(room / 2, 1));
}

std::vector<std::string> firstOf(std::vector<std::string> names, std::size_t count) {
  names.resize(std::min(names.size(), count));
  return names;
}

/// As the conversation's latest turn left it.
agent::Shortlist earlierShortlist(const Conversation& conversation) {
  if (conversation.empty()) return {};
  agent::Shortlist shortlist(conversation.back()->selected);
  for (const KeyedCall& call : conversation.back()->calls) {
    if (call.state.agent.empty()) followCall(call.state, shortlist);
  }
  return shortlist;
}

}  // namespace

bool mayNeedSelection(const Task& task) {
  const manifest::Limits& limits = task.agent().manifest().limits;
  return limits.when_over == manifest::WhenOver::select &&
         std::ssize(task.tools->tools()) >= limits.tools_offered;
}

std::vector<std::string> selectFor(const Task& task, const Cancellation& cancellation) {
  const agent::Agent& agent = task.agent();
  const std::size_t limit = agent.maxOffered();
  agent::Shortlist fresh(agent.toolIndex().rank(*task.tools, task.text, limit, cancellation));
  agent::Shortlist earlier = earlierShortlist(*task.conversation);
  if (earlier.wanted().empty()) return fresh.wanted();

  const std::size_t few = std::min(max_leaders, halfTheRoom(agent, *task.tools));
  const std::vector<std::string> leaders = firstOf(fresh.wanted(), few);
  const agent::Offer& offered = earlier.choose(*task.tools, limit);
  const auto on_offer = [&](const std::string& name) { return offered.find(name) != nullptr; };
  if (std::ranges::all_of(leaders, on_offer)) {
    earlier.favour(leaders);
    return firstOf(earlier.wanted(), limit);
  }
  fresh.favour(firstOf(earlier.wanted(), few));
  fresh.favour(leaders);
  return firstOf(fresh.wanted(), limit);
}

void followCall(const CallState& call, agent::Shortlist& shortlist) {
  if (!call.admitted) return;
  if (call.tool == agent::finderTool().name()) {
    shortlist.favour(call.result.found);
  } else {
    shortlist.favour({call.tool});
  }
}

CallOutcome findTools(const agent::Agent& agent, const agent::Offer& offer, std::string_view query,
                      const Cancellation& cancellation) {
  const agent::Offer& pool = offer.whole();
  const std::size_t top = std::min(max_found, halfTheRoom(agent, pool));
  std::vector<std::string> found = agent.toolIndex().rank(pool, query, top, cancellation);
  Json text(messages::foundTools(found, pool));
  return {.ran = Ran::yes, .value = std::move(text), .found = std::move(found)};
}

}  // namespace mortise::run
