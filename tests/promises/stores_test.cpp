// What each format of the store held. scenes.toml tells the story of each run.
#include <sqlite3.h>

#include "promise.hpp"
#include "support/database.hpp"
#include "support/model_server.hpp"

namespace mortise::test {
namespace {

namespace fs = std::filesystem;

/// Whether `now` is `then`, but for fields that have been added to its objects.
bool stillHolds(const Json& now, const Json& then) {
  if (now.is_array() && then.is_array()) {
    return std::ranges::equal(now.get_array(), then.get_array(), stillHolds);
  }
  if (!now.is_object() || !then.is_object()) return sameJson(now, then);
  return std::ranges::all_of(then.get_object(), [&](const auto& member) {
    const Json* value = now.get_object().if_contains(member.key());
    return value && stillHolds(*value, member.value());
  });
}

/// Gives the first value of the last row.
std::string runSqlite(const fs::path& file, const std::string& sql) {
  const auto keep = [](void* into, int /*count*/, char** values, char** /*names*/) {
    *static_cast<std::string*>(into) = values[0];
    return 0;
  };
  std::string last;
  sqlite3* database = nullptr;
  sqlite3_open(file.c_str(), &database);
  EXPECT_EQ(sqlite3_exec(database, sql.c_str(), keep, &last, nullptr), SQLITE_OK)
      << sqlite3_errmsg(database);
  sqlite3_close(database);
  return last;
}

/// Its parameter is a format's folder and a kind of store.
class FrozenStore : public Promise,
                    public testing::WithParamInterface<std::tuple<std::string, std::string>> {
 protected:
  FrozenStore() : runs_(Finished{.out = relocated(".jsonl")}.jsonLines()) {
    const std::string dump = relocated(".sql");
    if (std::get<1>(GetParam()) == "sqlite") {
      runSqlite(options.environment["MORTISE_STORE"], dump);
    } else {
      database_.emplace().ask("\\i " + folder.write("dump.sql", dump).string());
      options.environment["MORTISE_STORE"] = database_->url();
    }
  }

  void expectEachRunListedAndShown() const {
    const std::vector<Json> listed = mortise({"runs", "--json"}).jsonLines();
    ASSERT_EQ(listed.size(), runs_.size());
    auto latest = listed.rbegin();
    for (const Json& run : runs_) {
      EXPECT_EQ(field(*latest, "run"), field(run, "run"));
      EXPECT_EQ(field(*latest++, "status"), field(run, "status"));
      const std::string shown = printed({"show", idOf(run), "--json"});
      EXPECT_TRUE(stillHolds(parseJson(shown), run)) << shown << "was\n" << writeJson(run);
    }
  }

  void expectEachRunToReplay() const {
    for (const Json& run : runs_) {
      const Finished replayed = mortise({"replay", idOf(run), "--json"});
      for (const char* name : {"status", "answer", "error"}) {
        EXPECT_EQ(field(replayed.json(), name), field(run, name)) << field(run, "input");
      }
    }
  }

  void expectEachUnfinishedRunToFinish() const {
    const std::map<std::string, std::string> decisions{{"approval", "--approve"},
                                                       {"question", "--answer=Monday."},
                                                       {"external", "--result=2.5"},
                                                       {"unknown_outcome", R"(--result="Sent.")"}};
    std::size_t finished = 0;
    for (const Json& run : runs_) {
      if (field(run, "status") != "paused" && field(run, "status") != "interrupted") continue;
      Words resume{"resume", idOf(run)};
      for (const Json& pending : arrayField(run, "pending")) {
        resume.push_back(decisions.at(toText(field(pending, "kind"))));
      }
      EXPECT_EQ(printed(resume), "Finished.\n") << field(run, "input");
      ++finished;
    }
    EXPECT_GT(finished, decisions.size());
  }

  /// A new run, of an agent of the same name, has the conversation and the plugins' notes.
  void expectAnnToBeRemembered() const {
    ModelServer model(
        {calls({{"searchMemory", R"({"query": "tea"})"}, {"listAccounts"}}), say("Welcome back.")});
    folder.write("desk.toml", "model = { name = 'm', url = '" + model.url() + R"(' }
        [plugins.memory]
        [plugins.bank.config]
        accounts = [{ name = 'Ann', dollars = 100 }, { name = 'Bo', dollars = 0 }]
    )");
    printed({"run", "desk.toml", "It is me again.", "--scope=ann", "--conversation=talk"});
    EXPECT_THAT(model.request(0).text(), says("I drink 绿茶.", "Noted.", "Pay Bo.", "Paid."));

    // Of Ann's 100 dollars, 10 and 20 went before the freeze, and 40 since: each once.
    const std::vector<std::string> results = model.last().results();
    EXPECT_THAT(results.at(results.size() - 2), says("Ann drinks green tea."));
    EXPECT_THAT(parseJson(results.back()),
                isJson(R"([{"name": "Ann", "dollars": 30}, {"name": "Bo", "dollars": 70}])"));
  }

 private:
  static std::string idOf(const Json& run) { return toText(field(run, "run")); }

  /// A run keeps its manifest's folder.
  std::string relocated(const std::string& extension) const {
    const auto& [format, kind] = GetParam();
    return replaceAll(readFile(frozen.parent_path() / format / "stores" / (kind + extension)),
                      "@FOLDER@", folder.path().native());
  }

  std::vector<Json> runs_;  // as `show` printed them then, the oldest first
  std::optional<Database> database_;
};

TEST_P(FrozenStore, OpensWholeAndItsRunsGoOn) {
  expectEachRunListedAndShown();
  expectEachRunToReplay();
  expectEachUnfinishedRunToFinish();
  expectAnnToBeRemembered();
}

INSTANTIATE_TEST_SUITE_P(Formats, FrozenStore,
                         testing::Combine(testing::Values("v1", "v2"),
                                          testing::Values("sqlite", "postgres")),
                         [](const auto& store) {
                           return std::get<0>(store.param) + '_' + std::get<1>(store.param);
                         });

TEST_F(Promise, TheFirstIndexIsReadOrBuiltAgain) {
  folder.write("index.toml", R"(model = { api = "scripted", replies = [{}] }
                                plugins.documents.config.paths = ["handbook"])");

  // An index is named after its documents' folder, so have the host name it.
  printed({"index", "index.toml"});
  fs::path index;
  for (const fs::path& file : fs::directory_iterator(folder.path() / "cache/mortise/documents")) {
    if (file.extension() == ".db") index = file;
  }
  const bool same_format = runSqlite(index, "PRAGMA user_version") == "1";
  copy_file(frozen / "stores/index.db", index, fs::copy_options::overwrite_existing);

  // Its passages are kept, so the terms that a query has today must be those that they had.
  const auto found = [&](const std::string& query) {
    return printed({"search", "index.toml", query, "--json"});
  };
  EXPECT_THAT(found("returning a bicycle"), says("within thirty days"));
  EXPECT_THAT(found("车架"), says("五年"));
  EXPECT_THAT(found("workshops"), says(R"("id":"sunday")"));
  EXPECT_THAT(found("unicycles"), testing::Not(says("no longer sold")));
  if (same_format) {
    // Four passages were numbered then, one of them in a file that has since been deleted.
    EXPECT_EQ(runSqlite(index, "SELECT passages || ' of ' || last_serial FROM totals"), "3 of 4");
  }
}

}  // namespace
}  // namespace mortise::test
