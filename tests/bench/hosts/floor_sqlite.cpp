// The floor that commits each reply and each result to `--store`, so that they survive a crash.
#include <memory>
#include <stdexcept>

#include <sqlite3.h>

#include "floor.hpp"

namespace mortise::bench {
namespace {

constexpr const char* schema = R"(
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  CREATE TABLE entries (run, position, text, PRIMARY KEY (run, position)) WITHOUT ROWID;
)";

void expect(int wanted, int code) {
  if (code != wanted) throw std::runtime_error(sqlite3_errstr(code));
}

Journal openJournal(const FloorFlags& flags) {
  sqlite3* opened = nullptr;
  const int code = sqlite3_open(flags.at("--store").c_str(), &opened);
  const std::shared_ptr<sqlite3> db(opened, sqlite3_close_v2);
  expect(SQLITE_OK, code);
  expect(SQLITE_OK, sqlite3_exec(db.get(), schema, nullptr, nullptr, nullptr));

  sqlite3_stmt* prepared = nullptr;
  expect(SQLITE_OK, sqlite3_prepare_v2(db.get(), "INSERT INTO entries VALUES (?, ?, ?)", -1,
                                       &prepared, nullptr));
  const std::shared_ptr<sqlite3_stmt> insert(prepared, sqlite3_finalize);
  return [db, insert](long run, long position, const std::string& text) {
    sqlite3_bind_int64(insert.get(), 1, run);
    sqlite3_bind_int64(insert.get(), 2, position);
    sqlite3_bind_text(insert.get(), 3, text.c_str(), -1, SQLITE_STATIC);
    expect(SQLITE_DONE, sqlite3_step(insert.get()));
    sqlite3_reset(insert.get());
  };
}

}  // namespace
}  // namespace mortise::bench

int main(int count, char** arguments) {
  return mortise::bench::runFloor(count, arguments, mortise::bench::openJournal);
}
