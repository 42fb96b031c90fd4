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

// A meter keeps its total, so that a charge costs the same however many there are.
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
)";

}  // namespace

Migrations migrations() {
  static constexpr std::array all{format_1, format_2};
  return all;
}

}  // namespace mortise::store::sqlite
