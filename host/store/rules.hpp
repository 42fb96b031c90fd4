// What every kind of store decides in the same way, and in the same words.
#pragma once

#include "base/error.hpp"
#include "store/store.hpp"

namespace mortise::store {

/// It sorts just before the space, so all that `ofUser` makes of a name lie between that name and
/// the same with a space after it.
inline constexpr char user_separator = '\x1f';

/// Whether the filter has a scope and nothing else.
bool isWholeScope(const RunFilter& filter);

/// What a release with `status` leaves: a run with no owner cannot be `running`.
Status statusAfterRelease(Status status);

/// Throws what Store::claim promises, unless the run may be claimed. `seen` is the record that the
/// caller read, and `current` is the record now, or null if the run is gone.
void checkClaimable(const RunRecord& seen, const RunRecord* current);

/// Whether nobody has claimed or released the run between the two readings.
bool isAsSeen(const RunRecord& seen, const RunRecord& current);

/// Milliseconds since 1970, as the databases hold a time.
std::int64_t storedTime(Time time);

/// `most`, capped to fit a database's signed integer.
std::int64_t limitOf(std::size_t most);

/// The least text that sorts after all that start with `prefix`; empty if there is none.
std::string endOfPrefix(std::string prefix);

/// The row of a query that gives at most one.
template <typename Item>
std::optional<Item> firstOf(std::vector<Item> items) {
  if (items.empty()) return std::nullopt;
  return std::move(items.front());
}

Error idTaken(const std::string& id);
Error claimLost(const std::string& id);

}  // namespace mortise::store
