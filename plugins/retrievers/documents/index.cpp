#include "index.hpp"

#include <cerrno>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <mortise/text.hpp>

#include "places.hpp"

namespace mortise::documents {
namespace {

namespace fs = std::filesystem;

/// Raise it with any change to the tables or the terms.
constexpr int format_version = 1;

constexpr std::string_view schema = R"(
  CREATE TABLE totals (passages INTEGER, terms INTEGER, last_serial INTEGER);
  INSERT INTO totals VALUES (0, 0, 0);
  CREATE TABLE files (id INTEGER PRIMARY KEY, name TEXT UNIQUE, stamp TEXT, warning TEXT);
  CREATE TABLE passages (id INTEGER PRIMARY KEY, file INTEGER, fingerprint INTEGER, name TEXT,
                         document TEXT, place TEXT, title TEXT, text TEXT);
  CREATE INDEX passages_by_file ON passages (file, fingerprint);
  CREATE INDEX passages_by_name ON passages (name);
  CREATE VIRTUAL TABLE terms USING fts5(title, body, content = '', columnsize = 0,
                                        tokenize = 'ascii');
  CREATE VIRTUAL TABLE term_counts USING fts5vocab(terms, row);
  CREATE VIRTUAL TABLE term_places USING fts5vocab(terms, instance);
  CREATE TABLE vectors (passage INTEGER, model TEXT, vector BLOB, UNIQUE (passage, model));
)";

[[noreturn]] void failToKeep(const fs::path& file) {
  const int cause = errno;
  const std::string_view cure =
      cause == EMFILE ? "raise the limit on open files" : "name another folder with `index`";
  throw ToolError(fmt::format("cannot keep an index at {}: {}; {}", file.native(),
                              std::generic_category().message(cause), cure));
}

/// SQLite would let others read a file that it made. Closing a descriptor of ours on the file would
/// drop this process's locks, so it is made without one where the file system allows that.
fs::path createPrivately(const fs::path& file) {
  createPrivateFolder(file.parent_path());
  if (::mknod(file.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) == 0 || errno == EEXIST) return file;
  if (!openStream(file, O_RDONLY | O_CREAT | O_EXCL) && errno != EEXIST) failToKeep(file);
  return file;
}

}  // namespace

Index::Index(const fs::path& file) : database_(createPrivately(file), SQLITE_OPEN_READWRITE) {}

Index::WriteLock Index::lock(const Effort& effort) const {
  const fs::path file = database_.file().native() + ".lock";
  Stream stream = openStream(file, O_RDONLY | O_CREAT);
  if (!stream) failToKeep(file);
  while (::flock(fileno(stream.get()), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) failToKeep(file);
    effort.checkCancelled();
    if (effort.spent()) return nullptr;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return stream;
}

bool Index::isErased() {
  int moved = 0;
  sqlite3_file_control(database_.handle(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

bool Index::isOfThisFormat() {
  sqlite::Query version = database_.query("PRAGMA user_version");
  return version.next() && version.integer(0) == format_version;
}

// Unlike deleting the file, this is safe while others have it open, and it mends a damaged one.
void Index::reset() {
  sqlite3_db_config(database_.handle(), SQLITE_DBCONFIG_RESET_DATABASE, 1, nullptr);
  const int code = sqlite3_exec(database_.handle(), "VACUUM", nullptr, nullptr, nullptr);
  sqlite3_db_config(database_.handle(), SQLITE_DBCONFIG_RESET_DATABASE, 0, nullptr);
  database_.check(code);

  database_.runScript("PRAGMA journal_mode = WAL");
  sqlite::Transaction transaction(database_);
  database_.runScript(fmt::format("{} PRAGMA user_version = {}", schema, format_version));
  transaction.commit();
}

Totals Index::totals() {
  sqlite::Query row = database_.query("SELECT passages, terms, last_serial FROM totals");
  row.next();
  return {row.integer(0), row.integer(1), row.integer(2)};
}

// FTS5 counts by reading every occurrence, so the high counts are kept until the index changes.
std::int64_t Index::occurrences(const std::string& term, const Totals& totals) {
  constexpr std::int64_t least_kept = 1000;
  if (counted_at_ != totals) common_terms_.clear();
  counted_at_ = totals;
  if (const auto kept = common_terms_.find(term); kept != common_terms_.end()) return kept->second;

  sqlite::Query row = database_.query("SELECT cnt FROM term_counts WHERE term = ?", term);
  const std::int64_t count = row.next() ? row.integer(0) : 0;
  if (count >= least_kept) common_terms_.emplace(term, count);
  return count;
}

std::vector<Posting> Index::postings(const std::string& term) {
  std::vector<Posting> found;
  sqlite::Query rows = database_.query("SELECT doc, col FROM term_places WHERE term = ?", term);
  while (rows.next()) {
    const PassageId passage = rows.integer(0);
    if (found.empty() || found.back().passage != passage) found.push_back({passage});
    ++(rows.view(1) == "title" ? found.back().in_title : found.back().in_text);
  }
  return found;
}

std::string Index::nameFrom(const std::string& key) {
  sqlite::Query row =
      database_.query("SELECT name FROM passages WHERE name >= ? ORDER BY name LIMIT 1", key);
  return row.next() ? row.text(0) : "";
}

std::vector<PassageId> Index::passagesNamed(const std::string& key, std::int64_t most) {
  std::vector<PassageId> found;
  sqlite::Query rows = database_.query("SELECT id FROM passages WHERE name = ?", key);
  while (std::ssize(found) < most && rows.next()) found.push_back(rows.integer(0));
  return found;
}

std::optional<Hit> Index::hit(PassageId id) {
  sqlite::Query row = database_.query(
      "SELECT files.name, document, place, title, text FROM passages "
      "JOIN files ON files.id = file WHERE passages.id = ?",
      id);
  if (!row.next()) return std::nullopt;
  const std::string file = mendUtf8(row.view(0));
  return Hit{.id = row.view(1).empty() ? file : row.text(1),
             .title = row.text(3),
             .text = row.text(4),
             .url = row.view(2).empty() ? file : file + '#' + row.text(2)};
}

}  // namespace mortise::documents
