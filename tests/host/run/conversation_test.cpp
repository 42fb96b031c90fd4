#include "probe_run.hpp"

namespace mortise::test {
namespace {

class ConversationTest : public ProbeRun {
 protected:
  ConversationTest() { request.conversation = "c"; }

  std::string heardAfter(std::string input) {
    server.script({say("Noted.")});
    EXPECT_THAT(run(std::move(input)), hasStatus(Status::done));
    return server.last().text();
  }
};

TEST_F(ConversationTest, ItIsRememberedOnlyWithinItsScopeAndName) {
  heardAfter("I am Ada.");
  EXPECT_THAT(heardAfter("Who am I?"), says("I am Ada.", "Noted."));
  request.scope = "another";
  EXPECT_THAT(heardAfter("Who am I?"), Not(says("Ada")));
  request = {.conversation = "d"};
  EXPECT_THAT(heardAfter("Who am I?"), Not(says("Ada")));
}

TEST_F(ConversationTest, AfterAFailedOrPausedTurnTheModelKnowsWhatRan) {
  server.script({calls({append_pay}), refuse(400, "no")});
  EXPECT_THAT(run("Pay."), hasStatus(Status::failed));
  pausedOn({wipe_disk});
  heardAfter("Well?");
  EXPECT_THAT(server.last().results(), ElementsAre("appended", isError("wipe was not run")));
}

TEST_F(ConversationTest, AResumedTurnDoesNotSeeTheTurnsThatCameAfterIt) {
  heardAfter("Before.");
  pausedOn({wipe_disk});
  heardAfter("After.");
  report = supervisor.resume(report.run, std::nullopt);
  resultsAfter(Verdict::approve);
  EXPECT_THAT(server.last().text(), testing::AllOf(says("Before."), Not(says("After."))));
}

TEST_F(ConversationTest, AnEarlierTurnKeepsItsImages) {
  useFixture("services");
  set("limits.tools_offered=30");
  resultsOf({call("picture")});
  heardAfter("What was in it?");
  EXPECT_THAT(server.last().http.body, says("data:image/png;base64,iQA="));
}

TEST_F(ConversationTest, AForgottenTurnIsGone) {
  heardAfter("My passport is X998.");
  supervisor.store().forget({.id = supervisor.store().list({}, 1).at(0).id});
  EXPECT_THAT(heardAfter("Well?"), Not(says("X998")));
}

}  // namespace
}  // namespace mortise::test
