// The index of the documents: how it follows the files, lasts, keeps scopes apart, and has vectors.
#include <atomic>
#include <csignal>
#include <fstream>
#include <random>

#include "common/sqlite.hpp"
#include "plugins/retrievers/documents_fixture.hpp"
#include "support/office_files.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class DocumentIndex : public DocumentsFixture {
 protected:
  std::string index() { return mortise({"index", "AGENT"}).out; }

  std::filesystem::path indexFile() const {
    const std::filesystem::path cache = folder.path() / "cache/mortise/documents";
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(cache)) {
      if (file.extension() == ".db") return file;
    }
    return {};
  }

  std::int64_t numberFrom(const char* sql) const {
    common::SqliteFile database(indexFile(), SQLITE_OPEN_READWRITE);
    sqlite::Query row = database.query(sql);
    return row.next() ? row.integer(0) : 0;
  }

  void writeRecords(int count) const {
    std::string lines;
    for (int number = 0; number < count; ++number) {
      lines += fmt::format("{{\"id\": {0}, \"text\": \"Crate n{0} holds figs.\"}}\n", number);
    }
    write("crates.jsonl", lines);
  }
};

TEST_F(DocumentIndex, ItFollowsTheFilesWhileTheHostRuns) {
  const auto search = [&] { return resultOf("searchDocuments", R"({"query": "code"})"); };
  const std::filesystem::path file = write("a.md", "The code is walrus.");
  const auto written = last_write_time(file);
  EXPECT_THAT(search(), says("walrus"));

  write("a.md", "The code is badger.");
  last_write_time(file, written);  // so neither its size nor its time gives the change away
  EXPECT_EQ(search(), "[1] a (docs/a.md)\nThe code is badger.");
  rename(file, file.parent_path() / "b.md");
  EXPECT_EQ(search(), "[1] b (docs/b.md)\nThe code is badger.");
  remove(file.parent_path() / "b.md");
  EXPECT_THAT(search(), says("Nothing was found"));
  EXPECT_EQ(numberFrom("SELECT count(*) FROM term_counts"), 0);
}

TEST_F(DocumentIndex, OnlyWhatChangedIsRead) {
  write("a.md", "# One\nFigs.\n# Two\nDates.");
  write("b.md", "Plums.");
  EXPECT_EQ(index(), "documents: files: 2, changed: 2, passages: 3\n");
  EXPECT_EQ(index(), "documents: files: 2, changed: 0, passages: 3\n");
  write("b.md", "Pears.");
  EXPECT_EQ(index(), "documents: files: 2, changed: 1, passages: 3\n");
  EXPECT_EQ(status(indexFile()).permissions() & std::filesystem::perms::others_all,
            std::filesystem::perms::none);
}

TEST_F(DocumentIndex, OneOfAnotherVersionOrADamagedOneIsBuiltAgain) {
  write("a.md", "Walrus.");
  index();
  numberFrom("PRAGMA user_version = 99");
  EXPECT_THAT(index(), says("changed: 1"));
  std::ofstream(indexFile()) << std::string(5000, 'x');
  EXPECT_THAT(found("walrus"), ElementsAre("Walrus."));
  EXPECT_THAT(warnings, says("damaged"));
}

TEST_F(DocumentIndex, ItShowsProgressAndAfterAKillGoesOnFromThere) {
  constexpr int count = 30'000;
  writeRecords(count);
  Program indexing = startMortise({"index", "AGENT"}, true);
  ASSERT_TRUE(indexing.awaitOutput("% reading"));
  indexing.signal(SIGKILL);
  indexing.finish();
  EXPECT_GT(numberFrom("SELECT count(*) FROM passages"), 0);

  EXPECT_THAT(index(), says("passages: 30000"));
  EXPECT_EQ(numberFrom("SELECT last_serial FROM totals"), count) << "none was indexed twice";
  EXPECT_EQ(numberFrom("SELECT cnt FROM term_counts WHERE term = 'fig'"), count);
  EXPECT_THAT(found("n29999", "id"), ElementsAre("29999"));
}

TEST_F(DocumentIndex, ProcessesThatStartTogetherBuildItOnce) {
  writeRecords(3000);
  Program first = startMortise({"search", "AGENT", "n2999"});
  Program second = startMortise({"search", "AGENT", "n2999"});
  EXPECT_THAT(first.finish().out, says("Crate n2999"));
  EXPECT_THAT(second.finish().out, says("Crate n2999"));
  EXPECT_EQ(numberFrom("SELECT last_serial FROM totals"), 3000);
}

TEST_F(DocumentIndex, AScopeFindsItsOwnFilesAndTheSharedOnes) {
  set("plugins.documents.config.paths=['docs', 'tenants/${scope}']");
  write("all.md", "Plan for all.");
  folder.write("tenants/ann/a.md", "Plan of Ann.");
  folder.write("tenants/bo/a.md", "Plan of Bo.");
  create_symlink("../ann/a.md", folder.path() / "tenants/bo/link.md");
  create_directory_symlink("ann", folder.path() / "tenants/cy");

  request.scope = "ann";
  EXPECT_THAT(found("plan"), UnorderedElementsAre("Plan for all.", "Plan of Ann."));
  request.scope = "bo";
  EXPECT_THAT(found("plan"), UnorderedElementsAre("Plan for all.", "Plan of Bo."));
  for (const char* scope : {"cy", "new", ".", "..", "bo/../ann"}) {
    request.scope = scope;
    EXPECT_THAT(found("plan"), ElementsAre("Plan for all.")) << scope;
  }
}

TEST_F(DocumentIndex, AScopesPassagesGoWithItsFolder) {
  set("plugins.documents.config.paths=['tenants/${scope}']");
  request.scope = "ann";
  folder.write("tenants/ann/a.md", "Plan of Ann.");
  EXPECT_THAT(found("plan"), ElementsAre("Plan of Ann."));
  remove_all(folder.path() / "tenants/ann");
  EXPECT_THAT(found("plan"), IsEmpty());
  EXPECT_THAT(readFile(indexFile()), testing::Not(says("Plan of Ann")));
  EXPECT_EQ(numberFrom("SELECT count(*) FROM passages"), 0);
}

TEST_F(DocumentIndex, ForgettingAScopeErasesItsIndexesWhereverTheyAre) {
  const auto holders = [&](const std::string& word) {
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
      if (is_regular_file(entry.symlink_status()) &&
          readFile(entry).find(word) != std::string::npos) {
        files.push_back(entry.path().filename());
      }
    }
    return files;
  };
  set("plugins.documents.config.paths=['tenants/${scope}']");
  folder.write("tenants/ann/a.md", "Plan walrus.");
  folder.write("tenants/jo-ann/a.md", "Plan badger.");
  for (const char* place : {"cache/mortise/documents", "elsewhere", "later"}) {
    set(fmt::format("plugins.documents.config.index={}", place));
    for (const char* scope : {"ann", "jo-ann"}) mortise({"index", "AGENT", "--scope", scope});
  }
  ASSERT_EQ(holders("walrus").size(), 4);
  EXPECT_EQ(mortise({"forget", "--scope", "ann", "--older-than", "1d"}).status, 0);
  EXPECT_EQ(holders("walrus").size(), 4);
  EXPECT_EQ(mortise({"forget", "--scope", "ann"}).status, 0);
  EXPECT_THAT(holders("walrus"), ElementsAre("a.md"));
  EXPECT_EQ(holders("badger").size(), 4);
}

TEST_F(DocumentIndex, ARunningHostLetsGoOfAnErasedIndex) {
  set("plugins.documents.config.paths=['tenants/${scope}']");
  request.scope = "ann";
  folder.write("tenants/ann/a.md", "Plan walrus.");
  EXPECT_THAT(resultOf("searchDocuments", R"({"query": "plan"})"), says("walrus"));
  supervisor.forget({.scope = "ann"});
  EXPECT_EQ(indexFile(), "");
  EXPECT_THAT(resultOf("searchDocuments", R"({"query": "plan"})"), says("walrus"));
  EXPECT_EQ(numberFrom("SELECT count(*) FROM passages"), 1);
}

TEST_F(DocumentIndex, AHalfReadPdfGoesOnAfterItsLastPage) {
  write("a.pdf", pdfOf({"Walrus.", "Badger.", "Otter."}));
  index();
  // As a kill leaves it, but with a first page that reading it again would replace.
  numberFrom("UPDATE files SET stamp = stamp || ' pages 1', warning = 'page 1: a scan'");
  numberFrom("UPDATE passages SET text = 'Kept.', fingerprint = 0 WHERE place = 'page=1'");
  numberFrom("UPDATE passages SET fingerprint = 1 WHERE place = 'page=3'");
  EXPECT_THAT(found("walrus badger otter"), UnorderedElementsAre("Kept.", "Badger.", "Otter."));
  EXPECT_THAT(warnings, says("page 1: a scan"));
  EXPECT_EQ(numberFrom("SELECT last_serial FROM totals"), 4);

  numberFrom("UPDATE files SET stamp = stamp || ' pages 1'");
  write("a.pdf", pdfOf({"Heron."}));
  EXPECT_THAT(found("heron badger otter"), ElementsAre("Heron."));
}

/// Its model gives each text a vector of noise, as one does for a language that it cannot read.
TEST_F(DocumentIndex, AModelThatGraspsNothingLeavesTheBestHitInPlace) {
  const HttpServer model([](const HttpRequest& asked, HttpResponder& out) {
    JsonArray data;
    const Json body = parseJson(asked.body);
    for (const Json& input : arrayField(body, "input")) {
      std::mt19937_64 random(std::hash<std::string>()(toText(input)));
      JsonArray vector(32);
      for (Json& number : vector) number = std::normal_distribution<double>(1)(random);
      data.emplace_back(JsonObject{{"embedding", vector}});
    }
    out.answerJson(writeJson(JsonObject{{"data", data}}));
  });
  configure(fmt::format("[models.embeddings]\nurl = '{}'\nname = 'e'", model.url("/v1")));
  writeRecords(200);
  ASSERT_THAT(index(), says("vectors: e/32"));
  for (int number = 0; number < 40; ++number) {
    EXPECT_THAT(resultOf("searchDocuments", fmt::format(R"({{"query": "figs in n{}"}})", number)),
                testing::StartsWith(fmt::format("[1] crates (docs/crates.jsonl#{})", number)));
  }
}

/// Its model knows one thing: that a bike is a bicycle.
class HybridDocuments : public DocumentIndex {
 protected:
  HybridDocuments() {
    configure(
        fmt::format("[models.embeddings]\nurl = '{}'\nname = 'e'\nretries = 0", model_.url("/v1")));
    write("a.md", "We lend you a bicycle.");
    write("b.md", "We lend you a pump.");
    write("c.md", "Closed on Sunday.");
  }

  std::atomic<bool> away = false;
  std::atomic<int> embedded = 0;

 private:
  /// A reply's body and its status.
  std::pair<std::string, int> replyTo(const Json& body) {
    if (away) return {R"({"error": "it is loading"})", 503};
    JsonArray data;
    for (const Json& input : arrayField(body, "input")) {
      const std::string text = toText(input);
      if (text.size() > 500) return {R"({"error": "the input exceeds the context length"})", 400};
      const bool rides =
          containsIgnoringCase(text, "bicycle") || containsIgnoringCase(text, "bike");
      data.emplace_back(JsonObject{{"embedding", rides ? JsonArray{1, 0} : JsonArray{0, 1}}});
    }
    embedded += static_cast<int>(data.size());
    return {writeJson(JsonObject{{"data", data}}), 200};
  }

  HttpServer model_{[this](const HttpRequest& asked, HttpResponder& out) {
    const auto [body, status] = replyTo(parseJson(asked.body));
    out.answerJson(body, status);
  }};
};

TEST_F(HybridDocuments, WordsAndMeaningsBothCount) {
  EXPECT_THAT(found("bike", "id"), ElementsAre("docs/a.md"));
  EXPECT_THAT(found("lend a bike", "id"), ElementsAre("docs/a.md", "docs/b.md"));
}

TEST_F(HybridDocuments, APassageIsEmbeddedOnceForEachModel) {
  write("d.md", "# One\nFigs.\n## Two\nDates.");
  EXPECT_THAT(index(), says("passages: 5, vectors: e/2"));
  embedded = 0;
  write("d.md", "# One\nFigs.\n## Two\nA bike.");
  EXPECT_THAT(found("bicycle"), testing::Contains("A bike."));
  EXPECT_EQ(embedded.exchange(0), 1 + 1) << "the query, and the passage that changed";
  set("models.embeddings.name=other");
  found("bicycle");
  EXPECT_EQ(embedded, 1 + 5);
}

TEST_F(HybridDocuments, APassageThatIsTooLongForTheModelIsCut) {
  write("d.md", "A bicycle " + std::string(1200, 'z'));
  EXPECT_THAT(found("bike", "id"), UnorderedElementsAre("docs/a.md", "docs/d.md"));
}

TEST_F(HybridDocuments, WordsStillWorkWhileTheModelIsAway) {
  away = true;
  EXPECT_THAT(found("pump", "id"), ElementsAre("docs/b.md"));
  EXPECT_THAT(warnings, says("by words alone", "it is loading"));
  EXPECT_EQ(mortise({"index", "AGENT"}).status, 1);
  away = false;
  EXPECT_THAT(found("bike", "id"), ElementsAre("docs/a.md"));
}

}  // namespace
}  // namespace mortise::test
