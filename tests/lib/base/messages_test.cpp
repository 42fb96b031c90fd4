// What messages are made with: suggestions, diagnostics and printable text.

#include <mortise/suggest.hpp>

#include "base/diagnostics.hpp"
#include "base/log.hpp"
#include "support/matchers.hpp"

namespace mortise {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Suggest, FindsTheNameThatWasMeant) {
  const std::vector<std::string> known{"room", "setTemp", "tool_calls", "tool_calls_per_step"};
  const std::vector<std::pair<std::string, std::string>> cases{
      {"rom", "room"},         {"orom", "room"},    {"ROOM", "room"},
      {"set_temp", "setTemp"}, {"temp", "setTemp"}, {"tool_call", "tool_calls"}};
  for (const auto& [wrong, meant] : cases) {
    EXPECT_EQ(suggestion(wrong, known), "; did you mean " + meant + "?");
  }
}

TEST(Suggest, PutsTheClosestFirst) {
  EXPECT_THAT(nearestNames("step", {"steps_taken", "other", "steps", "Step"}, 2),
              ElementsAre("Step", "steps"));
}

TEST(Suggest, ListsTheNamesWhenNoneIsClose) {
  EXPECT_EQ(suggestion("x", {"a", "b"}), "; expected one of: a, b");
  EXPECT_EQ(suggestion("", {"a"}), "; expected one of: a");
  EXPECT_EQ(suggestion("x", {}), "");
  EXPECT_EQ(listNames({"a", "b", "c", "d"}, 2), "a, b and 2 more");
}

TEST(Suggest, StaysShortForLongNames) {
  const std::string huge(1'000'000, 'x');
  EXPECT_THAT(nearestNames(huge, {"room"}, 3), IsEmpty());
  EXPECT_LT(suggestion(huge, {huge + "y"}).size(), 120);
}

TEST(Diagnostics, ThrowsEachOnceInTheOrderOfPlaces) {
  Diagnostics diagnostics;
  EXPECT_NO_THROW(diagnostics.throwIfAny());
  diagnostics.add({"a.toml", 10, 1}, "late");
  diagnostics.add({"a.toml", 9, 2}, "zero is {}", 0);
  diagnostics.add({"a.toml", 9, 2}, "another");
  diagnostics.add({"a.toml", 9, 2}, "zero is 0");
  diagnostics.add({"--set x"}, "no line");
  EXPECT_EQ(diagnostics.sorted().size(), 4);
  EXPECT_THAT([&] { diagnostics.throwIfAny(); },
              test::failsWith(ErrorKind::manifest,
                              "--set x: no line\na.toml:9:2: zero is 0\na.toml:9:2: another\n"
                              "a.toml:10:1: late"));
}

TEST(ErrorKinds, HaveNamesThatReadBack) {
  EXPECT_EQ(nameOf(ErrorKind::internal), "internal");
  EXPECT_EQ(enumNamed<ErrorKind>("not_found"), ErrorKind::not_found);
  EXPECT_EQ(enumNamed<ErrorKind>("other"), std::nullopt);
}

TEST(Printable, SpellsOutWhatWouldDriveATerminal) {
  EXPECT_EQ(printable("家 café\n\tok\r\n"), "家 café\n\tok\n");
  EXPECT_EQ(printable("\x1b[2J\r\x7f"), R"(\u001b[2J\u000d\u007f)");
  EXPECT_EQ(printable("\xC2\x9B \xE2\x80\xAE\xE2\x80\xAC"), R"(\u009b \u202e\u202c)");
  EXPECT_EQ(printable("caf\xE9"), "caf\xEF\xBF\xBD");
}

TEST(Log, PassesPrintableTextAtOrAboveItsLevel) {
  std::vector<std::string> lines;
  setLogReceiver([&](LogLevel level, std::string_view text) {
    lines.push_back(fmt::format("{}: {}", nameOf(level), text));
  });
  logAt(LogLevel::info, "too fine");
  logAt(LogLevel::warning, "bell {}", "\a{}");
  setLogReceiver({});
  EXPECT_THAT(lines, ElementsAre(R"(warning: bell \u0007{})"));
}

}  // namespace
}  // namespace mortise
