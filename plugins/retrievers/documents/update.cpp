#include "update.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include <mortise/text.hpp>

#include "fingerprint.hpp"
#include "formats/encoding.hpp"
#include "formats/reader.hpp"
#include "passages.hpp"

namespace mortise::documents {
namespace {

// A batch ends at either, so that a few slow files also show progress and survive a kill.
constexpr std::size_t changes_per_batch = 1000;
constexpr std::chrono::milliseconds longest_batch{500};

/// Raise it with any change to the readers or the passages. Each file is then read again, and the
/// passages that come out the same keep their vectors.
constexpr int reading_version = 2;

/// After the stamp of a file that was left half done, and before the number of its pages that are.
constexpr std::string_view pages_mark = " pages ";

/// After the stamp of a file that could not be read.
constexpr std::string_view failure_mark = " failed";

struct StoredPassage {
  PassageId id = 0;
  std::size_t page = 0;
};
using Fingerprints = std::unordered_map<std::int64_t, StoredPassage>;

/// The file that is being read.
struct FileWork {
  std::int64_t id = 0;
  std::string stamp;
  std::size_t pages_done = 0;
  Fingerprints old;  ///< its passages that this reading has not met yet
  formats::Warnings warnings;
};

std::string stampOf(const File& file) {
  return fmt::format("{} {}", reading_version, file.stamp);
}

bool isCurrent(std::string_view stored, const File& file, Retry retry) {
  if (retry == Retry::no && stored.ends_with(failure_mark))
    stored.remove_suffix(failure_mark.size());
  return stored == stampOf(file);
}

/// 0 unless `text` starts with `prefix`.
std::size_t numberAfter(std::string_view prefix, std::string_view text) {
  std::size_t number = 0;
  if (text.starts_with(prefix)) std::from_chars(text.begin() + prefix.size(), text.end(), number);
  return number;
}

/// Unwinds a reader, after the work so far has been committed.
struct OutOfTime {};

/// A column of the full-text table.
struct Column {
  std::string terms;
  std::int64_t count = 0;
};

class Updater {
 public:
  Updater(Index& index, Analyser& analyser, const Settings& settings, const Effort& effort,
          std::uint64_t total_bytes)
      : database_(index.database()),
        analyser_(analyser),
        encoding_(settings.encoding),
        reader_(settings.host_folder, [this] { checkTime(); }),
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
    beginFile(name, file);
    std::unordered_set<std::int64_t> seen;
    const std::uint64_t end = done_bytes_ + file.size;
    readPassages(name, file, [&](const Passage& passage) {
      const auto print = std::bit_cast<std::int64_t>(
          fingerprint({passage.id, passage.place, passage.title, passage.text, passage.name}));
      done_bytes_ = std::min(end, done_bytes_ + passage.text.size());
      if (seen.insert(print).second && work_.old.erase(print) == 0) addPassage(print, passage);
    });
    removePassages(work_.old);
    storeProgress(work_.stamp);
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
  void readPassages(const std::string& name, const File& file, const PassageSink& sink) {
    PassageCutter cutter(mendUtf8(std::filesystem::path(name).stem().native()), sink);
    bool has_begun = work_.pages_done > 0;
    const auto take = [&](formats::Block block) {
      const auto* document = std::get_if<formats::Document>(&block);
      const std::size_t page = document ? document->page : 0;
      if (const auto* warning = std::get_if<formats::Warning>(&block)) work_.warnings.add(*warning);
      has_begun |= !document;
      cutter.add(std::move(block));
      if (page > work_.pages_done + 1) finishPages(page - 1);
    };
    try {
      reader_.read({.kind = formats::kindOfName(name),
                    .bytes = readBytes(file),
                    .encoding = encoding_,
                    .pages_done = work_.pages_done},
                   take);
    } catch (const formats::Unreadable& error) {
      work_.stamp += failure_mark;
      const bool needs_encoding = dynamic_cast<const formats::EncodingError*>(&error) != nullptr;
      work_.warnings.add({fmt::format("skipped{}: {}{}", has_begun ? " in part" : "", error.what(),
                                      needs_encoding ? ", or set `encoding`" : "")});
    }
    cutter.finish();
  }

  /// If it was left half done and has not changed since, it goes on after the pages that are done.
  void beginFile(const std::string& name, const File& file) {
    work_ = {.stamp = stampOf(file)};
    database_.run("INSERT OR IGNORE INTO files (name, stamp) VALUES (?, '')", name);
    if (auto row = database_.query("SELECT id, stamp, warning FROM files WHERE name = ?", name);
        row.next()) {
      work_.id = row.integer(0);
      work_.pages_done = numberAfter(work_.stamp + std::string(pages_mark), row.view(1));
      if (work_.pages_done > 0 && !row.view(2).empty()) work_.warnings.add({row.text(2)});
    }
    work_.old = passagesOf(work_.id);
    if (work_.pages_done == 0) {
      storeProgress("");
    } else {
      std::erase_if(work_.old,
                    [&](const auto& old) { return old.second.page <= work_.pages_done; });
    }
  }

  /// What an earlier version of the file had on those pages goes now, since no later reading will
  /// come to them. It is not looked for at every page, which would take quadratic time.
  void finishPages(std::size_t count) {
    if (Clock::now() < next_mark_) return;
    next_mark_ = Clock::now() + longest_batch / 20;
    Fingerprints gone;
    for (auto old = work_.old.begin(); old != work_.old.end();) {
      const auto at = old++;
      if (at->second.page <= count) gone.insert(work_.old.extract(at));
    }
    removePassages(gone);
    work_.pages_done = count;
    storeProgress(fmt::format("{}{}{}", work_.stamp, pages_mark, count));
  }

  void storeProgress(const std::string& stamp) {
    database_.run("UPDATE files SET stamp = ?, warning = ? WHERE id = ?", stamp,
                  work_.warnings.text(), work_.id);
  }

  Fingerprints passagesOf(std::int64_t file) {
    Fingerprints found;
    sqlite::Query rows =
        database_.query("SELECT fingerprint, id, place FROM passages WHERE file = ?", file);
    while (rows.next()) {
      found.emplace(rows.integer(0),
                    StoredPassage{rows.integer(1), numberAfter("page=", rows.view(2))});
    }
    return found;
  }

  Column columnOf(std::string_view text) {
    Terms terms = analyser_.stems(text);
    std::ranges::move(singleCharacters(text), std::back_inserter(terms));
    return {join(terms, " "), std::ssize(terms)};
  }

  void addPassage(std::int64_t print, const Passage& passage) {
    const Column title = columnOf(passage.title);
    const Column body = columnOf(passage.text);
    const std::int64_t length = std::min(title.count + body.count, length_limit - 1);
    const PassageId id = ++totals_.last_serial * length_limit + length;
    database_.run("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", id, work_.id, print,
                  analyser_.nameKey(passage.name), passage.id, passage.place, passage.title,
                  passage.text);
    database_.run("INSERT INTO terms (rowid, title, body) VALUES (?, ?, ?)", id, title.terms,
                  body.terms);
    ++totals_.passages;
    totals_.terms += length;
    countChange();
  }

  void removePassages(const Fingerprints& passages) {
    const auto unsorted = std::views::values(passages) | std::views::transform(&StoredPassage::id);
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
    ++changes_;
    checkTime();
  }

  void checkTime() {
    const bool stopping = effort_.spent() || effort_.context().cancelled();
    if (changes_ < changes_per_batch && Clock::now() < batch_end_ && !stopping) return;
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
  std::string encoding_;
  formats::Reader reader_;
  const Effort& effort_;
  std::optional<sqlite::Transaction> transaction_;
  FileWork work_;
  Clock::time_point next_mark_;  // of how many pages are done
  Totals totals_;
  std::size_t changes_ = 0;  // in this batch
  Clock::time_point batch_end_;
  std::uint64_t done_bytes_ = 0;
  std::uint64_t total_bytes_;
};

}  // namespace

Changes findChanges(Index& index, const Listing& listing, Retry retry) {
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
    } else if (!isCurrent(rows.view(2), (file++)->second, retry)) {
      changes.stale.emplace_back(name);
    } else if (!rows.view(3).empty()) {
      changes.warnings.push_back(rows.text(0) + ": " + rows.text(3));
    }
  }
  for (; file != listing.files.end(); ++file) changes.stale.push_back(file->first);
  return changes;
}

bool applyChanges(Index& index, Analyser& analyser, const Settings& settings,
                  const Listing& listing, const Changes& changes, const Effort& effort) {
  std::uint64_t total_bytes = 0;
  for (const std::string& name : changes.stale) total_bytes += listing.files.at(name).size;
  Updater updater(index, analyser, settings, effort, total_bytes);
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
