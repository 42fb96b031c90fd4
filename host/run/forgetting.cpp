#include "run/forgetting.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <variant>
#include <vector>

#include "base/log.hpp"
#include "run/report.hpp"

namespace mortise::run {
namespace {

/// A note under a run's id says that a turn before it was forgotten while it was under way.
constexpr const char* erasure_notes = "(summaries)";

struct Cut {
  std::set<std::int64_t> gone;  ///< the numbers of the turns that are to be forgotten
  std::int64_t latest_seen = 0;
};

/// By scope and conversation.
using Cuts = std::map<std::pair<std::string, std::string>, Cut>;

/// Returns false if the entry has nothing of earlier turns. Each summary builds on the one before
/// it, so any may have. An inner agent does not see the conversation.
bool eraseRecap(journal::Entry& entry) {
  if (auto* summary = std::get_if<journal::Summary>(&entry)) {
    if (!summary->agent.empty() || summary->text.empty()) return false;
    summary->text.clear();
    summary->turns.clear();
    summary->error = "it was erased when an earlier turn was forgotten";
    return true;
  }
  auto* reply = std::get_if<journal::Reply>(&entry);
  if (!reply || !reply->agent.empty() || !reply->adjustments.trim) return false;
  model::Trim& trim = *reply->adjustments.trim;
  if (trim.summary.empty() && trim.ledger.empty()) return false;
  trim.summary = trim.ledger = "";
  return true;
}

void eraseRecaps(store::Store& store, const std::string& id) {
  const std::vector<store::Entry> entries = store.entries(id);
  for (std::size_t position = 0; position < entries.size(); ++position) {
    const store::Entry& entry = entries[position];
    const bool may_have_trim = entry.kind == journal::Reply::entry_kind &&
                               entry.body.find(R"("trim")") != std::string::npos;
    if (entry.kind != journal::Summary::entry_kind && !may_have_trim) continue;
    Record record = journal::toRecord(entry);
    if (eraseRecap(record.entry)) store.redact(id, position, journal::toStored(record).body);
  }
}

void eraseNowOrAtEnd(store::Store& store, const store::RunRecord& turn) {
  if (!reportOf(turn).ended()) {
    store.setNote({turn.scope, erasure_notes}, turn.id, "true");
    // It may have ended just before the note was there.
    const auto again = store.list({.id = turn.id}, 1, store::Detail::brief);
    if (!again.empty() && !reportOf(again.front()).ended()) return;
    store.setNote({turn.scope, erasure_notes}, turn.id, std::nullopt);
  }
  eraseRecaps(store, turn.id);
}

Cuts cutsFor(store::Store& store, const store::RunFilter& filter) {
  Cuts cuts;
  if (filter == store::RunFilter{.scope = filter.scope}) return cuts;  // no later turn is left
  store::forEachRun(store, filter, store::Detail::none, [&](const store::RunRecord& run) {
    if (run.conversation.empty() || run.status == store::Status::running) return;
    cuts[{run.scope, run.conversation}].gone.insert(run.number);
  });
  return cuts;
}

/// Of the turns that an earlier call has not seen. Gives whether there were any.
bool eraseInLaterTurns(store::Store& store, Cuts& cuts, const std::stop_token& hurry) {
  bool found_any = false;
  for (auto& [name, each] : cuts) {
    Cut& cut = each;
    const std::int64_t after = std::max(cut.latest_seen, *cut.gone.begin());
    const auto erase = [&](const store::RunRecord& turn) {
      if (turn.number <= after || cut.gone.contains(turn.number) || hurry.stop_requested()) return;
      cut.latest_seen = std::max(cut.latest_seen, turn.number);
      eraseNowOrAtEnd(store, turn);
      found_any = true;
    };
    if (hurry.stop_requested()) break;
    store::forEachRun(store, {.scope = name.first, .conversation = name.second},
                      store::Detail::brief, erase);
  }
  return found_any;
}

void wipeTraces(store::Store& store, const std::stop_token& hurry = {}) {
  store.forget({.number_below = 0}, hurry);  // which matches no run
}

}  // namespace

store::Forgotten forgetRuns(store::Store& store, const store::RunFilter& filter,
                            const std::stop_token& hurry) {
  // The runs go last, so that after a failure or a stop the next try still finds their
  // conversations.
  Cuts cuts = cutsFor(store, filter);
  eraseInLaterTurns(store, cuts, hurry);
  if (!cuts.empty() && hurry.stop_requested()) return {};
  const store::Forgotten forgotten = store.forget(filter, hurry);
  // A turn that began meanwhile may have read those that are now gone.
  if (eraseInLaterTurns(store, cuts, {})) wipeTraces(store, hurry);
  return forgotten;
}

void finishForgetting(store::Store& store, const std::string& scope, const std::string& id) try {
  const store::NoteSpace space{scope, erasure_notes};
  if (!store.note(space, id)) return;
  eraseRecaps(store, id);
  store.setNote(space, id, std::nullopt);
  wipeTraces(store);
} catch (const Error& error) {
  logAt(LogLevel::warning, "run {} may hold a summary of a forgotten turn; forget it too: {}", id,
        error.what());
}

}  // namespace mortise::run
