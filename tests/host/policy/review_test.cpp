// Policy plugins, at each stage.
#include "policy_fixture.hpp"

namespace mortise::test {
namespace {

class Reviewed : public PolicyFixture {
 protected:
  Reviewed() { useFixture("judge"); }

  void judge(std::string_view stage, std::string_view word, std::string_view then) {
    set(fmt::format("plugins.judge.config={{ stage = '{}', word = '{}', then = '{}' }}", stage,
                    word, then));
  }
};

TEST_F(Reviewed, ARefusedInputIsNotStoredAndNoModelIsAsked) {
  judge("input", "SECRET", "refuse");
  report = run("My SECRET.");
  EXPECT_EQ(report.error->kind, ErrorKind::policy);
  EXPECT_THAT(report.error->message, says("judge", "against the rules"));
  EXPECT_TRUE(report.ended());
  EXPECT_THAT(entries(report, "review"), SizeIs(1));
  EXPECT_THAT(storedBytes(), Not(says("SECRET")));
}

TEST_F(Reviewed, ACallIsRefusedWithAReasonForTheModelEvenIfTheManifestAllowsIt) {
  judge("call", "pay", "refuse");
  set("tools.append.approval=allow");
  EXPECT_THAT(resultsOf({calls({append_pay, tick})}),
              ElementsAre(isError("not run", "against the rules"), "1"));
  EXPECT_THAT(storedBytes(), says(R"({"policy":"judge","stage":"call","verdict":"pass"})",
                                  R"("verdict":"refuse")"));
}

TEST_F(Reviewed, ACallWaitsIfThePolicyAsksAndAPassOverrulesNothing) {
  judge("call", "pay", "ask");
  attempt({append_pay});
  EXPECT_THAT(whyItWaits(), says("judge", "unusual"));
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre("appended"));
  EXPECT_THAT(attempt({wipe_disk}), hasStatus(Status::paused));
}

TEST_F(Reviewed, APersonsEditIsReviewedToo) {
  judge("call", "tape", "refuse");
  attempt({wipe_disk});
  EXPECT_THAT(resultsAfter(Verdict::edit, R"({"target":"tape"})"),
              ElementsAre(isError("against the rules")));
}

TEST_F(Reviewed, AFailureATimeoutAndAChangeToACallAllMeanNo) {
  for (const char* then : {"throw", "hang", "replace"}) {
    judge("call", "pay", then);
    EXPECT_THAT(resultsOf({calls({append_pay})}), ElementsAre(isError("judge failed"))) << then;
  }
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(Reviewed, AWithheldResultOfAWriteIsNoFailure) {
  judge("result", "append", "throw");
  EXPECT_THAT(resultsOf({calls({append_pay}), call("echo", R"({"text":"append"})")}),
              ElementsAre(testing::StartsWith("It was done"), isError("withheld")));
  EXPECT_THAT(storedBytes(), Not(says("appended")));
}

TEST_F(Reviewed, ARefusedAnswerGoesBackToTheModelAndThenFailsTheRun) {
  judge("answer", "damn", "refuse");
  server.script({say("No, damn it."), say("No.")});
  report = run();
  EXPECT_EQ(report.answer, "No.");
  EXPECT_THAT(server.last().lastText(), says("against the rules"));
  EXPECT_EQ(toJson(supervisor.replay(report.run)), toJson(report));

  server.repeat(4, say("damn"));
  report = run();
  EXPECT_EQ(report.error->kind, ErrorKind::policy);
  EXPECT_FALSE(report.answer);
}

TEST_F(Reviewed, AReplacedAnswerMustStillFitItsType) {
  judge("answer", "7", "replace");
  server.script({say("It is 7."), say(R"({"n":7})")});
  EXPECT_EQ(run().answer, "It is ***.");
  set("agent.output={ n: integer }");
  EXPECT_EQ(run().error->kind, ErrorKind::policy);
}

TEST_F(Reviewed, ARefusedReplyIsACorrectionAndIsNeitherStoredNorStreamed) {
  judge("reply", "SECRET", "refuse");
  std::string heard;
  controls.observer = [&](const run::Event& event) { heard += writeJson(event.body()); };
  server.script({say("The SECRET is out."), say("Nothing.")});
  EXPECT_EQ(run().usage.corrections, 1);
  EXPECT_THAT(heard + storedBytes(), Not(says("SECRET")));
}

TEST_F(Reviewed, ThePoliciesAboveAnAgentHoldForIt) {
  judge("call", "pay", "refuse");
  addHelper("");
  resultsOf({askHelper(), calls({append_pay}), say("I could not.")});
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(Reviewed, ADecisionWhoseWordsAreRefusedChangesNothing) {
  judge("input", "SECRET", "refuse");
  attempt({wipe_disk});
  EXPECT_THAT([&] { decide(report, Verdict::deny, "SECRET"); },
              failsWith(ErrorKind::policy, "not taken"));
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre("wiped"));
}

}  // namespace
}  // namespace mortise::test
