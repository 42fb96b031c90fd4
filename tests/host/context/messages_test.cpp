#include <fmt/format.h>
#include <gmock/gmock.h>

#include "../run/probe_run.hpp"

namespace mortise::test {
namespace {

class Messages : public ProbeRun {
 protected:
  Messages() { request.id = "the-run"; }

  /// The message comes while the model writes `reply`.
  ModelReply interrupted(const std::string& text, const ModelReply& reply) {
    return [=, this](const ModelRequest& asked, HttpResponder& responder) {
      EXPECT_EQ(supervisor.post("the-run", text), Status::running);
      reply(asked, responder);
    };
  }

  /// It comes just after the run's first entry of this kind is stored.
  template <typename Kind>
  void sendAfterFirst(const std::string& text) {
    controls.observer = [this, text, sent = false](const run::Event& event) mutable {
      if (event.as<Kind>() && !std::exchange(sent, true)) supervisor.post("the-run", text);
    };
  }
};

TEST_F(Messages, WithdrawTheCallsOfAReplyThatHasNotHeardThem) {
  set("limits.corrections=0");
  const auto results = resultsOf({interrupted("Pay Bo instead.", calls({append_pay, wipe_disk})),
                                  call("append", R"({"line": "Bo"})")});
  EXPECT_THAT(results,
              ElementsAre(isError("sent a message"), isError("sent a message"), "appended"));
  EXPECT_EQ(server.request(1).lastText(), "Pay Bo instead.");
  EXPECT_THAT(ran(), ElementsAre(R"(append {"line":"Bo"})"));
  EXPECT_EQ(supervisor.replay(report.run).status, Status::done);
}

TEST_F(Messages, StopAWriteEvenAfterTheRunsLastLook) {
  sendAfterFirst<journal::Result>("Stop.");
  EXPECT_THAT(resultsOf({calls({one_and_two, append_pay})}),
              ElementsAre("3", isError("sent a message")));
}

TEST_F(Messages, OneThatComesWithTheAnswerGetsANewAnswerWithTools) {
  server.script({interrupted("And add.", say("First.")), calls({one_and_two}), say("Second.")});
  EXPECT_EQ(run().answer, "Second.");
  EXPECT_EQ(supervisor.replay("the-run").answer, "Second.");
}

TEST_F(Messages, OneThatComesAsTheRunEndsIsNotLost) {
  sendAfterFirst<journal::Reply>("And add.");
  server.script({say("First."), calls({one_and_two}), say("Second.")});
  EXPECT_EQ(run().answer, "Second.");
  EXPECT_THAT(server.request(1).text(), says("First.", "And add."));
  EXPECT_THAT([&] { supervisor.post("the-run", "Late."); },
              failsWith(ErrorKind::conflict, "ended"));
}

TEST_F(Messages, OneThatComesAsTheRunPausesWithdrawsTheCall) {
  sendAfterFirst<journal::Wait>("Leave the disk.");
  EXPECT_THAT(resultsOf({calls({wipe_disk})}), ElementsAre(isError("sent a message")));
}

TEST_F(Messages, OneToAPausedRunOutranksALaterApproval) {
  pausedOn({wipe_disk});
  EXPECT_EQ(supervisor.post(report.run, "Leave the disk."), Status::paused);
  EXPECT_THAT(resultsAfter(Verdict::approve), ElementsAre(isError("sent a message")));
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(Messages, GroundAValueAndJoinTheNextTurn) {
  set("tools.append.grounded=['line']");
  request.conversation = "c";
  EXPECT_EQ(resultsOf({interrupted("Use acct-99.", calls({tick})),
                       call("append", R"({"line": "acct-99"})")})
                .back(),
            "appended");
  request.id = "next";
  resultsOf({});
  EXPECT_THAT(server.last().text(), says("Use acct-99."));
}

TEST_F(Messages, PassThePoliciesBeforeTheyAreStored) {
  configure("[plugins.mask]");
  resultsOf({interrupted("My card is 4111 1111 1111 1111.", calls({tick}))});
  EXPECT_THAT(server.last().lastText(), testing::AllOf(says("My card"), Not(says("4111 1111"))));
  EXPECT_THAT(supervisor.store().posts("the-run", 0), ElementsAre(Not(says("4111 1111"))));
}

TEST_F(Messages, AWorkflowGoesOnAndThenTheModelAnswers) {
  configure(R"([strategy]
               name = "workflow"
               steps = [{ id = "a", tool = "tick" }, { id = "b", needs = ["a"], tool = "append", arguments = { line = "pay" } }])");
  sendAfterFirst<journal::Result>("In French, please.");
  server.script({say("Ajouté.")});
  EXPECT_EQ(run().answer, "Ajouté.");
  EXPECT_THAT(ran(), SizeIs(2));
  EXPECT_THAT(server.last().text(), says("appended", "In French"));
  EXPECT_EQ(supervisor.replay("the-run").answer, "Ajouté.");
}

TEST_F(Messages, StopAProgramThatWouldCatchTheRefusal) {
  set("strategy.name=code");
  sendAfterFirst<journal::Result>("Stop.");
  const auto results = resultsOf({call(
      "runCode",
      R"({"code": "for (let n = 0; ; ++n) await functions.append({line: 'n' + n}).catch(() => {});"})")});
  EXPECT_THAT(results, ElementsAre(isError("sent a message", R"(append({"line":"n0"}) ran)")));
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(Messages, NeedATextOfBoundedSize) {
  pausedOn({wipe_disk});
  for (const std::string& text : {std::string(" \n"), std::string(70'000, 'x')}) {
    EXPECT_THAT([&] { supervisor.post("the-run", text); },
                failsWith(ErrorKind::usage, "at most 64KiB"));
  }
}

TEST_F(Messages, StopAWorkflowsCallsWhoseArgumentsAModelChose) {
  configure(R"([strategy]
               name = "workflow"
               steps = [{ id = "a", task = "List." }, { id = "b", needs = ["a"], each = "${a}", tool = "append", arguments = { line = "${item}" } }])");
  sendAfterFirst<journal::Result>("Stop.");
  server.script({say(R"(["one", "two", "three"])")});
  EXPECT_THAT(run().error.value().message, says("at item 2", "sent a message"));
  EXPECT_THAT(ran(), SizeIs(1));
}

TEST_F(Messages, ARunThatCouldNotAnswerOneIsNotDone) {
  configure("[strategy]\nname = 'workflow'\nsteps = [{ id = 'a', tool = 'tick' }]");
  sendAfterFirst<journal::Result>("In French, please.");
  server.script({refuse(400, "No.")});
  EXPECT_THAT(run(), hasStatus(Status::failed));
}

}  // namespace
}  // namespace mortise::test
