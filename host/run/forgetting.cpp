#include "run/forgetting.hpp"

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

/// The numbers of runs, by their scope and conversation.
using TurnNumbers = std::map<std::pair<std::string, std::string>, std::set<std::int64_t>>;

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
    if (entry.kind != journal::Summary::entry_kind && entry.kind != journal::Reply::entry_kind)
      continue;
    Record record = journal::toRecord(entry);
    if (eraseRecap(record.entry)) store.redact(id, position, journal::toStored(record).body);
  }
}

void eraseNowOrAtEnd(store::Store& store, const store::RunRecord& turn) {
  if (!reportOf(turn).ended()) {
    store.setNote({turn.scope, erasure_notes}, turn.id, "true");
    // It may have ended just before the note was there.
    const auto again = store.list({.id = turn.id}, 1, store::Detail::brief);
    if (again.empty() || !reportOf(again.front()).ended()) return;
  }
  eraseRecaps(store, turn.id);
}

TurnNumbers turnsToForget(store::Store& store, const store::RunFilter& filter) {
  TurnNumbers turns;
  if (filter == store::RunFilter{.scope = filter.scope}) return turns;  // no later turn is left
  store::forEachRun(store, filter, store::Detail::none, [&](const store::RunRecord& run) {
    if (run.conversation.empty() || run.status == store::Status::running) return;
    turns[{run.scope, run.conversation}].insert(run.number);
  });
  return turns;
}

}  // namespace

store::Forgotten forgetRuns(store::Store& store, const store::RunFilter& filter,
                            const std::stop_token& hurry) {
  // The runs go last, so that after a failure a second try still finds their conversations.
  for (const auto& [name, numbers] : turnsToForget(store, filter)) {
    store::forEachRun(store, {.scope = name.first, .conversation = name.second},
                      store::Detail::brief, [&, &gone = numbers](const store::RunRecord& turn) {
                        if (turn.number > *gone.begin() && !gone.contains(turn.number))
                          eraseNowOrAtEnd(store, turn);
                      });
  }
  return store.forget(filter, hurry);
}

void finishForgetting(store::Store& store, const std::string& scope, const std::string& id) try {
  const store::NoteSpace space{scope, erasure_notes};
  if (!store.note(space, id)) return;
  eraseRecaps(store, id);
  store.setNote(space, id, std::nullopt);
  store.forget({.number_below = 0});  // which matches no run, but removes the traces
} catch (const Error& error) {
  logAt(LogLevel::warning, "run {} may hold a summary of a forgotten turn; forget it too: {}", id,
        error.what());
}

}  // namespace mortise::run
