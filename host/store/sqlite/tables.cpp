#include "store/sqlite/tables.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "store/rules.hpp"

namespace mortise::store::sqlite {
namespace {

Time timeIn(const Query& row, int column) {
  return Time(Duration(row.integer(column)));
}

/// An entry's position is its run's number times this, plus its place in the run, from 0.
constexpr std::int64_t entries_per_run = std::int64_t{1} << 28;

constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

/// An interrupted run is stored as a running one that has no live owner, since an owner that dies
/// cannot write that down.
std::string_view storedStatus(Status status) {
  return nameOf(status == Status::interrupted ? Status::running : status);
}

std::int64_t internManifest(Connection& db, const std::string& text) {
  if (Query known = db.query("SELECT number FROM manifests WHERE text = ?", text); known.next()) {
    return known.integer(0);
  }
  db.run("INSERT INTO manifests (text) VALUES (?)", text);
  return db.lastInserted();
}

/// The best index of `runs` for a filter, and the start of the WHERE clause that it needs. We name
/// the index because SQLite, with no statistics, cannot know that one scope or one status may hold
/// nearly every run.
std::string indexClause(const RunFilter& filter) {
  if (filter.id || filter.wait_expired_by) return "WHERE true";
  if (filter.conversation && !filter.conversation->empty()) {
    return "INDEXED BY runs_by_conversation WHERE conversation != ''";
  }
  // These indexes have `status` second. Listing every status lets SQLite read only the newest few
  // runs of each.
  const std::string_view any_status =
      filter.status ? "true"
                    : "status IN ('running', 'paused', 'done', 'limit', 'failed', 'cancelled')";
  if (filter.scope) return fmt::format("INDEXED BY runs_by_scope WHERE {}", any_status);
  if (filter.agent) return fmt::format("INDEXED BY runs_by_agent WHERE {}", any_status);
  return filter.status ? "INDEXED BY runs_by_status WHERE true" : "WHERE true";
}

/// Calls `use` with the SQL and the value of each condition that the filter sets.
void forEachCondition(const RunFilter& filter, const auto& use) {
  if (filter.id) use("id = ?", *filter.id);
  if (filter.scope) use("scope = ?", *filter.scope);
  if (filter.agent) use("agent = ?", *filter.agent);
  if (filter.conversation && filter.of_any_user) {
    use("conversation >= ?", *filter.conversation);
    use("conversation < ? || ' '", *filter.conversation);
  } else if (filter.conversation) {
    use("conversation = ?", *filter.conversation);
  }
  if (filter.status) use("status = ?", storedStatus(*filter.status));
  if (filter.updated_before) use("updated < ?", storedTime(*filter.updated_before));
  if (filter.number_below) use("number < ?", *filter.number_below);
  if (filter.number_above) use("number > ?", *filter.number_above);
  if (filter.waiting_for) {
    use("EXISTS (SELECT 1 FROM waits WHERE run = number AND kind = ?)", *filter.waiting_for);
  }
  if (filter.wait_expired_by) {
    use("number IN (SELECT run FROM waits WHERE expires <= ?)",
        storedTime(*filter.wait_expired_by));
  }
}

/// SQLite reaches a column by way of all the pages of those before it. So a run that has a brief
/// has its outcome there too, long or not.
std::string_view textColumns(Detail detail) {
  if (detail == Detail::none) return "'', ''";
  if (detail != Detail::brief) return "start, outcome";
  return "coalesce((SELECT briefs.start FROM briefs WHERE run = number), start), "
         "coalesce((SELECT briefs.outcome FROM briefs WHERE run = number), outcome)";
}

void insertParting(Connection& db, ClaimId claim_id, const std::string& outcome,
                   const Parting& parting) {
  if (parting.brief_outcome.empty()) {
    db.run("UPDATE briefs SET outcome = ? WHERE run = ?", outcome, claim_id.run);
  } else {
    db.run("INSERT INTO briefs VALUES (?1, NULL, ?2) ON CONFLICT DO UPDATE SET outcome = ?2",
           claim_id.run, parting.brief_outcome);
  }
  for (const auto& [kind, calls, expires] : parting.waits) {
    db.run(
        "INSERT INTO waits SELECT number, ?, ?, agent, updated, nullif(?, 0) FROM runs WHERE "
        "number = ?",
        kind, calls, storedTime(expires.value_or(Time())), claim_id.run);
  }
  if (parting.message.empty()) return;
  db.run("INSERT INTO outbox SELECT number, epoch, 0, updated, agent, ? FROM runs WHERE number = ?",
         parting.message, claim_id.run);
}

Query queryRuns(Connection& db, const RunFilter& filter, std::size_t most, Detail detail) {
  std::string sql = fmt::format(
      "SELECT number, epoch, owner, status, id, scope, agent, conversation, created, updated, "
      "{}, {} FROM runs {}",
      textColumns(detail),
      detail == Detail::complete ? "(SELECT text FROM manifests WHERE number = manifest)" : "''",
      indexClause(filter));
  forEachCondition(filter, [&](std::string_view condition, const auto& /*value*/) {
    sql.append(" AND ").append(condition);
  });

  Query rows = db.query(
      sql + (filter.number_above ? " ORDER BY number LIMIT ?" : " ORDER BY number DESC LIMIT ?"));
  forEachCondition(filter,
                   [&](std::string_view /*condition*/, const auto& value) { rows.bind(value); });
  // Both statuses are stored as 'running', and selectRuns tells them apart, so SQL must not cut the
  // list short.
  const bool filtered_later =
      filter.status == Status::running || filter.status == Status::interrupted;
  rows.bind(filtered_later ? no_limit : limitOf(most));
  return rows;
}

Status statusIn(const Connection& db, const Query& row, const IsHeld& is_held) {
  const std::optional<Status> status = enumNamed<Status>(row.text(3));
  if (!status) {
    throw unusable(db.file(), fmt::format("run {} has an unknown status", row.text(4)),
                   "restore it from a backup");
  }
  if (status != Status::running) return *status;
  const std::int64_t owner = row.integer(2);
  const bool held = owner != 0 && is_held(owner, {row.integer(0), row.integer(1)});
  return held ? Status::running : Status::interrupted;
}

RunRecord recordIn(const Query& row, Status status) {
  RunRecord run;
  run.number = row.integer(0);
  run.epoch = row.integer(1);
  run.status = status;
  run.id = row.text(4);
  run.scope = row.text(5);
  run.agent = row.text(6);
  run.conversation = row.text(7);
  run.created = timeIn(row, 8);
  run.updated = timeIn(row, 9);
  run.start = row.text(10);
  run.outcome = row.text(11);
  run.manifest = row.text(12);
  return run;
}

struct JournalEnd {
  std::int64_t position = 0;  ///< of the run's next entry
  std::size_t posts = 0;
};

/// Nothing if the claim is over. One statement finds it all, since every append pays for it.
std::optional<JournalEnd> journalEnd(Connection& db, ClaimId claim_id) {
  const std::int64_t first = claim_id.run * entries_per_run;
  Query next = db.query(
      "SELECT (SELECT max(position) + 1 FROM entries WHERE position < ?), "
      "(SELECT count(*) FROM posts WHERE run = runs.number) "
      "FROM runs WHERE number = ? AND epoch = ? AND owner IS NOT NULL",
      first + entries_per_run, claim_id.run, claim_id.epoch);
  if (!next.next()) return std::nullopt;
  // If the run has no entries yet, the query found an earlier run's position, or none.
  return JournalEnd{std::max(first, next.integer(0)), static_cast<std::size_t>(next.integer(1))};
}

void insertBlobs(Connection& db, std::int64_t run, const std::vector<Blob>& blobs) {
  for (const auto& [name, bytes] : blobs) {
    db.run("INSERT INTO blobs VALUES (?, ?, coalesce(?, x''))", run, name,
           std::as_bytes(std::span(bytes)));
  }
}

std::vector<Entry> entriesIn(Query rows) {
  std::vector<Entry> entries;
  while (rows.next())
    entries.push_back({rows.text(0), rows.text(1), rows.text(2), timeIn(rows, 3)});
  return entries;
}

}  // namespace

std::optional<ClaimId> insertRun(Connection& db, const NewRun& run, std::int64_t owner) {
  const std::size_t added = db.run(
      "INSERT OR IGNORE INTO runs (epoch, owner, status, id, scope, agent, conversation, manifest, "
      "created, updated, start, outcome) VALUES (1, ?1, 'running', ?2, ?3, ?4, ?5, ?6, ?7, ?7, ?8, "
      "'')",
      owner, run.id, run.scope, run.agent, run.conversation, internManifest(db, run.manifest),
      storedTime(now()), run.start);
  if (added == 0) return std::nullopt;
  const ClaimId claim_id{.run = db.lastInserted(), .epoch = 1};
  if (!run.brief_start.empty())
    db.run("INSERT INTO briefs VALUES (?, ?, '')", claim_id.run, run.brief_start);
  insertBlobs(db, claim_id.run, run.blobs);
  return claim_id;
}

void takeRun(Connection& db, ClaimId claim_id, std::int64_t owner) {
  db.run(
      "UPDATE runs SET epoch = ?, owner = ?, cancelling = NULL, status = 'running', updated = ? "
      "WHERE number = ?",
      claim_id.epoch, owner, storedTime(now()), claim_id.run);
  db.run("DELETE FROM waits WHERE run = ?", claim_id.run);
}

bool releaseRun(Connection& db, ClaimId claim_id, Status status, const std::string& outcome,
                const Parting& parting) {
  const bool held =
      db.run(
          "UPDATE runs SET owner = NULL, cancelling = NULL, status = ?, outcome = ?, "
          "updated = ? WHERE number = ? AND epoch = ? AND owner IS NOT NULL",
          storedStatus(status), outcome, storedTime(now()), claim_id.run, claim_id.epoch) > 0;
  if (held) insertParting(db, claim_id, outcome, parting);
  return held;
}

void abandonRun(Connection& db, ClaimId claim_id) {
  db.run("UPDATE runs SET owner = NULL, cancelling = NULL WHERE number = ? AND epoch = ?",
         claim_id.run, claim_id.epoch);
}

void markForCancelling(Connection& db, std::int64_t run) {
  db.run("UPDATE runs SET cancelling = owner WHERE number = ?", run);
}

std::vector<ClaimId> markedForCancelling(Connection& db, std::int64_t owner) {
  std::vector<ClaimId> marked;
  Query rows = db.query("SELECT number, epoch FROM runs WHERE cancelling = ?", owner);
  while (rows.next()) marked.push_back({rows.integer(0), rows.integer(1)});
  return marked;
}

// An owner can release a run and exit after we read its row, but before we check that it is alive.
// The run would then look interrupted. So whenever an owner is newly found gone, we read again.
std::vector<RunRecord> selectRuns(Connection& db, const RunFilter& filter, std::size_t most,
                                  Detail detail, const IsHeld& is_held) {
  std::set<std::int64_t> gone;
  const IsHeld check_owner = [&](std::int64_t owner, ClaimId claim_id) {
    const bool held = is_held(owner, claim_id);
    if (!held) gone.insert(owner);
    return held;
  };
  for (;;) {
    const std::size_t known_gone = gone.size();
    std::vector<RunRecord> runs;
    Query rows = queryRuns(db, filter, most, detail);
    while (runs.size() < most && rows.next()) {
      const Status status = statusIn(db, rows, check_owner);
      if (!filter.status || filter.status == status) runs.push_back(recordIn(rows, status));
    }
    if (gone.size() == known_gone) return runs;
  }
}

void deleteRun(Connection& db, std::int64_t run) {
  db.run("DELETE FROM entries WHERE position >= ? AND position < ?", run * entries_per_run,
         (run + 1) * entries_per_run);
  for (const char* table : {"blobs", "briefs", "outbox", "posts", "waits"}) {
    db.run(fmt::format("DELETE FROM {} WHERE run = ?", table), run);
  }
  db.run("DELETE FROM runs WHERE number = ?", run);
}

void deleteUnusedManifests(Connection& db) {
  db.run(
      "DELETE FROM manifests WHERE NOT EXISTS (SELECT 1 FROM runs WHERE manifest = "
      "manifests.number)");
}

std::optional<std::size_t> insertEntries(Connection& db, ClaimId claim_id,
                                         std::span<const Entry> entries) {
  const std::optional<JournalEnd> end = journalEnd(db, claim_id);
  if (!end) return std::nullopt;
  std::int64_t position = end->position;
  if (position + std::ssize(entries) > (claim_id.run + 1) * entries_per_run) {
    throw unusable(db.file(), fmt::format("a run may have at most {} entries", entries_per_run),
                   "start a new run");
  }
  for (const Entry& entry : entries) {
    db.run("INSERT INTO entries (position, time, key, kind, body) VALUES (?, ?, ?, ?, ?)",
           position++, storedTime(entry.time), entry.key, entry.kind, entry.body);
    insertBlobs(db, claim_id.run, entry.blobs);
  }
  return end->posts;
}

std::vector<Entry> selectEntries(Connection& db, const std::string& id, std::size_t skipped) {
  return entriesIn(db.query(
      "SELECT key, kind, body, time FROM runs, entries WHERE id = ?1 "
      "AND position >= number * ?2 + ?3 AND position < (number + 1) * ?2 ORDER BY position",
      id, entries_per_run, std::min(limitOf(skipped), entries_per_run)));
}

std::vector<Entry> selectEntriesAt(Connection& db, const std::string& id, const std::string& key) {
  return entriesIn(
      db.query("SELECT key, kind, body, time FROM runs, entries WHERE id = ?1 AND key = ?3 "
               "AND position >= number * ?2 AND position < (number + 1) * ?2 ORDER BY position",
               id, entries_per_run, key));
}

void updateEntry(Connection& db, const std::string& id, std::size_t position,
                 const std::string& body) {
  if (limitOf(position) >= entries_per_run) return;
  db.run(
      "UPDATE entries SET body = ? WHERE position = (SELECT number FROM runs WHERE id = ?) * ? + ?",
      body, id, entries_per_run, limitOf(position));
}

std::optional<std::string> selectBlob(Connection& db, const std::string& id,
                                      const std::string& name) {
  Query row = db.query("SELECT bytes FROM runs, blobs WHERE id = ? AND run = number AND name = ?",
                       id, name);
  return row.next() ? std::optional(row.text(0)) : std::nullopt;
}

void insertPost(Connection& db, std::int64_t run, const std::string& text) {
  db.run("INSERT INTO posts (run, text) VALUES (?, ?)", run, text);
}

std::vector<std::string> selectPosts(Connection& db, const std::string& id, std::size_t skipped) {
  std::vector<std::string> texts;
  Query rows = db.query(
      "SELECT text FROM runs, posts WHERE id = ? AND run = runs.number ORDER BY posts.number LIMIT "
      "-1 OFFSET ?",
      id, limitOf(skipped));
  while (rows.next()) texts.push_back(rows.text(0));
  return texts;
}

Backlog selectBacklog(Connection& db, const std::string& agent) {
  Backlog backlog;
  Query rows = db.query(
      "SELECT kind, calls, (SELECT min(since) FROM waits WHERE agent = ?1) FROM tallies WHERE "
      "agent = ?1",
      agent);
  while (rows.next()) {
    backlog.calls[rows.text(0)] = rows.integer(1);
    backlog.oldest = timeIn(rows, 2);
  }
  return backlog;
}

bool hasMessagesDue(Connection& db, const std::string& agent) {
  return db.query("SELECT 1 FROM outbox WHERE agent = ? AND due <= ?", agent, storedTime(now()))
      .next();
}

std::vector<Message> leaseMessages(Connection& db, const std::string& agent, std::size_t most,
                                   Duration lease) {
  std::vector<Message> messages;
  Query rows = db.query(
      "UPDATE outbox SET tries = tries + 1, due = ?1 + ?2 WHERE (run, epoch) IN ("
      "  SELECT run, epoch FROM outbox WHERE agent = ?3 AND due <= ?1 ORDER BY due LIMIT ?4"
      ") RETURNING run, epoch, tries, body",
      storedTime(now()), lease.count(), agent, limitOf(most));
  while (rows.next())
    messages.push_back({rows.integer(0), rows.integer(1), rows.integer(2), rows.text(3)});
  return messages;
}

void settleMessage(Connection& db, const Message& message, std::optional<Duration> retry_in) {
  if (retry_in) {
    db.run("UPDATE outbox SET due = ? WHERE run = ? AND epoch = ?", storedTime(now() + *retry_in),
           message.run, message.epoch);
  } else {
    db.run("DELETE FROM outbox WHERE run = ? AND epoch = ?", message.run, message.epoch);
  }
}

std::optional<Note> selectNote(Connection& db, const NoteSpace& space, const std::string& key) {
  Query row = db.query("SELECT value, time FROM notes WHERE scope = ? AND owner = ? AND key = ?",
                       space.scope, space.owner, key);
  if (!row.next()) return std::nullopt;
  return Note{key, row.text(0), timeIn(row, 1)};
}

std::vector<Note> selectNotes(Connection& db, const NoteSpace& space, const std::string& prefix,
                              std::size_t most, std::size_t most_bytes) {
  const std::string end = endOfPrefix(prefix);
  // The inner query reads only the index. An empty `end` means no upper bound, so it becomes a
  // blob, which sorts after all text.
  Query rows = db.query(
      "SELECT key, value, time FROM notes WHERE number IN ("
      "  SELECT number FROM notes WHERE scope = ? AND owner = ?"
      "  AND key >= ? AND key < coalesce(nullif(?, ''), x'') ORDER BY number DESC LIMIT ?"
      ") ORDER BY number DESC",
      space.scope, space.owner, prefix, end, limitOf(most));
  std::vector<Note> notes;
  for (std::size_t bytes = 0; rows.next();) {
    bytes += rows.view(1).size();
    if (bytes > most_bytes) break;
    notes.push_back({rows.text(0), rows.text(1), timeIn(rows, 2)});
  }
  return notes;
}

void writeNote(Connection& db, const NoteSpace& space, const std::string& key,
               const std::optional<std::string>& value) {
  if (value) {
    db.run("REPLACE INTO notes (scope, owner, key, time, value) VALUES (?, ?, ?, ?, ?)",
           space.scope, space.owner, key, storedTime(now()), *value);
  } else {
    db.run("DELETE FROM notes WHERE scope = ? AND owner = ? AND key = ?", space.scope, space.owner,
           key);
  }
}

std::size_t deleteNotes(Connection& db, const std::string& scope) {
  return db.run("DELETE FROM notes WHERE scope = ?", scope);
}

}  // namespace mortise::store::sqlite
