// One scope, plugin or outage does not harm the rest.
#include <csignal>

#include "serve/http/http.hpp"
#include "serve/request_places.hpp"
#include "serve/routes/chat_match.hpp"
#include "served.hpp"
#include "support/matchers.hpp"

namespace mortise::test {
namespace {

class Neighbours : public Served {
 protected:
  Answer startIn(const char* scope, const char* input, bool wait = false) {
    return post("/v1/runs",
                writeJson(JsonObject{
                    {"agent", "test"}, {"input", input}, {"scope", scope}, {"wait", wait}}));
  }
};

TEST_F(Neighbours, AScopeCannotTakeEveryPlaceForRuns) {
  settings.max_runs = 10;
  server.allowUnusedReplies();
  server.repeat(20, byMarker({{"Flood.", silence()}, {"Go.", say("Served.")}}));
  for (int run = 0; run < 8; ++run) ASSERT_EQ(startIn("a", "Flood.").status, 202);
  EXPECT_THAT(startIn("a", "Flood."), isError(429, "its share"));
  EXPECT_EQ(startIn("b", "Go.", true)["answer"], "Served.");
}

TEST(RequestPlaces, AScopeGetsFourFifthsAndGivesThemBack) {
  serve::RequestPlaces places(80);  // of which 10 are kept back
  std::vector<std::shared_ptr<void>> held(56);
  for (auto& place : held) place = places.take("a");
  EXPECT_THROW(std::ignore = places.take("a"), serve::HttpError);
  EXPECT_NO_THROW(std::ignore = places.take("b"));
  held.pop_back();
  EXPECT_NO_THROW(std::ignore = places.take("a"));
}

TEST_F(Neighbours, ASilentConnectionGivesWayToARequest) {
  serve::HttpServer small("127.0.0.1:0", {.connections = 2, .patience = std::chrono::minutes(5)});
  small.start([](serve::Exchange& exchange) { exchange.answer(200, "text/plain", "here"); });
  url = small.url();
  const Descriptor oldest = connect("");
  const Descriptor slow = connect("GET / HT");
  EXPECT_EQ(net::send({.url = url}, {}).body, "here");
  EXPECT_EQ(readToEnd(oldest), "");
}

TEST_F(Neighbours, ACrashIsCountedAndSparesAnotherScopesWrite) {
  server.script({call("append", R"({"line": "pay", "ms": 1500})"),
                 call("crash", R"({"how": "abort"})"), say("ok"), say("ok")});
  spawn();
  const std::string paying = "/v1/runs/" + startIn("a", "Pay.")["run"];
  ASSERT_TRUE(eventually([&] { return !ran().empty(); }));
  EXPECT_EQ(startIn("b", "Crash.", true)["status"], "done");
  EXPECT_TRUE(reaches(paying, "done"));
  EXPECT_EQ(get("/healthz")["worker_crashes"], "1");
  EXPECT_THAT(get("/metrics").text, says(R"(worker_crashes_total{plugin="probe"} 1)"));
}

TEST_F(Neighbours, AScopeThatWasOnlySlowIsNotPutWithOneThatCrashes) {
  set("plugins.probe.workers=2");
  set("tools.sleep.timeout=100ms");
  const ModelReply crash = call("crash", R"({"how": "abort"})");
  server.script({crash, say("ok"), call("sleep", R"({"ms": 60000})"), say("ok"),
                 call("append", R"({"line": "pay", "ms": 1500})"), crash, say("ok"), say("ok")});
  spawn();
  startIn("bad", "Crash.", true);
  startIn("slow", "Sleep.", true);
  const std::string paying = "/v1/runs/" + startIn("slow", "Pay.")["run"];
  ASSERT_TRUE(eventually([&] { return ran().back().starts_with("append"); }));
  startIn("bad", "Crash.", true);
  EXPECT_TRUE(reaches(paying, "done"));
}

TEST_F(Neighbours, CleanRestartsCountAgainstNoRun) {
  constexpr std::size_t restarts = 10;
  server.repeat(restarts, silence());
  server.script({say("At last.")});
  const std::string path = begin(go_on_alone);
  for (std::size_t tries = 1; tries <= restarts; ++tries) {
    ASSERT_TRUE(server.awaitRequests(tries));
    serve();
  }
  EXPECT_TRUE(reaches(path, "done"));
}

TEST_F(Neighbours, OnlyARunThatNobodyWaitsForOutlastsAnOutageAndOnlyForSoLong) {
  set("model.retries=0");
  const ModelReply down = refuse(503, "Down.");
  server.script({down, down, say("Back.")});
  EXPECT_EQ(post("/v1/runs", go)["status"], "failed");
  EXPECT_TRUE(reaches(begin(go_on_alone), "done"));

  settings.outage_patience = Duration(1);
  serve();
  server.script({down, down});
  EXPECT_TRUE(reaches(begin(go_on_alone), "failed"));
}

TEST_F(Neighbours, ChatsThatBeganAlikeAreToldApartByTheirAnswers) {
  set("strategy={ name = 'workflow', steps = [{ id = 'order', ask = 'Which?' }, { id = 'sure', "
      "needs = ['order'], ask = 'Sure?' }] }");
  const auto send = [&](JsonArray& chat, const char* text) {
    chat.push_back(JsonObject{{"role", "user"}, {"content", text}});
    const Answer answer =
        post("/v1/chat/completions", writeJson(JsonObject{{"model", "test"}, {"messages", chat}}));
    chat.push_back(field(arrayField(answer.json, "choices").at(0), "message"));
    return toText(field(field(answer.json, "mortise"), "run"));
  };
  JsonArray ann;
  JsonArray bob;
  const std::string anns = send(ann, "Refund.");
  send(ann, "Order 1.");
  const std::string bobs = send(bob, "Refund.");
  send(bob, "Order 2.");
  EXPECT_EQ(send(ann, "Yes."), anns);
  EXPECT_EQ(send(bob, "No."), bobs);

  ann.clear();
  bob.clear();
  const std::array alike{send(ann, "Refund."), send(bob, "Refund.")};
  EXPECT_THAT(alike, testing::Not(testing::Contains(send(ann, "Order 1."))));
}

TEST(ChatMatch, ForgivesWhatClientsDoButNotAnotherChat) {
  const std::string question =
      "Which room do you mean?\n\n- the **living room**\n- the **bedroom**";
  const run::PastTurn asked{"At 19:30, warm up the rooms of booking 1234", question};
  const auto match = [&](const char* system, const std::vector<std::string>& said) {
    JsonArray messages{JsonObject{{"role", "system"}, {"content", system}}};
    for (const std::string& text : said) {
      messages.push_back(
          JsonObject{{"role", messages.size() % 2 == 1 ? "user" : "assistant"}, {"content", text}});
    }
    messages.push_back(JsonObject{{"role", "user"}, {"content", "The bedroom."}});
    return serve::goesOnFrom(serve::Dialogue(messages),
                             {{"It is 9:10. Guest 7.\n\nHello.", "Hi."}, asked});
  };
  const char* const system = "It is 9:10. Guest 7.";
  EXPECT_TRUE(match(system, {"Hello.", "Hi.", asked.input, question}));
  EXPECT_TRUE(match("It is 9:12. Guest 7.", {"Hello.", "Hi.", asked.input, question}));
  EXPECT_TRUE(match(system, {asked.input, "Which room do you mean? the living..."}));
  EXPECT_FALSE(match("It is 9:10. Guest 8.", {asked.input, question}));
  EXPECT_FALSE(match(system, {"At 20:30, warm up the rooms of booking 1234", question}));
  EXPECT_FALSE(match(system, {"At 19:30, warm up the rooms of booking 12", question}));
  EXPECT_FALSE(match(system, {"Howdy.", "Hi.", asked.input, question}));
  EXPECT_FALSE(match(system, {asked.input, "Which"}));
}

}  // namespace
}  // namespace mortise::test
