#include "update.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include <mortise/text.hpp>

#include "fingerprint.hpp"
#include "formats/encoding.hpp"
#include "passages.hpp"

namespace mortise::documents {
namespace {

// A batch ends at either, so that a few slow files also show progress and survive a kill.
constexpr std::size_t changes_per_batch = 1000;
constexpr std::chrono::milliseconds longest_batch{500};

using Fingerprints = std::unordered_map<std::int64_t, PassageId>;

/// Unwinds a reader, after the work so far has been committed.
struct OutOfTime {};

/// A column of the full-text table.
struct Column {
  std::string terms;
  std::int64_t count = 0;
};

class Updater {
 public:
  Updater(Index& index, Analyser& analyser, std::string_view encoding, const Effort& effort,
          std::uint64_t total_bytes)
      : database_(index.database()),
        analyser_(analyser),
        encoding_(encoding),
        effort_(effort),
        totals_(index.totals()),
        total_bytes_(total_bytes) {
    database_.runScript("PRAGMA synchronous = NORMAL");  // a power cut may cost the last batches
    database_.runScript("PRAGMA secure_delete = ON");
    beginBatch();
  }

  void removeFile(std::int64_t file) {
    removePassages(passagesOf(file));
    database_.run("DELETE FROM files WHERE id = ?", file);
    countChange();
  }

  /// The stamp is written last, so a file that was left half done is still stale.
  void updateFile(const std::string& name, const File& file) {
    const std::int64_t id = beginFile(name);
    Fingerprints old = passagesOf(id);
    std::unordered_set<std::int64_t> seen;
    const std::uint64_t end = done_bytes_ + file.size;
    const std::string warning = readPassages(name, file, [&](const Passage& passage) {
      const auto print = std::bit_cast<std::int64_t>(
          fingerprint({passage.id, passage.place, passage.title, passage.text, passage.name}));
      done_bytes_ = std::min(end, done_bytes_ + passage.text.size());
      if (seen.insert(print).second && old.erase(print) == 0) addPassage(id, print, passage);
    });
    removePassages(old);
    database_.run("UPDATE files SET stamp = ?, warning = ? WHERE id = ?", file.stamp, warning, id);
    done_bytes_ = end;
    countChange();
  }

  void commit() {
    database_.run("UPDATE totals SET passages = ?, terms = ?, last_serial = ?", totals_.passages,
                  totals_.terms, totals_.last_serial);
    transaction_->commit();
    effort_.context().progress(static_cast<double>(done_bytes_), static_cast<double>(total_bytes_),
                               "reading");
  }

 private:
  /// Gives the file's warning.
  std::string readPassages(const std::string& name, const File& file,
                           const PassageSink& sink) const {
    const std::string title = mendUtf8(std::filesystem::path(name).stem().native());
    try {
      return readDocuments(kindOf(name), readBytes(file), encoding_,
                           [&](const Document& document) { cutPassages(document, title, sink); });
    } catch (const Unreadable& error) {
      return std::string("skipped: ") + error.what();
    } catch (const formats::EncodingError& error) {
      return std::string("skipped: ") + error.what() + ", or set `encoding`";
    }
  }

  std::int64_t beginFile(const std::string& name) {
    if (database_.run("UPDATE files SET stamp = '' WHERE name = ?", name) == 0) {
      database_.run("INSERT INTO files (name, stamp) VALUES (?, '')", name);
    }
    sqlite::Query row = database_.query("SELECT id FROM files WHERE name = ?", name);
    row.next();
    return row.integer(0);
  }

  Fingerprints passagesOf(std::int64_t file) {
    Fingerprints found;
    sqlite::Query rows =
        database_.query("SELECT fingerprint, id FROM passages WHERE file = ?", file);
    while (rows.next()) found.emplace(rows.integer(0), rows.integer(1));
    return found;
  }

  Column columnOf(std::string_view text) {
    Terms terms = analyser_.stems(text);
    std::ranges::move(singleCharacters(text), std::back_inserter(terms));
    return {join(terms, " "), std::ssize(terms)};
  }

  void addPassage(std::int64_t file, std::int64_t print, const Passage& passage) {
    const Column title = columnOf(passage.title);
    const Column body = columnOf(passage.text);
    const std::int64_t length = std::min(title.count + body.count, length_limit - 1);
    const PassageId id = ++totals_.last_serial * length_limit + length;
    database_.run("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", id, file, print,
                  analyser_.nameKey(passage.name), passage.id, passage.place, passage.title,
                  passage.text);
    database_.run("INSERT INTO terms (rowid, title, body) VALUES (?, ?, ?)", id, title.terms,
                  body.terms);
    ++totals_.passages;
    totals_.terms += length;
    countChange();
  }

  void removePassages(const Fingerprints& passages) {
    const auto unsorted = std::views::values(passages);
    std::vector<PassageId> ids(unsorted.begin(), unsorted.end());
    std::ranges::sort(ids);  // FTS5 writes out its buffer whenever an id goes down
    for (const PassageId id : ids) removePassage(id);
  }

  /// The full-text table keeps no copy of the terms, so it must be told them again.
  void removePassage(PassageId id) {
    if (auto row = database_.query("SELECT title, text FROM passages WHERE id = ?", id);
        row.next()) {
      database_.run("INSERT INTO terms (terms, rowid, title, body) VALUES ('delete', ?, ?, ?)", id,
                    columnOf(row.view(0)).terms, columnOf(row.view(1)).terms);
    }
    database_.run("DELETE FROM passages WHERE id = ?", id);
    database_.run("DELETE FROM vectors WHERE passage = ?", id);
    --totals_.passages;
    totals_.terms -= lengthOf(id);
    countChange();
  }

  void countChange() {
    const bool stopping = effort_.spent() || effort_.context().cancelled();
    if (++changes_ < changes_per_batch && Clock::now() < batch_end_ && !stopping) return;
    commit();
    if (stopping) throw OutOfTime();
    beginBatch();
  }

  void beginBatch() {
    transaction_.emplace(database_);
    changes_ = 0;
    batch_end_ = Clock::now() + longest_batch;
  }

  sqlite::Database& database_;
  Analyser& analyser_;
  std::string_view encoding_;
  const Effort& effort_;
  std::optional<sqlite::Transaction> transaction_;
  Totals totals_;
  std::size_t changes_ = 0;  // in this batch
  Clock::time_point batch_end_;
  std::uint64_t done_bytes_ = 0;
  std::uint64_t total_bytes_;
};

}  // namespace

Changes findChanges(Index& index, const Listing& listing) {
  Changes changes;
  auto file = listing.files.begin();
  sqlite::Query rows =
      index.database().query("SELECT name, id, stamp, warning FROM files ORDER BY name");
  while (rows.next()) {  // both are in the order of their names
    const std::string_view name = rows.view(0);
    for (; file != listing.files.end() && file->first < name; ++file) {
      changes.stale.push_back(file->first);
    }
    if (file == listing.files.end() || file->first != name) {
      changes.gone.push_back(rows.integer(1));
    } else if ((file++)->second.stamp != rows.view(2)) {
      changes.stale.emplace_back(name);
    } else if (!rows.view(3).empty()) {
      changes.warnings.push_back(rows.text(0) + ": " + rows.text(3));
    }
  }
  for (; file != listing.files.end(); ++file) changes.stale.push_back(file->first);
  return changes;
}

bool applyChanges(Index& index, Analyser& analyser, std::string_view encoding,
                  const Listing& listing, const Changes& changes, const Effort& effort) {
  std::uint64_t total_bytes = 0;
  for (const std::string& name : changes.stale) total_bytes += listing.files.at(name).size;
  Updater updater(index, analyser, encoding, effort, total_bytes);
  try {
    for (const std::int64_t file : changes.gone) updater.removeFile(file);
    for (const std::string& name : changes.stale) updater.updateFile(name, listing.files.at(name));
  } catch (const OutOfTime&) {
    return false;
  }
  updater.commit();
  return true;
}

}  // namespace mortise::documents
