// Real services on a real PostgreSQL, while they and it are killed and frozen.
#include <csignal>
#include <random>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "served.hpp"
#include "support/database.hpp"

namespace mortise::test {
namespace {

constexpr std::size_t runs_on_replicas = 300;
constexpr Duration replica_lease{2000};

/// Each run reads, and makes two writes that are not safe to repeat. The second needs approval.
constexpr std::string_view replicated_agent = R"(
[agent]
name = "ledger"
[model]
api = "scripted"
replies = [
  { calls = [{ name = "sleep", arguments = { ms = 300 } }] },
  { calls = [{ name = "append", arguments = { line = "paid", ms = 100 } }] },
  { calls = [{ name = "sleep", arguments = { ms = 301 } }] },
  { calls = [{ name = "wipe", arguments = { target = "cart" } }] },
  { text = "Done." },
]
[plugins.probe]
)";

class Replicas : public Served {
 protected:
  explicit Replicas(std::size_t count = 3, std::string_view manifest = replicated_agent)
      : replicas(count), urls(count) {
    folder.write("ledger.toml",
                 fmt::format("{}path = {:?}\nconfig = {{ log = 'ledger.log' }}\n", manifest,
                             (buildDir() / "tests/plugins/probe").string()));
    for (std::size_t index = 0; index < replicas.size(); ++index) startReplica(index);
  }

  void startReplica(std::size_t index) {
    // Nobody reads its log, which would fill a pipe.
    Program& replica = replicas.at(index).emplace(
        std::vector<std::string>{"sh", "-c", R"(exec "$@" 2>>replicas.log)", "sh",
                                 buildDir() / "bin/mortise", "serve", "ledger.toml",
                                 "--listen=127.0.0.1:0", "--store", location},
        ProgramOptions{.folder = folder.path()});
    ASSERT_TRUE(replica.awaitOutput("\n")) << readFile(folder.path() / "replicas.log");
    const std::scoped_lock lock(mutex);
    urls.at(index) = trim(replica.printed().out);
  }

  /// Like a client behind a load balancer: any replica will do, and after a failure, the next. It
  /// waits longer each time, or many clients' retries would keep a slow replica from ever
  /// answering.
  net::Response insist(const std::string& path, const std::string& body,
                       const net::Headers& headers) {
    for (Duration timeout(500);;) {
      std::unique_lock lock(mutex);
      const std::string target = urls.at(++turn % urls.size()) + path;
      lock.unlock();
      try {
        const Cancellation patience = Cancellation().within(timeout);
        net::Response response = net::send({"POST", target, headers, body}, patience);
        if (response.status != 503) return response;
        ++unavailable;
      } catch (const std::exception&) {
        ++unanswered;
        timeout = std::min(2 * timeout, Duration(30'000));
      }
      std::this_thread::sleep_for(Duration(20));
    }
  }

  void startRuns() {
    for (std::size_t run = 0; run < runs_on_replicas; ++run) {
      const auto response = insist("/v1/runs", R"({"agent":"ledger","input":"Go.","wait":false})",
                                   {{"Idempotency-Key", std::to_string(run)}});
      EXPECT_LT(response.status, 300) << response.body;
      std::this_thread::sleep_for(Duration(10));
      ++started;
    }
  }

  /// Approves what needs approval, until only unknown outcomes are left for a person.
  void approveUntilAllRest() {
    const Cancellation patience = Cancellation().within(std::chrono::minutes(3));
    for (std::size_t resting = 0; resting < runs_on_replicas && patience.sleep(Duration(200));) {
      resting = 0;
      for (const run::Report& report : reports()) {
        const bool paused = report.status == store::Status::paused;
        if (paused && report.pending.at(0).kind == run::PendingKind::approval) {
          const JsonObject yes{{"id", report.pending[0].id}, {"approve", true}, {"wait", false}};
          insist("/v1/runs/" + report.run + "/resume", writeJson(yes), {});
        } else if (paused || report.ended()) {
          ++resting;
        }
      }
    }
  }

  void wreakHavoc() {
    std::mt19937 random(8);
    for (std::size_t blow = 0; blow < 6; ++blow) {
      while (started < 20 + 50 * blow) std::this_thread::sleep_for(Duration(5));
      const std::size_t victim = random() % replicas.size();
      if (blow % 3 == 0) {
        startReplica(victim);  // which kills the old one
      } else if (blow % 3 == 1) {
        replicas.at(victim)->signal(SIGSTOP);
        std::this_thread::sleep_for(2 * replica_lease);
        replicas.at(victim)->signal(SIGCONT);
      } else {
        database.crash();
        std::this_thread::sleep_for(blow == 2 ? Duration(200) : replica_lease);
        database.start();
      }
    }
  }

  /// None while the database is away.
  std::vector<run::Report> reports() const try {
    std::vector<run::Report> all;
    for (const auto& record : view->list({}, 1000)) all.push_back(run::reportOf(record));
    return all;
  } catch (const Error&) {
    return {};
  }

  /// How often each write began, by its idempotency key.
  std::map<std::string, int> writes() const {
    std::map<std::string, int> counts;
    for (const Json& line : Finished{.out = readFile(folder.path() / "ledger.log")}.jsonLines()) {
      const std::string_view tool = textField(line, "tool");
      if (tool == "append" || tool == "wipe") ++counts[std::string(textField(line, "key"))];
    }
    return counts;
  }

  Database database;
  std::string location = database.url() + "&lease=" + formatDuration(replica_lease);
  std::unique_ptr<store::Store> view = store::openStore(location);
  std::vector<std::optional<Program>> replicas;

  std::mutex mutex;
  std::vector<std::string> urls;
  std::size_t turn = 0;
  std::atomic<std::size_t> started = 0;
  std::atomic<int> unavailable = 0;
  std::atomic<int> unanswered = 0;
};

TEST_F(Replicas, EveryRunEndsOrWaitsForAPersonAndNoWriteRunsTwice) {
  {
    const std::jthread starting([this] { startRuns(); });
    const std::jthread approving([this] { approveUntilAllRest(); });
    wreakHavoc();  // on this thread, since the database ends with the thread that started it
  }

  const std::vector<run::Report> all = reports();
  ASSERT_EQ(all.size(), runs_on_replicas);
  std::size_t done = 0;
  int picked_up = 0;
  for (const run::Report& report : all) {
    for (const auto& entry : view->entries(report.run)) picked_up += entry.kind == "pickup" ? 1 : 0;
    if (report.status == store::Status::done) {
      ++done;
    } else {
      ASSERT_THAT(report, hasStatus(store::Status::paused));
      EXPECT_EQ(report.pending.at(0).kind, run::PendingKind::unknown_outcome);
    }
  }
  EXPECT_THAT(writes(), testing::Each(testing::Pair(testing::_, 1)));
  EXPECT_GE(writes().size(), 2 * done);

  // The blows must have landed.
  EXPECT_GT(picked_up, 0);
  EXPECT_GT(unavailable, 0);
  EXPECT_GT(unanswered, 0);
  std::cout << fmt::format("{} done, {} unknown outcomes, {} pickups, {} writes\n", done,
                           all.size() - done, picked_up, writes().size());
}

/// Each run tries three writes, so together they want six times the quota.
constexpr std::string_view rationed_agent = R"(
agent.name = "ledger"
tools.append.quota = { max = 100, per = "1d" }
[model]
api = "scripted"
replies = [
  { calls = [{ name = "sleep", arguments = { ms = 300 } }] },
  { calls = [{ name = "append", arguments = { line = "a", ms = 50 } }] },
  { calls = [{ name = "append", arguments = { line = "b", ms = 50 } }] },
  { calls = [{ name = "append", arguments = { line = "c", ms = 50 } }] },
  { text = "Done." },
]
[plugins.probe]
)";

class RationedReplicas : public Replicas {
 protected:
  static constexpr std::size_t runs = 200;

  RationedReplicas() : Replicas(2, rationed_agent) {}

  std::size_t countEntries(std::string_view kind, std::string_view tool = "") const {
    std::size_t count = 0;
    for (const run::Report& report : reports()) {
      count += std::ranges::count_if(view->entries(report.run), [&](const store::Entry& entry) {
        return entry.kind == kind && textField(parseJson(entry.body), "tool") == tool;
      });
    }
    return count;
  }
};

TEST_F(RationedReplicas, RunsAtOnceNeverPassAQuotaThoughTheirHostsAreKilled) {
  folder.write("ledger.log", "");
  {
    const std::jthread starting([this] {
      runTogether(runs, [this](std::size_t run) {
        insist("/v1/runs", R"({"agent":"ledger","input":"Go.","wait":false})",
               {{"Idempotency-Key", std::to_string(run)}});
      });
    });
    for (const std::size_t victim : {0, 1}) {
      const std::string log = folder.path() / "ledger.log";
      EXPECT_TRUE(eventually([&] {
        return split(replaceAll(readFile(log), R"("tool":"append")", "\1"), '\1').size() >
               10 + 40 * victim;
      }));
      startReplica(victim);  // which kills the old one
    }
  }
  const auto rests = [](const run::Report& report) {
    return report.ended() || !report.pending.empty();
  };
  const Cancellation patience = Cancellation().within(std::chrono::minutes(2));
  while (std::cmp_less(std::ranges::count_if(reports(), rests), runs))
    ASSERT_TRUE(patience.sleep(Duration(200)));

  EXPECT_EQ(countEntries("intent", "append"), 100);
  EXPECT_LE(writes().size(), 100);
  EXPECT_THAT(writes(), testing::Each(testing::Pair(testing::_, 1)));
  EXPECT_GT(countEntries("pickup"), 0);
}

}  // namespace
}  // namespace mortise::test
