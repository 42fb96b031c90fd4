#include "store/postgres/tables.hpp"

#include "store/postgres/listener.hpp"
#include "store/rules.hpp"

namespace mortise::store::postgres {
namespace {

/// A condition on a row of mortise_runs: it is running, and its owner's lease has not run out.
constexpr std::string_view is_owned =
    "(status = 'running' AND owner IN (SELECT number FROM mortise_hosts WHERE expires > now()))";

constexpr std::string_view cancel_notes = "(cancels)";

/// A host that dies cannot write that down, so a 'running' row with no live owner is interrupted.
std::string hasStatus(Status status) {
  if (status == Status::running) return std::string(is_owned);
  if (status != Status::interrupted) return fmt::format("status = '{}'", nameOf(status));
  return fmt::format("(status IN ('running', 'interrupted') AND NOT {})", is_owned);
}

std::string notify(std::string_view channel) {
  return fmt::format("pg_notify('{}', encode(id, 'hex'))", channel);
}

std::string conditionsOf(const RunFilter& filter, Statement& statement) {
  std::string sql = "true";
  if (filter.id) sql += " AND id = " + statement.bind(*filter.id);
  if (filter.scope) sql += " AND scope = " + statement.bind(*filter.scope);
  if (filter.agent) sql += " AND agent = " + statement.bind(*filter.agent);
  if (filter.conversation) {
    const char* form = filter.of_any_user
                           ? " AND conversation >= {0} AND conversation < {0} || ' '::bytea"
                           : " AND conversation = {0}";
    sql += fmt::format(fmt::runtime(form), statement.bind(*filter.conversation));
  }
  if (filter.status) sql += " AND " + hasStatus(*filter.status);
  if (filter.number_below) sql += " AND number < " + statement.bind(*filter.number_below);
  if (filter.number_above) sql += " AND number > " + statement.bind(*filter.number_above);
  constexpr std::string_view has_wait =
      " AND number IN (SELECT run FROM mortise_waits WHERE {} {})";
  if (filter.waiting_for)
    sql += fmt::format(has_wait, "kind =", statement.bind(*filter.waiting_for));
  if (filter.wait_expired_by) {
    sql += fmt::format(has_wait, "expires <=", statement.bind(storedTime(*filter.wait_expired_by)));
  }
  if (filter.updated_before) {
    sql += " AND updated < " + statement.bind(storedTime(*filter.updated_before));
  }
  return sql;
}

/// Further columns for a query of one run's `number` and `scope`, which make the charges.
std::string chargeColumns(std::span<const Charge> charges, Statement& statement) {
  std::string sql;
  for (const auto& [meter, key, amount, most, lasts] : charges) {
    sql += fmt::format(", mortise_charge(number, scope, {}, {}, {}, {}, {})", statement.bind(meter),
                       statement.bind(key), statement.bind(amount), statement.bind(most),
                       statement.bind(lasts.count()));
  }
  return sql;
}

/// A further step for a statement in which `run` has the run's `number`.
std::string blobStep(const std::vector<const Blob*>& blobs, Statement& statement) {
  if (blobs.empty()) return {};
  std::vector<std::string_view> names;
  std::vector<std::string_view> contents;
  for (const Blob* blob : blobs) {
    names.emplace_back(blob->name);
    contents.emplace_back(blob->bytes);
  }
  return fmt::format(R"(, kept AS (INSERT INTO mortise_blobs SELECT number, name, bytes
                                   FROM run, unnest({}, {}) AS given (name, bytes) ON CONFLICT DO NOTHING))",
                     statement.bind(names), statement.bind(contents));
}

/// Extends `update`, an UPDATE of one run that adds to its `length`, so that it also inserts
/// `entries` and notifies watchers. The run's row is locked from the update to the commit, so no
/// claim can come between them.
Statement withEntries(Statement update, std::span<const Entry> entries,
                      std::span<const Charge> charges, std::string_view further_steps = "") {
  std::vector<std::int64_t> times;
  std::vector<std::string_view> keys;
  std::vector<std::string_view> kinds;
  std::vector<std::string_view> bodies;
  std::vector<const Blob*> blobs;
  for (const Entry& entry : entries) {
    for (const Blob& blob : entry.blobs) blobs.push_back(&blob);
    times.push_back(storedTime(entry.time));
    keys.emplace_back(entry.key);
    kinds.emplace_back(entry.kind);
    bodies.emplace_back(entry.body);
  }
  update.sql = fmt::format(
      R"(WITH run AS ({} RETURNING number, id, scope, length, posts), added AS (
           INSERT INTO mortise_entries (run, position, time, key, kind, body)
           SELECT number, length - cardinality({times}) + place - 1, time, key, kind, body
           FROM run, unnest({times}, {keys}, {kinds}, {bodies})
             WITH ORDINALITY AS given (time, key, kind, body, place)
           ON CONFLICT DO NOTHING){further}
         SELECT length, posts, {notify}{charges} FROM run)",
      update.sql, fmt::arg("times", update.bind(times)), fmt::arg("keys", update.bind(keys)),
      fmt::arg("kinds", update.bind(kinds)), fmt::arg("bodies", update.bind(bodies)),
      fmt::arg("further", blobStep(blobs, update).append(further_steps)),
      fmt::arg("notify", notify(changes_channel)),
      fmt::arg("charges", chargeColumns(charges, update)));
  return update;
}

std::string_view textColumns(Detail detail) {
  if (detail == Detail::none) return "'', '', ''";
  if (detail == Detail::brief)
    return "coalesce(brief_start, start), coalesce(brief_outcome, outcome), ''";
  return detail == Detail::whole ? "start, outcome, ''" : "start, outcome, manifest";
}

Time timeAt(const Rows& rows, int row, int column) {
  return Time(Duration(rows.integer(row, column)));
}

RunRecord runAt(const Rows& rows, int row) {
  RunRecord run;
  run.number = rows.integer(row, 0);
  run.epoch = rows.integer(row, 1);
  run.id = rows.bytes(row, 3);
  run.scope = rows.bytes(row, 4);
  run.agent = rows.bytes(row, 5);
  run.conversation = rows.bytes(row, 6);
  run.created = timeAt(rows, row, 7);
  run.updated = timeAt(rows, row, 8);
  run.start = rows.bytes(row, 9);
  run.outcome = rows.bytes(row, 10);
  run.manifest = rows.bytes(row, 11);
  const std::optional<Status> status = enumNamed<Status>(rows.bytes(row, 2));
  if (!status) {
    throw Error(ErrorKind::store, "run {} has an unknown status; restore it from a backup", run.id);
  }
  run.status = *status;
  return run;
}

}  // namespace

Statement insertHost(Duration term) {
  return Statement(
      R"(WITH swept AS (DELETE FROM mortise_hosts WHERE expires < now() - interval '1 hour')
         INSERT INTO mortise_hosts (expires) VALUES (now() + $1 * interval '1 ms')
         RETURNING number)",
      term.count());
}

Statement renewHost(std::int64_t host, Duration term) {
  return Statement(
      R"(UPDATE mortise_hosts SET expires = now() + $2 * interval '1 ms'
         WHERE number = $1 AND expires > now() RETURNING number)",
      host, term.count());
}

Statement deleteHost(std::int64_t host) {
  return Statement("DELETE FROM mortise_hosts WHERE number = $1", host);
}

// The lock makes the turns of a conversation commit in the order of their numbers.
Statement insertRun(const NewRun& run, const Ticket& ticket, std::span<const Charge> charges) {
  Statement statement(
      R"(WITH locked AS MATERIALIZED (
           SELECT CASE WHEN $6 != '' THEN pg_advisory_xact_lock(hashtext(encode($4 || $6, 'hex'))) END),
         run AS (INSERT INTO mortise_runs (epoch, owner, ticket, length, status, id, scope, agent,
                                   conversation, created, updated, manifest, start, outcome,
                                   brief_start)
         SELECT 1, $1, $2, 0, 'running', $3, $4, $5, $6, $7, $7, $8, $9, '', nullif($10, '') FROM locked
         ON CONFLICT (id) DO NOTHING RETURNING number, scope))",
      ticket.host, ticket.number, run.id, run.scope, run.agent, run.conversation, storedTime(now()),
      run.manifest, run.start, run.brief_start);
  std::vector<const Blob*> blobs;
  blobs.reserve(run.blobs.size());
  for (const Blob& blob : run.blobs) blobs.push_back(&blob);
  statement.sql += blobStep(blobs, statement);
  statement.sql += fmt::format(" SELECT number{} FROM run", chargeColumns(charges, statement));
  return statement;
}

Statement takeRun(const RunRecord& seen, const Ticket& ticket, std::span<const Entry> entries) {
  const std::string sql = fmt::format(
      R"(UPDATE mortise_runs SET epoch = epoch + 1, owner = $1, ticket = $2, status = 'running',
                                 updated = $3, length = length + $4
         WHERE number = $5 AND epoch = $6 AND NOT {}
           AND status IN ('running', 'interrupted', '{}'))",
      is_owned, nameOf(seen.status));
  return withEntries(
      Statement(sql, ticket.host, ticket.number, storedTime(now()), std::ssize(entries),
                seen.number, seen.epoch),
      entries, {}, ", ended AS (DELETE FROM mortise_waits WHERE run IN (SELECT number FROM run))");
}

// `length` is already $5 if an earlier try was committed but not answered. The entries then
// conflict with themselves, and are not inserted twice.
Statement insertEntries(const Ticket& ticket, std::int64_t first, std::span<const Entry> entries,
                        std::span<const Charge> charges) {
  const std::string sql = fmt::format(
      R"(UPDATE mortise_runs SET length = $5
         WHERE id = $1 AND owner = $2 AND ticket = $3 AND length IN ($4, $5) AND {})",
      is_owned);
  return withEntries(
      Statement(sql, ticket.run, ticket.host, ticket.number, first, first + std::ssize(entries)),
      entries, charges);
}

// The status is already the new one if an earlier try was committed but not answered.
Statement releaseRun(const Ticket& ticket, Status status, const std::string& outcome,
                     const Parting& parting) {
  std::vector<std::string_view> kinds;
  std::vector<std::int64_t> counts;
  std::vector<std::int64_t> expiries;
  for (const auto& [kind, calls, expires] : parting.waits) {
    kinds.emplace_back(kind);
    counts.push_back(calls);
    expiries.push_back(storedTime(expires.value_or(Time())));
  }
  const std::string sql = fmt::format(
      R"(WITH run AS (
           UPDATE mortise_runs SET status = '{0}', outcome = $4, updated = $5, brief_outcome = nullif($6, '')
           WHERE id = $1 AND owner = $2 AND ticket = $3
             AND (status = '{0}' OR ({1} AND $11 IN (-1, posts)))
           RETURNING number, epoch, id, agent),
         waits AS (
           INSERT INTO mortise_waits SELECT number, kind, calls, agent, $5, nullif(expires, 0)
           FROM run, unnest($7, $8, $9) AS given (kind, calls, expires) ON CONFLICT DO NOTHING),
         message AS (
           INSERT INTO mortise_outbox SELECT number, epoch, 0, now(), agent, $10
           FROM run WHERE $10 != '' ON CONFLICT DO NOTHING)
         SELECT {2} FROM run)",
      nameOf(statusAfterRelease(status)), is_owned, notify(changes_channel));
  return Statement(sql, ticket.run, ticket.host, ticket.number, outcome, storedTime(now()),
                   parting.brief_outcome, kinds, counts, expiries, parting.message,
                   parting.posts ? limitOf(*parting.posts) : -1);
}

Statement abandonRun(const Ticket& ticket) {
  return Statement(
      R"(UPDATE mortise_runs SET status = 'interrupted'
         WHERE id = $1 AND owner = $2 AND ticket = $3 AND status = 'running')",
      ticket.run, ticket.host, ticket.number);
}

Statement abandonOthers(std::int64_t host, const std::vector<std::int64_t>& held,
                        std::int64_t last) {
  return Statement(
      R"(UPDATE mortise_runs SET status = 'interrupted'
         WHERE status = 'running' AND owner = $1 AND ticket <> ALL ($2) AND ticket <= $3)",
      host, held, last);
}

// A notification is lost while its listener reconnects, and behind a pooler that shares sessions it
// never comes. So a note says the same, under the owner's number and the run's id.
Statement askToCancel(const std::string& id) {
  return Statement(
      fmt::format(
          R"(WITH run AS (SELECT id, owner FROM mortise_runs WHERE id = $1 AND {}), marked AS (
           INSERT INTO mortise_notes (scope, owner, key, time, value)
           SELECT '', $2, int8send(owner) || id, $3, id FROM run ON CONFLICT DO NOTHING)
         SELECT {} FROM run)",
          is_owned, notify(cancels_channel)),
      id, cancel_notes, storedTime(now()));
}

Statement takeCancels(std::int64_t host) {
  return Statement(
      R"(WITH taken AS (
           DELETE FROM mortise_notes WHERE scope = '' AND owner = $1
             AND (substring(key FOR 8) = int8send($2) OR time < $3) RETURNING key, value)
         SELECT value FROM taken WHERE substring(key FOR 8) = int8send($2))",
      cancel_notes, host, storedTime(now() - std::chrono::hours(1)));
}

Statement selectRuns(const RunFilter& filter, std::size_t most, Detail detail) {
  Statement statement("");
  const std::string conditions = conditionsOf(filter, statement);
  statement.sql = fmt::format(
      R"(SELECT number, epoch, CASE WHEN {} THEN 'interrupted' ELSE status END, id, scope, agent,
                conversation, created, updated, {}
         FROM mortise_runs WHERE {} ORDER BY number {} LIMIT {})",
      hasStatus(Status::interrupted), textColumns(detail), conditions,
      filter.number_above ? "ASC" : "DESC", limitOf(most));
  return statement;
}

std::vector<RunRecord> runsIn(const Rows& rows) {
  return rows.each([&](int row) { return runAt(rows, row); });
}

Statement selectEntries(const std::string& id, std::size_t skipped) {
  return Statement(
      R"(SELECT key, kind, body, time FROM mortise_entries
         WHERE run = (SELECT number FROM mortise_runs WHERE id = $1) AND position >= $2
         ORDER BY position)",
      id, limitOf(skipped));
}

Statement selectEntriesAt(const std::string& id, const std::string& key) {
  return Statement(
      R"(SELECT key, kind, body, time FROM mortise_entries
         WHERE run = (SELECT number FROM mortise_runs WHERE id = $1) AND key = $2 ORDER BY position)",
      id, key);
}

Statement updateEntry(const std::string& id, std::size_t position, const std::string& body) {
  return Statement(
      R"(UPDATE mortise_entries SET body = $3
         WHERE run = (SELECT number FROM mortise_runs WHERE id = $1) AND position = $2)",
      id, limitOf(position), body);
}

Statement selectBlob(const std::string& id, const std::string& name) {
  return Statement(
      "SELECT bytes FROM mortise_blobs WHERE run = (SELECT number FROM mortise_runs WHERE id = $1) "
      "AND name = $2",
      id, name);
}

// The count is in the run's row, whose lock puts a post either before a release or after it.
Statement insertPost(const RunRecord& seen, const std::string& text) {
  return Statement(fmt::format(
                       R"(WITH run AS (UPDATE mortise_runs SET posts = posts + 1
                          WHERE number = $1 AND epoch = $2 AND {} RETURNING number, posts)
             INSERT INTO mortise_posts SELECT number, posts - 1, $3 FROM run RETURNING position)",
                       hasStatus(seen.status)),
                   seen.number, seen.epoch, text);
}

Statement selectPosts(const std::string& id, std::size_t skipped) {
  return Statement(
      R"(SELECT text FROM mortise_posts
         WHERE run = (SELECT number FROM mortise_runs WHERE id = $1) AND position >= $2 ORDER BY position)",
      id, limitOf(skipped));
}

std::vector<std::string> textsIn(const Rows& rows) {
  return rows.each([&](int row) { return rows.bytes(row, 0); });
}

std::vector<Entry> entriesIn(const Rows& rows) {
  return rows.each([&](int row) {
    return Entry{rows.bytes(row, 0), rows.bytes(row, 1), rows.bytes(row, 2), timeAt(rows, row, 3)};
  });
}

// A run that is claimed while this is under way has a new epoch, and so is kept.
Statement deleteMatching(const RunFilter& filter) {
  Statement statement("");
  const std::string runs = conditionsOf(filter, statement);
  const std::string of_scope =
      isWholeScope(filter) ? "scope = " + statement.bind(*filter.scope) : "false";
  statement.sql = fmt::format(
      R"(WITH chosen AS (SELECT number, epoch, {0} AS owned FROM mortise_runs WHERE {1}),
           runs AS (DELETE FROM mortise_runs AS run USING chosen
                    WHERE run.number = chosen.number AND run.epoch = chosen.epoch AND NOT owned
                    RETURNING 1),
           notes AS (DELETE FROM mortise_notes WHERE {2} RETURNING 1),
           meters AS (DELETE FROM mortise_meters WHERE number IN (
             SELECT number FROM mortise_meters WHERE {2} OR expires <= now() FOR UPDATE SKIP LOCKED))
         SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM notes),
                (SELECT count(*) FROM chosen WHERE owned))",
      is_owned, runs, of_scope);
  return statement;
}

Forgotten forgottenIn(const Rows& rows) {
  const auto count = [&](int column) { return static_cast<std::size_t>(rows.integer(0, column)); };
  return {.runs = count(0), .notes = count(1), .still_running = count(2)};
}

Statement selectBacklog(const std::string& agent) {
  return Statement(
      R"(SELECT kind, sum(calls)::bigint, (SELECT min(since) FROM mortise_waits WHERE agent = $1)
         FROM mortise_tallies WHERE agent = $1 GROUP BY kind HAVING sum(calls) > 0)",
      agent);
}

Backlog backlogIn(const Rows& rows) {
  Backlog backlog;
  for (int row = 0; row < rows.size(); ++row) {
    backlog.calls[rows.bytes(row, 0)] = rows.integer(row, 1);
    backlog.oldest = timeAt(rows, row, 2);
  }
  return backlog;
}

Statement leaseMessages(const std::string& agent, std::size_t most, Duration lease) {
  return Statement(
      R"(WITH due AS MATERIALIZED (
           SELECT run, epoch FROM mortise_outbox WHERE agent = $1 AND due <= now()
           ORDER BY due LIMIT $2 FOR UPDATE SKIP LOCKED)
         UPDATE mortise_outbox SET tries = tries + 1, due = now() + $3 * interval '1 ms'
         WHERE (run, epoch) IN (SELECT run, epoch FROM due) RETURNING run, epoch, tries, body)",
      agent, limitOf(most), lease.count());
}

std::vector<Message> messagesIn(const Rows& rows) {
  return rows.each([&](int row) {
    return Message{rows.integer(row, 0), rows.integer(row, 1), rows.integer(row, 2),
                   rows.bytes(row, 3)};
  });
}

Statement settleMessage(const Message& message, std::optional<Duration> retry_in) {
  if (!retry_in) {
    return Statement("DELETE FROM mortise_outbox WHERE run = $1 AND epoch = $2", message.run,
                     message.epoch);
  }
  return Statement(
      "UPDATE mortise_outbox SET due = now() + $3 * interval '1 ms' WHERE run = $1 AND epoch = $2",
      message.run, message.epoch, retry_in->count());
}

Statement selectMeter(const std::string& scope, const std::string& meter) {
  return Statement(
      R"(SELECT (total - (SELECT coalesce(sum(amount), 0) FROM mortise_charges
                          WHERE meter = number AND expires <= now()))::bigint,
                (SELECT coalesce(extract(epoch FROM min(expires) - now()) * 1000, 0)::bigint
                 FROM mortise_charges WHERE meter = number AND expires > now())
         FROM mortise_meters WHERE scope = $1 AND name = $2)",
      scope, meter);
}

MeterReading meterIn(const Rows& rows) {
  if (rows.empty()) return {};
  return {rows.integer(0, 0), Duration(rows.integer(0, 1))};
}

Statement selectNote(const NoteSpace& space, const std::string& key) {
  return Statement(
      "SELECT key, value, time FROM mortise_notes WHERE scope = $1 AND owner = $2 AND key = $3",
      space.scope, space.owner, key);
}

Statement selectNotes(const NoteSpace& space, const std::string& prefix, std::size_t most,
                      std::size_t most_bytes) {
  return Statement(
      R"(SELECT key, value, time FROM (
           SELECT key, value, time, number, sum(length(value)) OVER (ORDER BY number DESC) AS bytes
           FROM mortise_notes
           WHERE scope = $1 AND owner = $2 AND key >= $3 AND ($4 = '' OR key < $4)
           ORDER BY number DESC LIMIT $5) AS latest
         WHERE bytes <= $6 ORDER BY number DESC)",
      space.scope, space.owner, prefix, endOfPrefix(prefix), limitOf(most), limitOf(most_bytes));
}

std::vector<Note> notesIn(const Rows& rows) {
  return rows.each(
      [&](int row) { return Note{rows.bytes(row, 0), rows.bytes(row, 1), timeAt(rows, row, 2)}; });
}

Statement writeNote(const NoteSpace& space, const std::string& key,
                    const std::optional<std::string>& value) {
  if (!value) {
    return Statement("DELETE FROM mortise_notes WHERE scope = $1 AND owner = $2 AND key = $3",
                     space.scope, space.owner, key);
  }
  return Statement(
      R"(INSERT INTO mortise_notes (scope, owner, key, time, value) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (scope, owner, key) DO UPDATE SET number = DEFAULT, time = $4, value = $5)",
      space.scope, space.owner, key, storedTime(now()), *value);
}

}  // namespace mortise::store::postgres
