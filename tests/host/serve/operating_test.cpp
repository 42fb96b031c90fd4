// Webhooks, expiry, deciding several calls, searching, and erasing a scope.
#include <mortise/base64.hpp>

#include "serve/webhook.hpp"
#include "served.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

class Operating : public Served {
 protected:
  static ModelReply wipes(std::initializer_list<const char*> targets) {
    std::vector<ScriptedCall> made;
    for (const char* target : targets)
      made.push_back({"wipe", writeJson(JsonObject{{"target", target}})});
    return calls(made);
  }

  std::string pendingId(const std::string& path, std::size_t index) {
    const Answer run = get(path);
    return std::string(textField(arrayField(run.json, "pending").at(index), "id"));
  }

  std::vector<std::string> inputsAt(const std::string& path) {
    const Answer list = get(path);
    std::vector<std::string> inputs;
    for (const Json& run : arrayField(list.json, "runs"))
      inputs.emplace_back(textField(run, "input"));
    return inputs;
  }
};

// The expected value is from `openssl dgst -sha256 -hmac key -binary | base64`.
TEST(WebhookSignature, IsAnHmacOfTheIdTheTimeAndTheBody) {
  EXPECT_EQ(serve::webhookSignature("key", "msg_1", 1700000000, "{}"),
            "v1,XaXLFEFQ69Q4+demDWPEv5ydXczDW2mM5crCUEFcFBA=");
}

TEST_F(Operating, AWebhookIsSentUntilItIsTakenEvenByTheNextService) {
  const std::string key(30, 'k');
  std::atomic<int> status = 500;
  HttpServer receiver([&](const HttpRequest&, HttpResponder& out) { out.answer(status, ""); });
  settings.webhook = receiver.url("/hook");
  EXPECT_THAT([&] { serve(); }, failsWith(ErrorKind::usage, "MORTISE_WEBHOOK_SECRET"));
  setenv("MORTISE_WEBHOOK_SECRET", ("whsec_" + encodeBase64(key)).c_str(), 1);
  server.script({wipes({"disk"})});
  const std::string path = begin();
  ASSERT_TRUE(receiver.awaitRequests(1));
  service.reset();
  const std::size_t refused = receiver.requests().size();
  status = 204;
  serve();
  ASSERT_TRUE(receiver.awaitRequests(refused + 1));
  const HttpRequest again = receiver.requests().back();
  EXPECT_EQ(again.header("webhook-id"), receiver.requests().front().header("webhook-id"));
  EXPECT_EQ(again.header("webhook-signature"),
            serve::webhookSignature(key, again.header("webhook-id"),
                                    std::stoll(again.header("webhook-timestamp")), again.body));
  EXPECT_THAT(again.body,
              testing::AllOf(says("run.paused", "approval"), testing::Not(says("disk"))));

  mortise({"cancel", get(path)["run"]});
  ASSERT_TRUE(receiver.awaitRequests(refused + 2));
  EXPECT_THAT(receiver.requests().back().body, says("run.ended", "cancelled"));
  unsetenv("MORTISE_WEBHOOK_SECRET");
}

TEST_F(Operating, AnApprovalExpiresIntoADenialByItself) {
  set("approval.expires=50ms");
  server.script({wipes({"disk"}), say("Too late.")});
  const Answer paused = post("/v1/runs", go);
  EXPECT_THAT(paused["pending"], says("expires"));
  ASSERT_TRUE(reaches("/v1/runs/" + paused["run"], "done"));
  EXPECT_THAT(server.last().results(), testing::ElementsAre(says("nobody approved it in time")));
  EXPECT_THAT(ran(), testing::IsEmpty());
}

TEST_F(Operating, AnExpiredCallCannotBeApprovedWhereNoServiceHasDeniedIt) {
  set("approval.expires=1h");
  set("tools.wipe.approval_expires=1ms");
  server.script({wipes({"disk"}), say("Too late.")});
  const run::Report paused = run();
  ASSERT_TRUE(eventually([&] { return run::hasExpired(paused.pending.at(0)); }));
  EXPECT_THAT([&] { decide(paused, run::Verdict::approve); },
              failsWith(ErrorKind::conflict, "expired"));
  EXPECT_EQ(supervisor.resume(paused.run, std::nullopt).answer, "Too late.");
  EXPECT_THAT(ran(), testing::IsEmpty());
}

TEST_F(Operating, SeveralDecisionsAreTakenAllOrNone) {
  server.script({wipes({"a", "b", "c"}), say("Done.")});
  const std::string path = begin();
  const auto send = [&, a = pendingId(path, 0), b = pendingId(path, 1)](const std::string& third) {
    const JsonArray decisions{JsonObject{{"id", a}, {"approve", true}},
                              JsonObject{{"id", b}, {"deny", "No."}},
                              JsonObject{{"id", third}, {"edit", JsonObject{{"target", "d"}}}}};
    return post(path + "/resume", writeJson(JsonObject{{"decisions", decisions}}));
  };
  EXPECT_THAT(send(pendingId(path, 0)), isError(409, "not waiting"));
  EXPECT_THAT(ran(), testing::IsEmpty());
  EXPECT_EQ(send(pendingId(path, 2))["answer"], "Done.");
  EXPECT_THAT(ran(), testing::ElementsAre(says(R"("a")"), says(R"("d")")));
  EXPECT_THAT(get("/metrics").text, says(R"(verdict="approve"} 1)", R"(verdict="deny"} 1)"));
}

TEST_F(Operating, ACancelRecordsWhoItWas) {
  server.script({wipes({"disk"}), silence()});
  EXPECT_EQ(post(begin() + "/cancel", "")["cancelled_by"], "local");
  const std::string running = begin(go_on_alone);
  ASSERT_TRUE(server.awaitRequests(2));
  EXPECT_EQ(supervisor.cancel(get(running)["run"], "ann").cancelled_by, "ann");
  EXPECT_EQ(get(running)["cancelled_by"], "ann");
}

TEST_F(Operating, AListIsPagedFromEitherEndAndSearchedForPartsOfWords) {
  using testing::ElementsAre;
  server.script({say("ok"), wipes({R"(Order-4471, 27" wide)"}), say("ok")});
  for (const char* input : {"Für Jörg.", "Refund.", "Hello."}) {
    begin(writeJson(JsonObject{{"agent", "test"}, {"input", input}}));
  }
  const std::string first = "/v1/runs?order=oldest&limit=2";
  EXPECT_THAT(inputsAt(first), ElementsAre("Für Jörg.", "Refund."));
  EXPECT_THAT(inputsAt(first + "&cursor=" + get(first)["next"]), ElementsAre("Hello."));
  EXPECT_THAT(inputsAt("/v1/runs?q=J%C3%96R"), ElementsAre("Für Jörg."));
  EXPECT_THAT(inputsAt("/v1/runs?q=der-447"), ElementsAre("Refund."));
  EXPECT_THAT(inputsAt("/v1/runs?q=27%22+w"), ElementsAre("Refund."));
  EXPECT_THAT(inputsAt("/v1/runs?waiting_for=approval"), ElementsAre("Refund."));
}

TEST_F(Operating, ErasingAScopeStopsItsRunsAndSparesOthers) {
  server.script({say("ok"), say("ok"), silence()});
  const std::string kept = begin(R"({"agent": "test", "input": "Go.", "scope": "b"})");
  begin(R"({"agent": "test", "input": "Go.", "scope": "a/1"})");
  begin(R"({"agent": "test", "input": "Go.", "scope": "a/1", "wait": false})");
  ASSERT_TRUE(server.awaitRequests(3));
  supervisor.store().setNote({"a/1", "memory"}, "name", "Ann");
  EXPECT_THAT(ask("DELETE", "/v1/scopes/a%2F1", "").json,
              isJson(R"({"scope": "a/1", "runs": 2, "notes": 1})"));
  EXPECT_THAT(inputsAt("/v1/runs"), testing::SizeIs(1));
  EXPECT_EQ(get(kept).status, 200);
}

}  // namespace
}  // namespace mortise::test
