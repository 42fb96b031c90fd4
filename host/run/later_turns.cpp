#include "run/later_turns.hpp"

#include <cstddef>
#include <ranges>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "run/request.hpp"
#include "run/stored_forms.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_later_turns_shown = 5;

}  // namespace

LaterTurns::LaterTurns(store::Store& store, const store::RunRecord& run) {
  if (run.conversation.empty()) return;
  const auto newest_first = store.list({.scope = run.scope, .conversation = run.conversation},
                                       max_later_turns_shown, store::Detail::brief);
  for (const store::RunRecord& turn : std::views::reverse(newest_first)) {
    if (turn.number <= run.number) continue;
    latest_ = turn.number;
    inputs_.push_back(briefOf(requestOf(turn).input));
  }
}

void LaterTurns::showIn(Pending& pending) const {
  if (empty()) return;
  pending.id += fmt::format("@{}", latest_);
  pending.later_turns = inputs_;
}

void LaterTurns::checkSeen(const std::string& id, Pending pending) const {
  showIn(pending);
  if (empty() || id == pending.id) return;
  throw Error(ErrorKind::conflict,
              "the conversation has gone on since {} began to wait, and the user last said {}; if "
              "the decision still holds, give it with the id {}",
              pending.tool, writeJson(Json(shorten(inputs_.back(), 200))), pending.id);
}

Report currentReport(store::Store& store, const store::RunRecord& record) {
  Report report = reportOf(record);
  if (report.pending.empty()) return report;
  const LaterTurns later(store, record);
  for (Pending& pending : report.pending) later.showIn(pending);
  return report;
}

}  // namespace mortise::run
