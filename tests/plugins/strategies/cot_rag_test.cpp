#include "strategy_fixture.hpp"

namespace mortise::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using Cot = StrategyFixture;
using Rag = StrategyFixture;

TEST_F(Cot, AnswersWithTheConclusionAndKeepsTheReasoningAsAStep) {
  use("cot");
  server.script({say("<think>So the answer is 1</think>Six sevens.\n**So the answer is:** 42")});
  const run::Report report = run("6 * 7?");
  EXPECT_EQ(report.answer, "42");
  EXPECT_THAT(steps(report, "thought"), ElementsAre("Six sevens."));
  EXPECT_THAT(sent(0), AllOf(says("Let's think step by step"), Not(says("Examples"))));
  EXPECT_THAT(server.last().tools(), IsEmpty());
}

TEST_F(Cot, ShowsAsManyExamplesAsAsked) {
  folder.write("mine.txt", "ONE\n---\nTWO\n---\nTHREE\n");
  use("cot", "shots = 2\nprompts = { examples = 'mine.txt' }");
  server.script({say("Just 42.")});
  EXPECT_EQ(run().answer, "Just 42.");
  EXPECT_THAT(sent(0), AllOf(says("ONE\n\nTWO"), Not(says("THREE"))));
}

TEST_F(Cot, VotesWithoutRegardToCaseSpacesOrFinalPunctuation) {
  use("cot", "samples = 7");
  server.script({say("So the answer is Oslo"), say("So the answer is new york."), say("Hmm"),
                 say("Hmm"), say("Hmm"), say("So the answer is New  York"), refuse(400, "no")});
  const run::Report report = run();
  EXPECT_THAT(toLower(report.answer.value()), says("york"));
  EXPECT_EQ(numberField(server.last().body, "temperature"), 0.7);
  expectReplays(report);
}

TEST_F(Cot, RepliesWithNoConclusionVoteIfThereAreNoOthers) {
  use("cot", "samples = 5");
  server.script({say("1"), say("2"), say("3"), say("4"), say("4")});
  EXPECT_EQ(run().answer, "4");
}

TEST_F(Cot, FailsOnlyIfEverySampleDoes) {
  use("cot", "samples = 2");
  server.repeat(2, refuse(400, "Unknown model."));
  EXPECT_EQ(run().error.value().kind, ErrorKind::model);
}

TEST_F(Cot, TheConclusionMayBeTheAgentsTypedOutput) {
  use("cot");
  set("agent.output='{ sum: integer }'");
  server.script({say(R"(Two twos. So the answer is {"sum": 4})")});
  EXPECT_THAT(run().output.value(), isJson(R"({"sum": 4})"));
}

constexpr const char* when_built = "When was the lighthouse built?";

TEST_F(Rag, ShowsWhatIsRelevantWithinTheBudgetAndListsWhatWasCited) {
  use("rag", "max_bytes = 300");
  knows(when_built, "Coast", buried("The lighthouse was built in 1871."));
  knows(when_built, "Soup", "Simmer for an hour.");
  knows(when_built, "Guide", "The lighthouse dates from 1873.");
  knows(when_built, "GUIDE", "the lighthouse  dates from 1873.");
  knows(when_built, "Tour", "The lighthouse opens at nine.");
  server.script({say("They disagree: 1871 [1] or 1873 [2].")});
  const run::Report report = run(when_built);
  EXPECT_EQ(report.answer,
            "They disagree: 1871 [1] or 1873 [2].\n\n[1] Coast (probe: Coast)\n"
            "[2] Guide (probe: Guide)");
  EXPECT_THAT(sent(0),
              says("[1] Coast\nThe lighthouse was built in 1871.", "[3] Tour", "disagree"));
  EXPECT_THAT(sent(0), Not(testing::AnyOf(says("poems"), says("Soup"), says("GUIDE"))));
  expectReplays(report);
}

TEST_F(Rag, SendsBackACitationThatDoesNotExistAndThenMarksIt) {
  use("rag");
  knows(when_built, "Coast", "The lighthouse was built in 1871.");
  server.script({say("In 1871 [1-2]."), say("1871【1】, in `years[7]` [1871].")});
  EXPECT_EQ(run(when_built).answer, "1871【1】, in `years[7]` [1871].\n\n[1] Coast (probe: Coast)");
  EXPECT_THAT(server.last().lastText(), says("no source [2]"));

  server.repeat(3, say("It`s from 1871 [9]."));
  const run::Report report = run(when_built);
  EXPECT_THAT(report.answer.value(), says("[9] (no such source)"));
  EXPECT_TRUE(report.unconfirmed);
}

TEST_F(Rag, RewritesTheQueryOnce) {
  use("rag");
  knows(when_built, "Soup", "Simmer for an hour.");
  knows("beacon year", "Coast", "The beacon is of 1871.");
  server.script({say("**Query:** beacon year"), say("In 1871 [1].")});
  const run::Report report = run(when_built);
  EXPECT_THAT(report.answer.value(), says("In 1871 [1].", "Coast"));
  EXPECT_THAT(steps(report, "rewrite"), ElementsAre("beacon year"));
}

TEST_F(Rag, ThenSaysInTheLanguageOfTheQuestionThatItDoesNotKnow) {
  use("rag");
  server.script({say("beacon"), say("灯塔")});
  EXPECT_THAT(run(when_built).answer.value(), says("I do not know"));
  EXPECT_THAT(run("灯塔是哪年建的？").answer.value(), says("我不知道"));
  EXPECT_THAT(queries(), ElementsAre(when_built, "beacon", "灯塔是哪年建的？", "灯塔"));
}

TEST_F(Rag, AsksOnlyItsSourcesWhichAreCheckedAtLoad) {
  configure("[strategy]\nname = 'rag'");
  EXPECT_THAT(faults(), says("needs a retriever"));

  useProbe();
  knows(when_built, "Coast", "The lighthouse was built in 1871.");
  configure(fmt::format("[plugins.empty]\nplugin = 'probe'\npath = '{}'\ntools = []",
                        (buildDir() / "tests/plugins/probe").string()));
  set("strategy.sources=['emty']");
  EXPECT_THAT(faults(), says("empty?"));

  set("strategy.sources=['em*']");
  server.script({say("beacon")});
  EXPECT_THAT(run(when_built).answer.value(), says("I do not know"));
}

}  // namespace
}  // namespace mortise::test
