#include "store/sqlite/wiper.hpp"

namespace mortise::store::sqlite {
namespace {

/// So rebuilds take at most a twentieth of the time.
constexpr int rest_per_rebuild = 19;

/// Writers wait while the log waits for readers, so it does not wait long.
constexpr Duration longest_wait_for_readers{2000};

}  // namespace

void Wiper::wipe(const std::stop_token& hurry) {
  const Clock::time_point asked = Clock::now();
  std::unique_lock lock(mutex_);
  const Clock::time_point turn = rested_at_;
  if (rebuilt_.wait_until(lock, hurry, turn, [&] { return clean_as_of_ > asked; })) return;
  try {
    committer_.use([this](Connection& db) { rebuild(db); });
  } catch (const Error& error) {
    throw Error(ErrorKind::store,
                "the runs are deleted, but traces of them may remain on disk until a later forget "
                "succeeds: {}",
                error.what());
  }
}

void Wiper::rebuild(Connection& db) {
  const Clock::time_point began = Clock::now();
  db.runScript("VACUUM");
  if (!db.emptyLog(longest_wait_for_readers)) {
    throw Error(ErrorKind::store, "another program is reading {}; close that program",
                db.file().string());
  }
  const Clock::time_point ended = Clock::now();
  clean_as_of_ = began;
  rested_at_ = ended + rest_per_rebuild * (ended - began);
  rebuilt_.notify_all();
}

}  // namespace mortise::store::sqlite
