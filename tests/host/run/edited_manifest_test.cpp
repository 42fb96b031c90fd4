// What a run is held to when its manifest, or its conversation, has moved on.
#include "probe_run.hpp"

namespace mortise::test {
namespace {

class EditedDuringAPause : public ProbeRun, public testing::WithParamInterface<const char*> {};

TEST_P(EditedDuringAPause, ACallThatIsNoLongerAllowedDoesNotRun) {
  pausedOn({wipe_disk});
  configure(GetParam());
  server.script({say("ok")});
  decide(report, Verdict::approve);
  EXPECT_THAT(server.last().results(), ElementsAre(isError("wipe was not run")));
  EXPECT_THAT(ran(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Edits, EditedDuringAPause,
                         testing::Values("approval = 'deny'", "tools = ['add']",
                                         "[tools.wipe]\napproval = 'deny'",
                                         "[tools.wipe]\nmax_calls = 0",
                                         "[tools.wipe]\nbind = { target = 'tape' }",
                                         "[limits]\ntool_calls = 0"));

using Policy = ProbeRun;

TEST_F(Policy, ALaterCallOfAResumedRunNeedsTheApprovalThatIsAskedForNow) {
  pausedOn({wipe_disk});
  configure("[tools.append]\napproval = 'ask'");
  server.script({calls({append_pay})});
  EXPECT_EQ(decide(report, Verdict::approve).pending.at(0).tool, "append");
}

TEST_F(Policy, AManifestThatIsFaultyNowStopsTheResumeAndLosesNothing) {
  pausedOn({wipe_disk});
  const std::string sound = readFile(folder.path() / "agent.toml");
  configure("[tools.wipe]\napproval = 'denny'");
  EXPECT_THAT([&] { decide(report, Verdict::approve); },
              failsWith(ErrorKind::manifest, "mend it first"));
  folder.write("agent.toml", sound);
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre("wiped"));
}

TEST_F(Policy, ADeniedCallUsesUpNoMaxCalls) {
  configure("[tools.wipe]\nmax_calls = 1");
  pausedOn({wipe_disk});
  server.script({call("wipe", R"({"target":"tape"})"), call("wipe", R"({"target":"drum"})")});
  report = decide(decide(report, Verdict::deny), Verdict::deny);
  EXPECT_EQ(resultsAfter(Verdict::approve).back(), "wiped");
}

TEST_F(Policy, AfterALaterTurnOnlyADecisionThatHasSeenItIsTaken) {
  request.conversation = "c";
  const Report stale = pausedOn({wipe_disk});
  server.script({say("I will leave it.")});
  run("No, forget it.");

  EXPECT_THAT([&] { decide(stale, Verdict::approve); },
              failsWith(ErrorKind::conflict, "No, forget it."));
  EXPECT_THAT([&] { supervisor.resume(stale.run, run::Decision{.verdict = Verdict::approve}); },
              failsWith(ErrorKind::conflict, "has gone on"));
  EXPECT_THAT(mortise({"resume", stale.run}).err,
              says("The user has said since: \"No, forget it.\""));
  report = supervisor.resume(stale.run, std::nullopt);
  EXPECT_THAT(report.pending.at(0).later_turns, ElementsAre("No, forget it."));
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre("wiped"));
}

TEST_F(Policy, ATurnThatIsResumedDoesNotRepeatALaterTurnsWriteUnasked) {
  request.conversation = "c";
  set("model.retries=0");
  server.script({refuse(503, "Busy."), calls({append_pay}), say("Paid."), calls({append_pay})});
  const Report failed = run("Pay.");
  run("Please pay.");
  EXPECT_THAT(supervisor.resume(failed.run, std::nullopt).pending.at(0).reason,
              says("another turn"));
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(Policy, TheScopeIsBoundAndAnEscapedPlaceholderStaysText) {
  configure(
      "[tools.append]\nbind = { line = '${scope} ${$}{scope} ${$}{context.a} ${$}${context.b}' }");
  request = {.scope = "ann", .context = {{"b", "${scope}"}}};
  resultsOf({call("append")});
  EXPECT_THAT(ran(), ElementsAre(R"(append {"line":"ann ${scope} ${context.a} $${scope}"})"));
}

TEST_F(Policy, AnUnknownPlaceholderInABoundValueIsAFault) {
  configure("[tools.append]\nbind = { line = '${tenant}' }");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "${tenant} means nothing here"));
}

TEST_F(Policy, EachScopeHasItsOwnValueOfAVariable) {
  folder.write("own/plugin.toml", R"(plugin = { name = "own", version = "1.0.0" }
    tool = [{ signature = "type whose = () => string;", effect = "read", command = ["printenv", "TENANT"] }])");
  configure("[plugins.own]\npath = 'own'\nenv = { TENANT = 'of ${scope}' }");
  for (const std::string scope : {"ann", "bob", "ann"}) {
    request.scope = scope;
    EXPECT_EQ(resultOf("whose"), "of " + scope);
  }
}

TEST_F(Policy, ACostLimitNeedsThePriceOfAnInnerAgentsModel) {
  folder.write("inner.toml",
               "agent.description = 'Helps.'\nmodel = { url = 'http://127.0.0.1:1', name = 'm' }");
  configure("[plugins.inner]\nagent = 'inner.toml'\n[limits]\ncost = 1");
  set("model.price={ input = 1, output = 1 }");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "inner.toml:2"));
}

}  // namespace
}  // namespace mortise::test
