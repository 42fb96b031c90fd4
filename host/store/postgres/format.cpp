#include "store/postgres/format.hpp"

#include <array>

namespace mortise::store::postgres {
namespace {

constexpr Duration time_to_migrate = std::chrono::hours(1);  // one may index every run

// A script that has been released is never edited: a change of format is a new script.
constexpr std::array migrations{
    R"(
CREATE TABLE mortise_format (version bigint NOT NULL);
INSERT INTO mortise_format VALUES (0);
CREATE TABLE mortise_hosts (
  number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  expires timestamptz NOT NULL
);
CREATE TABLE mortise_runs (
  number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  epoch bigint NOT NULL,
  owner bigint NOT NULL,
  ticket bigint NOT NULL,
  length bigint NOT NULL,
  created bigint NOT NULL,
  updated bigint NOT NULL,
  status text NOT NULL,
  id bytea NOT NULL UNIQUE,
  scope bytea NOT NULL,
  agent bytea NOT NULL,
  conversation bytea NOT NULL,
  manifest bytea NOT NULL,
  start bytea NOT NULL,
  outcome bytea NOT NULL
);
CREATE INDEX ON mortise_runs (status, number);
CREATE INDEX ON mortise_runs (scope, number);
CREATE INDEX ON mortise_runs (agent, number);
CREATE INDEX ON mortise_runs (conversation, scope, number) WHERE conversation != '';
CREATE TABLE mortise_entries (
  run bigint REFERENCES mortise_runs ON DELETE CASCADE,
  position bigint,
  time bigint NOT NULL,
  key bytea NOT NULL,
  kind bytea NOT NULL,
  body bytea NOT NULL,
  PRIMARY KEY (run, position)
);
CREATE TABLE mortise_notes (
  number bigint GENERATED ALWAYS AS IDENTITY,
  time bigint NOT NULL,
  scope bytea,
  owner bytea,
  key bytea,
  value bytea NOT NULL,
  PRIMARY KEY (scope, owner, key)
);
)",
    // A charge is a function, since each statement in one sees what was
    // committed while the one before it waited for the meter's row. Its
    // clock is the database's, on which all replicas agree.
    // A tally is split into shards, or each pause would wait for the commit of the one before.
    // Format 1 had a run's waits only in its outcome, where they are counted by their text.
    R"(
CREATE TABLE mortise_blobs (
  run bigint REFERENCES mortise_runs ON DELETE CASCADE,
  name bytea,
  bytes bytea NOT NULL,
  PRIMARY KEY (run, name)
);

ALTER TABLE mortise_runs ADD COLUMN posts bigint NOT NULL DEFAULT 0;
CREATE TABLE mortise_posts (
  run bigint REFERENCES mortise_runs ON DELETE CASCADE,
  position bigint,
  text bytea NOT NULL,
  PRIMARY KEY (run, position)
);

CREATE TABLE mortise_meters (
  number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  total bigint NOT NULL,
  expires timestamptz NOT NULL,
  scope bytea NOT NULL,
  name bytea NOT NULL,
  UNIQUE (scope, name)
);

CREATE TABLE mortise_charges (
  meter bigint REFERENCES mortise_meters ON DELETE CASCADE,
  run bigint,
  amount bigint NOT NULL,
  expires timestamptz NOT NULL,
  key bytea,
  PRIMARY KEY (meter, run, key)
);
CREATE INDEX ON mortise_charges (meter, expires);

CREATE FUNCTION mortise_charge(of_run bigint, of_scope bytea, meter_name bytea, charge_key bytea,
                               share bigint, most bigint, lasts_ms bigint) RETURNS void AS $$
DECLARE
  own mortise_meters;
  ends timestamptz := now() + lasts_ms * interval '1 ms';
BEGIN
  INSERT INTO mortise_meters AS known (total, expires, scope, name) VALUES (0, ends, of_scope, meter_name)
    ON CONFLICT (scope, name) DO UPDATE SET expires = greatest(known.expires, ends)
    RETURNING * INTO own;
  WITH gone AS (DELETE FROM mortise_charges WHERE meter = own.number AND expires <= now() RETURNING amount)
    SELECT own.total - coalesce(sum(amount), 0) INTO own.total FROM gone;
  INSERT INTO mortise_charges VALUES (own.number, of_run, share, ends, charge_key) ON CONFLICT DO NOTHING;
  IF FOUND THEN
    own.total := own.total + share;
    IF own.total > most THEN RAISE 'a quota is used up' USING ERRCODE = 'MQ001'; END IF;
  END IF;
  UPDATE mortise_meters SET total = own.total WHERE number = own.number;
END $$ LANGUAGE plpgsql;

ALTER TABLE mortise_runs ADD brief_start bytea, ADD brief_outcome bytea;
CREATE INDEX ON mortise_runs (scope, number) WHERE status = 'paused';

CREATE TABLE mortise_outbox (
  run bigint REFERENCES mortise_runs ON DELETE CASCADE,
  epoch bigint,
  tries bigint NOT NULL,
  due timestamptz NOT NULL,
  agent bytea NOT NULL,
  body bytea NOT NULL,
  PRIMARY KEY (run, epoch)
);
CREATE INDEX ON mortise_outbox (agent, due);

CREATE TABLE mortise_waits (
  run bigint REFERENCES mortise_runs ON DELETE CASCADE,
  kind bytea,
  calls bigint NOT NULL,
  agent bytea NOT NULL,
  since bigint NOT NULL,
  expires bigint,
  PRIMARY KEY (run, kind)
);
CREATE INDEX ON mortise_waits (agent, since);
CREATE INDEX ON mortise_waits (expires) WHERE expires IS NOT NULL;

CREATE TABLE mortise_tallies (
  agent bytea,
  kind bytea,
  shard bigint,
  calls bigint NOT NULL,
  PRIMARY KEY (agent, kind, shard)
);
CREATE FUNCTION mortise_tally() RETURNS trigger AS $$
BEGIN
  INSERT INTO mortise_tallies AS tally
    VALUES (coalesce(new.agent, old.agent), coalesce(new.kind, old.kind),
            coalesce(new.run, old.run) % 16, coalesce(new.calls, -old.calls))
    ON CONFLICT (agent, kind, shard) DO UPDATE SET calls = tally.calls + excluded.calls;
  RETURN NULL;
END $$ LANGUAGE plpgsql;

INSERT INTO mortise_waits
  SELECT number, kind::bytea, (length(text) - length(replace(text, mark, ''))) / length(mark), agent,
         updated, NULL
  FROM mortise_runs, encode(outcome, 'escape') AS text,
       unnest(ARRAY['approval', 'question', 'external', 'unknown_outcome']) AS kind,
       concat('","kind":"', kind, '","tool":"') AS mark
  WHERE status = 'paused' AND strpos(text, mark) > 0;
INSERT INTO mortise_tallies SELECT agent, kind, 0, sum(calls) FROM mortise_waits GROUP BY agent, kind;
CREATE TRIGGER mortise_tally AFTER INSERT OR DELETE ON mortise_waits
  FOR EACH ROW EXECUTE FUNCTION mortise_tally();
)"};

/// The store's format, or 0 if it has no tables yet. It queries pg_tables, since a lookup by name
/// may be answered from a stale cache.
std::int64_t formatIn(Connection& db) {
  const Statement exists(
      "SELECT FROM pg_tables WHERE tablename = 'mortise_format' "
      "AND schemaname = ANY (current_schemas(false))");
  if (db.run(exists).empty()) return 0;
  const std::int64_t format =
      db.run(Statement("SELECT max(version) FROM mortise_format")).integer(0, 0);
  if (format <= std::ssize(migrations) && format > 0) return format;
  throw Error(ErrorKind::store,
              "the PostgreSQL store has format {}, and this Mortise knows formats up to {}; "
              "use a newer Mortise",
              format, migrations.size());
}

}  // namespace

void prepareTables(Connection& db) {
  if (formatIn(db) == std::ssize(migrations)) return;
  // Hosts that start together take turns, and each reads the format again once it has the lock.
  db.runScript("BEGIN; SELECT pg_advisory_xact_lock(hashtext('mortise_format'))", time_to_migrate);
  for (auto next = static_cast<std::size_t>(formatIn(db)); next < migrations.size(); ++next) {
    db.runScript(migrations.at(next), time_to_migrate);
  }
  db.run(Statement("UPDATE mortise_format SET version = $1", std::ssize(migrations)));
  db.runScript("COMMIT");
}

}  // namespace mortise::store::postgres
