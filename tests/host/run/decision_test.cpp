#include <atomic>

#include "base/concurrency/threads.hpp"
#include "probe_run.hpp"

namespace mortise::test {
namespace {

using run::PendingKind;
using DecisionTest = ProbeRun;

TEST_F(DecisionTest, NothingOfAStepRunsUntilItsDangerousCallIsApproved) {
  const run::Pending pending = pausedOn({append_pay, wipe_disk}).pending.at(0);
  EXPECT_EQ(pending.kind, PendingKind::approval);
  EXPECT_THAT(pending.arguments, isJson(wipe_disk.arguments));
  EXPECT_THAT(ran(), IsEmpty());
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre("appended", "wiped"));
  EXPECT_EQ(textField(entries(report, "decision").at(0), "by"), "tester");
}

TEST_F(DecisionTest, ADenialReachesTheModelWithItsReason) {
  pausedOn({wipe_disk});
  EXPECT_THAT(resultsAfter(Verdict::deny, "Back it up first."),
              ElementsAre(isError("was not run", "Back it up first.")));
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(DecisionTest, ApprovalMayDependOnTheArguments) {
  configure("[tools.setTemp]\napproval = 'ask'\nunless = '{ /** @maximum 78 */ temp: number }'");
  server.script({call("setTemp", R"({"temp": 78})")});
  EXPECT_THAT(pausedOn({{"setTemp", R"({"temp": 79})"}}).pending, SizeIs(1));
  EXPECT_THAT(ran(), ElementsAre(says("78")));
}

TEST_F(DecisionTest, AllowingAWholePluginDoesNotLiftOneToolsBound) {
  set("plugins.probe.approval=allow");
  configure("[tools.setTemp]\nunless = '{ /** @maximum 78 */ temp: number }'");
  EXPECT_THAT(pausedOn({{"setTemp", R"({"temp": 79})"}}).pending, SizeIs(1));
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(DecisionTest, AnEditPassesTheGateAndCannotChangeABoundValue) {
  configure("[tools.setTemp]\napproval = 'ask'\nbind = { room = 'bedroom' }");
  pausedOn({{"setTemp", R"({"temp": 85})"}});
  for (const char* edit : {R"({"temp": 120})", R"({"temp": 70, "room": "living"})", "{"}) {
    EXPECT_THAT([&] { decide(report, Verdict::edit, edit); },
                failsWith(ErrorKind::usage, "invalid"));
  }
  EXPECT_THAT(resultsAfter(Verdict::edit, R"({"temp": 70, "room": "bedroom"})"),
              ElementsAre(says("set", R"({"temp":70})")));
  EXPECT_THAT(ran(), ElementsAre(R"(setTemp {"temp":70,"room":"bedroom"})"));
}

TEST_F(DecisionTest, EachCallNeedsItsOwnDecision) {
  EXPECT_THAT(pausedOn({wipe_disk, {"wipe", R"({"target":"tape"})"}}).pending, SizeIs(2));
  const auto approve_any = [&] {
    supervisor.resume(report.run, run::Decision{"", Verdict::approve});
  };
  EXPECT_THAT(approve_any, failsWith(ErrorKind::usage, "--id"));
  const Report first = report;
  report = decide(first, Verdict::deny);
  EXPECT_THAT([&] { decide(first, Verdict::approve); },
              failsWith(ErrorKind::conflict, "not waiting"));
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre(isError("denied"), "wiped"));
  EXPECT_THAT(ran(), ElementsAre(says("tape")));
}

TEST_F(DecisionTest, OfManyWhoApproveAtOnceOneWins) {
  pausedOn({wipe_disk});
  server.script({say("ok")});
  std::atomic<int> conflicts = 0;
  runTogether(8, [&](std::size_t /*racer*/) {
    try {
      decide(report, Verdict::approve);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::conflict) ++conflicts;
    }
  });
  EXPECT_EQ(conflicts, 7);
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(DecisionTest, AQuestionTakesAnAnswerAndNoApproval) {
  set("strategy.ask_user=true");
  pausedOn({{"askUser", R"({"question": "Which school?"})"}});
  EXPECT_EQ(report.pending.at(0).question, "Which school?");
  EXPECT_THAT([&] { decide(report, Verdict::approve); }, failsWith(ErrorKind::conflict, "answer"));
  EXPECT_THAT(resultsAfter(Verdict::answer, "清华大学"), ElementsAre("清华大学"));
}

TEST_F(DecisionTest, ExternalCallsWaitAtTheirTurnForResultsThatFit) {
  useFixture("puppet");
  const ScriptedCall drive{"drive", R"({"metres": 2})"};
  EXPECT_THAT(pausedOn({append_pay, drive, drive, tick}).pending, SizeIs(2));
  EXPECT_EQ(report.pending.at(0).kind, PendingKind::external);
  EXPECT_THAT(ran(), ElementsAre(says("append")));
  EXPECT_THAT([&] { decide(report, Verdict::result, "far"); },
              failsWith(ErrorKind::usage, "drive"));
  report = decide(report, Verdict::result, "1.5");
  EXPECT_THAT(resultsAfter(Verdict::deny, "A wall."),
              ElementsAre("appended", "1.5", isError("A wall."), "1"));
}

TEST_F(DecisionTest, AWriteThatTimesOutIsAnUnknownOutcomeAndAReadAnError) {
  configure("[tools.append]\ntimeout = '200ms'\n[tools.sleep]\ntimeout = '20ms'");
  pausedOn({{"sleep", R"({"ms": 600000})"}, {"append", R"({"line": "pay", "ms": 600000})"}, tick});
  const Report first = report;
  EXPECT_EQ(first.pending.at(0).kind, PendingKind::unknown_outcome);

  report = decide(first, Verdict::approve);
  EXPECT_THAT([&] { decide(first, Verdict::approve); },
              failsWith(ErrorKind::conflict, "not waiting"))
      << "a second click must not run it a third time";
  EXPECT_THAT(resultsAfter(Verdict::result, "appended"),
              ElementsAre(isError("timed out"), "appended", "1"));
  EXPECT_THAT(ran(), ElementsAre(says("sleep"), says("append"), says("append"), says("tick")));
}

TEST_F(DecisionTest, TheThermostatKeepsItsSettingAcrossAResume) {
  configure("[plugins.thermostat]");
  server.script({call("setRoomTemp", R"({"temp": 60})")});
  pausedOn({wipe_disk, {"getRoomTemp"}});
  EXPECT_EQ(resultsAfter(Verdict::approve).back(), "60");
  EXPECT_EQ(resultOf("getRoomTemp"), "74");
}

}  // namespace
}  // namespace mortise::test
