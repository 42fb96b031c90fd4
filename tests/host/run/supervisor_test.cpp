// What happens between runs: their order, their cancelling, and the agents that they share.
#include <csignal>
#include <future>

#include "probe_run.hpp"

namespace mortise::test {
namespace {

using namespace std::chrono_literals;

class Supervision : public ProbeRun {
 protected:
  std::future<Report> runInBackground(const std::string& input) {
    run::Request own = request;
    own.input = input;
    return std::async(std::launch::async,
                      [this, own, loaded = agent()] { return supervisor.start(loaded, own); });
  }

  bool storeHas(std::size_t runs) {
    return eventually([&] { return supervisor.store().list({}, 10).size() == runs; });
  }

  /// Gives `held` once `release` has been called.
  ModelReply onRelease(ModelReply held) {
    return [this, held = std::move(held)](const ModelRequest& asked, HttpResponder& out) {
      eventually([&] { return released_.load(); });
      held(asked, out);
    };
  }
  void release() { released_ = true; }

 private:
  std::atomic<bool> released_ = false;
};

TEST_F(Supervision, PluginsHearThatAPausedRunWasCancelled) {
  useFixture("services");
  set("limits.tools_offered=30");
  server.script({call("whereabouts")});
  pausedOn({wipe_disk});
  const store::NoteSpace space{"", "services"};
  const std::string erased_when_told = report.run + " cancelled";
  supervisor.store().setNote(space, erased_when_told, "1");
  restart();
  EXPECT_THAT(supervisor.cancel(report.run), hasStatus(Status::cancelled));
  EXPECT_FALSE(supervisor.store().note(space, erased_when_told));
}

TEST_F(Supervision, TheSecondOfTwoTurnsAtOnceSeesTheFirst) {
  request.conversation = "c";
  server.script({onRelease(say("First answer.")), say("Second answer.")});
  auto first = runInBackground("One.");
  ASSERT_TRUE(server.awaitRequests(1));
  auto second = runInBackground("Two.");
  ASSERT_TRUE(storeHas(2));
  release();
  EXPECT_EQ(first.get().answer, "First answer.");
  EXPECT_EQ(second.get().answer, "Second answer.");
  EXPECT_THAT(server.last().text(), says("One.", "First answer.", "Two."));
}

TEST_F(Supervision, ATurnThatWaitsForAnotherCanBeCancelled) {
  request.conversation = "c";
  server.script({onRelease(say("First answer."))});
  auto first = runInBackground("One.");
  ASSERT_TRUE(server.awaitRequests(1));
  auto second = runInBackground("Two.");
  ASSERT_TRUE(storeHas(2));
  supervisor.cancel(supervisor.store().list({}, 1).at(0).id);
  EXPECT_THAT(second.get(), hasStatus(Status::cancelled));
  release();
  EXPECT_THAT(first.get(), hasStatus(Status::done));
}

TEST_F(Supervision, AListenerMayWaitForATurnOfItsOwnConversation) {
  request.conversation = "c";
  server.script({say("Outer."), say("Inner.")});
  controls.observer = [&](const run::Event& event) {
    if (event.as<journal::Reply>()) report = supervisor.start(agent(), request);
  };
  EXPECT_EQ(run().answer, "Outer.");
  EXPECT_EQ(report.answer, "Inner.");
}

TEST_F(Supervision, ARunOfAnEditedManifestUsesThePluginsThatDidNotChange) {
  pausedOn({wipe_disk});
  set("agent.instructions=Second edition.");
  EXPECT_THAT(resultsOf({calls({tick})}), ElementsAre("1"));
  const std::string paused = supervisor.store().list({.status = Status::paused}, 1).at(0).id;
  server.script({calls({tick}), say("ok")});
  supervisor.resume(paused, run::Decision{.verdict = Verdict::approve});
  EXPECT_THAT(server.last().results(), ElementsAre("wiped", "2"));
}

TEST_F(Supervision, APluginThatIsSlowToStartHoldsUpNoOtherRun) {
  folder.write("server.sh", fmt::format(R"(while [ -e hold ]; do touch held; sleep 0.01; done
                                           exec '{}' exit)",
                                        (sourceDir() / "tests/host/mcp/old_server.sh").string()));
  configure("[plugins.peer]\ncommand = ['sh', 'server.sh', 'first']");
  const Report paused = pausedOn({wipe_disk});
  set("plugins.peer.command=['sh', 'server.sh', 'second']");
  agent();

  folder.write("hold", "");
  server.repeat(2, say("ok"));
  auto resumed = std::async(std::launch::async, [&] { return decide(paused, Verdict::approve); });
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder.path() / "held"); }));
  auto other = runInBackground("Go.");
  EXPECT_EQ(other.wait_for(10s), std::future_status::ready);
  std::filesystem::remove(folder.path() / "hold");
  EXPECT_THAT(resumed.get(), hasStatus(Status::done));
}

TEST_F(Supervision, ATurnWaitsForOneInAnotherProcessAndThenSeesIt) {
  request.conversation = "c";
  server.script({onRelease(say("First answer.")), say("Second answer.")});
  Program first = startMortise({"run", "AGENT", "One.", "--conversation=c"});
  ASSERT_TRUE(server.awaitRequests(1));
  auto second = runInBackground("Two.");
  ASSERT_TRUE(storeHas(2));
  release();

  EXPECT_EQ(second.get().answer, "Second answer.");
  EXPECT_THAT(server.last().text(), says("First answer."));
  EXPECT_THAT(supervisor.store().notes({"", "(turns)"}, "", 10, 1000), IsEmpty());
}

TEST_F(Supervision, ATurnGoesOnWhenTheHostOfTheOneBeforeItDies) {
  request.conversation = "c";
  server.script({silence(), say("Second answer.")});
  Program first = startMortise({"run", "AGENT", "One.", "--conversation=c"});
  ASSERT_TRUE(server.awaitRequests(1));
  auto second = runInBackground("Two.");
  ASSERT_TRUE(storeHas(2));
  first.signal(SIGKILL);
  EXPECT_EQ(second.get().answer, "Second answer.");
}

}  // namespace
}  // namespace mortise::test
