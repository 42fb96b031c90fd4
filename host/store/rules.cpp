#include "store/rules.hpp"

#include <algorithm>
#include <limits>

namespace mortise::store {

bool isWholeScope(const RunFilter& filter) {
  return filter.scope && filter == RunFilter{.scope = filter.scope};
}

Status statusAfterRelease(Status status) {
  return status == Status::running ? Status::interrupted : status;
}

void checkClaimable(const RunRecord& seen, const RunRecord* current) {
  // Another number means that the run was forgotten, and its id used again.
  if (!current || current->number != seen.number) {
    throw Error(ErrorKind::not_found, "there is no run {}; it may have been forgotten", seen.id);
  }
  if (current->status == Status::running) {
    throw Error(ErrorKind::conflict, "run {} is still running; wait for it, or cancel it", seen.id);
  }
  // A release keeps the epoch, so only the status shows one. A change to `interrupted` does not
  // count: an owner that dies causes it too.
  const bool released = current->status != seen.status && current->status != Status::interrupted;
  if (released || current->epoch != seen.epoch) {
    throw Error(ErrorKind::conflict, "run {} has moved on meanwhile; its status is now {}", seen.id,
                nameOf(current->status));
  }
}

bool isAsSeen(const RunRecord& seen, const RunRecord& current) {
  return current.number == seen.number && current.epoch == seen.epoch &&
         current.status == seen.status;
}

std::int64_t storedTime(Time time) {
  return time.time_since_epoch().count();
}

std::int64_t limitOf(std::size_t most) {
  return static_cast<std::int64_t>(
      std::min<std::size_t>(most, std::numeric_limits<std::int64_t>::max()));
}

std::string endOfPrefix(std::string prefix) {
  while (prefix.ends_with('\xFF')) prefix.pop_back();
  if (!prefix.empty()) prefix.back() = static_cast<char>(prefix.back() + 1);
  return prefix;
}

Error idTaken(const std::string& id) {
  return Error(ErrorKind::conflict, "there is already a run {}", id);
}

Error claimLost(const std::string& id) {
  return Error(ErrorKind::conflict, "this host no longer owns run {}", id);
}

}  // namespace mortise::store
