// Headers, numbers and dates, which every format shares.
#include "formats/tables/values.hpp"
#include "reading.hpp"

namespace mortise::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

/// With no rules under headers, and no padding.
std::string tablesIn(std::string_view name, const std::string& bytes) {
  std::string text;
  const std::string whole = textOf(name, bytes);
  for (const std::string_view line : split(whole, '\n')) {
    text +=
        line.starts_with("|---") ? "=" : replaceAll(replaceAll(line, " |", "|"), "| ", "|") + '\n';
  }
  return text;
}

std::string shown(const std::optional<formats::Readings>& value) {
  return value ? value->american + '/' + value->european : "none";
}

TEST(Headers, AreFoundUnderTitlesAndNotes) {
  for (const std::string above :
       {"", "Stock\n", "Stock,,\n,,\n", "Report,Stock\n", "Exported,2031-03-17\n",
        "Exported,2031-03-17,12:00\n\n", "By:,Ann\nFor:,Bo\n\n", ",Stock,\n", "By:,Ann,Bo\n"}) {
    EXPECT_THAT(tablesIn("a.csv", above + "Item,Units,Price\nBell,4,3.50\nPump,2,9\n"),
                testing::EndsWith("|Item|Units|Price|\n=|Bell|4|3.50|\n|Pump|2|9|\n"))
        << above;
  }
}

TEST(Headers, TakeManyShapes) {
  for (const auto& [csv, expected] : Cases{
           {"Name,City\nAnn,York\nBo,Leeds\n", "|Name|City|\n=|Ann|York|\n|Bo|Leeds|\n"},
           {"Item,2030,2031\nBell,4,5\n", "|Item|2030|2031|\n=|Bell|4|5|\n"},
           {"Item,2031-01-01\nBell,4\n", "|Item|2031-01-01|\n=|Bell|4|\n"},
           {"Item,Price\nPump,2000\nBell,5\n", "|Item|Price|\n=|Pump|2000|\n|Bell|5|\n"},
           {"Item,Price\nPump,n/a\nBell,5\n", "|Item|Price|\n=|Pump|n/a|\n|Bell|5|\n"},
           {"Item,Units,,\nBell,4,red,worn\n", "|Item|Units|\n=|Bell|4|red|worn|\n"},
           {"Item,Weight\n,kg\nBell,4\n", "|Item|Weight (kg)|\n=|Bell|4|\n"},
           {",May,,June,\nItem,In,Out,In,Out\nBell,1,2,3,4\n",
            "|Item|May In|May Out|June In|June Out|\n=|Bell|1|2|3|4|\n"},
           {"Item,May,,June,\n,In,Out,In,Out\nBell,1,2,3,4\n",
            "|Item|May In|May Out|June In|June Out|\n=|Bell|1|2|3|4|\n"},
           {"Item,Units\nBell,4\nItem,Units\nPump,2\n", "|Item|Units|\n=|Bell|4|\n|Pump|2|\n"},
           {"Item,Units\nBell,4\n\nPump,2\n", "|Item|Units|\n=|Bell|4|\n|Pump|2|\n"},
           {"Item,Units\nBell,4\n\nStaff\nName,Age\nAnn,31\n",
            "|Item|Units|\n=|Bell|4|\n\nStaff\n\n|Name|Age|\n=|Ann|31|\n"},
           {"A,B,C\nx,1,2\n\nSource: the till\n", "|A|B|C|\n=|x|1|2|\n\nSource: the till\n"},
           {"Name,Pay\nAnn,1\n\nBo,unknown\n\nCy,3\n",
            "|Name|Pay|\n=|Ann|1|\n|Bo|unknown|\n|Cy|3|\n"},
           {"Item,2030,2030,2030,2030\nItem,H1,H1,H2,H2\nItem,In,Out,In,Out\nBell,1,2,3,4\n",
            "|Item|2030 H1 In|2030 H1 Out|2030 H2 In|2030 H2 Out|\n=|Bell|1|2|3|4|\n"},
           {"Price\n12,50\n9,5\n", "|Price|\n=|12,50|\n|9,5|\n"},
       }) {
    EXPECT_EQ(tablesIn("a.csv", csv), expected) << csv;
  }
}

TEST(Headers, AreNotMadeOfData) {
  EXPECT_THAT(tablesIn("a.csv", "Bell,4\nPump,2\n"),
              says("row 1 looks like data", "=|Bell|4|\n|Pump|2|"));
}

TEST(Tables, KeepTheirColumnsUnderSpans) {
  EXPECT_EQ(tablesIn("a.html",
                     "<table><caption>Hours</caption><tr><th rowspan=2>Shop<th colspan=2>Summer"
                     "<tr><th>Opens<th>Shuts<tr><td rowspan=2>Quay<td>8<td>18<tr><td "
                     "colspan=2>closed</table>"),
            "Hours\n\n|Shop|Summer Opens|Summer Shuts|\n=|Quay|8|18|\n|Quay|closed|closed|\n");
}

TEST(Tables, WithALabelInEachRowHaveNoHeader) {
  EXPECT_EQ(tablesIn("a.html", "<table><tr><th>Name<td>Ann<tr><th>Age<td>31</table>"),
            "|||\n=|Name|Ann|\n|Age|31|\n");
}

TEST(Tables, ThatArrangeAPageAreProse) {
  EXPECT_EQ(
      tablesIn("a.html",
               "<table><tr><td>Menu<td><h1>News</h1><table><tr><th>A<th>B<tr><td>1<td>2</table>"
               "<tr><td>Foot<td>Note</table>"),
      "Menu\n\n# News\n\n|A|B|\n=|1|2|\n\nFoot Note\n");
}

TEST(Tables, InMarkdownMayLackOuterBarsAndAreNotSoughtInCode) {
  EXPECT_EQ(textOf("a.md", "A | B\n:-- | --:\nx \\| y | 1\nThe end."),
            "| A | B |\n|---|---|\n| x \\| y | 1 |\n\nThe end.");
  EXPECT_EQ(textOf("a.md", "```\nA|B\n-|-\n```"), "```\nA|B\n-|-\n```");
}

TEST(Numbers, AreReadUnderBothConventions) {
  for (const auto& [text, expected] : Cases{{"12", "12/12"},
                                            {"1,209.75", "1209.75/"},
                                            {"1.209,75", "/1209.75"},
                                            {"1\u00A0209,75", "/1209.75"},
                                            {"1'209.75", "1209.75/"},
                                            {"1,20,000", "120000/"},
                                            {"1,200", "1200/1.200"},
                                            {"0,125", "/0.125"},
                                            {"−3.5", "-3.5/"},
                                            {"(3.50)", "-3.50/"},
                                            {"3,5-", "/-3.5"},
                                            {"-€12.50", "-12.50/"},
                                            {"12,5 kg", "/12.5"},
                                            {"１２", "12/12"},
                                            {"1.200E+03", "1.200e+03/"},
                                            {".5", "0.5/"},
                                            {"00417", "none"},
                                            {"12A", "none"},
                                            {"+4930123456", "none"},
                                            {"1.2.3", "none"},
                                            {"12-14", "none"},
                                            {"", "none"}}) {
    EXPECT_EQ(shown(formats::readNumber(text)), expected) << text;
  }
}

TEST(Dates, AreReadUnderBothConventions) {
  for (const auto& [text, expected] : Cases{{"17/03/2031", "/2031-03-17"},
                                            {"3/17/2031 1:05 PM", "2031-03-17 13:05:00/"},
                                            {"01/02/2031", "2031-01-02/2031-02-01"},
                                            {"01.02.2031", "/2031-02-01"},
                                            {"2031/2/1", "2031-02-01/2031-02-01"},
                                            {"Feb 1, 2031", "2031-02-01/2031-02-01"},
                                            {"1-Feb-2031", "2031-02-01/2031-02-01"},
                                            {"30/02/2031", "none"},
                                            {"1/2/31", "none"}}) {
    EXPECT_EQ(shown(formats::readDate(text)), expected) << text;
  }
}

TEST(Headers, AreGivenAgainForRowsThatFollowManyFootnotes) {
  std::string csv = "Item,Units,Price\n";
  for (int row = 0; row < 60; ++row) csv += "Bell,4,3.50\n";
  csv += '\n';
  for (int note = 0; note < 60; ++note) csv += "A note\n";
  const std::string text = textOf("a.csv", csv + "Pump,2,9\n");
  EXPECT_THAT(text.substr(text.find("A note")),
              says("| Item | Units | Price |", "| Pump | 2 | 9 |"));
}

}  // namespace
}  // namespace mortise::test
