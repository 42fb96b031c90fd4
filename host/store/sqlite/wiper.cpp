#include "store/sqlite/wiper.hpp"

namespace mortise::store::sqlite {
namespace {

/// The pause after a wipe, as a multiple of its length. Wipes take at most 1/20 of the time.
constexpr int pause_factor = 19;

/// It is short, because writers are blocked while the checkpoint waits for readers.
constexpr Duration longest_wait_for_readers{2000};

}  // namespace

void Wiper::wipe(const std::stop_token& hurry) {
  const Clock::time_point asked = Clock::now();
  std::unique_lock lock(mutex_);
  // Wait out the pause. A wipe that another caller began after `asked` covers this call too.
  const Clock::time_point pause_end = pause_ends_at_;
  if (wiped_.wait_until(lock, hurry, pause_end, [&] { return clean_as_of_ > asked; })) return;
  try {
    committer_.use([this](Connection& db) { wipeNow(db); });
  } catch (const Error& error) {
    throw Error(ErrorKind::store,
                "the runs are deleted, but traces of them may remain on disk until a later forget "
                "succeeds: {}",
                error.what());
  }
}

void Wiper::wipeNow(Connection& db) {
  const Clock::time_point began = Clock::now();
  if (!db.isScrubbed()) db.runScript("VACUUM; DELETE FROM unscrubbed");
  // The write-ahead log still holds old pages, and so the deleted rows.
  if (!db.truncateLog(longest_wait_for_readers)) {
    throw Error(ErrorKind::store, "another program is reading {}; close that program",
                db.file().string());
  }
  db.dropCache();
  const Clock::time_point ended = Clock::now();
  clean_as_of_ = began;
  pause_ends_at_ = ended + pause_factor * (ended - began);
  wiped_.notify_all();
}

}  // namespace mortise::store::sqlite
