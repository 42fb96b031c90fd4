// Making, refusing and upgrading a SQLite file, and a disk that fails.
#include <csignal>

#include <sys/resource.h>
#include <sys/stat.h>

#include "base/concurrency/threads.hpp"
#include "host/store/child.hpp"
#include "host/store/samples.hpp"
#include "host/store/sqlite_fixture.hpp"
#include "store/sqlite/sqlite_store.hpp"
#include "support/matchers.hpp"

namespace mortise::store {
namespace {

namespace fs = std::filesystem;
using test::failsWith;

class SqliteOpening : public SqliteFile {
 protected:
  /// Opening must fail with these words, name the file, and change nothing in its folder.
  void expectRefusal(std::string_view problem, std::string_view cure,
                     sqlite::Migrations steps = sqlite::migrations()) const {
    const Files before = files();
    EXPECT_THAT([&] { sqlite::openSqliteStore(file, steps); },
                failsWith(ErrorKind::store, "store.db", problem, cure));
    const Files after = files();
    EXPECT_EQ(each(after, &Files::value_type::first), each(before, &Files::value_type::first));
    EXPECT_TRUE(after == before) << "bytes have changed";
  }

  static std::vector<std::string_view> migrationsAnd(const std::vector<std::string_view>& more) {
    std::vector<std::string_view> steps(sqlite::migrations().begin(), sqlite::migrations().end());
    steps.insert(steps.end(), more.begin(), more.end());
    return steps;
  }

  static void inChild(const std::function<void()>& body) {
    Child child([&](Child::Parent /*parent*/) { body(); });
    child.go();
    EXPECT_TRUE(child.passed());
  }
};

/// No file of this process can grow past a size while this lives.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FullDisk() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;

 private:
  sighandler_t handler_;
  rlimit before_{};
};

TEST_F(SqliteOpening, MakesItsFoldersAndFilesForTheOwnerOnly) {
  inChild([&] {
    ::umask(0);
    const auto store = openStore(folder.path() / "a" / "b" / "store.db");
    addRun(*store, {.id = "r"}, Status::done);
    std::set<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      names.insert(entry.path().filename());
      EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
    }
    EXPECT_THAT(names, testing::ElementsAre("a", "b", "store.db", "store.db-lock", "store.db-shm",
                                            "store.db-wal"));
  });
}

TEST_F(SqliteOpening, TakesAnEmptyFileAndMarksIt) {
  folder.write("store.db", "");
  addRun(*open(), {.id = "r"}, Status::done);
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  Outsider outsider(file);
  EXPECT_EQ(outsider.run("PRAGMA application_id"), "1299346547");
  EXPECT_EQ(outsider.run("PRAGMA user_version"), "2");
  EXPECT_EQ(outsider.run("PRAGMA journal_mode"), "wal");
}

TEST_F(SqliteOpening, FinishesAStoreWhoseMakerDied) {
  Outsider(file).run(fmt::format("PRAGMA application_id = {}", sqlite::application_id));
  addRun(*open(), {.id = "r"}, Status::done);
  EXPECT_EQ(idsOf(*open()), Strings{"r"});
}

TEST_F(SqliteOpening, ALinkLeadsToTheSameStoreAndLock) {
  fs::create_symlink("store.db", folder.path() / "link");
  const auto linked = openStore(folder.path() / "link");
  const auto claim = linked->create({.id = "r"});
  EXPECT_EQ(open()->find("r")->status, Status::running);
}

TEST_F(SqliteOpening, RefusesWhatIsNoDatabase) {
  for (const std::string& text : {std::string("x"), std::string(900, 'x')}) {
    folder.write("store.db", text);
    expectRefusal("not a database", "--store");
  }
  fs::remove(file);
  ::mkfifo(file.c_str(), S_IRWXU);
  expectRefusal("not a regular file", "--store");
  fs::remove(file);
  fs::create_directory(file);
  expectRefusal("it is a folder", "name a file");
}

TEST_F(SqliteOpening, RefusesAPathThroughAFile) {
  folder.write("notes", "mine");
  file = folder.path() / "notes" / "store.db";
  expectRefusal("Not a directory", "--store");
}

TEST_F(SqliteOpening, RefusesAnotherProgramsDatabaseEvenAfterItsCrash) {
  Outsider(file).run("CREATE TABLE mine (x)");
  expectRefusal("another program's", "--store");
  inChild([&] {
    Outsider other(file);
    other.run("PRAGMA journal_mode = WAL; INSERT INTO mine VALUES (1)");
    ::_exit(0);
  });
  ASSERT_TRUE(files().contains("store.db-wal"));
  expectRefusal("another program's", "--store");
}

TEST_F(SqliteOpening, RefusesADamagedStore) {
  open();
  folder.write("store.db", test::readFile(file).substr(0, 3000));
  expectRefusal("damaged", "backup");
}

TEST_F(SqliteOpening, RefusesANewerFormat) {
  sqlite::openSqliteStore(file, migrationsAnd({"CREATE TABLE more (x)"}));
  expectRefusal("format 3", "upgrade Mortise");
}

TEST_F(SqliteOpening, RefusesANewerFormatThatIsOnlyInTheLog) {
  open();
  inChild([&] {
    const auto newer = sqlite::openSqliteStore(file, migrationsAnd({"CREATE TABLE more (x)"}));
    ::_exit(0);
  });
  Files before = files();
  EXPECT_THAT([&] { open(); }, failsWith(ErrorKind::store, "format 3", "upgrade Mortise"));
  EXPECT_TRUE(files()["store.db"] == before["store.db"]);
  EXPECT_TRUE(files()["store.db-wal"] == before["store.db-wal"]);
}

TEST_F(SqliteOpening, MigratesInOrderOnceAndKeepsTheRuns) {
  addRun(*open(), {.id = "r", .agent = "old"}, Status::paused);
  const auto steps = migrationsAnd(
      {"UPDATE runs SET agent = agent || ', 2'", "UPDATE runs SET agent = agent || ', 3'"});
  runTogether(4, [&](std::size_t /*index*/) {
    EXPECT_EQ(sqlite::openSqliteStore(file, steps)->find("r")->agent, "old, 2, 3");
  });
  EXPECT_EQ(Outsider(file).run("PRAGMA user_version"), "4");
}

TEST_F(SqliteOpening, AMigrationThatFailsHalfWayChangesNothing) {
  const auto steps = migrationsAnd({"DELETE FROM runs", "DROP TABLE notes; DROP TABLE missing"});
  expectRefusal("no such table: missing", "", steps);
  addRun(*open(), {.id = "r"}, Status::paused);
  expectRefusal("no such table: missing", "", steps);
  EXPECT_EQ(idsOf(*open()), Strings{"r"});
}

TEST_F(SqliteOpening, RefusesAReadOnlyFolder) {
  const auto refused = [&] {
    constexpr uid_t nobody = 65534;
    ::chmod(folder.path().c_str(), 0555);
    inChild([&] {
      if (::geteuid() == 0) {
        ASSERT_EQ(::setuid(nobody), 0);
      }
      expectRefusal("Permission denied", "writable");
    });
    ::chmod(folder.path().c_str(), 0700);
  };
  refused();
  open();
  ::chmod(file.c_str(), 0666);
  refused();
}

TEST_F(SqliteOpening, AFullDiskLeavesNothingBehind) {
  const auto refused = [&](rlim_t room) {
    const FullDisk full(room);
    expectRefusal("File too large", "free some space");
  };
  for (const rlim_t room : {0, 1000, 5000, 20'000}) refused(room);
  addRun(*open(), {.id = "r"}, Status::done);
  for (const rlim_t room : {0, 5000}) refused(room);
}

TEST_F(SqliteOpening, ARunGoesOnOnceAFullDiskHasRoomAgain) {
  const auto store = open();
  const auto other = open();
  auto claim = store->create({.id = "r"});
  append(*claim, {"kept"});
  {
    const FullDisk full(fs::file_size(file.string() + "-wal"));
    const auto no_room = failsWith(ErrorKind::store, "store.db", "free some space");
    EXPECT_THAT([&] { append(*claim, {"lost", "too"}); }, no_room);
    EXPECT_THAT([&] { claim->release(Status::failed, ""); }, no_room);
    claim.reset();
    EXPECT_EQ(store->find("r")->status, Status::interrupted);
  }
  while (other->find("r")->status == Status::running) std::this_thread::sleep_for(Duration(10));
  other->claim(*other->find("r"), entriesOf({"resumed"}));
  EXPECT_EQ(bodiesOf(*store, "r"), (Strings{"kept", "resumed"}));
}

}  // namespace
}  // namespace mortise::store
