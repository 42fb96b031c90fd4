#include <mortise/text.hpp>

#include "model/apis/schema.hpp"
#include "model_rig.hpp"
#include "types/validate/repair.hpp"

namespace mortise::model {
namespace {

using manifest::ToolProtocol;
using test::call;
using test::refuse;
using test::say;
using test::says;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

constexpr const char* tagged_call =
    R"(<tool_call>{"name": "add", "arguments": {"a":1,"b":2}}</tool_call>)";
constexpr const char* enveloped_call =
    R"({"calls": [{"name": "add", "arguments": {"a":1,"b":2}}]})";

/// Whether the gate would let the reply's first call run.
bool isRunnable(const Reply& reply) {
  return !reply.calls.empty() &&
         types::readValue({}, reply.calls[0].arguments, types::Repair::on).faults.empty() &&
         !trim(reply.calls[0].arguments).empty();
}

TEST(Native, TakesACallFromTheTextOnlyAsARepair) {
  const std::string text = std::string("One moment.\n") + tagged_call;
  Rig rig({say(text), say("<think>" + text + "</think>No."), say(text)});
  rig.gatherDrafts();
  const Reply reply = rig.step("3");
  EXPECT_EQ(reply.text, "One moment.");
  EXPECT_TRUE(isRunnable(reply));
  EXPECT_THAT(reply.repairs, testing::SizeIs(1));
  EXPECT_EQ(join(rig.drafts, ""), "One moment.");
  EXPECT_THAT(rig.step().calls, IsEmpty());
  rig.request.repair = false;
  EXPECT_EQ(rig.step().text, text);
}

TEST(Native, NeverCompletesACallThatWasCutShort) {
  Rig rig({test::reply({.calls = {{"tick", ""}}, .finish = "length"}),
           test::reply({.text = "<function=add><parameter=a>1</parameter>", .finish = "length"})});
  const Reply reply = rig.step("Error");
  EXPECT_TRUE(reply.cut_short);
  ASSERT_THAT(reply.calls, testing::SizeIs(1));
  const auto& tick = rig.tools.signatures().at(1);
  EXPECT_FALSE(types::readValue(*tick.parameters, reply.calls[0].arguments, types::Repair::on)
                   .faults.empty());
  EXPECT_FALSE(isRunnable(reply));
  EXPECT_THAT(rig.step().refusal, says("cut short"));
}

TEST(Native, AReplyThatWasCutOffBeforeItsFirstWordIsNoAnswer) {
  Rig rig({test::reply({.finish = "length"})});
  EXPECT_THAT(rig.step().refusal, says("cut off"));
}

TEST(Prompt, ACallInAnUnknownFormIsSentBackAndNeverTakenForTheAnswer) {
  Rig rig({test::say("<tool_call><function>add</function><argument>1</argument></tool_call>"),
           test::say("Models write <tool_call> before a call.")});
  rig.settings.tool_protocol = ToolProtocol::prompt;
  EXPECT_THAT(rig.step().refusal, says("cannot be read", R"({"name")"));
  EXPECT_EQ(rig.step().refusal, "");
}

TEST(Prompt, TakesNoCallFromAReplyThatWasCutShort) {
  const std::string whole = tagged_call;
  const std::vector<std::string> texts{"I might write " + whole + " or " + whole + " but",
                                       whole + "<tool_call><function=ti", "<tool_call>tick",
                                       "Wait.\n<tool_call><function=ad", "<tool_call>"};
  for (const std::string& text : texts) {
    Rig rig({test::reply({.text = text, .finish = "length"})});
    rig.settings.tool_protocol = ToolProtocol::prompt;
    const Reply reply = rig.step();
    EXPECT_THAT(reply.calls, IsEmpty()) << text;
    EXPECT_THAT(reply.refusal, says("cut short")) << text;
  }
}

TEST(ToolsOff, LeavesNoWayToCallUnderAnyProtocol) {
  const std::vector<std::pair<ToolProtocol, test::ModelReply>> cases{
      {ToolProtocol::native, call("tick")},
      {ToolProtocol::prompt, say(tagged_call)},
      {ToolProtocol::constrained, say(enveloped_call)}};
  for (const auto& [protocol, calling] : cases) {
    Rig rig({calling, calling});
    rig.settings.tool_protocol = protocol;
    EXPECT_TRUE(isRunnable(rig.step("3")));
    rig.request.tools_off = true;
    const Reply reply = rig.step();
    EXPECT_THAT(reply.calls, IsEmpty());
    EXPECT_THAT(reply.refusal, says("no tool"));
    EXPECT_FALSE(rig.sent("tools"));
    EXPECT_THAT(rig.server.last().text(), Not(says("namespace")));
    EXPECT_THAT(writeJson(forcedFormat(rig)), Not(says("calls")));
  }
}

TEST(Typed, IsForcedOnlyWithNoToolsOnOffer) {
  const types::TypePtr type = types::parseType("{ city: string }");
  Rig rig({say("{}"), say("{}")});
  rig.request.type = type.get();
  rig.step();
  EXPECT_FALSE(rig.sent("response_format"));
  rig.request.tools = nullptr;
  rig.step();
  EXPECT_TRUE(flagField(forcedFormat(rig), "strict"));
  EXPECT_TRUE(allows(field(forcedFormat(rig), "schema"), R"({"city": "Oslo"})"));
  EXPECT_FALSE(allows(field(forcedFormat(rig), "schema"), "{}"));
}

TEST(Typed, IsStrictOnlyWithinOpenAisRules) {
  for (const char* fit : {R"({ a: "x" | "y", b: { c: number }[], d: string | null })",
                          "type Node = { next: Node[] }; { root: Node }"}) {
    EXPECT_TRUE(formatOfType(*types::parseType(fit)).strict) << fit;
  }
  for (const char* unfit :
       {"{ a?: string }", "string[]", "{ a: string } | { b: string }", "{ a: any }",
        "{ a: Record<string, number> }", "{ a: { b?: number }[] }"}) {
    EXPECT_FALSE(formatOfType(*types::parseType(unfit)).strict) << unfit;
  }
}

TEST(Typed, NoSchemaCanTurnAWrongValueIntoAValidOne) {
  const std::vector<std::pair<std::string, std::string>> wrong_values{
      {"/** @maximum 1900 */ a: integer", "1987"},
      {"/** @exclusiveMinimum 0 */ a: number", "-1"},
      {"a: integer | null", "2.5"},
      {"/** @maxLength 3 */ a: string", R"("four")"},
      {"/** @pattern ^[A-Z]+$ */ a: string", R"("abc")"},
      {"/** @format date */ a: string", R"("soon")"},
      {R"(a: "red" | "green")", R"("blue")"},
      {"a: (1 | 2)[]", "[3]"},
      {"/** @minItems 2 @maxItems 2 */ a: string[]", R"(["x"])"},
      {"a: { /** @maximum 5 */ b: number }", R"({"b": 6})"}};
  for (const auto& [property, value] : wrong_values) {
    const std::string type = "{ " + property + " }";
    const std::string object = R"({"a": )" + value + "}";
    ASSERT_FALSE(types::fits(*types::parseType(type), parseJson(object))) << type;
    EXPECT_TRUE(allows(parseJson(formatOfType(*types::parseType(type)).schema), object)) << type;

    const Toolset tools({types::parseSignature("type f = (_: " + type + ") => void;")});
    EXPECT_TRUE(allows(parseJson(formatOfCalls(tools).schema),
                       R"({"calls": [{"name": "f", "arguments": )" + object + "}]}"))
        << type;
  }
}

TEST(Prompt, OffersToolsAndKeepsTheHistoryAsText) {
  Rig rig({say(std::string(tagged_call) + "\n<tool_response>made up"), say("ok")});
  rig.settings.tool_protocol = ToolProtocol::prompt;
  const Reply reply = rig.step("1234");
  EXPECT_TRUE(isRunnable(reply));
  EXPECT_THAT(reply.repairs, IsEmpty());
  rig.transcript.addUser("Hurry.");
  rig.step();

  const test::ModelRequest& request = rig.server.last();
  EXPECT_FALSE(rig.sent("tools"));
  EXPECT_THAT(request.roles(), ElementsAre("system", "user", "assistant", "user"));
  EXPECT_THAT(std::string(textField(request.messages()[0], "content")),
              testing::AllOf(testing::StartsWith("Help the user."),
                             testing::EndsWith(rig.tools.typescript())));
  EXPECT_EQ(textField(request.messages()[2], "content"), tagged_call);
  EXPECT_EQ(request.lastText(), "<tool_response>\n1234\n</tool_response>\n\nHurry.");
}

TEST(Auto, MovesToConstrainedAndStaysThere) {
  Rig rig({refuse(400, "library/m does not support tools"), say(enveloped_call),
           say(R"({"calls": []})"), say("It is 3.")});
  EXPECT_THAT(callsIn(rig.step("3")), ElementsAre(R"(add {"a":1,"b":2})"));
  EXPECT_EQ(rig.step().text, "It is 3.");
  EXPECT_THAT(rig.server.request(2).tools(), IsEmpty());
  EXPECT_THAT(rig.server.request(2).text(), says(R"({"a": 1, "b": 2})", "Result of add: 3"));
}

TEST(Auto, IsTheOnlyProtocolThatMoves) {
  Rig rig({refuse(500, "tools param requires --jinja flag")});
  rig.settings.tool_protocol = ToolProtocol::native;
  EXPECT_THAT(rig.stepping(), test::failsWith(ErrorKind::model, "--jinja", "tool_protocol"));
}

}  // namespace
}  // namespace mortise::model
