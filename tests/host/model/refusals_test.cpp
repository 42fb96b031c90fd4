// The many ways in which servers say no, and what is left in their replies.
#include <gmock/gmock.h>

#include "model/apis/api_error.hpp"
#include "model/apis/schema.hpp"
#include "model_rig.hpp"
#include "support/matchers.hpp"

namespace mortise::model {
namespace {

using test::says;
using testing::ElementsAre;
using testing::Not;

ApiErrorKind kindOf(int status, std::string_view message, std::string_view code = "") {
  const JsonObject error{{"message", message}, {"code", code}};
  return errorFromResponse({.status = status, .body = writeJson(JsonObject{{"error", error}})})
      .kind;
}

Toolset toolWith(std::string_view schema) {
  return Toolset({{.name = "find", .parameters = types::fromSchema(parseJson(schema))}});
}

TEST(Refusals, TooLongIsKnownByWhatItSpeaksOf) {
  for (const char* words :
       {"Input is too long for requested model.", "`inputs` must have less than 4096 tokens",
        "Your prompt has 9000 tokens, more than the 8192 allowed", "context_window_overflow",
        "Tokens in request exceed the limit of 8k", "Input too long",
        "The conversation is too long", "`inputs` tokens + `max_new_tokens` must be <= 4096"}) {
    EXPECT_EQ(kindOf(400, words), ApiErrorKind::too_long) << words;
  }
  EXPECT_EQ(kindOf(429, "Request too large on tokens per min", "rate_limit_exceeded"),
            ApiErrorKind::too_long);
}

TEST(Refusals, OtherExcessesAreNotTooLong) {
  for (const char* words : {"max_tokens is too large: at most 4096 completion tokens",
                            "Too many tools.", "The name is too long."}) {
    EXPECT_EQ(kindOf(400, words), ApiErrorKind::permanent) << words;
  }
  EXPECT_EQ(kindOf(429, "Too many tokens, please wait."), ApiErrorKind::transient);
  EXPECT_EQ(kindOf(429, "You exceeded your quota; check your plan and billing."),
            ApiErrorKind::transient);
  EXPECT_EQ(kindOf(500, "context deadline exceeded"), ApiErrorKind::transient);
}

TEST(Refusals, ABusyServerIsTriedAgainWhateverItsWords) {
  EXPECT_EQ(kindOf(504, "The request took too long"), ApiErrorKind::transient);
  EXPECT_EQ(kindOf(503, "Too many prompts queued"), ApiErrorKind::transient);
  EXPECT_EQ(kindOf(503, "Later.", "moderation_unavailable"), ApiErrorKind::transient);
  EXPECT_EQ(kindOf(429, "The load balancer's queue is too long"), ApiErrorKind::transient);
  EXPECT_EQ(kindOf(429, "Later.", "rate_limit_policy_exceeded"), ApiErrorKind::transient);
  EXPECT_EQ(kindOf(400, "Too many tokens", "ThrottlingException"), ApiErrorKind::transient);
}

TEST(Refusals, MoneyAndPolicyBarEveryRequestAndAnUnreadableCallIsTheModels) {
  EXPECT_EQ(kindOf(400, "Your credit balance is too low."), ApiErrorKind::barred);
  EXPECT_EQ(kindOf(400, "No.", "content_policy_violation"), ApiErrorKind::barred);
  EXPECT_EQ(kindOf(429, "Your balance is empty."), ApiErrorKind::barred);
  EXPECT_EQ(kindOf(403, "Your input was flagged."), ApiErrorKind::barred);
  EXPECT_EQ(kindOf(500, "Failed to parse tool call"), ApiErrorKind::bad_call);
  EXPECT_EQ(kindOf(400, "Failed to parse tool call"), ApiErrorKind::permanent);
}

TEST(Refusals, AWaitInTheBodyIsTakenForRetryAfter) {
  const ApiError fault = errorFromResponse(
      {.status = 429, .body = R"({"error": {"details": [{"retryDelay": "1.5s"}]}})"});
  EXPECT_EQ(net::findHeader(fault.headers, "retry-after"), "1.5");
}

TEST(Refusals, SchemasBecomeSimplerUntilTheServerTakesThem) {
  const test::ModelReply objection = test::refuse(400, "Invalid schema for function 'find'");
  Rig rig({objection, objection, test::say("ok")});
  rig.tools = toolWith(R"j({"properties": {"mail": {"type": "string", "pattern": "^(?!x)"}}})j");
  rig.step();

  const auto sent = [&](std::size_t number) {
    return writeJson(field(rig.server.request(number).body, "tools"));
  };
  EXPECT_THAT(sent(0), says(R"("pattern":)"));
  EXPECT_THAT(sent(1), testing::AllOf(says(R"("mail":{)", "(?!x)"), Not(says(R"("pattern":)"))));
  EXPECT_THAT(sent(2), says(R"("properties":{})", "(?!x)"));
}

TEST(Refusals, WhatVendorsAreKnownToRefuseIsNeverSent) {
  const Toolset tools = toolWith(
      R"({"properties": {"$top": {}, "rows": {"type": "array", "items": {"type": "array"}}},
                                     "required": ["$top"], "additionalProperties": false})");
  const Json schema = withoutOddNames(schemaOfTool(tools.signatures().at(0), {}));
  EXPECT_EQ(writeJson(field(schema, "properties")),
            R"({"rows":{"type":"array","items":{"type":"array","items":{}}}})");
  EXPECT_THAT(std::string(textField(schema, "description")), says("$top"));
  EXPECT_TRUE(allows(schema, R"({"$top": 1})"));
}

TEST(Refusals, AServerThatTakesNoNullContentGetsAnEmptyText) {
  Rig rig({test::call("tick"), test::refuse(400, "content must not be null"), test::say("ok")});
  rig.step("1");
  rig.step();
  EXPECT_EQ(field(rig.server.last().messages().at(2), "content"), "");
}

TEST(Markup, ReasoningInAnyFamilysTagsIsNoPartOfTheAnswer) {
  const char* const channels =
      "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>"
      "Three.<|return|>";
  for (const char* text :
       {"<thinking>Hm.</thinking>Three.", "Hm.<channel|>Three.", "[THINK]Hm.[/THINK]Three.",
        channels, "Hm.<|end|><|start|>assistant<|channel|>final<|message|>Three."}) {
    EXPECT_EQ(Rig({test::say(text)}).step().text, "Three.") << text;
  }
}

TEST(Markup, ACallWithItsNameInAnAttributeOrBesideATokenIsTaken) {
  for (
      const test::ModelReply& made :
      {test::say(
           R"(<function_calls><invoke name="add"><parameter name="a">1</parameter></invoke></function_calls>)"),
       test::say(R"(<function name="add"><param name="a">1</param></function>)"),
       test::call("add<|channel|>json", R"({"a":1})")}) {
    const Reply reply = Rig({made}).step();
    EXPECT_THAT(callsIn(reply), ElementsAre(R"(add {"a":1})"));
    EXPECT_EQ(reply.text, "");
  }
}

}  // namespace
}  // namespace mortise::model
