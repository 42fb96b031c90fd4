// What came of a call, as data for a strategy and as words for a model.
#include "probe_run.hpp"

namespace mortise::test {
namespace {

class CallOutcomes : public ProbeRun {
 protected:
  /// Makes the agent a workflow that passes the result of `first_step` to `append`.
  void passOn(std::string_view first_step) {
    configure(fmt::format(R"([strategy]
name = "workflow"
steps = [{{ id = "a", {} }},
         {{ id = "b", needs = ["a"], tool = "append", arguments = {{ line = "${{a}}" }} }}])",
                          first_step));
  }
};

TEST_F(CallOutcomes, AWorkflowGetsTheWholeOfAResultThatIsCutForAModel) {
  passOn(R"(tool = "repeat", arguments = { text = "ab", times = 1000 })");
  set("limits.tool_output=1KiB");
  set("tools.append.approval=ask");
  report = run();
  restart();
  EXPECT_THAT(decide(report, Verdict::approve), hasStatus(Status::done));
  EXPECT_THAT(ran().back(), testing::EndsWith(R"(abab"})"));
  EXPECT_EQ(ran().back().size(), 2000 + std::string_view(R"(append {"line":""})").size());
}

TEST_F(CallOutcomes, AWorkflowStepFailsIfItsResultIsTooLargeToKeep) {
  passOn(R"(tool = "repeat", arguments = { text = "0123456789", times = 1700000 })");
  EXPECT_THAT(run(), hasStatus(Status::failed));
  EXPECT_THAT(ran(), ElementsAre(says("repeat")));
}

TEST_F(CallOutcomes, AWorkflowGetsAValueWithoutTheNoteOfAnEdit) {
  passOn(R"(tool = "wipe", arguments = { target = "disk" })");
  decide(run(), Verdict::edit, R"({"target": "cache"})");
  EXPECT_EQ(ran().back(), R"(append {"line":"wiped"})");
}

TEST_F(CallOutcomes, AnErrorStaysShortWithTheNoteOfAnEdit) {
  configure("[tools.fail]\napproval = 'ask'");
  pausedOn({{"fail", R"({"message": "No."})"}});
  const std::string edit = writeJson(JsonObject{{"message", std::string(3000, 'x')}});
  EXPECT_THAT(resultsAfter(Verdict::edit, edit), ElementsAre(isError("changed the arguments")));
}

TEST_F(CallOutcomes, AWriteThatMayHaveRunIsNeverToldAsNotRun) {
  useFixture("puppet");
  configure("[limits]\ntools_offered = 30\n[tools.block]\neffect = 'write'\ntimeout = '50ms'");
  pausedOn({{"block", R"({"ms": 600000})"}});
  server.script({say("ok")});
  report = decide(report, Verdict::approve);  // the first try still blocks the plugin
  EXPECT_THAT(server.last().results(),
              ElementsAre(testing::AllOf(isError("unknown"), Not(says("was not run")))));
  EXPECT_TRUE(flagField(entries(report, "result").at(0), "unknown"));
}

}  // namespace
}  // namespace mortise::test
