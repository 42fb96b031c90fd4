// The store's connection to SQLite, with errors for people.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <sqlite/database.hpp>

#include "base/error.hpp"
#include "store/store.hpp"

namespace mortise::store::sqlite {

/// "cannot use the store FILE: PROBLEM; CURE"
Error unusable(const std::filesystem::path& file, std::string_view problem, std::string_view cure);

/// The same for an `errno` value, with the usual cure for it.
Error unusable(const std::filesystem::path& file, int error_number);

/// Exponential backoff, up to a deadline, between tries at a lock that another process holds.
class Backoff {
 public:
  static constexpr Duration usual = std::chrono::minutes(1);

  explicit Backoff(Duration longest = usual) : deadline_(Clock::now() + longest) {}

  /// Sleeps until the next try, or returns false if it is time to give up.
  bool wait();

 private:
  Clock::time_point deadline_;
  std::chrono::microseconds pause_{50};
};

using mortise::sqlite::Query;
using mortise::sqlite::Transaction;

/// Every failure is an Error of kind `store` that names the file.
class Connection final : public mortise::sqlite::Database {
 public:
  /// Opens a file that exists, but neither locks nor changes it yet.
  explicit Connection(std::filesystem::path file);

  /// Up to `size` bytes from the start of the database file, ignoring the write-ahead log.
  std::string readHeader(std::size_t size);

  /// Moves the write-ahead log into the file and cuts it to nothing. Returns false if others kept
  /// it in use for all of `longest_wait`.
  bool truncateLog(Duration longest_wait);

  /// Has each page scrubbed on its way into the file, if that can be done.
  void startScrubbing();

  /// Whether the file has no copies of rows in it, once the log has been truncated.
  bool isScrubbed();

  /// Forgets the pages that it has in memory, which have not been scrubbed.
  void dropCache();

  /// Turns off the checkpoint on close, so that closing does not write to the database file.
  void skipCheckpointOnClose();

  /// Returns false if another connection is using the file. The lock lasts until this one closes.
  bool tryLockExclusive();

 private:
  [[noreturn]] void fail(int code) const override;
  sqlite3_file* rawFile();
  std::int64_t integerFrom(const std::string& sql);
  static int onBusy(void* self, int tries);

  Backoff backoff_;
  bool keep_backoff_ = false;  // whether one deadline covers several locks, as in a checkpoint
};

}  // namespace mortise::store::sqlite
