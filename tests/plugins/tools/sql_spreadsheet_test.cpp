// The sql plugin on CSV files and workbooks.
#include "support/agent_fixture.hpp"
#include "support/office_files.hpp"

namespace mortise::test {
namespace {

class SqlOnSpreadsheets : public AgentFixture {
 public:
  SqlOnSpreadsheets() { configure("[plugins.sql]\nconfig = { path = 'sales.csv' }"); }

  Json answerOn(std::string_view csv, const std::string& sql) {
    if (!csv.empty()) folder.write("sales.csv", csv);
    return parseJson(resultOf("queryDatabase", writeJson(JsonObject{{"sql", sql}})));
  }

  std::string rowsOn(std::string_view csv, const std::string& sql) {
    return writeJson(field(answerOn(csv, sql), "rows"));
  }
};

TEST_F(SqlOnSpreadsheets, EverySpellingGivesTheSameValues) {
  for (const std::string_view csv :
       {"Item,Code,Price,Day\nBell,007,1200,2031-02-01\nPump,12,-9.5,2031-03-17\nTar,3,,\n",
        "Sales\r\n\r\nItem;Code;Price;Day\r\nBell;007;1.200;01.02.2031\r\nPump;12;-9,50;17.03."
        "2031\r\nTar;3;n/a;\r\n",
        "Item,Code,Price,Day\nBell,007,\"$1,200\",2/1/2031\nPump,12,($9.50),3/17/2031\nTar,3,-,-\n",
        "Item\tCode\tPrice\tDay\nBell\t007\t1 200 €\t01/02/2031\nPump\t12\t−9,5 "
        "€\t17/03/2031\nTar\t3\nTotal\t\t1 190,5 €\n"}) {
    EXPECT_EQ(
        rowsOn(csv, "SELECT * FROM sales"),
        R"([["Bell","007",1200,"2031-02-01"],["Pump","12",-9.5,"2031-03-17"],["Tar","3",null,null]])")
        << csv;
  }
}

TEST_F(SqlOnSpreadsheets, AWorkbookHasATableForEachSheet) {
  for (const std::string name : {"library.xlsx", "libreoffice.xlsx", "libreoffice.ods"}) {
    set("plugins.sql.config.path=" + (sourceDir() / "tests/files" / name).string());
    EXPECT_EQ(rowsOn("", "SELECT Pier, sum(Seats) FROM Fleet GROUP BY 1"),
              R"([["North",160],["South",36]])");
    EXPECT_EQ(rowsOn("", "SELECT * FROM Trips"),
              R"([["00073","2032-02-29","07:05",1204.5,0.25,3.5,2409]])")
        << name;
    EXPECT_THAT(resultOf("describeDatabase"), says("\"Fleet\" ( -- Our boats", "\"Day\" DATE"));
  }
}

TEST_F(SqlOnSpreadsheets, AnAmbiguousNumberIsRefusedUntilTheMarkIsSet) {
  folder.write("sales.csv", "Item;Price\nBell;1,200\n");
  EXPECT_THAT(mortise({"check", "AGENT"}).err,
              says("row 2 of sales, 1,200 may mean 1200 or 1.200", "`decimal`"));
  set("plugins.sql.config.decimal=','");
  EXPECT_EQ(rowsOn("", "SELECT Price FROM sales"), "[[1.2]]");
}

TEST_F(SqlOnSpreadsheets, AResultSaysWhatMayBeWrongWithWhatItRead) {
  folder.write("sales.csv",
               "Item,Units,Day,Due\nA,1,01/02/2031,47924\nB,2,03/04/2031,47925\nC,many,,\n");
  const auto note = [&](const std::string& sql) {
    return toText(field(answerOn("", sql), "note"));
  };
  EXPECT_EQ(note("SELECT Item, Due FROM sales"), "null");
  EXPECT_THAT(note("SELECT sum(Units) FROM sales"),
              says("Units: 1 of its cells", "row 4 has \"many\""));
  EXPECT_THAT(note("SELECT max(Day) FROM sales"), says("the day or the month"));
  EXPECT_THAT(note("SELECT date(Due) FROM sales"),
              says("Due: if its numbers are", "date('1899-12-30', N || ' days')"));
  EXPECT_EQ(rowsOn("", "SELECT date('1899-12-30', Due || ' days') FROM sales LIMIT 1"),
            R"([["2031-03-17"]])");
}

TEST_F(SqlOnSpreadsheets, OnlyARowThatSaysItIsATotalAndAddsUpIsLeftOut) {
  EXPECT_EQ(rowsOn("Item,Units\nA,1\nB,2\nC,3\nTotal Care,9\n", "SELECT sum(Units) FROM sales"),
            "[[15]]");
  const Json answer =
      answerOn("Item,Units\nA,1\nB,2\nSubtotal,3\nC,4\nTotal,7\n", "SELECT count(*) FROM SALES");
  EXPECT_THAT(writeJson(answer), says("[[3]]", "row 4, like 1 more, only adds up others"));
}

TEST_F(SqlOnSpreadsheets, ATotalMayComeFirstOrBeRoundedAndANameIsNone) {
  EXPECT_EQ(
      rowsOn("Name,Sales\nShell,100\nBP,200\nTotal Energies,300\n", "SELECT count(*) FROM sales"),
      "[[3]]");
  EXPECT_EQ(rowsOn("Name,Sales\nTotal,301\nA,100\nB,200\n", "SELECT sum(Sales) FROM sales"),
            "[[300]]");
  EXPECT_EQ(rowsOn("", "SELECT * FROM sales_totals"), R"([["Total",301]])");
  EXPECT_THAT(writeJson(answerOn("Name,Sales\nA,1\nTotal,9\n", "SELECT count(*) FROM sales")),
              says("[[2]]", "does not add up"));
}

TEST_F(SqlOnSpreadsheets, ASumThatCannotBeRightSaysSo) {
  EXPECT_THAT(
      writeJson(answerOn("Day,Hours\nMon,7:30\nTue,8:45\n", "SELECT sum(Hours) FROM sales")),
      says("times as text"));
  EXPECT_THAT(writeJson(answerOn("A\tB\nx\t1.200\n", "SELECT B FROM sales")),
              says("1.200 is read as 1.200; if it means 1200"));
  EXPECT_EQ(rowsOn("Host,Address\nx,192.168.100.200\n", "SELECT Address FROM sales"),
            R"([["192.168.100.200"]])");
  folder.write("sales.csv",
               xlsxOf("<row><c t='str'><v>Line</v></c><c "
                      "t='str'><v>Post</v></c></row><row><c><v>1</v></c><c><v>10</v></c></row>"
                      "<row><c><v>2</v></c></row><mergeCell ref='B2:B3'/>"));
  EXPECT_THAT(writeJson(answerOn("", "SELECT sum(Post) FROM One")),
              says("counts it more than once"));
}

TEST_F(SqlOnSpreadsheets, NamesStayNamesAndTheFileStaysAsItIs) {
  const std::string csv = "\"x\n*/ note\"\n\n\"a\"\" TEXT); DROP\",n,N,\nv,1,2,3\n";
  EXPECT_EQ(writeJson(field(answerOn(csv, "SELECT * FROM sales"), "columns")),
            R"(["a\" TEXT); DROP","n","N_2","column_4"])");
  EXPECT_THAT(errorOf("queryDatabase", R"({"sql": "DELETE FROM sales"})"), says("read-only"));
  EXPECT_EQ(readFile(folder.path() / "sales.csv"), csv);
}

TEST_F(SqlOnSpreadsheets, EachScopeHasItsOwnFile) {
  set("plugins.sql.config.path=${scope}/sales.csv");
  for (const std::string scope : {"ann", "bo"})
    folder.write(scope + "/sales.csv", "Name\n" + scope);
  for (const std::string scope : {"ann", "bo", "ann"}) {
    request.scope = scope;
    EXPECT_EQ(rowsOn("", "SELECT Name FROM sales"), fmt::format("[[\"{}\"]]", scope));
  }
}

TEST_F(SqlOnSpreadsheets, AScriptMayBeInALegacyEncoding) {
  folder.write("SHOP.SQL", "CREATE TABLE t (n); INSERT INTO t VALUES ('\xEC\xE8\xF0');");
  set("plugins.sql.config={ path = 'SHOP.SQL', encoding = 'windows-1251' }");
  EXPECT_EQ(rowsOn("", "SELECT n FROM t"), R"([["мир"]])");
}

}  // namespace
}  // namespace mortise::test
