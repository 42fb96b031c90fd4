// `after`, patterns of tools, `bind` on an instance, and [approval].
#include "policy_fixture.hpp"

namespace mortise::test {
namespace {

using Rules = PolicyFixture;

TEST_F(Rules, AToolIsRefusedUntilAllThatComeFirstHaveSucceeded) {
  configure("[tools.append]\nafter = ['tick', 'add']");
  request.conversation = "c";
  EXPECT_THAT(
      resultsOf({calls({tick, append_pay}), call("add", "{}"), calls({append_pay})}),
      ElementsAre("1", isError("tick and add"), isError("invalid"), isError("add must succeed")));
  resultsOf({calls({one_and_two})});
  EXPECT_EQ(resultsOf({calls({append_pay})}).back(), "appended");
  request.conversation = "another";
  EXPECT_THAT(resultsOf({calls({append_pay})}), ElementsAre(isError("tick and add")));
}

TEST_F(Rules, WhatCameFirstIsRememberedThroughAPause) {
  configure("[tools.append]\nafter = ['tick']");
  attempt({tick, wipe_disk});
  restart();
  server.script({calls({append_pay}), say("ok")});
  decide(report, Verdict::approve);
  EXPECT_EQ(server.last().results().back(), "appended");
}

TEST_F(Rules, TheMoreExactTableWinsKeyByKey) {
  configure(R"([tools.add]
    approval = "allow"
    [tools."ap*"]
    approval = "ask"
    [tools."a*"]
    approval = "deny"
    max_calls = 1)");
  EXPECT_THAT(resultsOf({calls({one_and_two}), calls({one_and_two})}),
              ElementsAre("3", isError("max_calls")));
  EXPECT_THAT(attempt({append_pay}), hasStatus(Status::paused));
}

TEST_F(Rules, AnInstanceBindsEachToolThatHasTheParameter) {
  configure(
      "bind = { text = '${scope}' }\n[tools.repeat]\nbind = { times = 2 }\n[tools.print]\nbind = { "
      "text = 'own' }");
  request.scope = "ann";
  EXPECT_EQ(resultOf("echo"), "ann");
  EXPECT_EQ(resultOf("repeat"), "annann");
  EXPECT_THAT(errorOf("echo", R"({"text":"bob"})"), says("invalid"));
  EXPECT_EQ(agent()->allTools().find("print")->bind.at("text"), "own");
}

TEST_F(Rules, ApprovalByEffectYieldsToAnInstanceAndATool) {
  configure("[approval]\nwrite = 'deny'\ndangerous = 'allow'\n[tools.setTemp]\napproval = 'allow'");
  EXPECT_THAT(resultsOf({calls({append_pay, wipe_disk, {"setTemp", R"({"temp":60})"}})}),
              ElementsAre(isError("does not allow"), "wiped", "set"));
  set("plugins.probe.approval=ask");
  EXPECT_THAT(attempt({append_pay}), hasStatus(Status::paused));
}

TEST_F(Rules, APatternThatIsAddedDuringAPauseHolds) {
  attempt({wipe_disk});
  configure("[tools.'w*']\napproval = 'deny'");
  server.script({say("ok")});
  decide(report, Verdict::approve);
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(Rules, OneThatCouldNeverHoldIsAFault) {
  configure(R"(bind = { txet = "x" }
    [tools."zz*"]
    [tools."a*"]
    grounded = ["lien"]
    [tools.tick]
    after = ["latin", "ecko"]
    [tools.latin]
    after = ["tick"]
    [tools.wipe]
    quota = { sum = "target", max = 1, per = "1d" })");
  EXPECT_THAT([&] { agent(); },
              failsWith(ErrorKind::manifest, "parameter txet", "no tool zz*", "parameter lien",
                        "no tool ecko", "comes after itself", "not always a number"));
}

using Expiry = PolicyFixture;

TEST_F(Expiry, ReachesTheCallsOfAnInnerAgent) {
  addHelper("");
  set("approval.expires=1h");
  server.script({askHelper(), calls({wipe_disk})});
  EXPECT_NE(run().pending.at(0).expires, "");
}

}  // namespace
}  // namespace mortise::test
