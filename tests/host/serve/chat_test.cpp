#include <mortise/text.hpp>

#include "loader/packages/search_path.hpp"
#include "served.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;

class ServedChat : public Served {
 protected:
  static constexpr std::string_view hello = R"({"role": "user", "content": "Hello."})";

  Answer chat(std::string_view messages, bool stream = false) {
    return post("/v1/chat/completions",
                fmt::format(R"({{"model": "test", "temperature": 1, "stop": null, "stream": {}, )"
                            R"("messages": [{}]}})",
                            stream, messages));
  }

  static Json choiceOf(const Answer& answer) { return arrayField(answer.json, "choices").at(0); }
  static std::string contentOf(const Answer& answer) {
    return std::string(textField(field(choiceOf(answer), "message"), "content"));
  }

  std::string streamed() {
    const std::vector<SentEvent> events = chat(hello, true).events();
    EXPECT_EQ(events.back().data, "[DONE]");
    std::string text;
    for (const SentEvent& event : events) {
      for (const Json& choice : arrayField(event.data, "choices")) {
        text += textField(field(choice, "delta"), "content");
      }
    }
    return text;
  }
};

TEST_F(ServedChat, TheClientsHistoryLastsThroughAPauseAndItsSystemMessageIsNoInstruction) {
  server.script({call("wipe", R"({"target": "disk"})"), say("Wiped.")});
  const Answer waiting = chat(R"(
      {"role": "system", "content": "Be brief."}, {"role": "user", "content": "One."},
      {"role": "assistant", "content": "Two."},
      {"role": "user", "content": [{"type": "text", "text": "Three."}]})");
  const std::string id(textField(field(waiting.json, "mortise"), "run"));
  EXPECT_THAT(contentOf(waiting), says("approval", id));
  EXPECT_EQ(post("/v1/runs/" + id + "/resume", R"({"approve": true})")["answer"], "Wiped.");
  EXPECT_THAT(server.last().roles(),
              ElementsAre("system", "user", "assistant", "user", "assistant", "tool"));
  EXPECT_EQ(textField(server.last().messages().at(1), "content"), "Be brief.\n\nOne.");
}

TEST_F(ServedChat, TheNextMessageAnswersTheAgentsQuestion) {
  set("strategy.ask_user=true");
  server.script({call("askUser", R"({"question": "Which?"})"), say("Fine.")});
  EXPECT_EQ(contentOf(chat(hello)), "Which?");
  EXPECT_EQ(contentOf(chat(std::string(hello) + R"(, {"role": "assistant", "content": "Which?"},
                                                    {"role": "user", "content": "That."})")),
            "Fine.");
  EXPECT_THAT(server.last().results(), ElementsAre("That."));
}

TEST_F(ServedChat, AnAnswerThatIsSentAgainWithItsKeyStartsNoSecondRun) {
  set("strategy.ask_user=true");
  server.script({call("askUser", R"({"question": "Which?"})"), say("Fine.")});
  EXPECT_EQ(contentOf(chat(hello)), "Which?");
  const std::string body = R"({"model": "test", "messages": [)" + std::string(hello) + R"(,
      {"role": "assistant", "content": "Which?"}, {"role": "user", "content": "That."}]})";
  for (int count = 0; count < 2; ++count) {
    EXPECT_EQ(contentOf(post("/v1/chat/completions", body, {{"Idempotency-Key", "k"}})), "Fine.");
  }
  const Answer list = get("/v1/runs");
  EXPECT_EQ(arrayField(list.json, "runs").size(), 1U);
}

TEST_F(ServedChat, AResultIsReadByItsToolsTypeAndAFaultyOneCanBeMended) {
  folder.write("till/plugin.toml", R"([plugin]
    name = "till"
    [[tool]]
    external = true
    signature = 'type zip = () => string;'
    [[tool]]
    external = true
    signature = 'type total = () => number;')");
  configure("[plugins.till]\npath = 'till'");
  server.script({calls({{"zip"}, {"total"}}), say("Fine.")});
  const Json message = field(choiceOf(chat(hello)), "message");
  const JsonArray& made = arrayField(message, "tool_calls");
  const auto give = [&](std::string_view total) {
    constexpr std::string_view result =
        R"({{"role": "tool", "tool_call_id": "{}", "content": "{}"}})";
    return chat(fmt::format("{}, {}, {}, {}", hello, writeJson(message),
                            fmt::format(result, textField(made.at(0), "id"), "12345"),
                            fmt::format(result, textField(made.at(1), "id"), total)));
  };
  EXPECT_THAT(give("six"), isError(400, "not a result of total"));
  EXPECT_EQ(contentOf(give("6")), "Fine.");
  EXPECT_THAT(server.last().results(), ElementsAre("12345", "6"));
}

TEST_F(ServedChat, ExternalToolsAreTheClientsToCall) {
  folder.write("till/plugin.toml", R"([plugin]
    name = "till"
    [[tool]]
    external = true
    signature = 'type total = () => number;')");
  configure("[plugins.till]\npath = 'till'");
  server.script({calls({{"total"}, {"total"}}), say("Twelve.")});
  const Json choice = choiceOf(chat(hello));
  EXPECT_EQ(textField(choice, "finish_reason"), "tool_calls");
  std::string messages = fmt::format("{}, {}", hello, writeJson(field(choice, "message")));
  for (const Json& made : arrayField(field(choice, "message"), "tool_calls")) {
    messages += fmt::format(R"(, {{"role": "tool", "tool_call_id": "{}", "content": "6"}})",
                            textField(made, "id"));
  }
  EXPECT_EQ(contentOf(chat(messages)), "Twelve.");
  EXPECT_THAT(server.last().results(), ElementsAre("6", "6"));
}

TEST_F(ServedChat, AStreamSaysEachThingOnce) {
  const std::string add = R"({"a": 1, "b": 2})";
  server.script({call("add", add), say("It is three.")});
  EXPECT_EQ(streamed(), "It is three.");
  server.script({reply({.text = "Wait.", .calls = {{"add", add}}}), say("Three.")});
  EXPECT_THAT(streamed(), testing::AnyOf("Wait.\n\nThree.", "Three."));
  server.script({rawStream({textEvent("It is ")}, hangUp()), say("It is three.")});
  EXPECT_EQ(streamed(), "It is three.");
}

TEST_F(ServedChat, AStrategyOfAnyNameStreamsIfItSaysSo) {
  const std::filesystem::path own = folder.path() / "own";
  std::filesystem::copy(loader::findPlugin("direct").value(), own);
  folder.write("own/plugin.toml",
               replaceAll(readFile(own / "plugin.toml"), R"(name = "direct")", R"(name = "own")"));
  configure("[strategy]\npath = 'own'");
  server.script({rawStream({textEvent("Draft.")}, [](const auto&, HttpResponder& out) {
    out.pause(Duration(500));
    out.chunk(textEvent(" End.") + endEvents());
  })});
  EXPECT_THAT(chat(hello, true).text, says(R"("content":"Draft.")"));
}

TEST_F(ServedChat, AFailedRunIsAnErrorThatClientsDoNotRetry) {
  server.repeat(2, refuse(400, "No such model."));
  const Answer failed = chat(hello);
  EXPECT_THAT(failed, isError(502, "No such model."));
  EXPECT_EQ(net::findHeader(failed.headers, "x-should-retry"), "false");
  EXPECT_THAT(writeJson(field(chat(hello, true).events().back().data, "error")),
              says("No such model."));
  EXPECT_THAT(chat(R"({"role": "user", "content": [{"type": "image_url"}]})"),
              isError(400, "text"));
  EXPECT_THAT(chat(R"({"role": "assistant", "content": "Hi."})"), isError(400, "last message"));
}

TEST_F(ServedChat, AnAnswerThatWasStoppedHasItsTrueFinishReason) {
  for (const std::string reason : {"length", "content_filter"}) {
    server.script({reply({.text = "Take two, unless", .finish = reason})});
    const Answer answer = chat(hello);
    EXPECT_EQ(toText(field(choiceOf(answer), "finish_reason")), reason);
    EXPECT_EQ(contentOf(answer), "Take two, unless");
    EXPECT_NE(field(field(answer.json, "mortise"), "status"), "done");
  }
}

TEST_F(ServedChat, AnEarlierImageAndAnEmptyLastReplyDoNotEndTheChat) {
  server.script({say("Hi.")});
  const std::string_view image = R"({"role": "user", "content": [{"type": "image_url"}]})";
  EXPECT_EQ(contentOf(chat(
                fmt::format(R"({}, {}, {{"role": "assistant", "content": ""}})", image, hello))),
            "Hi.");
  EXPECT_THAT(server.last().text(), says("cannot be shown", "Hello."));
  EXPECT_EQ(field(field(chat(image).json, "error"), "type"), "invalid_request_error");
}

TEST_F(ServedChat, UsersOfOneScopeShareNeitherMemoriesNorConversationsAndStaffSeeAll) {
  configure("[plugins.memory]");
  const auto talk = [&](std::string_view user, std::string_view text) {
    post(
        "/v1/chat/completions",
        fmt::format(
            R"({{"model": "test", "user": "{}", "conversation": "c", "messages": [{{"role": "user", "content": "{}"}}]}})",
            user, text));
    return server.last().text();
  };
  server.script({call("remember", R"({"fact": "Is allergic to walnuts."})"), say("Noted.")});
  talk("ann", "I am Ann.");
  for (int turn = 0; turn < 2; ++turn)
    server.script({call("searchMemory", R"({"query": "allergic"})"), say("ok")});
  EXPECT_THAT(talk("bob", "Well?"),
              testing::Not(testing::AnyOf(says("walnuts"), says("I am Ann."))));
  EXPECT_THAT(talk("ann", "Well?"), says("I am Ann."));
  EXPECT_THAT(server.last().results().back(), says("walnuts"));

  const JsonArray listed = arrayField(get("/v1/runs?conversation=c").json, "runs");
  ASSERT_EQ(listed.size(), 3);
  EXPECT_EQ(field(listed[1], "user"), "bob");
  EXPECT_EQ(field(listed[1], "conversation"), "c");
}

TEST_F(ServedChat, AMaskedChatIsStillKnownByItsEarlierMessages) {
  set("plugins.mask={}");
  set("strategy.ask_user=true");
  server.script({call("askUser", R"({"question":"Which room?"})"), say("Told ann@example.org.")});
  const std::string first = R"({"role":"user","content":"I am ann@example.org."})";
  const std::string question = contentOf(chat(first));
  const Answer answer =
      chat(fmt::format(R"({},{{"role":"assistant","content":"{}"}},{})", first, question, hello));
  EXPECT_EQ(contentOf(answer), "Told [email].");
  EXPECT_THAT(server.last().results(), ElementsAre("Hello."));

  server.script({say("Told ann@example.org.")});
  EXPECT_EQ(streamed(), "Told [email].");
}

TEST_F(ServedChat, AMaskedRequestCanBeSentAgainAndAScopeIsToldWhenToComeBack) {
  set("plugins.mask={}");
  set("limits.per_scope={ runs = 1, per = '1h' }");
  server.script({say("Hello.")});
  const std::string body = R"({"agent":"test","input":"I am ann@example.org."})";
  const net::Headers key{{"Idempotency-Key", "k"}};
  const std::string id = post("/v1/runs", body, key)["run"];
  EXPECT_EQ(post("/v1/runs", body, key)["run"], id);

  const Answer refused = chat(hello);
  EXPECT_EQ(refused.status, 429);
  EXPECT_EQ(textField(field(refused.json, "error"), "kind"), "limit");
  EXPECT_THAT(refused.headers,
              testing::Contains(testing::Pair(testing::StrCaseEq("Retry-After"),
                                              testing::MatchesRegex("3[56][0-9][0-9]"))));
}

TEST_F(ServedChat, WordsThatARetryTookBackEndTheStreamWithAnErrorAndNotAsAnAnswer) {
  const auto break_off = [](const ModelRequest& asked, HttpResponder& out) {
    out.pause(Duration(500));  // so that the client has the draft
    hangUp()(asked, out);
  };
  server.script({rawStream({textEvent("Take four")}, break_off), say("Take two.")});
  const Answer answer = chat(hello, true);
  EXPECT_THAT(answer.text, AllOf(says("Take four"), testing::Not(says("[DONE]"))));
  const Json last = answer.events().back().data;
  EXPECT_THAT(textField(field(last, "error"), "message"), says("discard"));
  EXPECT_EQ(get("/v1/runs/" + toText(field(last, "run")))["answer"], "Take two.");

  server.script({rawStream({textEvent("Take t")}, break_off), say("Take two.")});
  EXPECT_EQ(streamed(), "Take two.");

  server.script(
      {rawStream({textEvent("Take four")}, break_off), call("wipe", R"({"target":"a"})")});
  EXPECT_THAT(chat(hello, true).text, AllOf(says("approv"), says("[DONE]")));
}

}  // namespace
}  // namespace mortise::test
