#include "journal/journal.hpp"

#include "base/error.hpp"

namespace mortise::journal {

Journal::Journal(std::vector<Record> records) : records_(std::move(records)) {
  // No strategy asks for a pickup, so a replay would take one for a step that was skipped.
  std::erase_if(records_,
                [](const Record& record) { return record.as<Pickup>() || record.as<Handover>(); });
  for (const Record& record : records_) items_[record.key].records.push_back(&record);
}

std::span<const Record* const> Journal::recall(const std::string& key, std::string_view effect) {
  const auto found = items_.find(key);
  if (found == items_.end()) return {};
  Item& item = found->second;
  const std::string_view recorded = effectOf(item.records.front()->entry);
  if (recorded != effect)
    diverge(key, fmt::format("a `{}`", recorded), fmt::format("a `{}`", effect));
  item.recalled = true;
  return item.records;
}

bool Journal::endsWith(const Record& record) const {
  return std::all_of(&record + 1, records_.data() + records_.size(),
                     [](const Record& later) { return later.as<Message>() != nullptr; });
}

const Record* Journal::firstUnrecalled() const {
  for (const Record& record : records_) {
    if (!items_.at(record.key).recalled && !record.as<Message>()) return &record;
  }
  return nullptr;
}

void diverge(std::string_view key, std::string_view was, std::string_view now) {
  throw Error(ErrorKind::divergence,
              "the strategy diverges from the journal at {}: it was {}, and is now {}; use the "
              "version of the strategy that started the run",
              key, was, now);
}

}  // namespace mortise::journal
