// The Responses and Messages APIs. tests/e2e/vendors checks their requests against the vendors'
// SDKs.
#include <atomic>

#include <mortise/text.hpp>

#include "model_rig.hpp"

namespace mortise::model {
namespace {

using test::failsWith;
using test::isJson;
using test::says;
using testing::AllOf;
using testing::ElementsAre;
using testing::Not;

/// A rig whose server gives these bodies in turn. One that begins with ! comes with a 400.
struct ApiRig : Rig {
  ApiRig(manifest::Api api, std::vector<std::string> bodies)
      : http([this, script = std::move(bodies)](const auto& asked, test::HttpResponder& out) {
          if (test::isProbe(asked)) {
            out.answer(404, "");
            return;
          }
          const std::string& body = script.at(answered++);
          const bool refused = body.starts_with('!');
          out.answerJson(body.substr(refused ? 1 : 0), refused ? 400 : 200);
        }) {
    settings = {.api = api, .url = http.url("/v1"), .name = "m", .retries = 0};
  }

  std::string text() const { return http.requests().back().body; }
  Json at(std::string_view pointer) const { return parseJson(text()).at_pointer(pointer); }

  std::atomic<std::size_t> answered = 0;
  test::HttpServer http;
};

constexpr auto anthropic = manifest::Api::anthropic;
constexpr auto responses = manifest::Api::openai_responses;

/// Each item of a JSON array as an event.
std::string eventsOf(std::string_view array) {
  const Json events = parseJson(array);
  std::string stream;
  for (const Json& event : events.as_array()) stream += "data: " + writeJson(event) + "\n\n";
  return stream;
}

std::string refusalSaying(std::string_view words) {
  return '!' + writeJson(JsonObject{{"error", JsonObject{{"message", words}}}});
}

constexpr const char* anthropic_ok = R"({"content": [{"type": "text", "text": "ok"}]})";
constexpr const char* responses_ok =
    R"({"output": [{"type": "message", "content": [{"type": "output_text", "text": "ok"}]}]})";

std::string thinkingThenTick(const std::string& signature) {
  return R"({"content": [{"type": "thinking", "thinking": "", "signature": ")" + signature +
         R"("}, {"type": "tool_use", "id": "t", "name": "tick", "input": {}}]})";
}

TEST(Anthropic, PutsAStreamTogetherAndReturnsItInOrder) {
  ApiRig rig(anthropic, {eventsOf(R"([
    {"type": "message_start", "message": {"usage": {"input_tokens": 10, "output_tokens": 1,
      "cache_read_input_tokens": 1000, "cache_creation_input_tokens": 100}}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"text": "First."}},
    {"type": "ping"},
    {"type": "content_block_start", "index": 1, "content_block": {"type": "thinking", "thinking": ""}},
    {"type": "content_block_delta", "index": 1, "delta": {"thinking": "Hm"}},
    {"type": "content_block_delta", "index": 1, "delta": {"signature": "sig"}},
    {"type": "content_block_start", "index": 2, "content_block": {"type": "text", "text": " Then."}},
    {"type": "content_block_start", "index": 3,
     "content_block": {"type": "tool_use", "id": "a.1", "name": "add", "input": {}}},
    {"type": "content_block_delta", "index": 3, "delta": {"partial_json": "{\"a\":1,"}},
    {"type": "content_block_delta", "index": 3, "delta": {"partial_json": "\"b\":2}"}},
    {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 7}},
    {"type": "message_stop"}])"),
                         anthropic_ok});
  rig.settings.price = {.input = 1e6, .output = 2e6, .cached_input = 1e5, .cache_write = 1.25e6};
  rig.gatherDrafts();
  const Reply reply = rig.step("3");
  EXPECT_EQ(join(rig.drafts, ""), "First. Then.");
  EXPECT_THAT(callsIn(reply), ElementsAre(R"(add {"a":1,"b":2})"));
  EXPECT_EQ(reply.usage.input_tokens, 1110);
  EXPECT_DOUBLE_EQ(reply.usage.cost, 10 + 100 + 125 + 14);

  rig.step();
  const std::string id = toText(rig.at("/messages/2/content/0/tool_use_id"));
  EXPECT_THAT(id, Not(says(".")));
  EXPECT_THAT(rig.at("/messages/1/content"), isJson(R"([
    {"type": "text", "text": "First."}, {"type": "thinking", "thinking": "Hm", "signature": "sig"},
    {"type": "text", "text": " Then."},
    {"type": "tool_use", "name": "add", "input": {"a": 1, "b": 2}, "id": ")" +
                                                    id + "\"}]"));
  EXPECT_EQ(rig.at("/cache_control"), rig.at("/system/0/cache_control"));
}

TEST(Anthropic, DropsStaleReasoningForGoodAndKeepsWhatComesAfter) {
  const std::string stale = refusalSaying("The block is bound to a different conversation");
  ApiRig rig(anthropic,
             {thinkingThenTick("old"), stale, thinkingThenTick("new"), anthropic_ok, stale, stale});
  rig.step("1");
  rig.step("2");
  rig.step();
  EXPECT_THAT(rig.text(), AllOf(Not(says("\"old\"")), says("\"new\"")));
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::model, "different conversation"));
}

TEST(Anthropic, APausedTurnIsNoAnswer) {
  ApiRig rig(anthropic, {R"({"stop_reason": "pause_turn", "content": [
    {"type": "text", "text": "I will search."},
    {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}]})",
                         anthropic_ok});
  EXPECT_THAT(rig.step().refusal, says("paused", "Go on"));
  EXPECT_EQ(rig.step().refusal, "");
  EXPECT_THAT(rig.text(), AllOf(says("I will search."), Not(says("server_tool_use"))));
}

TEST(Anthropic, RunsNoCallThatWasCutShortMisreadOrDeclined) {
  const auto calling = [](const std::string& input, const std::string& reason) {
    return R"({"content": [{"type": "tool_use", "id": "t", "name": "add", "input": )" + input +
           R"(}], "stop_reason": ")" + reason + "\"}";
  };
  ApiRig rig(anthropic, {calling(R"({"a": 1})", "max_tokens"),
                         calling(R"({"a": 1, "a": 2})", "tool_use"), calling("{}", "refusal")});
  EXPECT_THAT(callsIn(rig.step("no")), ElementsAre("add {"));
  EXPECT_THAT(rig.step().refusal, says("not valid JSON"));
  const Reply declined = rig.step();
  EXPECT_EQ(declined.blocked, Block::refusal);
  EXPECT_TRUE(declined.calls.empty());
}

TEST(Anthropic, ForcesATypeOnlyIfItCanAndKeepsToolsThatAreOff) {
  ApiRig rig(anthropic, {anthropic_ok, anthropic_ok});
  const auto bounded = types::parseType("{ /** @maximum 9 */ maximum: integer, b?: string }");
  const auto open = types::parseType("Record<string, number>");
  rig.settings.extra = parseJson(R"({"output_config": {"effort": "low"}})").as_object();
  rig.request = {.tools = &rig.tools, .tools_off = true, .type = bounded.get()};
  rig.step();
  EXPECT_EQ(rig.at("/output_config/effort"), "low");
  EXPECT_FALSE(findField(rig.at("/output_config/format/schema/properties/maximum"), "maximum"));
  EXPECT_EQ(rig.at("/tool_choice/type"), "none");
  EXPECT_EQ(rig.at("/tools/0/name"), "add");
  rig.request.type = open.get();
  rig.step();
  EXPECT_THAT(rig.at("/output_config"), isJson(R"({"effort": "low"})"));
}

TEST(Responses, PutsAStreamTogetherAndReturnsEveryItem) {
  const std::string items = R"(
    {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "whole"},
    {"type": "message", "id": "m", "role": "assistant", "phase": "commentary",
     "content": [{"type": "output_text", "text": "Adding."}]},
    {"type": "function_call", "id": "fc", "call_id": "c", "name": "add", "arguments": "{}"})";
  const JsonArray parsed = parseJson('[' + items + ']').as_array();
  JsonArray events;
  for (std::size_t index = 0; index < parsed.size(); ++index) {
    const auto add = [&](std::string_view type, std::string_view key, const Json& value) {
      JsonObject event{{"type", type}, {"output_index", index}};
      event[key] = value;
      events.emplace_back(std::move(event));
    };
    JsonObject partial = parsed[index].as_object();
    partial.erase("encrypted_content");
    add("response.output_item.added", "item", partial);
    if (index == 1) add("response.output_text.delta", "delta", "Adding.");
    add("response.output_item.done", "item", parsed[index]);
  }
  events.push_back(parseJson(R"({"type": "response.completed", "response": {"usage":
    {"input_tokens": 50, "input_tokens_details": {"cached_tokens": 40}, "output_tokens": 5}}})"));

  ApiRig rig(responses, {eventsOf(writeJson(events)), eventsOf(R"([
    {"type": "response.output_text.delta", "output_index": 0, "delta": "It is"},
    {"type": "response.output_text.delta", "output_index": 0, "delta": " 3"},
    {"type": "response.incomplete", "response": {}}])")});
  const Reply reply = rig.step("3");
  EXPECT_EQ(reply.text, "");
  EXPECT_EQ(reply.usage.cached_tokens, 40);
  const Reply answer = rig.step();
  EXPECT_EQ(answer.text, "It is 3");
  EXPECT_TRUE(answer.cut_short);
  EXPECT_THAT(rig.at("/input"),
              isJson(R"([{"role": "user", "content": "Find the zebra."},)" + items +
                     R"(, {"type": "function_call_output", "call_id": "c", "output": "3"}])"));
}

TEST(Responses, ReturnsNoIdThatTheServerWouldHaveToLookUp) {
  ApiRig rig(responses, {R"({"output": [{"type": "reasoning", "id": "rs_1", "summary": []},
    {"type": "function_call", "id": "fc_1", "call_id": "c", "name": "tick", "arguments": "{}"}]})",
                         responses_ok});
  rig.step("1");
  rig.step();
  EXPECT_THAT(rig.text(), AllOf(Not(says("rs_1")), Not(says("fc_1"))));
}

TEST(OtherApis, AStreamThatBreaksOffOrFailsGivesNoReply) {
  const std::vector<std::pair<manifest::Api, std::string>> streams{
      {anthropic, R"([{"type": "content_block_delta", "delta": {"text": "a"}}])"},
      {anthropic, R"([{"type": "error", "error": {"type": "overloaded_error"}}])"},
      {responses, R"([{"type": "response.output_text.delta", "delta": "a"}])"},
      {responses, R"([{"type": "error", "code": "server_error", "message": "oops"}])"},
      {responses, R"([{"type": "response.failed", "response": {"error": {"message": "oops"}}}])"}};
  for (const auto& [api, events] : streams) {
    ApiRig rig(api, {eventsOf(events)});
    EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::outage, "failed")) << events;
  }
}

TEST(OtherApis, AToolIsStrictOnlyIfItsTypeFitsTheVendorsRules) {
  const auto strictness = [](manifest::Api api, const std::vector<std::string>& parameters) {
    std::vector<types::Signature> signatures;
    signatures.reserve(parameters.size());
    for (const std::string& type : parameters) {
      signatures.push_back(types::parseSignature("type f = (_: " + type + ") => void;"));
    }
    ApiRig rig(api, {api == anthropic ? anthropic_ok : responses_ok});
    rig.tools = Toolset(signatures);
    rig.step();
    const Json tools = rig.at("/tools");
    std::string marks;
    for (const Json& tool : tools.as_array()) marks += flagField(tool, "strict") ? 'y' : 'n';
    return marks;
  };
  const std::vector<std::string> parameters{"{ a: string[] }", "{ a?: string }",
                                            "{ /** @maximum 9 */ a: number }", "{ a: any }",
                                            "{ a: Record<string, number> }"};
  EXPECT_EQ(strictness(responses, parameters), "ynnnn");
  EXPECT_EQ(strictness(anthropic, parameters), "yynnn");
  const std::vector<std::string> about_values{
      R"({ a: "x" | "y" })", "{ a: integer }", "{ /** @pattern ^a+$ */ a: string }",
      "{ /** @format date */ a: string }", "{ /** @maxItems 2 */ a: string[] }"};
  EXPECT_EQ(strictness(responses, about_values), "nnnnn");
  EXPECT_EQ(strictness(anthropic, about_values), "nnnnn");
  EXPECT_EQ(strictness(anthropic, std::vector<std::string>(21, "{ a: string }")),
            std::string(20, 'y') + 'n');
}

TEST(OtherApis, WhatAServerRejectsIsDroppedAndRemembered) {
  struct Rejection {
    manifest::Api api;
    std::string message, gone;
  };
  const std::vector<Rejection> cases{
      {anthropic, "`temperature` is deprecated for this model.", "temperature"},
      {anthropic, "top_k: Extra inputs are not permitted", "top_k"},
      {anthropic, "cache_control: Extra inputs are not permitted", "cache_control"},
      {anthropic, "The compiled grammar is too large", R"("strict":true)"},
      {anthropic, "This model takes no image", "base64"},
      {responses, "Unknown parameter: 'top_k'.", "top_k"},
      {responses, "Encrypted content is not supported with this model.", "include"},
      {responses, "Invalid schema for function 'add'", R"("strict":true)"}};
  for (const Rejection& one : cases) {
    const std::string ok = one.api == anthropic ? anthropic_ok : responses_ok;
    ApiRig rig(one.api, {refusalSaying(one.message), ok, ok});
    rig.tools = Toolset({types::parseSignature("type add = (_: { a: number }) => number;")});
    rig.settings.temperature = 0.5;
    rig.settings.extra["top_k"] = 5;
    const ToolCall tick{"t", "tick", "{}"};
    rig.transcript.add({.calls = {tick}});
    rig.transcript.addResult(tick, {Content("1", std::array{Image{"image/png", "AAAA"}})});
    rig.step();
    rig.step();
    const std::vector<test::HttpRequest> sent = rig.http.requests();
    EXPECT_THAT(std::ranges::find_if_not(sent, test::isProbe)->body, says(one.gone));
    EXPECT_THAT(rig.text(), Not(says(one.gone)));
  }
}

TEST(OtherApis, AUsersWordsAreNoPartOfTheResultBeforeThem) {
  for (const bool messages_api : {true, false}) {
    ApiRig rig(messages_api ? anthropic : responses, {messages_api ? anthropic_ok : responses_ok});
    const ToolCall tick{"t", "tick", "{}"};
    rig.transcript.add({.calls = {tick}});
    rig.transcript.addResult(tick, {Content("1")});
    rig.transcript.addUser("Stop.");
    rig.step();
    EXPECT_EQ(rig.at(messages_api ? "/messages/2/content/0/content" : "/input/2/output"), "1");
    EXPECT_EQ(rig.at(messages_api ? "/messages/2/content/1/text" : "/input/3/content"), "Stop.");
  }
}

TEST(OtherApis, AWrongValueInExtraIsAFailure) {
  ApiRig rig(anthropic, {refusalSaying("top_k: must be at least 0")});
  rig.settings.extra["top_k"] = -1;
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::model, "top_k"));
}

TEST(Images, CountAsTheirTokensAndNotAsTheirBytes) {
  ApiRig rig(anthropic, {anthropic_ok});
  rig.settings.context_tokens = 4000;
  const ToolCall tick{"t", "tick", "{}"};
  for (const char letter : {'A', 'B', 'C'}) {
    rig.transcript.add({.calls = {tick}});
    rig.transcript.addResult(
        tick, {Content("1", std::array{Image{"image/png", std::string(100'000, letter)}})});
  }
  rig.step();
  EXPECT_THAT(rig.text(), AllOf(Not(says("AAAA")), says("cannot be shown", "CCCC")));
}

TEST(Streams, KeepTheConnectionWhenTheBodyEndsAfterTheLastEvent) {
  const test::HttpServer http([](const auto&, test::HttpResponder& out) {
    out.chunk(test::textEvent("ok") + test::endEvents());
    out.pause(Duration(5));
  });
  Rig rig;
  rig.settings.url = http.url("/v1");
  for (int count = 0; count < 5; ++count) rig.step();
  EXPECT_LT(http.connections(), 5U);
}

TEST(Anthropic, AsksForNoMoreOutputThanTheModelTakes) {
  ApiRig rig(anthropic,
             {R"({"type": "error", "error": {"type": "invalid_request_error",
      "message": "max_tokens: 16000 > 4096, which is the maximum for m-3-20240307"}})",
              R"({"content": [{"type": "text", "text": "ok"}], "stop_reason": "end_turn"})"});
  EXPECT_EQ(rig.step().adjustments.max_output, 4096);
}

}  // namespace
}  // namespace mortise::model
