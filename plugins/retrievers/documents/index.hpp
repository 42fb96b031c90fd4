// The index on disk: its format, and reading it. README.md beside this file describes the tables.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <mortise/result.hpp>

#include "common/sqlite.hpp"
#include "effort.hpp"
#include "files.hpp"

namespace mortise::documents {

/// A serial number, and below it the passage's length in terms. The length is there so that
/// ranking needs nothing but a term's postings.
using PassageId = std::int64_t;
inline constexpr std::int64_t length_limit = 4096;

inline std::int64_t lengthOf(PassageId id) {
  return id % length_limit;
}

struct Totals {
  std::int64_t passages = 0;
  std::int64_t terms = 0;
  std::int64_t last_serial = 0;

  bool operator==(const Totals&) const = default;
};

/// How often a passage has a term.
struct Posting {
  PassageId passage = 0;
  int in_title = 0;
  int in_text = 0;
};

/// One connection, for one thread at a time. Any number may read while one writes.
class Index {
 public:
  /// The right to write, among threads and processes. It ends with its holder.
  using WriteLock = Stream;

  /// Makes the file, for its owner alone, if there is none.
  explicit Index(const std::filesystem::path& file);

  sqlite::Database& database() { return database_; }

  /// Gives null if another kept the lock until `effort` was spent.
  WriteLock lock(const Effort& effort) const;

  bool isErased();

  /// False if it is new, or of another version.
  bool isOfThisFormat();

  /// Empties it, whatever it holds. The caller has the lock.
  void reset();

  Totals totals();

  /// `totals` are the index's present ones.
  std::int64_t occurrences(const std::string& term, const Totals& totals);

  /// In the order of their passages.
  std::vector<Posting> postings(const std::string& term);

  /// The first name, in the order of bytes, that is not before `key`; or else empty.
  std::string nameFrom(const std::string& key);
  std::vector<PassageId> passagesNamed(const std::string& key, std::int64_t most);

  std::optional<Hit> hit(PassageId id);

 private:
  common::SqliteFile database_;
  std::map<std::string, std::int64_t> common_terms_;  // and their occurrences
  Totals counted_at_;
};

}  // namespace mortise::documents
