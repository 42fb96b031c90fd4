#include "strategy_fixture.hpp"

namespace mortise::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using React = StrategyFixture;

class ReactInText : public StrategyFixture {
 public:
  ReactInText() { use("react", "format = 'text'\ncheckpoints = false\nshots = 0"); }

  std::string told(std::size_t number) const { return server.request(number).lastText(); }
};

ModelReply ruling(std::string_view verdict, JsonObject more = {}) {
  more["verdict"] = verdict;
  more["reason"] = "My reason.";
  return say(writeJson(more));
}

ModelReply echoing(std::string_view text) {
  return call("echo", writeJson(JsonObject{{"text", text}}));
}

TEST_F(React, AThoughtIsAStepAndAFailureAnObservation) {
  use("react", "checkpoints = false");
  server.script({reply({"Thought: Try it.", {{"fail", R"({"message": "Jammed."})"}}}), call("tick"),
                 say("One.")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "One.");
  EXPECT_THAT(steps(report, "thought"), ElementsAre("Try it."));
  EXPECT_THAT(server.last().results(), ElementsAre(says("Jammed."), "1"));
  EXPECT_THAT(server.last().tools(), Contains("askUser"));
}

TEST_F(React, CondensesALongResultButNeverAnError) {
  use("react", "checkpoints = false\ncondense = true");
  const std::string text = buried("It first came out in 1844.");
  const std::string error = text.substr(0, 1400);
  server.script({calls({{"tick"},
                        {"echo", writeJson(JsonObject{{"text", text}})},
                        {"fail", writeJson(JsonObject{{"message", error}})}}),
                 call("tick"), say("1844")});
  const run::Report report = run("When did it first come out?");
  const auto condensed = AllOf(says("came out in 1844"), testing::SizeIs(testing::Le(1000)));
  EXPECT_THAT(server.last().results(), ElementsAre("1", condensed, says(trim(error)), "2"));
  expectReplays(report);
}

TEST_F(React, AnImageOutlivesTheCondensingOfAResultBesideIt) {
  use("react", "checkpoints = false\ncondense = true");
  useFixture("services");
  set("limits.tools_offered=50");
  server.script({calls({{"picture"}, {"echo", writeJson(JsonObject{{"text", buried("1844.")}})}}),
                 say("A dot.")});
  EXPECT_EQ(run().answer, "A dot.");
  EXPECT_THAT(server.last().results(), testing::Each(testing::SizeIs(testing::Le(1000))));
  EXPECT_THAT(server.last().http.body, says("data:image/png;base64,iQA="));
}

TEST_F(React, TheCriticRefusesTwoFinishesAndTheThirdStandsUnconfirmed) {
  use("react", "[models.critic]\nname = 'small'");
  server.script({reply({"A secret thought.", {{"echo", R"({"text": "zebra facts"})"}}}), say("A."),
                 ruling("rewrite_query", {{"missing", JsonArray{"the okapi's age"}}}), say("B."),
                 ruling("switch_source"), say("C.")});
  const run::Report report = run("Which is older?");
  EXPECT_EQ(report.answer, "C.");
  EXPECT_TRUE(report.unconfirmed);
  EXPECT_EQ(modelOf(2), "small");
  EXPECT_THAT(sent(2), AllOf(says("Which is older?", "zebra facts", "A."), Not(says("secret"))));
  EXPECT_THAT(server.request(3).lastText(), says("My reason.", "the okapi's age", "other words"));
  EXPECT_THAT(server.last().lastText(), says("another tool or source"));
  EXPECT_THAT(steps(report, "verdict"),
              ElementsAre("rewrite_query: My reason.", "switch_source: My reason."));
}

TEST_F(React, EveryThirdStepIsACheckpointThatMayTurnToolsOff) {
  use("react");
  server.repeat(3, call("tick"));
  server.script({ruling("answer"), say("Three.")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "Three.");
  EXPECT_FALSE(report.unconfirmed);
  EXPECT_THAT(server.last().tools(), IsEmpty());
}

TEST_F(React, AStepThatBringsNothingNewIsACheckpointButANewWriteIsNot) {
  use("react", "checkpoint_every = 100");
  server.script({call("append", R"({"line": "a"})"), call("append", R"({"line": "b"})"),
                 echoing("same"), echoing("same"), ruling("continue"), say("Done."),
                 ruling("answer")});
  EXPECT_EQ(run().answer, "Done.");
  EXPECT_THAT(sent(4), says("nothing new"));
}

TEST_F(React, TheCriticAsksAPersonOnlyIfThatIsAllowed) {
  use("react");
  const ModelReply asking = ruling("ask_user", {{"question", "Which school?"}});
  server.script({say("Any."), asking, say("Corner Café."), ruling("answer")});
  const run::Report report = decideLater(run(), run::Verdict::answer, "Northgate");
  EXPECT_EQ(report.answer, "Corner Café.");
  EXPECT_THAT(sent(2), says("Which school?", "Northgate"));
  EXPECT_THAT(sent(3), says("Northgate"));

  set("strategy.ask_user=false");
  server.script({say("Any."), asking, say("Some."), ruling("answer")});
  EXPECT_EQ(run().answer, "Some.");
  EXPECT_THAT(server.request(4).tools(), Not(Contains("askUser")));
}

TEST_F(React, ACriticThatCannotBeAskedLosesNoWork) {
  use("react", "checkpoint_every = 1");
  server.script({call("tick"), refuse(400, "No critic."), say("One."), refuse(400, "No critic.")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "One.");
  EXPECT_TRUE(report.unconfirmed);
  expectReplays(report);
}

TEST_F(ReactInText, SearchOpensTheBestDocumentAndLookupGoesThroughIt) {
  knows("Arthur", "Arthur's", buried("It came out in 1844. It came out monthly."));
  knows("Arthur", "King Arthur", "A legend.");
  server.script(
      {say("Action: Lookup[came]"), say("Action: Search[nobody]"), say("Action: Search[Arthur]")});
  server.repeat(3, say("Action: Lookup[Came out]"));
  server.script({say("Action: Finish[in [about] 1844]")});
  EXPECT_EQ(run().answer, "in [about] 1844");
  EXPECT_THAT(told(1), says("Observation 1: No document is open"));
  EXPECT_THAT(told(2), says("Observation 2: Nothing was found"));
  EXPECT_THAT(told(3), AllOf(says("(Arthur's) It ran poems.", "King Arthur"), Not(says("1844"))));
  EXPECT_EQ(told(4), "Observation 4: (1 of 2) It came out in 1844.");
  EXPECT_EQ(told(5), "Observation 5: (2 of 2) It came out monthly.");
  EXPECT_THAT(told(6), says("No more"));
}

TEST_F(ReactInText, OtherToolsTakeJsonOrOneStringAndPassTheGate) {
  server.script({say("**THOUGHT 1：** Add.\n**Action 1:** add[{\"a\": 1200, \"b\": 34}]"),
                 say("Say it.\necho[a \"b\" [c]]"), say("行动：tick[]"), say("Action: add[1, 2]"),
                 say("Action: ad[{}]"), say("Thought: I know.\nFinal Answer: 1234")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "1234");
  EXPECT_THAT(ran(),
              ElementsAre(R"(add {"a":1200,"b":34})", R"(echo {"text":"a \"b\" [c]"})", "tick {}"));
  EXPECT_THAT(told(4), says("Error: add was not run"));
  EXPECT_THAT(told(5), says("Error:", "add"));
  EXPECT_THAT(steps(report, "thought"), ElementsAre("Add.", "Say it.", "I know."));
  EXPECT_THAT(server.last().tools(), IsEmpty());
}

TEST_F(ReactInText, TextThatLooksLikeNotationIsKeptWhole) {
  server.script({say("Action: echo[Thanks :] see you]"), say("Action: echo[a] or echo[b]"),
                 say("Final Answer: It is full. Action: delete logs.\nThought: done")});
  EXPECT_EQ(run().answer, "It is full. Action: delete logs.");
  EXPECT_THAT(ran(), ElementsAre(R"(echo {"text":"Thanks :] see you"})", R"(echo {"text":"a"})"));
}

TEST_F(ReactInText, AnInventedObservationIsDiscardedAndItsStreamCutOff) {
  server.script({rawStream({textEvent("Action 1: tick[]\nObservation 1: 2077")}, silence()),
                 say("Action 2: tick[]\n### observation: 2078\nAction 3: Finish[wrong]"),
                 say("Action 3: Finish[2]")});
  EXPECT_EQ(run().answer, "2");
  EXPECT_THAT(server.last().text(), Not(testing::AnyOf(says("2077"), says("2078"), says("wrong"))));
}

TEST_F(ReactInText, ProseIsSentBackTwiceAndThenTakenAsTheAnswer) {
  server.repeat(3, say("It is Paris."));
  const run::Report report = run();
  EXPECT_EQ(report.answer, "It is Paris.");
  EXPECT_TRUE(report.unconfirmed);
  EXPECT_THAT(told(1), says("no action"));
}

TEST_F(ReactInText, TheModelMayAskAPerson) {
  server.script({say("Action: askUser[Which school?]"), say("Action: Finish[Near.]")});
  EXPECT_EQ(decideLater(run(), run::Verdict::answer, "Northgate").answer, "Near.");
  EXPECT_EQ(told(1), "Observation 1: Northgate");
}

TEST_F(React, InTextTheCriticsAnswerStopsAllActions) {
  use("react", "format = 'text'\ncheckpoint_every = 1");
  server.script(
      {say("Action: tick[]"), ruling("answer"), say("Action: tick[]"), say("Action: Finish[1]")});
  EXPECT_EQ(run().answer, "1");
  EXPECT_THAT(ran(), ElementsAre("tick {}"));
  EXPECT_THAT(sent(0), says("Dunmere Bridge", "days are in two weeks"));  // the first and the sixth
}

}  // namespace
}  // namespace mortise::test
