// Stopping, reloading, crashing, and a store that goes away.
#include <csignal>
#include <future>

#include "served.hpp"

namespace mortise::test {
namespace {

using store::Status;
using testing::SizeIs;
using ServiceLife = Served;

TEST_F(ServiceLife, SigtermLetsAWaitingCallerHaveItsAnswer) {
  server.script({call("append", R"({"line": "pay", "ms": 300})"), say("Paid.")});
  spawn();
  auto answer = std::async([&] { return post("/v1/runs", go); });
  ASSERT_TRUE(eventually([&] { return !ran().empty(); }));
  process->signal(SIGTERM);
  EXPECT_EQ(answer.get()["answer"], "Paid.");
  EXPECT_EQ(process->finish().status, 0);
}

TEST_F(ServiceLife, ARunThatOutlastsTheDrainIsPickedUpByTheNextService) {
  server.script({silence(), say("At last.")});
  spawn({"--drain", "50ms"});
  auto waiting = std::async([&] { return post("/v1/runs", go); });
  ASSERT_TRUE(server.awaitRequests(1));
  process->signal(SIGTERM);
  const Answer answer = waiting.get();
  EXPECT_THAT(answer, isError(503, "stopping"));
  EXPECT_EQ(process->finish().status, 0);
  serve();
  EXPECT_TRUE(reaches("/v1/runs/" + answer["run"], "done"));
  EXPECT_THAT(supervisor.replay(answer["run"]), hasStatus(Status::done));
}

TEST_F(ServiceLife, SighupTakesSoundManifestsAndKeepsTheOldOnesOtherwise) {
  server.script({call("wipe", R"({"target": "disk"})"), say("Wiped.")});
  spawn();
  const std::string paused = begin();
  configure("[tools.wipe]\napproval = 'deny'");
  process->signal(SIGHUP);
  ASSERT_TRUE(eventually([&] { return get("/v1/agents").text.find("deny") != std::string::npos; }));
  configure("aproval = 1");
  process->signal(SIGHUP);
  ASSERT_TRUE(eventually(
      [&] { return get("/metrics").text.find("reload_successful 0") != std::string::npos; }));
  EXPECT_THAT(get("/v1/agents").text, says("deny"));
  EXPECT_EQ(post(paused + "/resume", R"({"approve": true})")["answer"], "Wiped.");
  process->signal(SIGINT);
  EXPECT_THAT(process->finish().err, says("not reloaded", "agent.toml:", "aproval"));
}

TEST_F(ServiceLife, AWriteCutOffByACrashWaitsForAPerson) {
  server.script({call("append", R"({"line": "pay", "ms": 60000})")});
  spawn();
  const std::string path = begin(go_on_alone);
  ASSERT_TRUE(eventually([&] { return !ran().empty(); }));
  process.reset();
  serve();
  ASSERT_TRUE(reaches(path, "paused"));
  EXPECT_THAT(get(path)["pending"], says("unknown_outcome"));
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(ServiceLife, ARunThatAPersonInterruptedIsLeftToThem) {
  std::stop_source interrupter;
  interrupter.request_stop();
  controls.interrupt = interrupter.get_token();
  const std::string theirs = run().run;
  request.served = true;
  const std::string ours = run().run;
  server.script({say("Picked up."), say("Asked for.")});
  ASSERT_TRUE(reaches("/v1/runs/" + ours, "done"));
  EXPECT_EQ(get("/v1/runs/" + theirs + "/events").events().back().name, "report");
  EXPECT_EQ(post("/v1/runs/" + theirs + "/resume", "")["answer"], "Asked for.");
}

TEST_F(ServiceLife, ARunThatKillsItsHostIsFailedAndItsNeighbourIsNot) {
  set("plugins.probe.isolation=none");
  std::atomic<bool> released = false;
  server.allowUnusedReplies();
  server.repeat(20, byMarker({{"Go.", heldUntil(released, say("Spared."))},
                              {"Die.", call("crash", R"({"how": "exit"})")}}));
  spawn();
  const std::string neighbour = post("/v1/runs", go_on_alone)["run"];
  const Descriptor killer = connect(
      "POST /v1/runs HTTP/1.1\r\nContent-Length: 31\r\n\r\n"
      R"({"agent":"test","input":"Die."})");
  process->finish();
  for (int deaths = 1; deaths < 5; ++deaths) {
    released = deaths > 2;  // until then, it is under way whenever the host dies
    startMortise({"serve", "AGENT", "--listen", "127.0.0.1:0"}).finish();
  }
  spawn();
  EXPECT_TRUE(reaches("/v1/runs/" + supervisor.store().list({}, 1).at(0).id, "failed"));
  EXPECT_TRUE(reaches("/v1/runs/" + neighbour, "done"));
  EXPECT_THAT(ran(), SizeIs(5));
}

TEST_F(ServiceLife, WhileTheStoreIsAwayAllIs503AndNothingIsLost) {
  std::atomic<bool> released = false;
  server.script({heldUntil(released, say("Lost.")), say("Kept.")});
  serve();
  auto waiting = std::async([&] { return post("/v1/runs", go); });
  ASSERT_TRUE(server.awaitRequests(1));
  faults.away = true;
  released = true;
  const Answer answer = waiting.get();
  for (const Answer& refused : {answer, get("/healthz"), get("/v1/runs"), post("/v1/runs", go)}) {
    EXPECT_THAT(refused, isError(503, "store"));
    EXPECT_THAT(refused.text, testing::Not(says("db.internal")));
  }
  EXPECT_THAT(get("/metrics").text, says("mortise_store_up 0"));
  faults.away = false;
  EXPECT_TRUE(reaches("/v1/runs/" + answer["run"], "done"));
}

ModelReply afterSetting(std::atomic<bool>& flag, ModelReply reply) {
  return [&flag, reply = std::move(reply)](const ModelRequest& request, HttpResponder& out) {
    flag = true;
    reply(request, out);
  };
}

TEST_F(ServiceLife, ARunThatOneFailedWriteStoppedIsPickedUpToo) {
  server.script({afterSetting(faults.fail_append, say("Lost.")), say("Kept.")});
  const Answer answer = post("/v1/runs", go);
  EXPECT_THAT(answer, isError(503));
  EXPECT_TRUE(reaches("/v1/runs/" + answer["run"], "done"));
}

TEST_F(ServiceLife, TheCallerOfARunWhoseClaimWasLostStillGetsItsOutcome) {
  server.script({afterSetting(faults.lose_claim, say("Fenced.")), say("From the new owner.")});
  EXPECT_EQ(post("/v1/runs", go)["answer"], "From the new owner.");
}

TEST_F(ServiceLife, OldRunsAreDeletedUnlessTheyWait) {
  server.script({call("wipe", R"({"target": "disk"})"), say("Done.")});
  settings.keep = Duration(1);
  const std::string paused = begin();
  const std::string done = begin();
  EXPECT_TRUE(eventually([&] { return get(done).status == 404; }));
  EXPECT_EQ(get(paused)["status"], "paused");
}

}  // namespace
}  // namespace mortise::test
