// Nothing partial is passed off as whole, and nothing that may have happened as a plain failure.
#include "probe_run.hpp"

namespace mortise::test {
namespace {

using Whole = ProbeRun;

TEST_F(Whole, AnEmptyReplyIsAskedForAgainUpToTheLimit) {
  server.script({calls({append_pay}), say(" \n"), say("Paid.")});
  EXPECT_EQ(run().answer, "Paid.");
  EXPECT_THAT(ran(), SizeIs(1));
  server.repeat(4, say(""));
  EXPECT_THAT(run(), hasStatus(Status::limit));
}

TEST_F(Whole, AnAnswerThatWasCutIsGivenButIsNotDone) {
  request.conversation = "c";
  server.script({reply({.text = "Take two, unless", .finish = "length"}), say("ok")});
  report = run();
  EXPECT_THAT(report, hasStatus(Status::limit));
  EXPECT_EQ(report.finish_reason, run::FinishReason::length);
  EXPECT_EQ(report.answer, "Take two, unless");
  EXPECT_THAT(supervisor.replay(report.run), hasStatus(Status::limit));
  run();
  EXPECT_THAT(server.last().text(), says("stopped before its end"));
}

TEST_F(Whole, NoOtherWordForABlockOrACutGivesDone) {
  for (const char* finish : {"SPII", "content_policy_violation", "blocked", "max_output"}) {
    server.script({reply({.text = "Take two, unless", .finish = finish})});
    EXPECT_NE(run().status, Status::done) << finish;
  }
}

TEST_F(Whole, ATypedAnswerThatIsAlwaysCutEndsWithThatReason) {
  set("agent.output='{ name: string }'");
  server.repeat(4, reply({.text = R"({"name": "Ke)", .finish = "length"}));
  EXPECT_EQ(run().finish_reason, run::FinishReason::length);
}

TEST_F(Whole, ABlockOrAnEmptyAccountEndsTheRunThoughItsStrategyWouldGoOn) {
  configure("[strategy]\nname = 'reflect'");
  for (const ModelReply& block :
       {reply({.finish = "content_filter"}), refuse(400, "Flagged.", "cyber_policy"),
        refuse(429, "Insufficient balance.")}) {
    server.script({say("A draft."), block});
    report = run();
    EXPECT_THAT(report, hasStatus(Status::failed));
    EXPECT_TRUE(report.ended());
  }
}

TEST_F(Whole, AJsonSchemaServesAsTheOutput) {
  set(R"(agent.output='{"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}')");
  server.script({say("{}"), say(R"({"n": 1})")});
  EXPECT_EQ(run().output, parseJson(R"({"n": 1})"));
}

class Shop : public ProbeRun {
 protected:
  Shop() {
    folder.write("shop/plugin.toml", fmt::format(R"(plugin = {{ name = "shop", version = "1.0.0" }}
      [[tool]]
      signature = "type refund = () => {{ id: string, by?: {{ name: string }} }};"
      effect = "write"
      http = {{ url = "{}", method = "POST" }})",
                                                 shop.url()));
    configure("[plugins.shop]\npath = 'shop'");
  }

  std::atomic<int> status = 200;
  std::string body;
  HttpServer shop{
      [this](const HttpRequest& /*sent*/, HttpResponder& out) { out.answerJson(body, status); }};
};

TEST_F(Shop, AWriteThatTheServerMayHaveMadeWaitsForAPerson) {
  for (const int given : {500, 502, 504, 303}) {
    status = given;
    EXPECT_EQ(pausedOn({{"refund"}}).pending.at(0).kind, run::PendingKind::unknown_outcome)
        << given;
  }
  EXPECT_THAT(shop.requests(), SizeIs(4));
  status = 429;
  EXPECT_THAT(resultsOf({call("refund")}), ElementsAre(isError("429")));
}

TEST_F(Shop, AnIdempotentWriteThatOnlyGetsServerErrorsIsNotToldAsFailed) {
  set("tools.refund.idempotent=true");
  status = 502;
  EXPECT_THAT(resultsOf({call("refund")}), ElementsAre(says("unknown", "502")));
  EXPECT_THAT(shop.requests(), SizeIs(3));
}

TEST_F(Shop, AResultWithFurtherPropertiesIsASuccess) {
  body = R"({"id":"R","at":1,"by":{"name":"Ann","age":3}})";
  EXPECT_THAT(resultsOf({call("refund")}), ElementsAre(body));
}

TEST_F(Shop, AWriteWhoseResultDoesNotFitIsNotToldAsAFailure) {
  body = R"({"id":7})";
  EXPECT_THAT(resultsOf({call("refund")}),
              ElementsAre(testing::AllOf(testing::StartsWith(body), says("It was done"))));
}

TEST_F(Shop, APluginThatFailsAfterAServersErrorLeavesAnUnknownOutcome) {
  useFixture("services");
  set("limits.tools_offered=30");
  status = 502;
  EXPECT_EQ(pausedOn({{"fetch", writeJson(JsonObject{{"url", shop.url()}})}}).pending.at(0).kind,
            run::PendingKind::unknown_outcome);
}

}  // namespace
}  // namespace mortise::test
