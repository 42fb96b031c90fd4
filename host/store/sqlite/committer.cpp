#include "store/sqlite/committer.hpp"

#include <cerrno>

#include <fcntl.h>

#include "store/sqlite/open.hpp"

namespace mortise::store::sqlite {

// Closing a descriptor drops the process's POSIX locks on its file, but SQLite takes none on the
// write-ahead log, so we may open our own. The log stays the same file while any connection is
// open.
Committer::Committer(std::unique_ptr<Connection> connection)
    : connection_(std::move(connection)),
      log_(::open(logOf(connection_->file()).c_str(), O_WRONLY | O_CLOEXEC)) {
  if (!log_) throw unusable(connection_->file(), errno);
}

void Committer::commit(const Change& change) {
  Pending pending{.change = &change};
  commits_.submit(pending, [this](std::span<Pending* const> group) {
    const std::scoped_lock lock(mutex_);
    commitGroup(group);
  });
  if (pending.failure) std::rethrow_exception(pending.failure);
}

// Syncing the log is enough: a commit is either still there, or a checkpoint has moved it into the
// database, which SQLite then synced.
void Committer::sync() {
  int error_number = 0;
  syncs_.submit(error_number, [this](std::span<int* const> group) {
    const int outcome = ::fdatasync(log_.get()) == 0 ? 0 : errno;
    for (int* each : group) *each = outcome;
  });
  if (error_number != 0) throw unusable(connection_->file(), error_number);
}

void Committer::commitGroup(std::span<Pending* const> group) {
  bool began = false;
  try {
    Transaction transaction(*connection_);
    began = true;
    for (const Pending* pending : group) (*pending->change)(*connection_);
    transaction.commit();
  } catch (...) {
    if (began && group.size() > 1) {
      // One change must not fail the others, so each is tried again in a transaction of its own.
      // This is rare, and savepoints would slow every commit.
      for (Pending* const& pending : group) commitGroup({&pending, 1});
    } else {
      for (Pending* pending : group) pending->failure = std::current_exception();
    }
  }
}

}  // namespace mortise::store::sqlite
