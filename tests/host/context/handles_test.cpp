#include <fmt/format.h>
#include <gmock/gmock.h>

#include <mortise/text.hpp>

#include "../run/probe_run.hpp"
#include "run/context/excerpt.hpp"

namespace mortise::test {
namespace {

class Handles : public ProbeRun {
 protected:
  Handles() { set("limits.tool_output=1KB"); }

  static ModelReply haystack() {
    const std::string hay(5000, '.');
    return call("echo", writeJson(JsonObject{{"text", hay + "Die TÜR hat den Code 4711." + hay}}));
  }
  static ModelReply readBack(std::string_view rest) {
    return call("readResult", fmt::format("{{{}}}", rest));
  }
};

TEST_F(Handles, TheReaderComesWithTheFirstCutAndTakesNoPlace) {
  set("plugins.probe.tools=['echo']");
  set("limits.tools_offered=1");
  const auto results = resultsOf({haystack(), readBack(R"("id": "r1", "find": "tür")"),
                                  readBack(R"("id": "r1", "offset": 5004)")});
  EXPECT_THAT(server.request(0).tools(), ElementsAre("echo"));
  EXPECT_THAT(server.request(1).tools(), ElementsAre("echo", "readResult"));
  EXPECT_THAT(results.at(0), says("\n[truncated: result r1, 9.", "KiB]"));
  EXPECT_THAT(results.at(1), says("[offset 4804]", "Code 4711"));
  EXPECT_THAT(results.at(2),
              testing::AllOf(testing::StartsWith("TÜR hat"), says("goes on at offset")));
  EXPECT_EQ(supervisor.replay(report.run).status, Status::done);
}

TEST_F(Handles, LastThroughAPauseAndIntoTheNextTurnButReachNoOtherConversation) {
  request.conversation = "one";
  server.script({haystack()});
  pausedOn({wipe_disk});
  restart();
  server.script({haystack(), say("ok")});
  decide(report, Verdict::approve);
  EXPECT_THAT(server.last().results().back(), says("result r3,"));
  EXPECT_THAT(resultsOf({readBack(R"("id": "r1", "find": "4711")")}).back(), says("TÜR"));

  request.conversation = "two";
  EXPECT_THAT(resultsOf({haystack(), readBack(R"("id": "r3")")}).back(),
              isError("no result \"r3\"", "r0"));
}

TEST_F(Handles, AResultThatWasShortenedToFitCanBeReadWhole) {
  set("model.context_tokens=3000");
  set("plugins.probe.tools=['repeat']");
  std::vector<ModelReply> steps;
  for (char letter = 'a'; letter < 'm'; ++letter)
    steps.push_back(call("repeat", fmt::format(R"({{"text": "{}", "times": 900}})", letter)));
  steps.push_back(readBack(R"("id": "r1")"));
  EXPECT_EQ(resultsOf(steps).back(), std::string(900, 'a'));
  EXPECT_THAT(server.request(12).text(), says("[truncated: result r1, 900B]"));
}

TEST_F(Handles, WhatIsReadAgainIsAsUntrustedAsItWas) {
  set("tools.echo.trusted=false");
  resultsOf({haystack(), readBack(R"("id": "r1", "find": "4711")")});
  EXPECT_THAT(textsField(entries(report, "result").back(), "exposed_by"), ElementsAre("echo"));
}

TEST_F(Handles, AModelCannotGroundAValueByReadingItsOwnCalls) {
  set("tools.append.grounded=['line']");
  const auto results =
      resultsOf({call("repeat", R"({"text": "acct-99", "times": 0})"),
                 call("repeat", R"({"text": "x", "times": 5000})"), readBack(R"("id": "r0")"),
                 call("append", R"({"line": "acct-99"})")});
  EXPECT_THAT(results.at(2), says("r1 repeat", "acct-99"));
  EXPECT_THAT(results.at(3), isError("nobody gave you"));
}

TEST_F(Handles, ANewHandleDoesNotHideALoop) {
  set("limits.repeats=2");
  EXPECT_THAT(resultsOf({haystack(), haystack(), haystack()}).back(), isError("repeats"));
}

TEST_F(Handles, SeventyMebibytesAreKept) {
  const auto results = resultsOf({call("repeat", R"({"text": "0123456789", "times": 7340032})"),
                                  readBack(R"("id": "r1", "offset": 73400316)")});
  EXPECT_EQ(results.back(), "6789");
}

TEST(Excerpt, ItsPartsJoinUpToTheWholeAndSplitNoCharacter) {
  std::string whole;
  for (int number = 0; number < 300; ++number) whole += fmt::format("{}日é", number);
  std::string joined;
  while (joined.size() < whole.size()) {
    const std::string part = run::partFrom(whole, joined.size(), 250);
    ASSERT_LE(part.size(), 250);
    ASSERT_EQ(mendUtf8(part), part);
    joined += part.substr(0, part.find("\n[It goes on"));
  }
  EXPECT_EQ(joined, whole);
  EXPECT_THAT(run::partFrom(whole, 1'000'000, 250), says("ends at byte"));
}

TEST(Excerpt, ASearchSaysWhereToGoOnOrThatThereIsNothing) {
  std::string text;
  for (int number = 0; number < 50; ++number)
    text += fmt::format("key {:02}{}", number, std::string(994, ' '));
  EXPECT_THAT(run::passagesAround(text, "KEY", 0, 1000),
              says("key 00", "key 01", "more from offset 2000"));
  EXPECT_THAT(run::passagesAround(text, "KEY", 49'000, 1000),
              testing::AllOf(says("key 49"), Not(says("more"))));
  EXPECT_THAT(run::passagesAround(text, "lock", 0, 1000), says("\"lock\" is not there"));
}

}  // namespace
}  // namespace mortise::test
