#include "store/sqlite/format.hpp"

#include <array>

namespace mortise::store::sqlite {
namespace {

// A script that has been released is never edited: a change of format is a new script.
//
// Each index adds a page to every commit that changes it. So `entries` has none, and its primary
// key keeps each run's entries together. In `runs`, the long columns come last, so that reading the
// others does not touch them.
constexpr std::string_view format_1 = R"(
CREATE TABLE manifests (
  number INTEGER PRIMARY KEY,
  text TEXT NOT NULL UNIQUE
);
CREATE TABLE runs (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  epoch INTEGER NOT NULL,
  owner INTEGER,
  cancelling INTEGER,
  status TEXT NOT NULL,
  id TEXT NOT NULL UNIQUE,
  scope TEXT NOT NULL,
  agent TEXT NOT NULL,
  conversation TEXT NOT NULL,
  manifest INTEGER NOT NULL,
  created INTEGER NOT NULL,
  updated INTEGER NOT NULL,
  start TEXT NOT NULL,
  outcome TEXT NOT NULL
);
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_by_scope ON runs (scope, status);
CREATE INDEX runs_by_agent ON runs (agent, status);
CREATE INDEX runs_by_conversation ON runs (conversation, scope) WHERE conversation != '';
CREATE INDEX runs_to_cancel ON runs (cancelling) WHERE cancelling IS NOT NULL;
CREATE TABLE entries (
  position INTEGER PRIMARY KEY,
  time INTEGER NOT NULL,
  key TEXT NOT NULL,
  kind TEXT NOT NULL,
  body TEXT NOT NULL
);
CREATE TABLE notes (
  number INTEGER PRIMARY KEY,
  scope TEXT NOT NULL,
  owner TEXT NOT NULL,
  key TEXT NOT NULL,
  time INTEGER NOT NULL,
  value TEXT NOT NULL,
  UNIQUE (scope, owner, key)
);
)";

// `meters` and `tallies` keep totals, so that reading one costs the same however many rows it sums.
// Format 1 had a run's waits only in its outcome, where they are counted by their text.
constexpr std::string_view format_2 = R"(
CREATE TABLE meters (
  number INTEGER PRIMARY KEY,
  scope TEXT NOT NULL,
  name TEXT NOT NULL,
  total INTEGER NOT NULL,
  expires INTEGER NOT NULL,
  UNIQUE (scope, name)
);

CREATE TABLE charges (
  meter INTEGER NOT NULL,
  run INTEGER NOT NULL,
  key TEXT NOT NULL,
  amount INTEGER NOT NULL,
  expires INTEGER NOT NULL,
  PRIMARY KEY (meter, run, key)
) WITHOUT ROWID;
CREATE INDEX charges_by_expiry ON charges (meter, expires);

CREATE INDEX runs_by_manifest ON runs (manifest);

CREATE TABLE briefs (run INTEGER PRIMARY KEY, start TEXT, outcome TEXT NOT NULL);

CREATE TABLE blobs (run INTEGER NOT NULL, name TEXT NOT NULL, bytes BLOB NOT NULL, UNIQUE (run, name));

CREATE TABLE posts (number INTEGER PRIMARY KEY, run INTEGER NOT NULL, text TEXT NOT NULL);
CREATE INDEX posts_by_run ON posts (run);

CREATE TABLE outbox (
  run INTEGER NOT NULL,
  epoch INTEGER NOT NULL,
  tries INTEGER NOT NULL,
  due INTEGER NOT NULL,
  agent TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (run, epoch)
) WITHOUT ROWID;
CREATE INDEX outbox_by_due ON outbox (agent, due);

CREATE TABLE waits (
  run INTEGER NOT NULL,
  kind TEXT NOT NULL,
  calls INTEGER NOT NULL,
  agent TEXT NOT NULL,
  since INTEGER NOT NULL,
  expires INTEGER,
  PRIMARY KEY (run, kind)
) WITHOUT ROWID;
CREATE INDEX waits_by_age ON waits (agent, since);
CREATE INDEX waits_by_expiry ON waits (expires) WHERE expires IS NOT NULL;

CREATE TABLE tallies (
  agent TEXT NOT NULL,
  kind TEXT NOT NULL,
  calls INTEGER NOT NULL,
  PRIMARY KEY (agent, kind)
) WITHOUT ROWID;
CREATE TRIGGER wait_begins AFTER INSERT ON waits BEGIN
  INSERT INTO tallies VALUES (new.agent, new.kind, new.calls)
    ON CONFLICT DO UPDATE SET calls = calls + new.calls;
END;
CREATE TRIGGER wait_ends AFTER DELETE ON waits BEGIN
  UPDATE tallies SET calls = calls - old.calls WHERE agent = old.agent AND kind = old.kind;
  DELETE FROM tallies WHERE agent = old.agent AND calls = 0;
END;

WITH kinds (kind) AS (VALUES ('approval'), ('question'), ('external'), ('unknown_outcome')),
  marks AS (SELECT kind, '","kind":"' || kind || '","tool":"' AS mark FROM kinds)
INSERT INTO waits
  SELECT number, kind, (length(outcome) - length(replace(outcome, mark, ''))) / length(mark), agent,
         updated, NULL
  FROM runs, marks WHERE status = 'paused' AND instr(outcome, mark);

CREATE TABLE unscrubbed (format INTEGER NOT NULL);
INSERT INTO unscrubbed SELECT 1 WHERE EXISTS (SELECT 1 FROM runs) OR EXISTS (SELECT 1 FROM notes);
)";

}  // namespace

Migrations migrations() {
  static constexpr std::array all{format_1, format_2};
  return all;
}

}  // namespace mortise::store::sqlite
