#include "policy_fixture.hpp"

namespace mortise::test {
namespace {

class Quota : public PolicyFixture {
 protected:
  static ScriptedCall spend(double amount) {
    return {"setTemp", fmt::format(R"({{"temp":{}}})", amount)};
  }
};

TEST_F(Quota, SumsOverRunsExactlyAndForgettingOneDoesNotRefillIt) {
  set("tools.setTemp.quota={ sum = 'temp', max = 100.3, per = '1d' }");
  attempt({spend(50.1)});
  supervisor.store().forget({.id = report.run});
  EXPECT_THAT(resultsOf({calls({spend(50.2), spend(50)})}),
              ElementsAre("set", isError("not run", "100.3 temp per 1d")));
  request.scope = "bob";
  EXPECT_THAT(resultsOf({calls({spend(90)})}), ElementsAre("set"));
}

TEST_F(Quota, ACallMustGiveTheAmountThatIsSummed) {
  set("tools.append.quota={ sum = 'ms', max = 5, per = '1d' }");
  EXPECT_THAT(resultsOf({calls({append_pay})}), ElementsAre(isError("ms must be given")));
}

TEST_F(Quota, ANegativeValueEarnsNothing) {
  set("tools.add.quota={ sum = 'a', max = 5, per = '1h' }");
  EXPECT_THAT(resultsOf({call("add", R"({"a":5,"b":0})"), call("add", R"({"a":-5,"b":0})"),
                         calls({one_and_two})}),
              ElementsAre("5", "-5", isError("quota")));
}

TEST_F(Quota, ADeniedCallTakesNothingAndAnEditedOneWhatItRanWith) {
  set("tools.setTemp={ approval = 'ask', quota = { sum = 'temp', max = 80, per = '1d' } }");
  attempt({spend(80)});
  resultsAfter(Verdict::deny);
  attempt({spend(50)});
  EXPECT_THAT(resultsAfter(Verdict::edit, R"({"temp":90})"), ElementsAre(isError("quota")));
  attempt({spend(80)});
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre("set"));
}

TEST_F(Quota, APersonMayLetACallPastIt) {
  set("tools.append.quota={ max = 1, per = '1d', when_over = 'ask' }");
  attempt({append_pay, append_pay});
  EXPECT_THAT(whyItWaits(), says("quota of 1 call per 1d"));
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre("appended", "appended"));
}

TEST_F(Quota, AnApprovalThatWasGivenWithinItDoesNotPassIt) {
  set("tools.wipe.quota={ max = 1, per = '1d', when_over = 'ask' }");
  const Report first = pausedOn({wipe_disk});
  pausedOn({wipe_disk});
  resultsAfter(Verdict::approve);
  report = decide(first, Verdict::approve);
  EXPECT_THAT(whyItWaits(), says("quota"));
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(Quota, AnUnknownOutcomeKeepsItsShareAndASecondTryNeedsAnother) {
  set("tools.append={ timeout = '50ms', quota = { max = 1, per = '1d' } }");
  pausedOn({{"append", R"({"line":"pay","ms":500})"}});
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre(isError("unknown", "quota")));
}

TEST_F(Quota, AnExternalCallCounts) {
  useFixture("puppet");
  set("tools.drive.quota={ sum = 'metres', max = 10, per = '1d' }");
  pausedOn({{"drive", R"({"metres":8})"}});
  EXPECT_THAT(resultsOf({call("drive", R"({"metres":3})")}), ElementsAre(isError("quota")));
}

TEST_F(Quota, AScopesRunsAreCountedAndARefusedOneIsNotStored) {
  set("limits.per_scope={ runs = 1, per = '1d' }");
  attempt({tick});
  EXPECT_THAT([&] { run(); }, failsWith(ErrorKind::limit, "per_scope.runs", "try again in"));
  EXPECT_EQ(mortise({"run", "AGENT", "Go."}).status, 4);
  EXPECT_THAT(supervisor.store().list({}, 9), SizeIs(1));
}

TEST_F(Quota, ARunThatSpendsItsScopesMoneyEndsAndNoOtherBegins) {
  set("model.price={ input = 1000000, output = 0 }");
  set("limits.per_scope={ cost = 150, tokens = 1000, per = '1d' }");
  const ModelReply costly = reply({.calls = {tick}, .input_tokens = 100});
  server.script({costly, costly});
  report = run();
  EXPECT_THAT(report, hasStatus(Status::limit));
  EXPECT_THAT(report.error->message, says("per_scope.cost"));
  set("limits.per_scope={ tokens = 200, per = '1d' }");
  EXPECT_THAT([&] { run(); }, failsWith(ErrorKind::limit, "per_scope.tokens"));
}

TEST_F(Quota, OneThatCouldNotHoldIsAFault) {
  const auto expect_fault = [&](const char* setting, const char* words) {
    EXPECT_THAT(mortise({"check", "AGENT", "--set", setting}).err, says(words)) << setting;
  };
  expect_fault("tools.append.quota={ max = 1 }", "how long each use counts");
  expect_fault("tools.append.quota={ max = 0.5, per = '1d' }", "must be whole");
  expect_fault("limits.per_scope={ per = '1d' }", "limits nothing");
}

TEST_F(Quota, ACallFromTheCommandLineSharesItWithRunsAndLeavesNothingToApprove) {
  set("tools.append.quota={ max = 2, per = '1d', when_over = 'ask' }");
  attempt({append_pay});
  const std::vector<std::string> command{"call", "AGENT", "append", append_pay.arguments};
  EXPECT_EQ(mortise(command).status, 0);
  EXPECT_EQ(mortise(command).status, 1);
  EXPECT_THAT(ran(), SizeIs(2));
  EXPECT_THAT(supervisor.store().list({.status = Status::paused}, 1), IsEmpty());
}

}  // namespace
}  // namespace mortise::test
