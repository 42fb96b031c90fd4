#include "plugins/strategies/strategy_fixture.hpp"

namespace mortise::test {
namespace {

using run::Verdict;
using store::Status;
using testing::ElementsAre;
using testing::Not;

class SubAgent : public StrategyFixture {
 public:
  /// Writes NAME.toml, whose model is called NAME. `agent` has more keys of [agent].
  void writeAgent(const std::string& name, std::string_view tables = {},
                  std::string_view agent = {}) {
    folder.write(name + ".toml", fmt::format(R"([agent]
description = "Helps."
instructions = "You are {0}."
{1}
[model]
url = "{2}"
name = "{0}"
[plugins.probe]
path = '{3}'
config = {{ log = '{4}' }}
{5})",
                                             name, agent, server.url(),
                                             (buildDir() / "tests/plugins/probe").string(),
                                             (folder.path() / "probe.log").string(), tables));
  }

  void useInner(std::string_view tables = {}, std::string_view agent = {}) {
    writeAgent("inner", tables, agent);
    configure("[plugins.helper]\nagent = 'inner.toml'");
  }

  static ModelReply delegate(std::string tool = "helper") {
    return call(std::move(tool), R"({"task": "Do it."})");
  }
};

TEST_F(SubAgent, HasItsOwnModelInstructionsToolsAndOutput) {
  useInner("", "output = '{ sum: integer }'");
  server.script({delegate(), call("add", R"({"a": 1, "b": 2})"), say("Three."),
                 say(R"({"sum": 3})"), say("ok")});
  const run::Report report = run("SECRET");

  EXPECT_THAT(server.request(0).tools(), ElementsAre("helper"));
  EXPECT_THAT(writeJson(server.request(0).body), says("Helps."));
  EXPECT_EQ(textField(server.request(1).body, "model"), "inner");
  EXPECT_THAT(sent(1), testing::AllOf(says("You are inner.", "Do it."), Not(says("SECRET"))));
  EXPECT_THAT(server.last().results(), ElementsAre(R"({"sum":3})"));
  EXPECT_EQ(report.usage.model_calls, 5);
  EXPECT_EQ(report.usage.tool_calls, 2);
  expectReplays(report);
}

TEST_F(SubAgent, PausesTwoDeepAndResumesFromTheStoredManifests) {
  writeAgent("deepest", "[tools.wipe]\nmax_calls = 1");
  useInner("tools = ['tick']\n[plugins.deep]\nagent = 'deepest.toml'");
  server.script({delegate(), call("tick"), delegate("deep"), call("wipe", R"({"target": "all"})")});
  const run::Report paused = run();
  EXPECT_EQ(paused.pending.at(0).kind, run::PendingKind::approval);
  expectReplays(paused);

  std::filesystem::remove(folder.path() / "inner.toml");
  writeAgent("deepest", "");
  EXPECT_THAT([&] { decideLater(paused, Verdict::edit, R"({"target": 7})"); },
              failsWith(ErrorKind::usage, "target"));
  server.script(
      {call("wipe", R"({"target": "more"})"), say("Wiped."), say("It is wiped."), say("ok")});
  const run::Report report = decideLater(paused, Verdict::edit, R"({"target": "tmp"})");
  EXPECT_EQ(report.answer, "ok");
  EXPECT_THAT(ran(), ElementsAre("tick {}", R"(wipe {"target":"tmp"})"));
  expectReplays(report);
}

TEST_F(SubAgent, AgentsThatOnlyReadRunTogetherAndEachMayAsk) {
  useInner("tools = ['tick']\n[strategy]\nask_user = true");
  server.script({calls({{"helper", R"({"task": "One."})"}, {"helper", R"({"task": "Two."})"}})});
  server.repeat(2, call("askUser", R"({"question": "Which?"})"));
  run::Report report = run();
  ASSERT_EQ(report.pending.size(), 2);
  server.script({say("First."), say("Second."), say("ok")});
  report = decideLater(decideLater(report, Verdict::answer, "a"), Verdict::answer, "b");
  EXPECT_THAT(server.last().results(), ElementsAre("First.", "Second."));
  expectReplays(report);
}

TEST_F(SubAgent, IsNoUnknownOutcomeAfterAnOutage) {
  useInner();
  server.script({delegate(), call("append", R"({"line": "x"})")});
  server.repeat(4, refuse(503, "Busy."));
  const run::Report failed = run();
  ASSERT_EQ(failed.error.value().kind, ErrorKind::outage);
  restart();
  server.script({say("Added."), say("ok")});
  EXPECT_EQ(supervisor.resume(failed.run, std::nullopt).answer, "ok");
  EXPECT_EQ(ran().size(), 1);
}

TEST_F(SubAgent, ItsFailureIsAnErrorForTheModel) {
  useInner();
  server.script({delegate(), refuse(400, "Unknown model."), say("It failed.")});
  const run::Report report = run();
  EXPECT_THAT(server.last().results(), ElementsAre(says("Error: helper", "Unknown model.")));
  expectReplays(report);
}

TEST_F(SubAgent, SharesTheCallersStepsAndLeavesItTheLastRequest) {
  useInner("[limits]\nsteps = 100");
  set("limits.steps=2");
  server.script({delegate(), call("echo", R"({"text": "FOUND"})"), say("Partly.")});
  const run::Report report = run();
  EXPECT_THAT(report, hasStatus(Status::limit));
  EXPECT_EQ(textField(server.last().body, "model"), "main");
  EXPECT_THAT(server.last().results(), ElementsAre(says("limits.steps", "FOUND")));
  expectReplays(report);
}

TEST_F(SubAgent, PassesTheGateAndKeepsItsCountsAndItsCallsApart) {
  useInner("[tools.tick]\nmax_calls = 1");
  configure("approval = 'ask'\n[tools.tick]\nmax_calls = 1");
  useProbe();
  request.conversation = "chat";
  server.script({call("tick"), delegate(), call("tick"), call("echo", R"({"text": "INSIDE"})"),
                 say("Ticked."), say("ok"), say("Again.")});
  const run::Report paused = run();
  EXPECT_EQ(paused.pending.at(0).tool, "helper");
  decideLater(paused, Verdict::approve);
  EXPECT_THAT(ran(), ElementsAre("tick {}", "tick {}", says("echo")));
  run();
  EXPECT_THAT(server.last().text(), testing::AllOf(says("Ticked."), Not(says("INSIDE"))));
}

TEST_F(SubAgent, FaultsAreFoundAtLoad) {
  useInner("[plugins.back]\nagent = 'agent.toml'");
  EXPECT_THAT(faults(), says("inner.toml:12:", "cycle", "helper/back"));
  writeAgent("inner", "[limits]\nstepz = 1\n[plugins.lost]\nagent = 'missing.toml'\nconfig = {}");
  EXPECT_THAT(faults(), says("inner.toml:12:", "steps?", "missing.toml", "does not go with"));
  writeAgent("inner", "", "instructionz = ''");
  EXPECT_THAT(faults(), says("instructions?"));

  const auto chain = [&](int length, int width) {
    for (int depth = 1; depth <= length; ++depth) {
      std::string tables = "tools = []";
      for (int branch = 0; depth < length && branch < width; ++branch) {
        tables += fmt::format("\n[plugins.p{}]\nagent = 'inner{}.toml'", branch, depth + 1);
      }
      writeAgent(depth == 1 ? "inner" : fmt::format("inner{}", depth), tables);
    }
    restart();
    return faults();
  };
  EXPECT_EQ(chain(4, 1), "it loads");
  EXPECT_THAT(chain(5, 1), says("more than 4 deep"));
  EXPECT_THAT(chain(4, 10), says("at most 64 agents"));
}

}  // namespace
}  // namespace mortise::test
