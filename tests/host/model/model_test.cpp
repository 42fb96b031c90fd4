#include <cstdlib>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "model_rig.hpp"

namespace mortise::model {
namespace {

using namespace std::chrono_literals;
using test::call;
using test::callEvent;
using test::deltaEvent;
using test::endEvents;
using test::failsWith;
using test::isJson;
using test::rawBody;
using test::rawStream;
using test::refuse;
using test::say;
using test::says;
using test::textEvent;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(Model, SendsACallAndItsResultBack) {
  for (const bool stream : {true, false}) {
    Rig rig({call("add", R"({"a": 1, "b": 2})"), say("It is 3.")});
    rig.settings.stream = stream;
    EXPECT_THAT(callsIn(rig.step("3")), ElementsAre(R"(add {"a": 1, "b": 2})"));
    const Reply answer = rig.step();
    EXPECT_EQ(answer.text, "It is 3.");
    EXPECT_EQ(answer.usage.input_tokens, rig.server.last().tokens());
    EXPECT_EQ(rig.sent("stream"), stream);
    EXPECT_THAT(rig.server.last().tools(), ElementsAre("add", "tick"));
    EXPECT_THAT(Json(rig.server.last().messages()), isJson(R"([
        {"role": "system", "content": "Help the user."},
        {"role": "user", "content": "Find the zebra."},
        {"role": "assistant", "content": null, "tool_calls": [{"id": "call_0_0", "type": "function",
         "function": {"name": "add", "arguments": "{\"a\": 1, \"b\": 2}"}}]},
        {"role": "tool", "tool_call_id": "call_0_0", "content": "3"}])"));
  }
}

TEST(Model, ReadsEitherShapeWhateverItAskedFor) {
  Rig rig({rawBody("\n\n"
                   R"({"choices": [{"message": {"content": "Whole."}}]})"),
           rawStream({textEvent("Streamed."), endEvents()}, test::silence())});
  EXPECT_EQ(rig.step().text, "Whole.");
  rig.settings.stream = false;
  EXPECT_EQ(rig.step().text, "Streamed.");
}

TEST(Model, SendsOnlyWhatIsSetAndLetsTheRequestOverrule) {
  Rig rig({say("a"), say("b")});
  rig.request = {};
  rig.settings.stream = false;
  rig.step();
  EXPECT_EQ(rig.server.last().body.as_object().size(), 2U);

  rig.settings.temperature = 0.7;
  rig.settings.max_tokens = 99;
  rig.settings.headers = {{"X-Team", "blue"}};
  rig.settings.extra = {{"seed", 1}, {"temperature", 0.9}, {"tool_choice", "auto"}};
  rig.request = {.temperature = 0, .stop = {"1", "", "2", "3", "4", "5"}};
  rig.step();
  JsonObject body = rig.server.last().body.as_object();
  body.erase("messages");
  EXPECT_THAT(Json(body), isJson(R"({"model": "m", "temperature": 0, "max_tokens": 99, "seed": 1,
                                     "stop": ["1", "2", "3", "4"]})"));
  EXPECT_EQ(rig.server.last().http.header("x-team"), "blue");
}

TEST(Model, AlwaysSendsAHistoryThatAStrictServerAccepts) {
  Rig rig({say("ok")});
  rig.transcript = Transcript();
  rig.transcript.addAssistant("I speak first.");
  rig.transcript.addAssistant("And again.");
  rig.transcript.add(Reply());
  const Reply odd{.calls = {{"x", "web search!", "{\"cut"},
                            {"x", "", "[1]"},
                            {"", "functions.add", "{'a': 1,}"},
                            {"y", "tick", ""}}};
  rig.transcript.add(odd);
  rig.transcript.addResult(odd.calls[0], {Content("caf\xE9")});
  rig.transcript.addResult(odd.calls[2], {Content("third")});
  rig.transcript.addResult({.id = "z", .name = "look"}, {Content("unasked")});
  rig.transcript.addUser("More.");
  rig.transcript.add(odd);
  rig.transcript.addAssistant("Last.");
  rig.step();

  const std::vector<std::string> results = rig.server.last().results();
  EXPECT_THAT(std::span(results).first(4),
              ElementsAre("caf\uFFFD", says("Error:"), "third", says("Error:")));
  EXPECT_THAT(rig.server.last().text(), says("unasked", "More."));
  EXPECT_THAT(rig.server.last().http.body, says(R"("name":"add","arguments":"{\"a\":1}")"));
}

TEST(Model, JoinsAUsersWordsToAResultOnlyForAServerThatRefusesThemApart) {
  Rig rig({test::call("tick"), test::refuse(400, "Unexpected role 'user' after role 'tool'"),
           test::say("Stopped.")});
  rig.step("1");
  rig.transcript.addUser("Stop.");
  EXPECT_EQ(rig.step().text, "Stopped.");
  EXPECT_THAT(rig.server.request(1).results(), ElementsAre("1"));
  EXPECT_EQ(rig.server.request(1).roles().back(), "user");
  EXPECT_THAT(rig.server.last().results(), ElementsAre("1\n\nStop."));
}

TEST(Model, GivesEveryCallAnIdOfItsOwn) {
  const std::string made = R"("function": {"name": "tick", "arguments": "{}"}})";
  Rig rig;
  rig.server.repeat(3, rawStream({callEvent(R"({"index": 0, "id": "x", )" + made),
                                  callEvent(R"({"index": 1, )" + made), endEvents()}));
  std::set<std::string> ids;
  for (int step = 0; step < 3; ++step) {
    for (const ToolCall& one : rig.step("1").calls) ids.insert(one.id);
  }
  EXPECT_THAT(ids, testing::AllOf(testing::SizeIs(6), testing::Contains("x")));
}

TEST(Model, ServesForksOnManyThreads) {
  Rig rig({call("tick")});
  rig.step("1");
  rig.server.repeat(8, [](const test::ModelRequest& request, test::HttpResponder& out) {
    say(request.lastText())(request, out);
  });
  const Model model(rig.settings);
  runTogether(8, [&](std::size_t branch) {
    Transcript fork = rig.transcript;
    fork.addUser(std::to_string(branch));
    EXPECT_EQ(model.complete(fork, rig.request, rig.session, {}).text, std::to_string(branch));
  });
}

TEST(Model, ReturnsReasoningOnlyToTheServerThatMadeIt) {
  Rig rig({rawStream({deltaEvent(R"({"reasoning_content": "Add first."})"),
                      deltaEvent(R"({"extra_content": {"google": {"thought_signature": "g"}}})"),
                      callEvent(R"({"id": "x", "function": {"name": "tick", "arguments": "{}"}})"),
                      endEvents()}),
           say("a"), say("b")});
  rig.step("1");
  rig.step();
  EXPECT_THAT(rig.server.last().messages().at(2), isJson(R"({"role": "assistant", "content": null,
      "reasoning_content": "Add first.", "tool_calls": [{"id": "x", "type": "function",
      "function": {"name": "tick", "arguments": "{}"},
      "extra_content": {"google": {"thought_signature": "g"}}}]})"));
  rig.settings.name = "other";
  rig.step();
  EXPECT_THAT(rig.server.last().http.body,
              testing::Not(testing::ContainsRegex("reasoning|signature|origin")));
}

TEST(Model, RetriesAPassingFaultAndLeavesNoTrace) {
  const std::string hi = textEvent("Hi");
  const std::vector<test::ModelReply> faults{
      refuse(500, "oops"),
      refuse(429, "reduce the length of your messages, or wait", "rate_limit_exceeded"),
      rawBody("<html>Bad Gateway</html>", 502),
      rawBody("<html>Log in first</html>"),
      rawBody(R"({"error": {"code": 502, "message": "upstream"}})"),
      test::silence(),
      rawStream({hi}, test::hangUp()),
      rawStream({hi}),
      rawStream({hi, "data: {\"choices\": [\n\n", endEvents()}),
      rawStream({hi, deltaEvent("{}", "error")}),
      rawStream({hi, "event: error\ndata: {\"type\": \"overloaded_error\"}\n\n"}),
      [](const test::ModelRequest&, test::HttpResponder& out) {
        while (out.chunk(": waiting\n\n")) out.pause(20ms);
      },
  };
  runTogether(faults.size(), [&](std::size_t index) {
    Rig rig({faults[index], say("ok")});
    rig.settings.timeout = 1s;
    int retries = 0;
    rig.request.listener.retry = [&](std::string_view, Duration) { ++retries; };
    EXPECT_EQ(rig.step().text, "ok") << index;
    EXPECT_EQ(retries, 1) << index;
    EXPECT_EQ(rig.server.last().http.body, rig.server.request(0).http.body) << index;
  });
}

TEST(Model, KeepsAFinishedReplyIfTheConnectionThenBreaks) {
  Rig rig({rawStream({textEvent("Hi"), deltaEvent("{}", "stop")}, test::hangUp())});
  EXPECT_EQ(rig.step().text, "Hi");
}

TEST(Model, QuotesALastingFaultInAnyServersForm) {
  const std::vector<std::pair<int, std::string>> bodies{
      {429, R"({"error": {"message": "own words", "code": "insufficient_quota"}})"},
      {402, R"({"error": "own words"})"},
      {400, R"([{"error": {"code": 400, "message": "own words"}}])"},
      {422, R"({"object": "error", "message": {"detail": "own words"}})"},
      {422, R"({"detail": [{"msg": "own words"}]})"},
      {403, R"({"error": {"message": "Provider error", "metadata": {"raw": "own words"}}})"},
      {404, "own words"},
  };
  for (const auto& [status, body] : bodies) {
    Rig rig({rawBody(body, status)});
    EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::model, std::to_string(status), "own words"));
  }
  Rig rig({rawStream({R"(data: {"error": {"type": "invalid_request_error", "message": "no"}})"
                      "\n\n"})});
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::model, "no"));
}

TEST(Model, ReportsAnOutageWhenRetriesRunOutOrTheWaitIsTooLong) {
  Rig rig({refuse(503, "busy"), refuse(503, "still busy"),
           refuse(429, "later", "", {{"Retry-After", "999"}})});
  rig.settings.retries = 1;
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::outage, "2 tries", "503", "still busy"));
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::outage, "429", "later"));
}

TEST(Model, StopsWaitingToRetryWhenCancelled) {
  Rig rig({refuse(429, "later", "", {{"Retry-After", "100"}})});
  std::stop_source source;
  rig.cancellation.token = source.get_token();
  rig.request.listener.retry = [&](std::string_view, Duration wait) {
    EXPECT_GE(wait, 100s);
    source.request_stop();
  };
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::cancelled, ""));
}

TEST(Model, SendsTheKeyAndNeverShowsIt) {
  const std::string key = "sk-test-1234567890";
  setenv("MORTISE_TEST_MODEL_KEY", (key + "\n").c_str(), 1);
  Rig rig({refuse(401, std::string(990, '.') + key), refuse(401, "bad: " + key + " other-secret"),
           refuse(400, key, "tool_use_failed"), refuse(401, "who?")});
  rig.settings.key_env = "MORTISE_TEST_MODEL_KEY";
  rig.settings.headers = {{"api-key", "other-secret"}};
  EXPECT_THAT(rig.stepping(), testing::ThrowsMessage<Error>(testing::Not(says("sk-"))));
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::model, "bad: [key] [key]"));
  EXPECT_THAT(rig.step().refusal, says("[key]"));
  EXPECT_EQ(rig.server.last().http.header("authorization"), "Bearer " + key);

  unsetenv("MORTISE_TEST_MODEL_KEY");
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::model, "MORTISE_TEST_MODEL_KEY is not set"));
  EXPECT_EQ(rig.server.last().http.header("authorization"), "");
}

TEST(Model, CutsOffAnEndlessReply) {
  Rig rig({[event = textEvent(std::string(mebibyte, 'x'))](const auto&, test::HttpResponder& out) {
    for (int sent = 0; out.chunk(event); ++sent) ASSERT_LT(sent, 200);
  }});
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::model, "too large", "64"));
}

TEST(Model, TurnsACallThatTheServerRefusedIntoACorrection) {
  Rig rig({rawBody(R"({"error": {"message": "/a must be a number", "code": "tool_use_failed",
                       "failed_generation": "add a=x"}})",
                   400)});
  EXPECT_THAT(rig.step().refusal, says("Error:", "must be a number", "add a=x"));
}

TEST(Model, AdaptsToWhatAServerRejectsAndRemembers) {
  struct Case {
    std::string message, gone, added;
  };
  const std::vector<Case> cases{
      {"Unsupported parameter: 'stop'", R"("stop")", ""},
      {"Unsupported value: 'temperature' does not support 0.5", "temperature", ""},
      {"Unsupported parameter: 'max_tokens'", R"("max_tokens")", R"("max_completion_tokens":9)"},
      {R"({"loc": ["body", "stream_options"]})", "stream_options", R"("stream":true)"},
      {"This response_format type is unavailable now", "response_format", ""},
      {"Function tools with reasoning_effort are not supported", "?",
       R"("reasoning_effort":"none")"},
      {"Missing `reasoning_content` field in the message", "?", R"("reasoning_content":"")"},
      {"Function call is missing a thought_signature", "?", "skip_thought_signature_validator"},
      {"Tool call id was call_0_0 but must be a-z, A-Z, 0-9", "call_0_0", ""},
  };
  const types::TypePtr type = types::parseType("{ a: number }");
  for (const Case& one : cases) {
    Rig rig({call("tick"), refuse(400, one.message), say("a"), say("b")});
    rig.step("1");
    rig.settings.retries = 0;
    rig.settings.max_tokens = 9;
    rig.request = {.type = type.get(), .temperature = 0.5, .stop = {"END"}};
    EXPECT_THAT(rig.step().adjustments.quirks, testing::SizeIs(1));
    EXPECT_THAT(rig.step().adjustments.quirks, IsEmpty());
    EXPECT_THAT(rig.server.last().http.body,
                testing::AllOf(testing::Not(says(one.gone)), says(one.added)));
  }
}

TEST(Model, DoesNotAdaptTwiceOrToWhatItNeverSent) {
  Rig rig({refuse(400, "bad 'stop'"), refuse(400, "bad 'stop'"), refuse(400, "bad 'temperature'")});
  rig.request.stop = {"END"};
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::model, "bad 'stop'"));
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::model, "bad 'temperature'"));
}

TEST(Model, HangsUpAtAStopSequenceAndEstimatesTheUsage) {
  Rig rig({rawStream({textEvent("Action: look\nObs"), textEvent("ervation: made up")},
                     test::silence())});
  rig.request.stop = {"\nObservation:"};
  const Reply reply = rig.step();
  EXPECT_EQ(reply.text, "Action: look");
  EXPECT_NEAR(reply.usage.input_tokens, rig.server.last().tokens(), 1);
  EXPECT_GT(reply.usage.output_tokens, 0);
}

TEST(Model, KeepsStopSequencesFromAServerThatStopsItsReasoningAtThem) {
  Rig rig({say("<think>I will write"), say("<think>I will write END</think>Yes END no")});
  rig.request.stop = {"END"};
  EXPECT_EQ(rig.step().text, "Yes ");
  EXPECT_FALSE(rig.sent("stop"));
}

TEST(Model, PricesTheUsage) {
  Rig rig({rawBody(R"({"choices": [{"message": {"content": "a"}}], "usage": {"prompt_tokens": 3000,
      "completion_tokens": 500, "prompt_tokens_details": {"cached_tokens": 2000}}})")});
  rig.settings.price = {.input = 2, .output = 10, .cached_input = 0.5};
  EXPECT_DOUBLE_EQ(rig.step().usage.cost, 0.002 + 0.001 + 0.005);
}

TEST(Scripted, GivesItsRepliesInOrderAndThenAClearError) {
  Rig rig;
  rig.settings = {.api = manifest::Api::scripted,
                  .replies = parseJson(R"([{"calls": [{"name": "add", "arguments": {"a": 1}},
                                                      {"name": "tick"}]}, {"text": "Done."}])")
                                 .as_array()};
  rig.gatherDrafts();
  const Reply first = rig.step("1");
  EXPECT_THAT(callsIn(first), ElementsAre(R"(add {"a":1})", "tick {}"));
  EXPECT_EQ(rig.step().text, "Done.");
  EXPECT_THAT(rig.drafts, ElementsAre("Done."));
  EXPECT_THAT(rig.stepping(), failsWith(ErrorKind::model, "reply 3", "has 2"));

  Session resumed;
  resumed.learn(first);
  EXPECT_EQ(Model(rig.settings).complete(rig.transcript, {}, resumed, {}).text, "Done.");
}

TEST(Scripted, GivesEachBranchAReplyOfItsOwn) {
  manifest::ModelSettings settings{.api = manifest::Api::scripted};
  for (int index = 0; index < 8; ++index) {
    settings.replies.emplace_back(JsonObject{{"text", std::to_string(index)}});
  }
  const Model model(settings);
  Session session;
  std::vector<std::string> texts(8);
  runTogether(8, [&](std::size_t branch) {
    const Reply reply = model.complete(Transcript(), {}, session, {});
    session.learn(reply);
    texts[branch] = reply.text;
  });
  EXPECT_THAT(texts, testing::UnorderedElementsAre("0", "1", "2", "3", "4", "5", "6", "7"));
}

TEST(Embed, PlacesVectorsByIndexAndHalvesABatchThatIsRefused) {
  const test::HttpServer server([](const test::HttpRequest& request, test::HttpResponder& out) {
    const JsonArray input = arrayField(parseJson(request.body), "input");
    JsonArray data;
    for (std::size_t index = input.size(); index-- > 0;) {
      data.emplace_back(JsonObject{{"index", index},
                                   {"embedding", JsonArray{input[index].as_string().size(), 0.5}}});
    }
    if (input.size() > 10) {
      out.answerJson(R"({"error": "batch size must be at most 10"})", 400);
    } else {
      out.answerJson(writeJson(JsonObject{{"data", data}}));
    }
  });
  std::vector<std::string> texts;
  std::vector<std::vector<float>> expected;
  for (std::size_t size = 0; size < 70; ++size) {
    texts.emplace_back(size, 'x');
    expected.push_back({static_cast<float>(std::max<std::size_t>(size, 1)), 0.5});
  }
  EXPECT_EQ(Model({.url = server.url("/v1"), .name = "e"}).embed(texts, {}), expected);
  EXPECT_EQ(server.requests().front().target, "/v1/embeddings");
}

TEST(Embed, RefusesAReplyThatLacksAVector) {
  const test::HttpServer server([](const test::HttpRequest&, test::HttpResponder& out) {
    out.answerJson(
        R"({"data": [{"index": 0, "embedding": [1]}, {"index": -1, "embedding": [1]}]})");
  });
  EXPECT_THAT([&] { Model({.url = server.url("/v1")}).embed({"a", "b"}, {}); },
              failsWith(ErrorKind::model, "2 embeddings"));
}

}  // namespace
}  // namespace mortise::model
