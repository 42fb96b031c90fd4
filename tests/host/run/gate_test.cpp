#include "probe_run.hpp"

namespace mortise::test {
namespace {

using GateTest = ProbeRun;

TEST_F(GateTest, ABadCallIsRefusedExplainedAndCorrected) {
  const auto results = resultsOf(
      {call("setTemp", R"({"temp": 120, "rom": "living"})"), call("setTemp", R"({"temp": 76})")});
  EXPECT_THAT(results,
              ElementsAre(isError("setTemp was not run", "temp: must be at most 90, got 120",
                                  "did you mean room?", "Call it again as:"),
                          "set"));
  EXPECT_THAT(ran(), ElementsAre(R"(setTemp {"temp":76,"room":"living"})"));
  EXPECT_EQ(report.usage.corrections, 1);
  EXPECT_EQ(report.usage.tool_calls, 1);
}

TEST_F(GateTest, NoKindOfBadCallReachesTheTool) {
  const auto results = resultsOf({calls({{"forcast"},
                                         {std::string(5000, 'x')},
                                         {"add", R"({"a": 1, "b": 2, "a": 3})"},
                                         {"add", R"({"a": 1, "b": 99999999999999999999})"},
                                         {"echo", R"({"text": "cut sh)"},
                                         {"echo", "[]"},
                                         {"add", R"({"a": ")" + std::string(99'999, 'x') + "\"}"},
                                         one_and_two})});
  EXPECT_THAT(results, ElementsAre(isError("Did you mean forecast?"), isError("no such tool"),
                                   isError("repeated"), isError("64 bits"), isError("cut short"),
                                   isError("object"), isError("integer"), "3"));
  EXPECT_THAT(ran(), SizeIs(1));
  EXPECT_EQ(report.usage.corrections, 0) << "one good call makes a good reply";
}

TEST_F(GateTest, ARepairIsMadeAndRecorded) {
  EXPECT_THAT(resultsOf({call("functions.add", "{'a': '1', 'b': 2.0,}")}), ElementsAre("3"));
  EXPECT_THAT(arrayField(entries(report, "intent").at(0), "repairs"), SizeIs(testing::Ge(3)));
}

TEST_F(GateTest, RepairCanBeTurnedOff) {
  set("agent.repair=false");
  EXPECT_THAT(resultsOf({calls({{"add", R"({"a": "1", "b": 2})"}, {"functions.tick"}})}),
              ElementsAre(isError("integer"), isError("no such tool")));
}

TEST_F(GateTest, NeighbouringReadsOverlapAndWritesRunAloneInOrder) {
  const ScriptedCall sleep{"sleep", R"({"ms":300})"};
  const auto results = resultsOf({calls({sleep, sleep, append_pay, append_pay, tick})});
  EXPECT_THAT(results, ElementsAre("slept 300", "slept 300", "appended", "appended", "1"));
  std::string order;
  for (const Json& line : probeLog()) order += findField(line, "tool") ? '(' : ')';
  EXPECT_EQ(order, "(())()()()");
}

TEST_F(GateTest, AResultIsCheckedMendedAndCapped) {
  useFixture("puppet");
  set("limits.tool_output=100B");
  const auto results = resultsOf({calls({{"lie"},
                                         {"latin"},
                                         {"repeat", R"({"text": "字", "times": 1000})"},
                                         {"fail", R"({"message": "Use listAccounts."})"}})});
  EXPECT_THAT(results, ElementsAre(isError("ran", "count", "many"), "caf\uFFFD au lait",
                                   says("字\n[truncated: result r", ", 2.9KiB]"),
                                   isError("ran and failed", "Use listAccounts.")));
}

TEST_F(GateTest, OneResultMayFillAQuarterOfTheContext) {
  set("model.context_tokens=4000");
  EXPECT_THAT(resultOf("repeat", R"({"text": "x", "times": 9000})"), says("the first 4000 of"));
}

TEST_F(GateTest, APassingFailureIsTriedAgainOnlyWhereThatIsSafe) {
  useFixture("puppet");
  EXPECT_EQ(resultOf("flaky"), "2");
  set("tools.flaky.effect=write");
  EXPECT_THAT(errorOf("flaky"), isError("The line is busy."));
}

TEST_F(GateTest, AFatalFailureEndsTheRun) {
  useFixture("services");
  set("limits.tools_offered=30");
  server.script({calls({{"raise", R"({"what": "fatal"})"}, append_pay})});
  report = run();
  EXPECT_THAT(report.error->message, says("services: Give up."));
  EXPECT_TRUE(report.ended());
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(GateTest, ABoundArgumentIsHiddenAndCannotBeOverridden) {
  configure("[tools.add]\nbind = { b = '${context.step}' }");
  request.context["step"] = "10";
  EXPECT_THAT(resultsOf({calls({one_and_two, {"add", R"({"a": 1})"}})}),
              ElementsAre(isError("b: unknown property"), "11"));
  EXPECT_THAT(writeJson(server.last().body.at("tools").at(0)), Not(says("\"b\"")));

  request.context["step"] = "ten";
  EXPECT_THAT([&] { run(); }, failsWith(ErrorKind::usage, "add", "integer", "ten"));
  request.context.clear();
  EXPECT_THAT([&] { run(); }, failsWith(ErrorKind::usage, "--context step=VALUE"));
}

TEST_F(GateTest, AValueFromTheEnvironmentReachesTheToolAndNeverTheStore) {
  ::setenv("MORTISE_TEST_TARGET", "sk-secret-target", 1);
  configure("[tools.wipe]\nbind = { target = '${env.MORTISE_TEST_TARGET}' }");
  EXPECT_THAT(pausedOn({{"wipe"}}).pending.at(0).arguments,
              isJson(R"({"target": "${env.MORTISE_TEST_TARGET}"})"));
  resultsAfter(Verdict::approve);
  EXPECT_THAT(ran(), ElementsAre(R"(wipe {"target":"sk-secret-target"})"));
  for (const char* file : {"store.db", "store.db-wal"}) {
    EXPECT_EQ(readFile(folder.path() / file).find("sk-secret"), std::string::npos);
  }
}

TEST_F(GateTest, WhatIsNotOfferedOrIsDeniedNeverRuns) {
  set("plugins.probe.tools=['add', 'wipe']");
  set("tools.wipe.approval=deny");
  EXPECT_THAT(resultsOf({calls({append_pay, wipe_disk})}),
              ElementsAre(isError("no such tool"), isError("does not allow")));
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(GateTest, ACallWhenNoToolsAreOnOfferIsSentBack) {
  set("strategy.name=direct");
  EXPECT_THAT(resultsOf({calls({append_pay})}), ElementsAre(isError("no tools on offer")));
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(GateTest, ATypedAnswerIsCorrectedWhileToolsStayOnOffer) {
  set("agent.output={ city: string, price: number, /** @default 1 */ nights?: integer }");
  server.script({say(R"({"city": "Oslo"})"), calls({one_and_two}),
                 say("```json\n{\"city\": \"Oslo\", \"price\": 3}\n```")});
  report = run();
  EXPECT_THAT(report.output.value(), isJson(R"({"city": "Oslo", "price": 3, "nights": 1})"));
  EXPECT_THAT(server.request(0).text(), says("price: number"));
  EXPECT_THAT(server.request(1).lastText(), isError("price"));
  EXPECT_EQ(report.usage.corrections, 1);
}

}  // namespace
}  // namespace mortise::test
