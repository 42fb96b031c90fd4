// What only a store on a server can meet: leases that run out, and a database that goes away.
#include <future>

#include "host/store/samples.hpp"
#include "store/postgres/connection.hpp"
#include "support/database.hpp"
#include "support/matchers.hpp"

namespace mortise::store {
namespace {

using test::failsWith;

class Postgres : public testing::Test {
 protected:
  std::unique_ptr<Store> open(const std::string& lease = "1m") const {
    return openStore(database.url() + "&lease=" + lease);
  }

  test::Database database;
};

TEST_F(Postgres, AHostThatLostItsLeaseWritesNothingMoreAndThenTakesANewOne) {
  const auto store = open("3s");
  const auto claim = store->create({.id = "r"});
  append(*claim, {"before"});
  database.ask("UPDATE mortise_hosts SET expires = now()");

  EXPECT_EQ(store->find("r")->status, Status::interrupted);
  EXPECT_THAT([&] { append(*claim, {"late"}); }, failsWith(ErrorKind::conflict, "no longer owns"));
  EXPECT_THAT([&] { claim->release(Status::done, ""); }, failsWith(ErrorKind::conflict, "run r"));

  ASSERT_TRUE(
      eventually([&] { return database.ask("SELECT count(*) FROM mortise_hosts") == "2"; }));
  EXPECT_TRUE(eventually([&] {
    const auto again = store->claim(*store->find("r"), {});
    return store->find("r")->status == Status::running;
  }));
  EXPECT_EQ(bodiesOf(*store, "r"), Strings{"before"});
}

TEST_F(Postgres, ARunOutlastsARestartWhileRequestsAreRefused) {
  const auto store = open();
  const auto claim = store->create({.id = "r"});
  append(*claim, {"before"});
  database.crash();
  auto writing = std::async(std::launch::async, [&] { append(*claim, {"during"}); });
  EXPECT_THAT([&] { store->find("r"); }, failsWith(ErrorKind::store, "cannot be reached"));
  EXPECT_THAT([&] { store->create({.id = "new"}); }, failsWith(ErrorKind::store, "be reached"));

  EXPECT_TRUE(isTold(*store, "r", [&] { database.start(); }));
  writing.get();
  EXPECT_EQ(bodiesOf(*store, "r"), (Strings{"before", "during"}));
  EXPECT_EQ(idsOf(*store, {.status = Status::running}), Strings{"r"});
}

TEST_F(Postgres, AnOutageLongerThanTheLeaseLeavesTheRunToResume) {
  const auto store = open("2s");
  auto claim = store->create({.id = "r"});
  database.crash();
  EXPECT_THAT([&] { append(*claim, {"lost"}); }, failsWith(ErrorKind::store, "cannot be reached"));
  claim.reset();
  database.start();
  EXPECT_TRUE(awaitStatus(*store, "r", Status::interrupted));
  EXPECT_EQ(bodiesOf(*store, "r"), Strings{});
}

TEST_F(Postgres, AClaimThatWasDroppedInAnOutageIsGivenUpAfterIt) {
  const auto store = open("20s");
  const auto kept = store->create({.id = "kept"});
  auto dropped = store->create({.id = "dropped"});
  database.crash();
  dropped.reset();
  database.start();
  EXPECT_TRUE(awaitStatus(*store, "dropped", Status::interrupted));
  EXPECT_EQ(store->find("kept")->status, Status::running);
}

TEST_F(Postgres, AStatementThatWasGivenUpOnLeavesTheServer) {
  const auto sleepers = [&] {
    return database.ask("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
  };
  {
    postgres::Connection connection(database.url());
    EXPECT_THAT([&] { connection.run(postgres::Statement("SELECT pg_sleep(600)"), Duration(50)); },
                failsWith(ErrorKind::store, "does not answer"));
    ASSERT_TRUE(eventually([&] { return sleepers() == "1"; }));
  }
  EXPECT_TRUE(eventually([&] { return sleepers() == "0"; }));
}

TEST_F(Postgres, AnAppendThatIsSentTwiceIsStoredOnce) {
  const auto store = open();
  const auto claim = store->create({.id = "r"});
  // As if the first try had been committed, and its answer lost.
  database.ask(
      "UPDATE mortise_runs SET length = 1; INSERT INTO mortise_entries "
      "SELECT number, 0, 0, '1', 'reply', 'once' FROM mortise_runs");
  append(*claim, {"once"});
  append(*claim, {"next"});
  EXPECT_EQ(bodiesOf(*store, "r"), (Strings{"once", "next"}));
}

TEST_F(Postgres, RefusesANewerFormatOrAnotherProgramsTablesAndChangesNothing) {
  database.ask("CREATE TABLE mortise_notes (theirs text)");
  EXPECT_THAT([&] { open(); }, failsWith(ErrorKind::store, "mortise_notes", "already exists"));
  EXPECT_EQ(database.ask("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), "1");

  database.ask("DROP TABLE mortise_notes");
  open();
  database.ask("UPDATE mortise_format SET version = 3");
  EXPECT_THAT([&] { open(); }, failsWith(ErrorKind::store, "format 3", "newer"));
}

TEST(PostgresUrl, NoErrorShowsThePassword) {
  const test::TempFolder empty;
  for (const std::string rest : {"hunter2@/db?", "hunter2@/db?lease=0s&", "hunter2@/db?tpyo=1&",
                                 "a@hunter2@/db?", "a/hunter2@/db?", "%hunter2@/db?"}) {
    const auto opening = [&] {
      openStore("postgres://ada:" + rest + "host=" + empty.path().string());
    };
    EXPECT_THAT(opening, failsWith(ErrorKind::store, "store")) << rest;
    EXPECT_THAT(opening, testing::Not(failsWith(ErrorKind::store, "hunter2"))) << rest;
  }
}

TEST_F(Postgres, ACancelArrivesBehindAPoolerThatPassesNoNotifications) {
  const std::string url = database.startPooler();
  const auto owner = openStore(url);
  const auto claim = owner->create({.id = "r", .conversation = "c"});
  append(*claim, {"step"});

  EXPECT_TRUE(openStore(url)->requestCancel("r"));
  EXPECT_TRUE(eventually([&] { return claim->cancelRequested().stop_requested(); }));
  EXPECT_TRUE(
      eventually([&] { return database.ask("SELECT count(*) FROM mortise_notes") == "0"; }));
}

}  // namespace
}  // namespace mortise::store
