#include "probe_run.hpp"

namespace mortise::test {
namespace {

using BudgetTest = ProbeRun;

auto reachedLimit(const std::string& name) {
  return testing::AllOf(
      hasStatus(Status::limit),
      testing::ResultOf([](const Report& report) { return report.error.value().message; },
                        says(name)));
}

TEST_F(BudgetTest, OutOfCallsTheModelAnswersFromWhatItHas) {
  set("limits.tool_calls=2");
  server.script({calls({tick}), calls({tick, tick}), say("So far: 2.")});
  report = run();
  EXPECT_THAT(report, reachedLimit("tool_calls"));
  EXPECT_EQ(report.answer, "So far: 2.");
  EXPECT_THAT(server.last().results(), ElementsAre("1", "2", isError("tool_calls")));
  EXPECT_THAT(server.last().lastText(), says("Answer now"));
  EXPECT_THAT(server.last().tools(), IsEmpty());
  EXPECT_EQ(supervisor.replay(report.run).answer, "So far: 2.");
}

TEST_F(BudgetTest, ACallInTheLastReplyDoesNotRun) {
  set("limits.steps=1");
  server.script({calls({tick}), calls({append_pay})});
  EXPECT_THAT(run(), reachedLimit("steps"));
  EXPECT_THAT(ran(), ElementsAre("tick {}"));
}

TEST_F(BudgetTest, UsingExactlyWhatIsAllowedIsNoLimit) {
  configure("[limits]\nsteps = 2\ntool_calls = 1");
  EXPECT_THAT(resultsOf({calls({tick})}), ElementsAre("1"));
}

TEST_F(BudgetTest, LimitsOnAStepAndOnAToolRefuseOnlyTheExcess) {
  configure("[limits]\ntool_calls_per_step = 3\n[tools.tick]\nmax_calls = 1");
  EXPECT_THAT(resultsOf({calls({tick, tick, one_and_two, one_and_two})}),
              ElementsAre("1", isError("max_calls"), "3", isError("tool_calls_per_step")));
}

TEST_F(BudgetTest, AModelThatCannotCorrectItselfIsStopped) {
  set("limits.corrections=1");
  const ModelReply bad = call("add", "{}");
  server.script({bad, calls({tick}), bad, bad});
  report = run();
  EXPECT_THAT(report, reachedLimit("corrections"));
  EXPECT_EQ(report.usage.corrections, 3);
}

TEST_F(BudgetTest, ALoopIsBrokenEvenIfItHasSeveralCalls) {
  set("limits.repeats=2");
  const ModelReply step = calls({one_and_two, {"echo", R"({"text": "a"})"}});
  EXPECT_THAT(resultsOf({step, step, step}),
              ElementsAre("3", "a", "3", "a", isError("repeats"), isError("repeats")));
}

TEST_F(BudgetTest, ProgressBetweenEqualCallsIsNoLoop) {
  set("limits.repeats=1");
  EXPECT_THAT(resultsOf({calls({one_and_two}), calls({append_pay, one_and_two})}),
              ElementsAre("3", "appended", "3"));
}

TEST_F(BudgetTest, PollingThatMakesProgressIsNoLoop) {
  EXPECT_THAT(resultsOf(std::vector(5, calls({tick}))), ElementsAre("1", "2", "3", "4", "5"));
}

TEST_F(BudgetTest, TokensAndCostEndARunBeforeItsNextCall) {
  const ModelReply dear = reply({.calls = {append_pay}, .input_tokens = 1'000'000});
  server.script({dear, dear});
  configure("[model.price]\ninput = 2\noutput = 0\n[limits]\ncost = 1.5");
  report = run();
  EXPECT_THAT(report, reachedLimit("cost"));
  EXPECT_EQ(report.usage.cost, 2);
  set("limits.tokens=5000");
  EXPECT_THAT(run(), reachedLimit("tokens"));
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(BudgetTest, TimeEndsARunInACallOrInARequest) {
  set("limits.time=500ms");
  server.script({call("sleep", R"({"ms": 600000})"), silence()});
  EXPECT_THAT(run(), reachedLimit("time"));
  EXPECT_THAT(run(), reachedLimit("time"));
}

TEST_F(BudgetTest, CountersHoldAcrossAPause) {
  configure("[limits]\ntool_calls = 3\n[tools.wipe]\nmax_calls = 1");
  pausedOn({tick, wipe_disk});
  restart();
  server.script({calls({wipe_disk, tick, tick}), say("ok")});
  EXPECT_THAT(decide(report, Verdict::approve), reachedLimit("tool_calls"));
  EXPECT_THAT(server.last().results(),
              ElementsAre("1", "wiped", isError("max_calls"), "2", isError("tool_calls")));
}

TEST_F(BudgetTest, TimeUsedHoldsAcrossAPause) {
  set("limits.time=1h");
  server.script({call("sleep", R"({"ms": 50})")});
  pausedOn({wipe_disk});
  resultsAfter(Verdict::approve);
  EXPECT_GE(integerField(entries(report, "reply").back(), "time_used"), 50);
}

}  // namespace
}  // namespace mortise::test
