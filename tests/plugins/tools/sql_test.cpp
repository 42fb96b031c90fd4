#include "common/sqlite.hpp"
#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

constexpr const char* tools_script = R"(
  PRAGMA foreign_keys = OFF;
  CREATE TABLE tools (id INTEGER PRIMARY KEY, name TEXT);
  INSERT INTO tools VALUES (1, 'chisel'), (2, 'mallet'), (3, '锯');
  CREATE VIEW names AS SELECT name FROM tools;
  CREATE VIRTUAL TABLE manuals USING fts5(text);
  INSERT INTO manuals VALUES ('how to sharpen a chisel');
  CREATE VIRTUAL TABLE shelves USING rtree(id, low, high);
  INSERT INTO shelves VALUES (7, 0, 1);
)";

constexpr const char* endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";

/// Each test runs on a database's file, and on a script.
class SqlTool : public AgentFixture, public testing::WithParamInterface<std::string> {
 public:
  SqlTool() {
    folder.write("tools.sql", tools_script);
    common::SqliteFile(database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)
        .runScript(tools_script);
    configure("[plugins.sql]\nconfig = { path = 'tools." + GetParam() + "' }");
  }

  std::string rowsOf(const std::string& sql) {
    return resultOf("queryDatabase", writeJson(JsonObject{{"sql", sql}}));
  }

  std::string refusalOf(const std::string& sql) {
    return errorOf("queryDatabase", writeJson(JsonObject{{"sql", sql}}));
  }

  std::filesystem::path database = folder.path() / "tools.db";
};

INSTANTIATE_TEST_SUITE_P(On, SqlTool, testing::Values("db", "sql"));

TEST_P(SqlTool, OffersTheSchema) {
  EXPECT_EQ(resultOf("describeDatabase"),
            "CREATE VIRTUAL TABLE manuals USING fts5(text);\n"
            "CREATE VIEW names AS SELECT name FROM tools;\n"
            "CREATE VIRTUAL TABLE shelves USING rtree(id, low, high);\n"
            "CREATE TABLE tools (id INTEGER PRIMARY KEY, name TEXT);");
  EXPECT_THAT(resultOf("describeDatabase", R"({"table": "Tools"})"),
              testing::StartsWith("CREATE TABLE tools"));
  EXPECT_THAT(errorOf("describeDatabase", R"({"table": "tool"})"), says("did you mean tools?"));
}

TEST_P(SqlTool, AnswersQueries) {
  EXPECT_EQ(rowsOf("SELECT * FROM tools WHERE id > 1; -- the rest"),
            R"({"columns":["id","name"],"rows":[[2,"mallet"],[3,"锯"]]})");
  const std::map<std::string, std::string> cases = {
      {"SELECT 9007199254740993, 0.1, NULL, x'0001', 1e999, ''",
       R"([[9007199254740993,0.1,null,"[a blob of 2 bytes]","Inf",""]])"},
      {"SELECT * FROM names WHERE name = ';'", R"("rows":[])"},
      {"SELECT text FROM manuals WHERE manuals MATCH 'sharpen'", "how to sharpen"},
      {"SELECT id FROM shelves WHERE low < 5", "[[7]]"},
      {"SELECT sum(value) FROM json_each('[1, 2]')", "[[3]]"},
      {"SELECT name FROM pragma_table_info('tools')", R"([["id"],["name"]])"},
      {"PRAGMA TABLE_INFO(tools)", "INTEGER"}};
  for (const auto& [sql, rows] : cases) EXPECT_THAT(rowsOf(sql), says(rows));
}

TEST_P(SqlTool, ChangesNothing) {
  const std::string before = readFile(database);
  const std::string other = folder.path() / "other.db";
  const std::vector<std::string> statements = {
      "DELETE FROM tools",
      "UPDATE tools SET name = '' RETURNING id",
      "WITH t AS (SELECT 9, '') INSERT INTO tools SELECT * FROM t",
      "DROP TABLE tools",
      "CREATE TEMP TABLE t (x)",
      "INSERT INTO manuals(manuals) VALUES ('rebuild')",
      "ATTACH '" + other + "' AS other",
      "VACUUM INTO '" + other + "'",
      "VACUUM",
      "ANALYZE",
      "PRAGMA user_version = 5",
      "PRAGMA journal_mode = WAL",
      "PRAGMA query_only = OFF",
      "PRAGMA hard_heap_limit = 1",
      "SELECT * FROM pragma_database_list",
      "BEGIN EXCLUSIVE",
      "SELECT load_extension('" + other + "')",
      "SELECT fts3_tokenizer('simple')",
      "-- nothing"};
  for (const std::string& sql : statements) EXPECT_THAT(refusalOf(sql), says("read-only")) << sql;
  EXPECT_THAT(refusalOf("SELECT 1; DELETE FROM tools"), says("more than one statement"));
  EXPECT_THAT(refusalOf("SELECT 1;; SELECT 2"), says("more than one statement"));
  EXPECT_EQ(readFile(database), before);
  EXPECT_FALSE(exists(std::filesystem::path(other)));
}

TEST_P(SqlTool, ExplainsAMistake) {
  EXPECT_THAT(refusalOf(R"(SELECT "nmae" FROM tools)"), says("no such column", "describeDatabase"));
  EXPECT_THAT(refusalOf("SELEC 1"), says("syntax error"));
  EXPECT_THAT(refusalOf("SELECT * FROM tools WHERE id = ?"), says("placeholder"));
}

TEST_P(SqlTool, KeepsToItsLimits) {
  const std::string numbers = endless;
  EXPECT_THAT(rowsOf(numbers + "SELECT i FROM n"), says("[100]]", "more rows than these 100"));
  EXPECT_THAT(rowsOf(numbers + "SELECT i FROM n LIMIT 100"), testing::EndsWith("[100]]}"));
  EXPECT_THAT(rowsOf(numbers + "SELECT hex(zeroblob(5000)) FROM n"),
              says("0... [cut from 10000 bytes]", "more rows than these 15"));
  EXPECT_THAT(refusalOf("SELECT randomblob(1e9)"), says("2 MiB"));

  set("plugins.sql.config.max_seconds=50");  // so that a slow build still runs out of memory first
  std::string texts = "1";
  for (int i = 0; i < 150; ++i) texts += fmt::format(", max(zeroblob(2000000 + {}) || i)", i);
  EXPECT_THAT(refusalOf(numbers + "SELECT " + texts + " FROM n"), says("256 MiB of memory"));

  set("plugins.sql.config.max_seconds=0.5");
  EXPECT_THAT(refusalOf(numbers + "SELECT count(*) FROM n"), says("limit of 0.5 s", "Narrow"));
}

TEST_P(SqlTool, EachScopeReadsItsOwn) {
  set("plugins.sql.config.path=${scope}." + GetParam());
  request.scope = "tools";
  EXPECT_THAT(rowsOf("SELECT count(*) FROM tools"), says("[[3]]"));
  request.scope = "./tools";
  EXPECT_THAT(refusalOf("SELECT count(*) FROM tools"), says("no database"));
}

TEST_P(SqlTool, AScriptIsNotCutShortAtANul) {
  folder.write("cut.sql", std::string("CREATE TABLE a (x);\n") + '\0' + "CREATE TABLE b (x);");
  set("plugins.sql.config.path=cut.sql");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "line 2 holds a NUL"));
}

TEST_P(SqlTool, AFaultInAScriptNamesItsLine) {
  const std::string start =
      "-- parts\r\nCREATE TABLE a (x UNIQUE);\r\nINSERT INTO a VALUES (1);\r\n";
  set("plugins.sql.config.path=faulty.sql");
  for (const auto& [rest, words] : std::map<std::string, std::string>{
           {"INSERT INTO a\r\nVALEUS\r\n(2);\r\n", "lines 4 to 5: near \"VALEUS\""},
           {"\r\nINSERT INTO a VALUES (1);\r\nSELECT 1;", "line 5: UNIQUE constraint"},
           {"/* a */ -- b\r\nINSERT INTO b\r\nVALUES (1)\r\n", "lines 5 to 6: no such table"},
           {"\r\n'unclosed\r\n", "line 5: unrecognized token"},
           {"INSERT INTO b VALUES (1);\r\nSELECT 1;", "line 4: no such table: b"}}) {
    folder.write("faulty.sql", start + rest);
    EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, words));
  }
}

TEST_P(SqlTool, AFaultyFileIsFoundBeforeARun) {
  const std::string other = folder.path() / "other.db";
  folder.write("tools." + GetParam(), "ATTACH '" + other + "' AS other; CREATE TABLE other.t (x);");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "path", "cannot be read"));
  EXPECT_FALSE(exists(std::filesystem::path(other)));
}

}  // namespace
}  // namespace mortise::test
