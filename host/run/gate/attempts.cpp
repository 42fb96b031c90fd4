#include "run/gate/attempts.hpp"

#include <algorithm>
#include <ranges>

#include "journal/tree.hpp"

namespace mortise::run {
namespace {

bool mayHaveWorked(const CallState& call) {
  if (call.phase != CallState::Phase::finished) return call.may_have_run;
  return call.result.ran && (!call.result.failed || call.result.unknown);
}

}  // namespace

void Attempts::begin(std::string effect_key) {
  const std::scoped_lock lock(mutex_);
  readJournalOnce();
  beginnings_.insert(std::move(effect_key));
}

void Attempts::addFailedAgent(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  readJournalOnce();
  failed_agents_.insert(key + '/');
}

/// Most runs make one attempt, so only a second makes the journal worth reading.
void Attempts::readJournalOnce() {
  if (!beginnings_.empty() || !failed_agents_.empty()) return;
  std::vector<KeyedCall> recorded = journal::callsIn(records_);
  writes_.insert(writes_.begin(), std::move_iterator(recorded.begin()),
                 std::move_iterator(recorded.end()));
}

bool Attempts::any() const {
  const std::scoped_lock lock(mutex_);
  return !beginnings_.empty() || !failed_agents_.empty() || !of_other_turns_.empty();
}

void Attempts::addWrite(const std::string& key, const CallState& call) {
  const std::scoped_lock lock(mutex_);
  writes_.push_back({key, call});
}

std::optional<Attempts::Earlier> Attempts::find(const std::string& key,
                                                const journal::CallHeader& call,
                                                const IsSame& is_same, bool one_each) const {
  const std::scoped_lock lock(mutex_);
  bool overtaken = false;
  std::vector<std::pair<const CallState*, bool>> found;  // the latest first, and whether overtaken
  std::size_t used = 0;
  for (const auto& [earlier_key, earlier] : std::views::reverse(writes_)) {
    if (earlier.phase != CallState::Phase::finished || earlier.tool != call.tool) continue;
    if (earlier.result.reason == journal::Refusal::repeated) {
      used += !separates(earlier_key, key) && is_same(earlier.arguments) ? 1 : 0;
    } else if (mayHaveWorked(earlier) && !is_same(earlier.arguments)) {
      overtaken = true;
    } else if (mayHaveWorked(earlier) && separates(earlier_key, key)) {
      found.emplace_back(&earlier, overtaken);
    }
  }
  if (found.size() <= (one_each ? used : 0)) return std::nullopt;
  const auto [earlier, is_overtaken] = one_each ? found[found.size() - 1 - used] : found.front();
  return Earlier{earlier->result, is_overtaken, earlier->agent != call.agent};
}

void Attempts::addOtherTurn(const std::vector<KeyedCall>& calls) {
  const std::scoped_lock lock(mutex_);
  std::ranges::copy_if(calls, std::back_inserter(of_other_turns_),
                       [](const KeyedCall& call) { return mayHaveWorked(call.state); });
}

bool Attempts::isInOtherTurn(const journal::CallHeader& call, const IsSame& is_same) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(of_other_turns_, [&](const KeyedCall& other) {
    return other.state.tool == call.tool && is_same(other.state.arguments);
  });
}

/// Whether the earlier call is a failed agent's, or a strategy above both began an attempt between
/// them.
bool Attempts::separates(const std::string& earlier_key, const std::string& key) const {
  const auto is_its_agent = [&](const std::string& agent) {
    return earlier_key.starts_with(agent);
  };
  return std::ranges::any_of(failed_agents_, is_its_agent) ||
         std::ranges::any_of(beginnings_, [&](const std::string& beginning) {
           const std::string_view sub_run =
               std::string_view(beginning).substr(0, beginning.rfind('/') + 1);
           return earlier_key.starts_with(sub_run) && key.starts_with(sub_run) &&
                  journal::keyPrecedes(earlier_key, beginning) &&
                  journal::keyPrecedes(beginning, key);
         });
}

}  // namespace mortise::run
