// Entries with their keys, to and from the store.
#pragma once

#include <string>
#include <vector>

#include "journal/entries.hpp"
#include "store/store.hpp"

namespace mortise::journal {

struct Record {
  std::string key;
  Entry entry;
  store::Time time;
  Duration time_used{};            ///< by the run so far; recorded only if that has a limit on time
  std::vector<store::Blob> blobs;  ///< to be stored with it

  /// Null if the entry is of another kind.
  template <typename Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&entry);
  }
};

/// Of an Entry, or of any variant whose alternatives have an `entry_kind`.
std::string_view kindOf(const auto& entry) {
  return std::visit([](const auto& held) { return held.entry_kind; }, entry);
}

/// The effect that makes such an entry.
std::string_view effectOf(const Entry& entry);

/// Null unless the entry is of a call.
const CallHeader* callHeaderOf(const Entry& entry);

store::Entry toStored(const Record& record);

// These throw an Error of kind `store` for an entry that is damaged.
Json bodyOf(const store::Entry& stored);
Record toRecord(const store::Entry& stored);

/// With `effects`, it reads only the entries of those effects or kinds, and does not pay for
/// parsing the rest.
std::vector<Record> readRecords(store::Store& store, const std::string& run,
                                std::initializer_list<std::string_view> effects = {});

}  // namespace mortise::journal
