#include "run/supervisor/setbacks.hpp"

#include <algorithm>
#include <ranges>

#include "journal/journal.hpp"

namespace mortise::run {

Duration Setbacks::outageSoFar() const {
  return outages == 0 ? Duration() : store::now() - first_outage;
}

Duration Setbacks::restLeft() const {
  if (outages == 0) return {};
  const std::chrono::seconds rest(std::min(1 << std::min(outages - 1, 6), 60));
  return std::max<Duration>(last_outage + rest - store::now(), Duration());
}

// An intent is no step: a tool that crashes its host leaves one every time.
bool isStep(const store::Entry& entry) {
  return entry.kind != journal::Pickup::entry_kind && entry.kind != journal::Handover::entry_kind &&
         entry.kind != journal::Intent::entry_kind;
}

Setbacks setbacksIn(std::span<const store::Entry> entries) {
  Setbacks setbacks;
  bool is_picked_up = false;
  const auto after_last_step = std::ranges::find_if(std::views::reverse(entries), isStep).base();
  for (const store::Entry& entry : std::span(after_last_step, entries.end())) {
    const journal::Record record = journal::toRecord(entry);
    setbacks.in_call |= record.as<journal::Intent>() != nullptr;
    if (record.as<journal::Pickup>()) {
      ++setbacks.crashes;
      is_picked_up = true;
    }
    const auto* handover = record.as<journal::Handover>();
    if (!handover) continue;
    if (std::exchange(is_picked_up, false)) --setbacks.crashes;
    if (!handover->outage) continue;
    if (++setbacks.outages == 1) setbacks.first_outage = entry.time;
    setbacks.last_outage = entry.time;
  }
  return setbacks;
}

}  // namespace mortise::run
