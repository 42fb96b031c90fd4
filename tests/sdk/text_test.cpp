#include <gmock/gmock.h>

#include <mortise/detail/ranking.hpp>
#include <mortise/text.hpp>

namespace mortise {
namespace {

TEST(Text, CharactersSurviveEncodingAndDecoding) {
  for (const char32_t code : {U'a', U'é', U'字', U'😀'}) {
    std::string bytes;
    appendCharacter(bytes, code);
    EXPECT_EQ(firstCharacter(bytes).code, code);
    EXPECT_EQ(firstCharacter(bytes).size, bytes.size());
  }
}

TEST(Text, BrokenUtf8IsMended) {
  EXPECT_EQ(mendUtf8("caf\xE9 au lait"), "caf\uFFFD au lait");
  EXPECT_EQ(mendUtf8("\xED\xA0\x80|\xE0\x80\x80|\xE5\xAD"), "\uFFFD|\uFFFD|\uFFFD");
}

TEST(Text, ACutNeverSplitsACharacter) {
  EXPECT_EQ(cutUtf8("字字", 5), "字");
  EXPECT_EQ(shorten("字字", 5), "字...");
  EXPECT_EQ(shorten("字字", 6), "字字");
}

TEST(Text, ColumnsCountCharacters) {
  const Position position = positionOf("a\n字字x", 8);
  EXPECT_EQ(position.line, 2);
  EXPECT_EQ(position.column, 3);
}

TEST(Text, ExpansionHappensOnce) {
  const auto lookup = [](std::string_view name) -> std::optional<std::string> {
    if (name == "a") return "${a}!";
    return std::nullopt;
  };
  EXPECT_EQ(expand("{${a}} ${b} ${ ${a} $a ${", lookup), "{${a}!} ${b} ${ ${a}! $a ${");
}

TEST(Text, SplittingAndJoiningKeepEmptyParts) {
  EXPECT_THAT(split("a,,b,", ','), testing::ElementsAre("a", "", "b", ""));
  EXPECT_EQ(join({"", "a"}, ","), ",a");
}

TEST(Ranking, TheBestOfEitherScoringBeatsWhatIsMiddlingInBothAndTheLeftWinsATie) {
  const std::vector<double> left{0, 9, 8, 7, 6, 5, 4, 3, 2, 0, 0, 0, 0, 0, 0};
  const std::vector<double> right{90, 0, 0, 0, 0, 0, 0, 0, 20, 80, 70, 60, 50, 40, 30};
  const std::vector<double> fused = fuseScores(left, right);
  EXPECT_THAT(bestPositions(fused, 3), testing::ElementsAre(1, 0, 8));
  EXPECT_DOUBLE_EQ(fused[1], 1.0 / 6);
  EXPECT_DOUBLE_EQ(fused[0], 1 / 6.5);
}

}  // namespace
}  // namespace mortise
