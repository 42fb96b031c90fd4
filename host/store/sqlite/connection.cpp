#include "store/sqlite/connection.hpp"

#include <algorithm>
#include <cerrno>
#include <thread>

#include "store/sqlite/scrubber.hpp"

namespace mortise::store::sqlite {
namespace {

std::string_view cureFor(int error_number) {
  switch (error_number) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return "free some space, or name another store with --store";
    case EACCES:
    case EPERM:
    case EROFS:
      return "make it and its folder writable, or name another store with --store";
    case EMFILE:
    case ENFILE:
      return "raise the limit on open files";
    default:
      return "check the path and its disk, or name another store with --store";
  }
}

}  // namespace

Error unusable(const std::filesystem::path& file, std::string_view problem, std::string_view cure) {
  return Error(ErrorKind::store, "cannot use the store {}: {}; {}", file.string(), problem, cure);
}

Error unusable(const std::filesystem::path& file, int error_number) {
  return unusable(file, describeErrno(error_number), cureFor(error_number));
}

bool Backoff::wait() {
  constexpr std::chrono::microseconds longest_pause{4000};
  if (Clock::now() >= deadline_) return false;
  std::this_thread::sleep_for(pause_);
  pause_ = std::min(2 * pause_, longest_pause);
  return true;
}

Connection::Connection(std::filesystem::path file) : Database(std::move(file)) {
  open(SQLITE_OPEN_READWRITE);
  sqlite3_busy_handler(handle(), onBusy, this);
}

// This goes through SQLite's descriptor, because closing one of our own would drop the locks that
// any connection of this process has on the file.
std::string Connection::readHeader(std::size_t size) {
  sqlite3_file* raw = rawFile();
  sqlite3_int64 file_size = 0;
  check(raw->pMethods->xFileSize(raw, &file_size));
  std::string header(std::min(size, static_cast<std::size_t>(file_size)), '\0');
  check(raw->pMethods->xRead(raw, header.data(), static_cast<int>(header.size()), 0));
  return header;
}

bool Connection::truncateLog(Duration longest_wait) {
  backoff_ = Backoff(longest_wait);
  keep_backoff_ = true;
  int code = SQLITE_OK;
  do {  // SQLite waits for readers and writers, but not for another checkpoint
    code =
        sqlite3_wal_checkpoint_v2(handle(), "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  } while (code == SQLITE_BUSY && backoff_.wait());
  keep_backoff_ = false;
  if (code == SQLITE_BUSY) return false;
  check(code);
  return true;
}

void Connection::startScrubbing() {
  if (integerFrom("PRAGMA auto_vacuum") == 0) scrubWritesTo(*rawFile());
}

bool Connection::isScrubbed() {
  return sqlite::isScrubbed(*rawFile()) && integerFrom("PRAGMA page_count") < max_scrubbed_pages &&
         integerFrom("SELECT count(*) FROM unscrubbed") == 0;
}

void Connection::dropCache() {
  check(sqlite3_db_release_memory(handle()));
}

std::int64_t Connection::integerFrom(const std::string& sql) {
  Query row = query(sql);
  return row.next() ? row.integer(0) : 0;
}

void Connection::skipCheckpointOnClose() {
  sqlite3_db_config(handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

bool Connection::tryLockExclusive() {
  sqlite3_file* raw = rawFile();
  return raw->pMethods->xLock(raw, SQLITE_LOCK_SHARED) == SQLITE_OK &&
         raw->pMethods->xLock(raw, SQLITE_LOCK_EXCLUSIVE) == SQLITE_OK;
}

void Connection::fail(int code) const {
  const int last_error = errno;  // SQLite does not keep it for a commit that failed
  switch (code) {
    case SQLITE_FULL:
      throw unusable(file(), ENOSPC);
    case SQLITE_READONLY:
      throw unusable(file(), EACCES);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      throw unusable(file(), last_error != 0 ? last_error : EIO);
    case SQLITE_BUSY:
      throw unusable(file(), "another program keeps it locked", "close that program");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      throw unusable(file(), "it is damaged", "restore it from a backup, or move it away");
    case SQLITE_TOOBIG:
      throw unusable(file(), "a value is larger than the limit of 1 GB", "store less at once");
    default:
      throw unusable(file(), sqlite3_errmsg(handle()),
                     "if another program has altered it, restore it from a backup");
  }
}

sqlite3_file* Connection::rawFile() {
  sqlite3_file* raw = nullptr;
  check(
      sqlite3_file_control(handle(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&raw)));
  return raw;
}

/// SQLite's busy handler. `tries` is 0 at the start of each wait for a lock.
int Connection::onBusy(void* self, int tries) {
  auto& connection = *static_cast<Connection*>(self);
  if (tries == 0 && !connection.keep_backoff_) connection.backoff_ = Backoff();
  return connection.backoff_.wait() ? 1 : 0;
}

}  // namespace mortise::store::sqlite
