#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "store/sqlite/committer.hpp"

namespace mortise::store::sqlite {

/// Removes what deleted rows have left in the files. SQLite zeroes the rows, and the scrubber their
/// copies, so mostly that takes only emptying the log. A file that has pages which were not
/// scrubbed, as one of format 1 has, is rebuilt first.
///
/// Either blocks every write. So overlapping calls share one wipe, and each is followed by a pause
/// many times its length: however often runs are forgotten, other work gets most of the time.
class Wiper {
 public:
  explicit Wiper(Committer& committer) : committer_(committer) {}

  /// Returns when nothing is left of what was deleted before the call, or throws an Error that says
  /// that traces may remain. `hurry` cuts short the pause before the wipe. Any number of threads
  /// may call it.
  void wipe(const std::stop_token& hurry);

 private:
  void wipeNow(Connection& db);

  Committer& committer_;

  std::mutex mutex_;  // guards all below, and is held while wiping
  std::condition_variable_any wiped_;
  Clock::time_point clean_as_of_;  // when the last wipe that succeeded began
  Clock::time_point pause_ends_at_;
};

}  // namespace mortise::store::sqlite
