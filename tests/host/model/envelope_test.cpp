// The `constrained` protocol.
#include <mortise/text.hpp>

#include "model_rig.hpp"

namespace mortise::model {
namespace {

using test::say;
using test::says;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

struct ConstrainedRig : Rig {
  explicit ConstrainedRig(const std::vector<test::ModelReply>& replies) : Rig(replies) {
    settings.tool_protocol = manifest::ToolProtocol::constrained;
  }
};

/// An envelope that adds 1 to each of these.
std::string adding(const std::vector<int>& numbers) {
  std::vector<std::string> calls;
  calls.reserve(numbers.size());
  for (const int number : numbers) {
    calls.push_back(R"({"name": "add", "arguments": {"a":)" + std::to_string(number) +
                    R"(,"b":1}})");
  }
  return R"({"calls": [)" + join(calls, ", ") + "]}";
}

TEST(Constrained, TheGrammarAllowsNoCallOrSeveralButNoOtherShape) {
  ConstrainedRig rig({say(adding({1, 2}))});
  EXPECT_THAT(callsIn(rig.step()), ElementsAre(R"(add {"a":1,"b":1})", R"(add {"a":2,"b":1})"));
  const Json& schema = field(forcedFormat(rig), "schema");
  EXPECT_TRUE(allows(schema, adding({})));
  EXPECT_TRUE(allows(schema, adding({1, 2, 3})));
  EXPECT_TRUE(allows(schema, R"({"calls": [{"name": "add", "arguments": {}}]})"));
  EXPECT_TRUE(allows(schema, R"({"calls": [{"name": "noSuchTool", "arguments": {}}]})"));
  EXPECT_FALSE(allows(schema, R"({"answer": "text"})"));
  EXPECT_FALSE(allows(schema, R"({"calls": [{"name": "add"}]})"));
}

TEST(Constrained, TheAnswerComesFromARequestWithNoGrammarAndNoEnvelopeToImitate) {
  ConstrainedRig rig({say(adding({76})), say(adding({})), say("It is 77, I believe.")});
  rig.gatherDrafts();
  rig.step("77");
  const Reply reply = rig.step();
  EXPECT_EQ(reply.text, "It is 77, I believe.");
  EXPECT_EQ(join(rig.drafts, ""), reply.text);
  EXPECT_EQ(reply.usage.output_tokens, 20) << "both requests are paid for";
  EXPECT_FALSE(rig.sent("response_format"));
  EXPECT_THAT(rig.server.last().text(), says("Help the user.", "Find the zebra.", "76", "77"));
  EXPECT_THAT(rig.server.last().text(), Not(says(R"("calls")")));
}

TEST(Constrained, AnEnvelopeIsNeverTheAnswer) {
  for (const std::string& text :
       {adding({}), adding({1}), "```json\n" + adding({1}) + "\n```",
        std::string(R"({"thought": "Done.", "calls": []})"), std::string(R"({"calls": [{"na)"),
        std::string(R"({"name": "tick", "arguments": {}})")}) {
    ConstrainedRig rig({say(adding({})), say(text)});
    rig.gatherDrafts();
    const Reply reply = rig.step();
    EXPECT_EQ(reply.text, "") << text;
    EXPECT_THAT(reply.calls, IsEmpty()) << text;
    EXPECT_THAT(reply.refusal, says("Error:")) << text;
    EXPECT_THAT(rig.drafts, IsEmpty()) << text;
  }
}

TEST(Constrained, NorIsJsonThatIsMuchLikeOne) {
  ConstrainedRig rig({say("[]"), say("Sure. " + adding({})), say(R"({"result": 3})"),
                      say(R"({"thought": "Hm.", "response": "Hello."})")});
  EXPECT_THAT(rig.step().refusal, says("plain words"));
  EXPECT_THAT(rig.step().refusal, says("plain words"));
}

TEST(Constrained, ACallOfTheStepBeforeIsNotMadeAgain) {
  ConstrainedRig rig({say(adding({1})), say(adding({1, 2, 2})), say(adding({2})), say("Done.")});
  rig.step("2");
  EXPECT_THAT(callsIn(rig.step("3")), ElementsAre(R"(add {"a":2,"b":1})"));
  const Reply reply = rig.step();
  EXPECT_THAT(reply.calls, IsEmpty());
  EXPECT_EQ(reply.text, "Done.");
  EXPECT_THAT(reply.repairs, ElementsAre(says("repeated", "add")));
}

TEST(Constrained, NorIsAWriteWithSomeOfItsArgumentsLeftOut) {
  ConstrainedRig rig({say(adding({1})),
                      say(R"({"calls": [{"name": "add", "arguments": {"a": 1}}]})"), say("Done.")});
  rig.step("2");
  EXPECT_EQ(rig.step().text, "Done.");
}

TEST(Constrained, ButAWriteWithNoArgumentsIsANewCall) {
  ConstrainedRig rig({say(adding({1})), say(R"({"calls": [{"name": "add", "arguments": {}}]})")});
  rig.step("2");
  EXPECT_THAT(callsIn(rig.step()), ElementsAre("add {}"));
}

TEST(Constrained, AnOlderCallIsMadeAgainOnlyIfItReadsOrTheTaskIsNew) {
  for (const bool reads : {true, false}) {
    ConstrainedRig rig({say(adding({1})), say(adding({2})), say(adding({1, 3})), say(adding({1}))});
    rig.request.only_reads = [&](std::string_view) { return reads; };
    rig.step("2");
    rig.step("3");
    EXPECT_EQ(rig.step("4").calls.size(), reads ? 2U : 1U);
    rig.transcript.addAssistant("Done.");
    rig.transcript.addTask("Once more.");
    EXPECT_EQ(rig.step().calls.size(), 1U);
  }
}

TEST(Constrained, TheTaskIsRestatedAfterAReadButNotAfterAWrite) {
  for (const bool reads : {true, false}) {
    ConstrainedRig rig({say(adding({1})), say(adding({2}))});
    rig.request.only_reads = [&](std::string_view) { return reads; };
    rig.step("2");
    rig.step("3");
    EXPECT_EQ(testing::Value(rig.server.last().lastText(), says("Find the zebra.")), reads);
  }
}

TEST(Constrained, TheAnswerIsAskedToExplainAWriteThatFailedEarlier) {
  ConstrainedRig rig({say(adding({1})), say(R"({"calls": [{"name": "tick", "arguments": {}}]})"),
                      say(R"({"calls": [{"name": "?", "arguments": {}}]})"), say("Too large.")});
  rig.request.only_reads = [](std::string_view tool) { return tool == "tick"; };
  rig.transcript.addResult(rig.step().calls.at(0), {Content("Error: too large."), true});
  rig.step("1");
  EXPECT_EQ(rig.step().text, "Too large.");
  EXPECT_THAT(rig.server.last().lastText(), says("the error of add"));
}

TEST(Constrained, ALookUpIsSuggestedOnlyWhereThereAreReadsAndWrites) {
  ConstrainedRig rig({say("No."), say("No.")});
  const Model model(rig.settings);
  model.complete(rig.transcript, rig.request, rig.session, {});
  EXPECT_EQ(rig.server.last().lastText(), "Find the zebra.");
  rig.request.only_reads = [](std::string_view tool) { return tool == "tick"; };
  model.complete(rig.transcript, rig.request, rig.session, {});
  EXPECT_THAT(rig.server.last().lastText(), says("look it up", "Find the zebra."));
}

TEST(Constrained, TheTemperatureIsZeroUnlessOneIsSet) {
  ConstrainedRig rig({say(adding({})), say("No."), say(adding({1}))});
  rig.step();
  EXPECT_EQ(numberField(rig.server.request(0).body, "temperature"), 0);
  EXPECT_EQ(numberField(rig.server.request(1).body, "temperature"), 0);
  rig.settings.temperature = 0.5;
  rig.step();
  EXPECT_EQ(numberField(rig.server.last().body, "temperature"), 0.5);
}

TEST(Constrained, ATypedAnswerIsForcedInTheSecondRequest) {
  const types::TypePtr type = types::parseType("{ answer: number }");
  ConstrainedRig rig({say(adding({})), say(R"({"answer": 3})")});
  rig.request.type = type.get();
  EXPECT_EQ(rig.step().text, R"({"answer": 3})");
  EXPECT_TRUE(allows(field(forcedFormat(rig), "schema"), R"({"answer": 3})"));
}

TEST(Constrained, ReadsWhatAServerLetThrough) {
  struct Case {
    test::ScriptedReply said;
    std::string text;
    std::size_t calls = 0;
    bool refused = false;
  };
  const std::vector<Case> cases{
      {{"```json\n" + adding({1}) + "\n```"}, "", 1},
      {{R"(<tool_call>{"name": "tick", "arguments": {}}</tool_call>)"}, "", 1},
      {{"Just prose."}, "Just prose."},
      {{R"({"thought": "Hm.", "answer": "Yes END no"})"}, "Yes "},
      {{.text = R"({"calls": [{"name": "tick", "arguments": {})", .finish = "length"}, "", 0, true},
      {{R"({"calls": [{"name": "add", "arguments": {"a": 1, "a": 2}}]})"}, "", 0, true},
  };
  for (const Case& one : cases) {
    ConstrainedRig rig({test::reply(one.said)});
    rig.request.stop = {"END"};
    const Reply reply = rig.step();
    EXPECT_EQ(reply.text, one.text) << one.said.text;
    EXPECT_EQ(reply.calls.size(), one.calls) << one.said.text;
    EXPECT_EQ(!reply.refusal.empty(), one.refused) << one.said.text;
  }
}

TEST(Constrained, LeavesARequestWithNoToolsPlain) {
  ConstrainedRig rig({say("Paris.")});
  rig.request = {};
  EXPECT_EQ(rig.step().text, "Paris.");
  EXPECT_EQ(rig.server.last().text(), "Help the user.\nFind the zebra.");
  EXPECT_FALSE(rig.sent("response_format"));
}

}  // namespace
}  // namespace mortise::model
