#include "run/gate/repeats.hpp"

#include <algorithm>
#include <functional>

#include "model/transcript/step.hpp"

namespace mortise::run {
namespace {

std::size_t resultHash(const CallState& call) {
  const journal::Result& result = call.result;
  // The mark at the end of a cut result has a new handle each time.
  const std::size_t mark =
      result.size != 0 ? model::truncationMark(result.handle, result.size).size() : 0;
  const std::string_view text(result.text.data(),
                              result.text.size() - std::min(mark, result.text.size()));
  return std::hash<std::string_view>()(text) ^ result.size;
}

}  // namespace

std::int64_t Repeats::count(std::string_view tool, const Json& arguments) const {
  const std::size_t at = find(tool, arguments);
  return at == streaks_.size() ? 0 : streaks_[at].count;
}

void Repeats::add(const std::vector<const CallState*>& step) {
  const bool nothing_new = std::ranges::all_of(step, [&](const CallState* call) {
    const std::size_t at = find(call->tool, call->arguments);
    return at < streaks_.size() && streaks_[at].result == resultHash(*call);
  });
  if (!nothing_new) streaks_.clear();

  for (const CallState* call : step) {
    const std::size_t at = find(call->tool, call->arguments);
    if (at == streaks_.size()) streaks_.push_back({call->tool, call->arguments});
    Streak& streak = streaks_[at];
    const std::size_t result = resultHash(*call);
    streak.count = streak.result == result ? streak.count + 1 : 1;
    streak.result = result;
  }
}

std::size_t Repeats::find(std::string_view tool, const Json& arguments) const {
  const auto found = std::ranges::find_if(streaks_, [&](const Streak& streak) {
    return streak.tool == tool && sameJson(streak.arguments, arguments);
  });
  return static_cast<std::size_t>(found - streaks_.begin());
}

}  // namespace mortise::run
