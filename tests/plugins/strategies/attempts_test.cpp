// A strategy that tries again repeats no write, and goes back past none.
#include "strategy_fixture.hpp"

namespace mortise::test {
namespace {

using run::Verdict;
using store::Status;
using testing::ElementsAre;
using testing::Not;
using testing::SizeIs;

class Attempts : public StrategyFixture {
 protected:
  void useClerk() {
    folder.write(
        "clerk.toml",
        fmt::format("agent.description = 'Pays.'\nmodel = {{ url = '{}', name = 'clerk' }}\n"
                    "plugins.probe = {{ path = '{}', config = {{ log = 'probe.log' }} }}",
                    server.url(), (buildDir() / "tests/plugins/probe").string()));
    use("tools", "[plugins.clerk]\nagent = 'clerk.toml'");
  }
};

const std::string paid_line = R"(append {"line":"pay"})";

ModelReply plannedSteps(std::string_view steps) {
  return say(fmt::format(R"({{"steps": [{}]}})", steps));
}

std::string stepOf(std::string_view id, std::string_view tool, std::string_view arguments,
                   std::string_view needs = "") {
  return fmt::format(R"({{"id": "{}", "task": "t", "tool": "{}", "arguments": {}, "needs": [{}]}})",
                     id, tool, arguments, needs);
}

std::string payAndFail(std::string_view id) {
  return stepOf(id, "append", R"({"line": "pay"})") + ',' +
         stepOf(fmt::format("{}2", id), "fail", R"({"message": "No."})",
                fmt::format(R"("{}")", id));
}

ModelReply verdictOf(double score) {
  return say(writeJson(JsonObject{{"pass", score == 1}, {"score", score}}));
}

TEST_F(Attempts, NeitherANewPlanNorTheFallbackRepeatsAWriteEvenAfterAPause) {
  use("plan", "fallback = { name = 'tools' }");
  server.script({plannedSteps(payAndFail("a")), plannedSteps(payAndFail("b")),
                 call("wipe", R"({"target": "disk"})"), call("append", R"({"line": "pay"})"),
                 say("ok")});
  const run::Report report = decideLater(run(), Verdict::deny);

  EXPECT_THAT(report, hasStatus(Status::done));
  EXPECT_EQ(std::ranges::count(ran(), paid_line), 1);
  EXPECT_THAT(server.last().results().back(), says("appended", "not made a second time"));
  expectReplays(report);
}

TEST_F(Attempts, OneAttemptMayMakeTheSameWriteTwice) {
  use("reflect");
  server.script({say("Draft."), verdictOf(0.5),
                 calls({{"append", R"({"line":"pay"})"}, {"append", R"({"line":"pay"})"}}),
                 say("Paid."), verdictOf(1)});
  run();
  EXPECT_THAT(ran(), ElementsAre(paid_line, paid_line));
}

TEST_F(Attempts, APersonIsAskedBeforeASettingIsPutBack) {
  use("reflect", "[tools.setTemp]\nidempotent = true");
  server.script({call("setTemp", R"({"temp": 70})"), call("setTemp", R"({"temp": 72})"),
                 say("Set."), verdictOf(0.5), call("setTemp", R"({"temp": 70})")});
  EXPECT_THAT(run().pending.at(0).reason, says("earlier in this run"));
}

TEST_F(Attempts, ReflectGivesNoAnswerFromBeforeAWrite) {
  use("reflect");
  server.script({say("Unpaid."), verdictOf(0.5), call("append", R"({"line": "pay"})"), say("Paid."),
                 verdictOf(0.2)});
  EXPECT_EQ(run().answer, "Paid.");
  server.script(
      {say("Unpaid."), verdictOf(0.5), call("append", R"({"line": "pay"})"), refuse(400, "No.")});
  EXPECT_THAT(run(), hasStatus(Status::failed));
}

using Searches = StrategyFixture;

TEST_F(Searches, AStrategysSearchWaitsForApprovalAndThenHasItsHits) {
  use("rag");
  set("plugins.probe.approval=ask");
  knows("manager salary", "Pay", "The manager salary is 91,000.");
  const run::Report paused = run("manager salary");
  EXPECT_THAT(queries(), SizeIs(0));

  server.script({say("It is 91,000 [1].")});
  const run::Report report = decideLater(paused, Verdict::approve);
  EXPECT_THAT(sent(0), says("91,000"));
  EXPECT_THAT(queries(), SizeIs(1));
  expectReplays(report);
}

TEST_F(Searches, ASourceThatIsDeniedIsNotSearchedThoughNoModelIsOfferedIt) {
  use("rag");
  set("plugins.probe.approval=deny");
  set("plugins.probe.tools=[]");
  server.script({say("salaries")});
  EXPECT_THAT(run("manager salary").answer.value(), says("does not allow it"));
  EXPECT_THAT(queries(), SizeIs(0));
}

TEST_F(Searches, RagSearchesAFollowUpInTheLightOfTheConversation) {
  use("rag");
  knows("revenue in 2022", "Old", "The revenue in 2022 was 7.");
  knows("revenue in 2023", "New", "The revenue in 2023 was 9.");
  request.conversation = "c";
  server.script({say("7 [1]."), say("revenue in 2023"), say("9 [1].")});
  run("revenue in 2022");
  run("And the year after?");
  EXPECT_THAT(sent(1), says("revenue in 2022", "And the year after?"));
  EXPECT_THAT(sent(2), says("was 9"));
}

using Cuts = StrategyFixture;

TEST_F(Cuts, AModelInAWorkflowIsShownAMarkedStartOfALongResult) {
  use("workflow",
      R"(steps = [{ id = 'big', tool = 'repeat', arguments = { text = 'ab', times = 9000 } },
                              { id = 'one', needs = ['big'], task = 'Sum up.' },
                              { id = 'two', needs = ['big', 'one'], task = 'Sum up ${big}' }])");
  set("limits.tool_output=1KB");
  server.repeat(2, say("Letters."));
  run();
  for (const std::size_t request_number : {0, 1}) {
    EXPECT_THAT(
        sent(request_number),
        testing::AllOf(says("abab", "[truncated: result r1, 17.6KiB]"), SizeIs(testing::Lt(2000))));
    EXPECT_THAT(server.request(request_number).tools(), testing::Contains("readResult"));
  }
}

TEST_F(Cuts, ACriticIsToldWhenItSeesOnlyAnExcerpt) {
  use("reflect");
  for (const int times : {2, 2000}) {
    server.script(
        {call("repeat", fmt::format(R"({{"text": "It is sound. ", "times": {}}})", times)),
         say("Sound."), verdictOf(1)});
    run();
  }
  EXPECT_THAT(sent(2), Not(says("an excerpt")));
  EXPECT_THAT(sent(5), says("an excerpt"));
}

TEST_F(Cuts, ASampleThatWasCutHasNoVote) {
  use("cot", "samples = 3");
  server.repeat(2, reply({.text = "So the answer is 4", .finish = "length"}));
  server.script({say("So the answer is 42")});
  EXPECT_EQ(run().answer, "42");
}

TEST_F(Attempts, AnAgentThatFailedAfterAWriteSaysSoAndDoesNotRepeatItWhenAskedAgain) {
  useClerk();
  const ModelReply delegates = call("clerk", R"({"task": "Pay."})");
  const ModelReply pays = call("append", R"({"line": "pay"})");
  server.script({delegates, pays, refuse(400, "No."), delegates, pays, say("Paid."), say("ok")});
  run();
  EXPECT_THAT(server.last().results().at(0), says("which stand", "appended"));
  EXPECT_THAT(ran(), ElementsAre(paid_line));
}

TEST_F(Attempts, APersonIsAskedBeforeTheWriteOfAFailedAgentIsMadeByItsCaller) {
  useClerk();
  const ModelReply pays = call("append", R"({"line": "pay"})");
  server.script({call("clerk", R"({"task": "Pay."})"), pays, refuse(400, "No."), pays});
  EXPECT_THAT(run().pending.at(0).reason, says("another agent"));
  EXPECT_THAT(ran(), ElementsAre(paid_line));
}

}  // namespace
}  // namespace mortise::test
