#include "strategy_fixture.hpp"

namespace mortise::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

class SelfAsk : public StrategyFixture {
 public:
  void useWithFacts(std::string_view options = {}) {
    use("self-ask", options);
    knows("When was Zed born?", "Life", "He likes marmalade. Zed was born in 1931.");
    knows("When did Zed die?", "Death", "Zed died in 1990, or in 1890.");
  }

  static ModelReply concluding(const std::string& answer) {
    return say("So the final answer is: " + answer);
  }

  const ModelReply born = say("Follow up: When was Zed born?");
  const ModelReply died = say("Follow up: When did Zed die?");
  const ModelReply conflict =
      say(R"({"consistent": false, "conflicting": [2, 9], "reason": "Death before birth."})");
};

TEST_F(SelfAsk, SearchesOnlyTheFirstFollowUpAndPassesOnWhatWasExtracted) {
  useWithFacts();
  const std::string guess =
      "1. **Follow-up 1:** When was Zed born?\nFollow up: And Amy?\nIntermediate answer: 2077";
  server.script({rawStream({textEvent(guess)}, silence()), say("In 1931."), concluding("1931")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "1931");
  EXPECT_THAT(queries(), ElementsAre("When was Zed born?"));
  EXPECT_EQ(numberField(server.request(0).body, "temperature"), 0);
  EXPECT_THAT(sent(1), says("marmalade"));
  EXPECT_THAT(sent(2), Not(testing::AnyOf(says("marmalade"), says("Amy"), says("2077"))));
  EXPECT_THAT(steps(report, "follow_up"), ElementsAre("When was Zed born?"));
  EXPECT_THAT(steps(report, "intermediate_answer"), ElementsAre("In 1931."));
}

TEST_F(SelfAsk, CodeMayExtractWithNoCall) {
  useWithFacts("extract = 'sentences'");
  server.script({born, concluding("1931"), born, concluding("1931")});
  run();
  EXPECT_EQ(server.last().lastText(), "Intermediate answer: Zed was born in 1931.");

  set("strategy.extract=none");
  run();
  EXPECT_THAT(server.last().lastText(), says("Life: He likes marmalade."));
}

TEST_F(SelfAsk, ARepeatIsAnsweredFromTheFirstTimeAndProseIsSentBack) {
  useWithFacts();
  server.script(
      {say("Hmm."), born, say("1931"), say("follow up：when was zed born"), concluding("1931")});
  EXPECT_EQ(run().answer, "1931");
  EXPECT_THAT(server.request(1).lastText(), says("Reply with one of these"));
  EXPECT_EQ(server.last().lastText(), "Intermediate answer: 1931");
  EXPECT_EQ(queries().size(), 1);
}

TEST_F(SelfAsk, TheModelMustAnswerAfterTheLastFollowUpAndTheRoundsAreCapped) {
  useWithFacts("extract = 'sentences'\nmax_follow_ups = 1\nmax_rounds = 3");
  server.script({born, died, died});
  const run::Report report = run();
  EXPECT_THAT(server.request(1).lastText(), says("1931", "ask no more"));
  EXPECT_EQ(queries().size(), 1);
  EXPECT_EQ(report.answer, "Zed was born in 1931.");
  EXPECT_TRUE(report.unconfirmed);
}

TEST_F(SelfAsk, ShotsAndAmbiguityShapeThePrompt) {
  useWithFacts();
  server.repeat(2, concluding("14"));
  run();
  EXPECT_THAT(sent(0), AllOf(says("follow each", "two weeks"), Not(says("Paper Harbour"))));

  set("strategy.ambiguity=pick");
  set("strategy.shots=8");
  run();
  EXPECT_THAT(sent(1), AllOf(says("likeliest", "Tarn Library"), Not(says("follow each"))));
}

TEST_F(SelfAsk, TheFilterRefusesOrRewritesAFollowUp) {
  useWithFacts("extract = 'none'\nfilter = true\n[models.critic]\nname = 'small'");
  server.script({say("Follow up: Is it raining?"), say(R"({"useful": false, "reason": "Astray."})"),
                 say("Follow up: Born when?"),
                 say(R"({"useful": true, "reason": "Vague.", "rewrite": "When was Zed born?"})"),
                 concluding("1931")});
  EXPECT_EQ(run().answer, "1931");
  EXPECT_EQ(modelOf(1), "small");
  EXPECT_THAT(server.request(2).lastText(), says("Astray."));
  EXPECT_THAT(queries(), ElementsAre("When was Zed born?"));
}

TEST_F(SelfAsk, WhatConflictsIsExtractedAgainWithTheReasonInView) {
  useWithFacts();
  server.script({born, say("1931"), died, say("1890"), concluding("-41"), conflict,
                 say("Year 1990"), concluding("59")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "59");
  EXPECT_FALSE(report.unconfirmed);
  EXPECT_THAT(sent(6), says("Death before birth.", "or in 1890"));
  EXPECT_THAT(server.last().lastText(), says("Year 1990"));
  EXPECT_EQ(queries().size(), 2);
  expectReplays(report);
}

TEST_F(SelfAsk, AnAnswerThatCannotBeMendedOrVerifiedIsUnconfirmed) {
  useWithFacts("extract = 'none'\nmax_rounds = 3");
  for (const ModelReply& verdict : {conflict, refuse(400, "No critic.")}) {
    server.script({born, died, concluding("-41"), verdict});
    const run::Report report = run();
    EXPECT_EQ(report.answer, "-41");
    EXPECT_TRUE(report.unconfirmed);
  }
}

TEST_F(SelfAsk, WithNoRetrieverTheModelAnswersItsOwnFollowUps) {
  configure("[strategy]\nname = 'self-ask'");
  server.script({say("Follow up: Born?\nIntermediate answer: 1931\nFollow up: Died?"),
                 say("Intermediate answer: 1990\nSo the final answer is: 59"),
                 say(R"({"consistent": true})")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "59");
  EXPECT_THAT(steps(report, "follow_up"), ElementsAre("Born?", "Died?"));
  EXPECT_THAT(steps(report, "intermediate_answer"), ElementsAre("1931", "1990"));
}

TEST_F(SelfAsk, AnIntermediateConclusionIsNotTheLast) {
  configure("[strategy]\nname = 'self-ask'");
  server.script({say("Follow up: A?\nIntermediate answer: 1+2, so the answer is 3.\nFollow up: B?\n"
                     "Intermediate answer: 4\nSo the final answer is: 7. Question: why not?"),
                 say(R"({"consistent": true})")});
  EXPECT_EQ(run().answer, "7. Question: why not?");
  server.script({say("So the answer is 8.")});
  EXPECT_EQ(run().answer, "8.");
}

TEST_F(SelfAsk, TheSecondPassRepeatsNoWriteAndGoesBackPastNone) {
  useWithFacts("resolver = { name = 'tools' }");
  const ModelReply pays = call("append", R"({"line": "pay"})");
  server.script({born, say("1931"), died, pays, say("1890"), concluding("-41"), conflict, pays,
                 say("1990"), concluding("59")});
  EXPECT_EQ(run().answer, "59");
  EXPECT_EQ(ran().size(), 1);
  server.script({born, say("1931"), died, say("1890"), concluding("-41"), conflict, pays,
                 say("1990"), refuse(400, "No.")});
  EXPECT_EQ(run().status, store::Status::failed);
}

TEST_F(SelfAsk, AModelThatSaysNothingGivesNoAnswer) {
  useWithFacts("max_rounds = 2");
  server.repeat(2, say(""));
  EXPECT_EQ(run().status, store::Status::failed);
}

TEST_F(SelfAsk, AResolverAnswersInPlaceOfASearchAndMayFail) {
  useWithFacts("verify = false\nresolver = { name = 'tools' }");
  server.script({born, call("add", R"({"a": 1900, "b": 31})"), say("In 1931."), died,
                 refuse(400, "Jammed."), concluding("Unknown")});
  EXPECT_EQ(run().answer, "Unknown");
  EXPECT_THAT(server.last().text(), says("answer: In 1931.", "answer: Error:", "Jammed."));
  EXPECT_THAT(queries(), IsEmpty());

  set("strategy.resolver.name=tols");
  EXPECT_THAT(faults(), says("tols", "tools"));
}

}  // namespace
}  // namespace mortise::test
