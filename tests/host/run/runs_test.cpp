#include <future>

#include "probe_run.hpp"

namespace mortise::test {
namespace {

class RunnerTest : public ProbeRun {
 protected:
  /// Interrupts a run once the probe has started `made`.
  void interruptIn(const ScriptedCall& made) {
    std::stop_source interrupter;
    controls.interrupt = interrupter.get_token();
    server.script({calls({made})});
    auto running = std::async(std::launch::async, [&] { return run(); });
    EXPECT_TRUE(eventually([&] { return !ran().empty(); }));
    interrupter.request_stop();
    report = running.get();
    controls = {};
    EXPECT_THAT(report, hasStatus(Status::interrupted));
  }

  Report resume() { return supervisor.resume(report.run, std::nullopt); }
};

TEST_F(RunnerTest, AnInterruptedIdempotentCallRunsAgainWithTheSameKey) {
  interruptIn({"setTemp", R"({"temp": 70, "ms": 1000})"});
  server.script({calls({tick}), say("ok")});
  EXPECT_THAT(resume(), hasStatus(Status::done));
  std::vector<std::string> keys;
  for (const Json& line : probeLog()) {
    if (findField(line, "key")) keys.emplace_back(textField(line, "key"));
  }
  ASSERT_THAT(keys, SizeIs(3));
  EXPECT_EQ(keys[0], keys[1]);
  EXPECT_NE(keys[1], keys[2]);
}

TEST_F(RunnerTest, AnInterruptedWriteIsNeverRepeatedUnasked) {
  interruptIn({"append", R"({"line": "pay", "ms": 600000})"});
  report = resume();
  EXPECT_EQ(report.pending.at(0).kind, run::PendingKind::unknown_outcome);
  EXPECT_THAT(resume(), hasStatus(Status::paused));
  EXPECT_THAT(resultsAfter(Verdict::deny, "It bounced."), ElementsAre(isError("It bounced.")));
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(RunnerTest, AnOutageIsTriedAgainOnResumeAndALastingFaultIsFinal) {
  set("model.retries=0");
  server.script({calls({append_pay}), refuse(503, "busy"), refuse(401, "bad key")});
  report = run();
  EXPECT_EQ(report.error.value().kind, ErrorKind::outage);
  report = resume();
  EXPECT_EQ(report.error.value().kind, ErrorKind::model);
  EXPECT_THAT(report.error->message, says("401", "bad key"));
  EXPECT_THAT([&] { resume(); }, failsWith(ErrorKind::conflict, "already ended"));
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(RunnerTest, ARunKeepsItsManifestAndItsContext) {
  set("agent.instructions=Serve ${context.user} on ${today}.");
  request.context["user"] = "${today}";
  pausedOn({wipe_disk});
  std::filesystem::remove(folder.path() / "agent.toml");
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre("wiped"));
  EXPECT_THAT(server.last().text(), testing::ContainsRegex(R"(Serve \$\{today\} on 2[0-9-]{9}\.)"));
}

TEST_F(RunnerTest, AResumeSendsWhatAnUnbrokenRunWouldHave) {
  const std::vector steps{reply({.text = "Let me see.", .calls = {{"add", "{'a': 1"}, tick}}),
                          calls({wipe_disk})};
  const auto history = [&] {
    std::string text = server.last().text();
    for (const std::string& role : server.last().roles()) text += role;
    return text;
  };
  server.script(steps);
  report = run();
  resultsAfter(Verdict::approve);
  const std::string resumed = history();
  set("tools.wipe.approval=allow");
  resultsOf(steps);
  EXPECT_EQ(history(), resumed);
}

TEST_F(RunnerTest, ALiveRunHasOneOwnerAndCanBeCancelled) {
  server.script({silence()});
  auto running = std::async(std::launch::async, [&] { return run(); });
  ASSERT_TRUE(server.awaitRequests(1));
  report.run = supervisor.store().list({}, 1).at(0).id;
  EXPECT_THAT([&] { resume(); }, failsWith(ErrorKind::conflict, "being worked on"));
  EXPECT_THAT(supervisor.cancel(report.run), hasStatus(Status::cancelled));
  EXPECT_THAT(running.get(), hasStatus(Status::cancelled));
}

TEST_F(RunnerTest, ACancelledRunCannotBeApproved) {
  EXPECT_EQ(supervisor.cancel(pausedOn({wipe_disk}).run).usage.model_calls, 1);
  EXPECT_THAT([&] { decide(report, Verdict::approve); },
              failsWith(ErrorKind::conflict, "cancelled"));
  EXPECT_THAT([&] { supervisor.cancel("nothing"); }, failsWith(ErrorKind::not_found, "nothing"));
}

TEST_F(RunnerTest, AReplayCallsNothingAndSaysWhereAStrategyDiverges) {
  resultsOf({call("add", "{}"), calls({append_pay})});
  EXPECT_EQ(toJson(supervisor.replay(report.run, {"agent.instructions=Reworded."})),
            toJson(report));
  EXPECT_THAT(supervisor.replay(report.run, {"strategy.name=direct"}).error.value().message,
              says("diverges", "at 1.0", "`call`"));
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(RunnerTest, AReplayOfAnUnfinishedRunStopsWhereItDid) {
  pausedOn({tick, wipe_disk});
  EXPECT_EQ(toJson(supervisor.replay(report.run)), toJson(report));
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(RunnerTest, TheJournalGrowsOnlyByWhatAStepAdded) {
  std::vector<ModelReply> steps;
  steps.reserve(8);
  for (int step = 1; step <= 8; ++step)
    steps.push_back(call("echo", fmt::format(R"({{"text":"page {}"}})", step)));
  resultsOf(steps);
  const auto stored = supervisor.store().entries(report.run);
  const auto mentions = std::ranges::count_if(stored, [](const store::Entry& entry) {
    return entry.body.find("page 1") != std::string::npos;
  });
  EXPECT_EQ(mentions, 3) << "the reply, the intent and the result";
}

TEST_F(RunnerTest, ARequestThatMakesNoSenseStartsNoRun) {
  EXPECT_THAT([&] { run(" \n"); }, failsWith(ErrorKind::usage, "empty"));
  EXPECT_THAT([&] { run(std::string(17 * mebibyte, 'x')); }, failsWith(ErrorKind::usage, "16MiB"));
  EXPECT_THAT(supervisor.store().list({}, 1), IsEmpty());
}

}  // namespace
}  // namespace mortise::test
