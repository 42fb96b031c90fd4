// PDF: finding tables from the places of words, and telling scans.
#include "reading.hpp"
#include "support/office_files.hpp"

namespace mortise::test {
namespace {

/// Lines from `top` down, whose cells are 120 points apart.
std::string linesAt(int left, int top, int pitch,
                    const std::vector<std::vector<std::string>>& lines,
                    std::string_view font = "F") {
  std::string stream;
  for (const auto& cells : lines) {
    for (int x = left; const std::string& cell : cells) {
      stream += fmt::format("BT /{} 10 Tf {} {} Td ({}) Tj ET\n", font, x, top, cell);
      x += 120;
    }
    top -= pitch;
  }
  return stream;
}

std::string pagesText(const std::vector<std::string>& pages) {
  return textOf("a.pdf", pdfOfStreams(pages));
}

TEST(Pdf, TablesOfRealWritersAreReadByRow) {
  for (const char* name : {"library.pdf", "libreoffice.pdf"}) {
    EXPECT_THAT(textOf(name, sample(name)),
                says("but fog.\n\n| Pier | Boat | Seats |\n|---|---|---|\n| North | Heron | 48 |\n",
                     "| Otter | 112 |\n| South | Puffin | 36 |"))
        << name;
  }
}

TEST(Pdf, ATableIsReadByRowHoweverCloseItsRowsAre) {
  for (const int pitch : {11, 15, 30}) {
    EXPECT_EQ(pagesText({linesAt(
                  50, 700, pitch,
                  {{"Job", "Hours", "Price"}, {"Paint", "", "90"}, {"Oil it", "1", "8"}})}),
              "[page 1]\n\n| Job | Hours | Price |\n|---|---|---|\n| Paint |  | 90 |\n| Oil it | 1 "
              "| 8 |");
  }
}

TEST(Pdf, AWrappedCellStaysInItsRowAndTheNextPageKeepsTheHeader) {
  const std::string first =
      linesAt(50, 700, 18, {{"Job", "Price"}, {"Oil", "8"}, {"Paint the", "90"}}) +
      linesAt(50, 653, 18, {{"hull"}, {"Wax", "12"}});
  EXPECT_THAT(pagesText({first, linesAt(50, 700, 18, {{"Tar", "5"}, {"Sand", "6"}, {"Rig", "7"}})}),
              says("| Paint the hull | 90 |\n| Wax | 12 |",
                   "[page 2]\n\n| Job | Price |\n|---|---|\n| Tar | 5 |"));
}

TEST(Pdf, ARowMayStartWithALineOfALaterCell) {
  const std::string page =
      linesAt(50, 700, 18, {{"Plan", "Holds", "Price"}, {"", "one seat and"}}) +
      linesAt(50, 671, 18, {{"Basic", "no more", "10"}, {"Pro", "all", "20"}});
  EXPECT_THAT(pagesText({page}), says("| Basic | one seat and no more | 10 |\n| Pro | all | 20 |"));
}

TEST(Pdf, AnotherTableKeepsItsOwnHeaderAndOneOfWordsRunsOn) {
  const std::string staff =
      linesAt(50, 700, 18, {{"Name", "Desk", "Town"}, {"Ann", "Sales", "York"}});
  EXPECT_THAT(
      pagesText({staff, linesAt(50, 700, 18, {{"Item", "2030", "2031"}, {"Rent", "5", "6"}})}),
      says("[page 2]\n\n| Item | 2030 | 2031 |\n|---|"));
  EXPECT_THAT(
      pagesText({staff, linesAt(50, 700, 18, {{"Bo", "Shop", "Hull"}, {"Cy", "Shop", "Bath"}})}),
      says("[page 2]\n\n| Name | Desk | Town |\n|---|---|---|\n| Bo |"));
}

TEST(Pdf, ProseListsAndCodeAreNoTables) {
  const std::vector<std::vector<std::string>> left(5,
                                                   {"the left column goes on and on for a line"});
  const std::vector<std::vector<std::string>> right(5,
                                                    {"and the right one has as much to say here"});
  for (const std::string& page :
       {linesAt(50, 700, 12, left) + linesAt(320, 700, 12, right),
        linesAt(50, 700, 12, {{"1.", "Oil"}, {"2.", "Wax"}, {"3.", "Tar"}}),
        linesAt(50, 700, 12, {{"let a be 1"}, {"let b be 2"}, {"let c be 3"}}, "T")}) {
    EXPECT_THAT(pagesText({page}), testing::Not(says("|"))) << page;
  }
}

TEST(Pdf, ScansAreNamedAndBlankPagesAreNot) {
  const std::string words = linesAt(50, 700, 12, {{"Words."}});
  const std::string ink = "50 50 300 100 re f\n";
  EXPECT_THAT(pagesText({words, ink, ink + words, "", ink}),
              testing::StartsWith("[Warning: pages 2-3, 5: it is a scan"));
  EXPECT_THAT(textOf("a.pdf", sample("library.pdf")),
              testing::StartsWith("[Warning: page 2: it is a scan"));
}

}  // namespace
}  // namespace mortise::test
