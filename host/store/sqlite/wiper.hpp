#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "store/sqlite/committer.hpp"

namespace mortise::store::sqlite {

/// Removes what deleted rows have left in the files. Zeroing them (secure_delete) is not enough:
/// when SQLite moves a row to another page it may leave a copy, and only a rebuild finds those.
///
/// A rebuild (VACUUM) blocks every write. So overlapping calls share one, and each is followed by a
/// pause many times its length: however often runs are forgotten, other work gets most of the time.
class Wiper {
 public:
  explicit Wiper(Committer& committer) : committer_(committer) {}

  /// Returns when nothing is left of what was deleted before the call, or throws an Error that says
  /// that traces may remain. `hurry` cuts short the pause before the rebuild. Any number of threads
  /// may call it.
  void wipe(const std::stop_token& hurry);

 private:
  void rebuild(Connection& db);

  Committer& committer_;

  std::mutex mutex_;  // guards all below, and is held while rebuilding
  std::condition_variable_any rebuilt_;
  Clock::time_point clean_as_of_;  // when the last rebuild that succeeded began
  Clock::time_point pause_ends_at_;
};

}  // namespace mortise::store::sqlite
