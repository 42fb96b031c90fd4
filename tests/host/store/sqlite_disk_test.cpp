// What a SQLite store syncs, reads, keeps and leaves on disk.
#include <atomic>
#include <fstream>
#include <random>

#include <sys/syscall.h>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "host/store/child.hpp"
#include "host/store/samples.hpp"
#include "host/store/sqlite_fixture.hpp"
#include "support/matchers.hpp"

namespace {

/// If set, it is given the path of each file that is about to be synced, and returns an errno or 0.
std::function<int(const std::string&)> before_sync;

}  // namespace

// Stands in front of the C library's function, for this whole program.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): its name there is reserved
extern "C" int fdatasync(int descriptor) {
  if (before_sync) {
    errno = before_sync(std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", descriptor)));
    if (errno != 0) return -1;
  }
  return static_cast<int>(::syscall(SYS_fdatasync, descriptor));
}

namespace mortise::store {
namespace {

using test::failsWith;

class SqliteDisk : public SqliteFile {
 protected:
  void TearDown() override { before_sync = nullptr; }

  /// From now on, keeps what the log held at its last sync: all that a loss of power would spare.
  void watchSyncs() {
    before_sync = [this](const std::string& path) {
      const std::scoped_lock lock(mutex_);
      if (path.ends_with("-wal")) synced_ = test::readFile(path);
      return 0;
    };
  }

  bool isSynced(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    return synced_.find(text) != std::string::npos;
  }

  std::string allBytes() const {
    std::string all;
    for (const auto& [name, bytes] : files()) all += bytes;
    return all;
  }

 private:
  std::mutex mutex_;
  std::string synced_;
};

TEST_F(SqliteDisk, SyncsWhatItPromisesToAndNoMore) {
  const auto store = open();
  watchSyncs();
  const auto claim = store->create({.id = "r"});
  append(*claim, {"<step>"});
  EXPECT_FALSE(isSynced("<step>"));
  claim->append({}, Durability::machine);
  EXPECT_TRUE(isSynced("<step>"));
  claim->release(Status::paused, "<outcome>");
  EXPECT_TRUE(isSynced("<outcome>"));
  store->claim(*store->find("r"), entriesOf({"<decision>"}));
  EXPECT_TRUE(isSynced("<decision>"));
  store->setNote({}, "k", "<note>");
  EXPECT_TRUE(isSynced("<note>"));
}

TEST_F(SqliteDisk, SyncsACommitThatWasGroupedWithOthers) {
  const auto store = open();
  const auto claim = store->create({.id = "r"});
  watchSyncs();
  runTogether(12, [&](std::size_t branch) {
    for (int round = 0; round < 10; ++round) {
      const std::string mark = fmt::format("<{}.{}>", branch, round);
      append(*claim, {"unsynced"});
      claim->append(entriesOf({mark}), Durability::machine);
      EXPECT_TRUE(isSynced(mark));
    }
  });
}

TEST_F(SqliteDisk, ReportsASyncThatFails) {
  const auto store = open();
  const auto claim = store->create({.id = "r"});
  before_sync = [](const std::string& /*path*/) { return EIO; };
  EXPECT_THAT([&] { claim->append({}, Durability::machine); },
              failsWith(ErrorKind::store, "store.db", "Input/output error"));
}

TEST_F(SqliteDisk, TheEpochStopsAnOwnerThatWasTakenForDead) {
  const auto first = open();
  auto stale = first->create({.id = "r"});
  std::filesystem::remove(file.string() + "-lock");
  const auto second = open();
  const auto fresh = second->claim(*second->find("r"), {});

  EXPECT_THAT([&] { append(*stale, {"late"}); }, failsWith(ErrorKind::conflict, "no longer owns"));
  EXPECT_THAT([&] { stale->release(Status::done, ""); }, failsWith(ErrorKind::conflict, "run r"));
  stale.reset();
  append(*fresh, {"on time"});
  EXPECT_EQ(bodiesOf(*second, "r"), Strings{"on time"});
}

/// Runs that grow side by side, so that SQLite keeps moving their rows between pages. Every field
/// of a run holds the name of its scope, which is "<secret>" or "<public>".
void addInterleavedRuns(Store& store) {
  std::mt19937 random(1);
  std::vector<std::pair<std::string, std::unique_ptr<Claim>>> runs;
  for (int index = 0; index < 200; ++index) {
    const std::string mark = index % 2 ? "<secret>" : "<public>";
    const std::string id = mark + std::to_string(index);
    runs.emplace_back(mark, store.create({id, mark, mark, mark, mark, mark}));
  }
  for (int step = 0; step < 20; ++step) {
    std::ranges::shuffle(runs, random);
    for (const auto& [mark, claim] : runs) {
      append(*claim, {join(Strings(random() % 60 + 2, mark), "")});
    }
  }
  for (const auto& [mark, claim] : runs) claim->release(Status::done, mark);
  store.setNote({"<secret>", "<secret>"}, "<secret>", "<secret>");
}

TEST_F(SqliteDisk, ForgetLeavesNoTraceWhileAnotherProcessWrites) {
  Child writer([&](Child::Parent parent) {
    const auto store = open();
    addInterleavedRuns(*store);
    const auto claim = store->create({.id = "live"});
    parent.yield();
    while (store->find("<secret>1")) append(*claim, {"meanwhile"});
    parent.yield();
    append(*claim, {"afterwards"});
    parent.yield();
  });
  writer.go();
  ASSERT_TRUE(writer.await());
  writer.go();
  EXPECT_EQ(open()->forget({.scope = "<secret>"}).runs, 100);
  ASSERT_TRUE(writer.await());
  writer.go();
  ASSERT_TRUE(writer.await());

  EXPECT_EQ(allBytes().find("<secret>"), std::string::npos);
  EXPECT_EQ(open()->entries("<public>0").size(), 20);
  EXPECT_EQ(Outsider(file).run("PRAGMA integrity_check"), "ok");
}

TEST_F(SqliteDisk, ForgetSaysWhenAReaderKeepsTracesAndTheNextOneFinishes) {
  const auto store = open();
  addRun(*store, {.id = "r", .start = "<secret>"}, Status::done);
  Outsider reader(file);
  reader.run("BEGIN; SELECT count(*) FROM runs");
  EXPECT_THAT([&] { store->forget({.id = "r"}); },
              failsWith(ErrorKind::store, "deleted", "traces", "reading", "store.db"));
  EXPECT_FALSE(store->find("r"));
  reader.run("COMMIT");
  EXPECT_EQ(store->forget({.id = "r"}).runs, 0);
  EXPECT_EQ(allBytes().find("<secret>"), std::string::npos);
}

TEST_F(SqliteDisk, ThoseWhoForgetAtOnceLeaveNoTraceAndCauseNoRebuild) {
  constexpr std::size_t count = 12;
  const auto store = open();
  const auto id_of = [](std::size_t index) { return fmt::format("<secret {}>", index); };
  for (std::size_t index = 0; index < count; ++index) {
    addRun(*store, {.id = id_of(index)}, Status::done);
  }
  const auto live = store->create({.id = "live"});
  // Each rebuild raises this by one.
  const auto version = [&] { return std::stoi(Outsider(file).run("PRAGMA schema_version")); };
  const int before = version();
  EXPECT_EQ(store->forget({.id = "live"}).still_running, 1);
  EXPECT_EQ(version(), before);

  runTogether(count, [&](std::size_t index) { store->forget({.id = id_of(index)}); });
  EXPECT_EQ(version(), before);
  EXPECT_EQ(allBytes().find("<secret"), std::string::npos);
}

TEST_F(SqliteDisk, RowsThatMovedBetweenPagesLeaveNoCopy) {
  constexpr std::size_t count = 300;
  const auto store = open();
  const auto secret = [](std::size_t index) { return fmt::format("<secret {}>", index); };
  // Steps of this size visit the runs in a scattered order, which splits and merges many pages.
  const auto scattered = [](std::size_t index, std::size_t step) { return index * step % count; };
  for (std::size_t turn = 0; turn < count; ++turn) {
    const std::size_t index = scattered(turn, 131);
    const std::string text = secret(index) + std::string(index * 37 % 900, '.');
    const auto claim =
        store->create({.id = secret(index), .conversation = secret(index), .start = text});
    append(*claim, {text, text});
    claim->release(Status::done, text, {.message = text});
  }
  for (std::size_t turn = 0; turn < count / 2; ++turn)
    store->forget({.id = secret(scattered(turn, 77))});
  const std::string bytes = allBytes();
  for (std::size_t turn = 0; turn < count; ++turn) {
    const std::string text = secret(scattered(turn, 77));
    EXPECT_EQ(bytes.find(text) != std::string::npos, turn >= count / 2) << text;
  }
}

TEST_F(SqliteDisk, AForgetInAHurryStillLeavesNoTrace) {
  const auto store = open();
  addRun(*store, {.id = "first"}, Status::done);
  addRun(*store, {.id = "<secret>"}, Status::done);
  store->forget({.id = "first"});
  std::stop_source hurry;
  hurry.request_stop();
  EXPECT_EQ(store->forget({.id = "<secret>"}, hurry.get_token()).runs, 1);
  EXPECT_EQ(allBytes().find("<secret"), std::string::npos);
}

TEST_F(SqliteDisk, GrowsOnlyWithWhatIsAppended) {
  constexpr std::size_t runs = 20;
  constexpr std::size_t steps = 200;
  const std::string body(300, 'x');
  for (std::size_t run = 0; run < runs; ++run) {
    const auto store = open();
    const auto claim =
        store->create({.id = std::to_string(run), .manifest = std::string(40'000, 'm')});
    for (std::size_t step = 0; step < steps; ++step) append(*claim, {body});
  }
  EXPECT_LT(allBytes().size(), runs * steps * body.size() * 3 / 2);
}

std::size_t bytesReadSoFar() {
  std::string label;
  std::size_t bytes = 0;
  std::ifstream("/proc/self/io") >> label >> bytes;
  return bytes;
}

TEST_F(SqliteDisk, ManyPausedRunsAreNotReadToFindAFew) {
  addRun(*open(), {"rare", "ada", "home", "chat"}, Status::failed);
  Outsider(file).run(R"(
    WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 100000)
    INSERT INTO runs
    SELECT NULL, 1, NULL, NULL, 'paused', n, '', 'usual', n, 1, 0, 0, '', '' FROM counter)");
  const std::vector<std::pair<RunFilter, std::size_t>> cases{
      {{}, 10},
      {{.id = "rare"}, 1},
      {{.scope = ""}, 10},
      {{.scope = "ada"}, 1},
      {{.agent = "usual"}, 10},
      {{.agent = "home"}, 1},
      {{.status = Status::paused}, 10},
      {{.status = Status::interrupted}, 0},
      {{.scope = "", .number_below = 50}, 10},
      {{.scope = "", .status = Status::failed}, 0},
      {{.scope = "ada", .status = Status::paused}, 0},
      {{.agent = "home", .status = Status::paused}, 0},
      {{.scope = "", .agent = "usual", .conversation = "77", .status = Status::paused}, 1},
  };
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto store = open();
    const std::size_t before = bytesReadSoFar();
    EXPECT_EQ(store->list(cases[index].first, 10).size(), cases[index].second) << index;
    store->claim(*store->find(std::to_string(50'000 + index)), {})->release(Status::paused, "");
    EXPECT_LT(bytesReadSoFar() - before, 200 * kibibyte) << "case " << index;
  }
}

}  // namespace
}  // namespace mortise::store
