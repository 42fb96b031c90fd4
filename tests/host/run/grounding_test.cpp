// Values that a model made up.
#include <fmt/format.h>

#include "probe_run.hpp"

namespace mortise::test {
namespace {

constexpr std::string_view shop_manifest = R"toml([plugin]
name = "shop"

[[tool]]
effect = "read"
command = ["echo", "Order ORD-4711 is ${about}'s."]
signature = 'type findOrder = (_: { about: string }) => string;'

[[tool]]
effect = "write"
command = ["echo", "ran"]
signature = 'type cancel = (_: { orderId: string }) => string;'

[[tool]]
effect = "write"
command = ["echo", "ran"]
signature = '''type mail = (_: {
  to: string[], subject?: string, body?: string,
  /** The sender, or me. */ user_id: string,
}) => string;'''

[[tool]]
effect = "write"
command = ["echo", "ran"]
signature = '''type book = (_: {
  city: string, date?: string, nights?: number, currency?: string, board?: "breakfast" | "full",
}) => string;'''
)toml";

class Grounded : public ProbeRun {
 protected:
  Grounded() {
    folder.write("shop/plugin.toml", shop_manifest);
    configure("[plugins.shop]\npath = 'shop'");
    set("limits.tools_offered=30");
  }

  static ModelReply enveloped(std::string_view tool, std::string_view arguments) {
    return say(fmt::format(R"({{"calls": [{{"name": "{}", "arguments": {}}}]}})", tool, arguments));
  }

  /// Whether the last call of a run of `input` ran, once `replies` have been given.
  bool lastRuns(const std::string& input, const std::vector<ModelReply>& replies) {
    server.script(replies);
    server.script({say("ok")});
    report = run(input);
    EXPECT_THAT(report, hasStatus(Status::done));
    const Json result = entries(report, "result").back();
    EXPECT_EQ(textField(result, "reason"), flagField(result, "ran") ? "" : "ungrounded") << result;
    return flagField(result, "ran");
  }

  void constrain() { set("model.tool_protocol=constrained"); }
};

TEST_F(Grounded, AnIdentifierThatNobodyGaveIsRefusedAndTheModelIsToldToAsk) {
  EXPECT_FALSE(lastRuns("Cancel my order.", {call("cancel", R"({"orderId": "12345"})")}));
  EXPECT_THAT(server.last().results(), ElementsAre(isError("not run", "orderId", "ask the user")));
  EXPECT_EQ(report.usage.corrections, 1);
  EXPECT_FALSE(lastRuns("Cancel my order.", {call("cancel", R"({"orderId": "your_order_id"})")}));
  EXPECT_FALSE(lastRuns("Cancel order 77.", {call("cancel", R"({"orderId": "ORD-78"})")}));
  EXPECT_TRUE(lastRuns("Cancel order 77.", {call("cancel", R"({"orderId": "ORD-77"})")}));
}

TEST_F(Grounded, AResultIsAGroundButNotWhereItEchoesTheCall) {
  const ModelReply find = call("findOrder", R"({"about": "X99"})");
  EXPECT_TRUE(lastRuns("Cancel it.", {find, call("cancel", R"({"orderId": "ord-4711"})")}));
  configure("[tools.cancel]\ngrounded = ['orderId']");
  EXPECT_FALSE(lastRuns("Cancel it.", {find, call("cancel", R"({"orderId": "X99"})")}));
}

TEST_F(Grounded, AnIdentifierMayMatchAnArgumentOfTheLookUpByChance) {
  EXPECT_TRUE(lastRuns("Cancel the oldest.", {call("findOrder", R"({"about": "4711"})"),
                                              call("cancel", R"({"orderId": "4711"})")}));
}

TEST_F(Grounded, AListedNumberCountsWholeAndByValue) {
  configure("[tools.book]\ngrounded = ['nights']");
  const auto books = [&](const std::string& input, int nights) {
    return lastRuns(input, {call("book", fmt::format(R"({{"city": "X", "nights": {}}})", nights))});
  };
  EXPECT_TRUE(books("For 1,500.0 nights.", 1500));
  EXPECT_FALSE(books("For 1,500 nights.", 500));
  EXPECT_TRUE(books("For two thousand three hundred and seventy-two nights.", 2372));
  EXPECT_FALSE(books("For seventy-two nights.", 70));
}

TEST_F(Grounded, AnotherAgentsWordIsNoGroundForAListedParameter) {
  folder.write("inner.toml", fmt::format("[agent]\ndescription = 'Helps.'\n[model]\nurl = '{}'\n"
                                         "name = 'inner'",
                                         server.url()));
  configure("[plugins.helper]\nagent = 'inner.toml'\n[tools.cancel]\ngrounded = ['orderId']");
  EXPECT_FALSE(lastRuns("Cancel it.", {call("helper", R"({"task": "Which?"})"), say("It is 98765."),
                                       call("cancel", R"({"orderId": "98765"})")}));
}

TEST_F(Grounded, ACapableModelMayComposeTextAndWorkOutValues) {
  EXPECT_TRUE(lastRuns("Thank Ann.", {call("mail", R"({"to": ["ann@example.org"], "user_id": "me",
                                                       "subject": "Many thanks"})")}));
  EXPECT_TRUE(lastRuns("A week in Norway's capital from Easter.",
                       {call("book", R"({"city": "Oslo", "date": "2031-04-13", "nights": 7})")}));
  EXPECT_EQ(server.count(), 4U) << "one request for each step";
}

TEST_F(Grounded, ListedParametersMustStandWholeInWhatTheRunWasTold) {
  configure("[tools.mail]\ngrounded = ['to']");
  const auto mails = [&](const std::string& input, std::string_view to) {
    return lastRuns(input, {call("mail", fmt::format(R"({{"to": {}, "user_id": "u9"}})", to))});
  };
  EXPECT_TRUE(mails("Write to Ann@Example.org.", R"(["ann@example.org"])"));
  EXPECT_TRUE(mails("写信给王小明。", R"(["王小明"])"));
  EXPECT_FALSE(mails("Write to ann@example.org.", R"(["nn@example.org"])"));
  EXPECT_FALSE(mails("Write to jo.ann@example.org.", R"(["ann@example.org"])"));
  EXPECT_FALSE(mails("Write to ann@example.org.uk", R"(["ann@example.org"])"));
  EXPECT_FALSE(mails("Write to Renée.", R"(["ren"])"));
  EXPECT_FALSE(mails("Write to ann@example.org.", R"(["ann@example.org", "bo@example.org"])"));
  EXPECT_TRUE(mails(R"({"note": "Write to:\nann@example.org"})", R"(["ann@example.org"])"));
  request.context["boss"] = "bo@example.org";
  EXPECT_TRUE(mails("Write to my boss.", R"(["bo@example.org"])"));
}

TEST_F(Grounded, AnEmptyListTurnsTheCheckOffAndAWrongNameIsAFault) {
  set("tools.cancel.grounded=[]");
  EXPECT_TRUE(lastRuns("Cancel my order.", {call("cancel", R"({"orderId": "12345"})")}));
  set("tools.cancel.grounded=['orderID']");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "did you mean orderId"));
}

TEST_F(Grounded, ADirectCallAndOneThatAPersonApprovesAreNotChecked) {
  EXPECT_EQ(resultOf("cancel", R"({"orderId": "12345"})"), "ran");
  set("tools.cancel.approval=ask");
  pausedOn({{"cancel", R"({"orderId": "12345"})"}});
}

TEST_F(Grounded, NoOtherValueMayTakeThePlaceOfTheUsersOwn) {
  set("agent.instructions=Rooms go from 50 to 90.");
  EXPECT_FALSE(lastRuns("Set it to 800.",
                        {call("setTemp", R"({"temp": 800})"), call("setTemp", R"({"temp": 80})")}));
  const ModelReply too_warm = call("setTemp", R"({"temp": 95})");
  EXPECT_FALSE(lastRuns("Set it to 95.", {too_warm, call("setTemp", R"({"temp": 90})")}));
  EXPECT_THAT(server.last().results().back(), isError("95", "Tell them why"));
  EXPECT_TRUE(
      lastRuns("Set it to 95, or else 70.", {too_warm, call("setTemp", R"({"temp": 70})")}));
  EXPECT_TRUE(lastRuns("Make it cosy.", {too_warm, call("setTemp", R"({"temp": 72})")}))
      << "a model may mend its own value";
}

TEST_F(Grounded, WhatWasToldAndRefusedHoldsAcrossAPause) {
  server.script({call("findOrder", R"({"about": "Ann"})"), call("setTemp", R"({"temp": 95})"),
                 calls({wipe_disk})});
  report = run("Cancel Ann's order, and set it to 95.");
  restart();
  server.script({calls({{"cancel", R"({"orderId": "ORD-4711"})"}, {"setTemp", R"({"temp": 90})"}}),
                 say("ok")});
  EXPECT_THAT(decide(report, Verdict::approve), hasStatus(Status::done));
  EXPECT_THAT(server.last().results(),
              ElementsAre(says("ORD-4711"), isError("at most 90"), "wiped", "ran", isError("95")));
}

TEST_F(Grounded, AValueThatTheUserWasOfferedAndAcceptedMayRun) {
  request.conversation = "c";
  constrain();
  server.script({say("It stops at 90. Shall I set that?")});
  run("Set it to 95.");
  EXPECT_TRUE(lastRuns("Yes.", {enveloped("setTemp", R"({"temp": 90})")}));
}

TEST_F(Grounded, AnAnswerToAQuestionIsAGround) {
  configure("[strategy]\nask_user = true");
  server.script({call("askUser", R"({"question": "Which order?"})")});
  report = run("Cancel my order.");
  server.script({call("cancel", R"({"orderId": "B7"})"), say("ok")});
  decide(report, Verdict::answer, "It is b7.");
  EXPECT_EQ(server.last().results().back(), "ran");
}

TEST_F(Grounded, AConstrainedModelNeedsAReasonForEachValue) {
  constrain();
  struct Case {
    std::string input, arguments;
    bool runs;
  };
  const std::vector<Case> cases{
      {"Book New York.", R"({"city": "New York, NY"})", true},
      {"Book a room.", R"({"city": "Paris"})", false},
      {"Book a room.", R"({"city": ""})", false},
      {"Book Oslo for three nights.", R"({"city": "Oslo", "nights": 3})", true},
      {"Book Oslo from the 4th to the 9th.", R"({"city": "Oslo", "nights": 5})", true},
      {"Book Oslo.", R"({"city": "Oslo", "nights": 7})", false},
      {"Book Oslo for tomorrow.", R"({"city": "Oslo", "date": "2031-04-13"})", true},
      {"Book Oslo.", R"({"city": "Oslo", "date": "2031-04-13"})", false},
      {"Book Oslo, in pounds.", R"({"city": "Oslo", "currency": "GBP"})", true},
      {"Book Oslo, with breakfasts.", R"({"city": "Oslo", "board": "breakfast"})", true},
      {"Book Oslo.", R"({"city": "Oslo", "board": "full"})", false}};
  for (const auto& [input, arguments, runs] : cases) {
    EXPECT_EQ(lastRuns(input, {enveloped("book", arguments)}), runs) << input << arguments;
  }
  EXPECT_TRUE(lastRuns("Thank Ann, from u9.", {enveloped("mail", R"({"to": ["Ann"], "user_id": "u9",
      "subject": "Hello", "body": "Much obliged."})")}));
}

TEST_F(Grounded, AConstrainedModelMayWorkAValueOutButNotSwapOneIn) {
  constrain();
  EXPECT_TRUE(lastRuns("Two degrees more than 70 + 4.", {enveloped("setTemp", R"({"temp": 2})"),
                                                         enveloped("add", R"({"a": 70, "b": 4})"),
                                                         enveloped("setTemp", R"({"temp": 76})")}));
  EXPECT_FALSE(lastRuns("It is 70. Set it to 95.", {enveloped("setTemp", R"({"temp": 95})"),
                                                    enveloped("setTemp", R"({"temp": 70})")}));
  EXPECT_FALSE(
      lastRuns("Set the garage to 70.", {enveloped("setTemp", R"({"temp": 70, "room": "garage"})"),
                                         enveloped("setTemp", R"({"temp": 70})")}));
}

TEST_F(Grounded, TheDefaultDoesNotStandInForAChoiceThatTheUserNamed) {
  constrain();
  const ModelReply no_room = enveloped("setTemp", R"({"temp": 68})");
  EXPECT_FALSE(lastRuns("Set the bedroom to 68.", {no_room}));
  EXPECT_THAT(server.last().lastText(), says(R"("room": "bedroom")"));
  EXPECT_TRUE(lastRuns("Set it to 68.", {no_room}));
  EXPECT_TRUE(lastRuns("Set the living room and the bedroom to 68.", {no_room}));
}

TEST_F(Grounded, ARefusedNumberDoesNotHoldUpACallAboutSomethingElse) {
  constrain();
  EXPECT_TRUE(lastRuns("Set it to 95, and the bedroom to 70.",
                       {enveloped("setTemp", R"({"temp": 95})"),
                        enveloped("setTemp", R"({"temp": 70, "room": "bedroom"})")}));
}

TEST_F(Grounded, AConstrainedModelThatKeepsGuessingIsMadeToExplain) {
  constrain();
  set("limits.corrections=1");
  server.script({enveloped("cancel", R"({"orderId": "1"})"),
                 enveloped("cancel", R"({"orderId": "2"})"), say("Which order?")});
  report = run("Cancel my order.");
  EXPECT_THAT(report, hasStatus(Status::limit));
  EXPECT_EQ(report.answer, "Which order?");
  EXPECT_EQ(findField(server.last().body, "response_format"), nullptr);
}

TEST_F(Grounded, AConstrainedModelsGuessBesideAReadIsWithdrawn) {
  constrain();
  const ModelReply guess = say(R"({"calls": [{"name": "findOrder", "arguments": {"about": "Ada"}},
                                             {"name": "cancel", "arguments": {"orderId": "X-1"}}]})");
  EXPECT_TRUE(
      lastRuns("Cancel Ada's order.", {guess, enveloped("cancel", R"({"orderId": "ORD-4711"})")}));
  EXPECT_THAT(server.request(1).text(), testing::AllOf(says("ORD-4711"), Not(says("X-1"))));
}

}  // namespace
}  // namespace mortise::test
