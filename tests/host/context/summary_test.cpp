#include <fmt/format.h>
#include <gmock/gmock.h>

#include <mortise/text.hpp>

#include "../run/probe_run.hpp"
#include "run/forgetting.hpp"
#include "support/forwarding_store.hpp"

namespace mortise::test {
namespace {

class Summaries : public ProbeRun {
 protected:
  Summaries() {
    for (const char* setting :
         {"model.context_tokens=2000", "limits.steps=200", "limits.tool_calls=200",
          "plugins.probe.tools=['append', 'echo', 'wipe']"})
      set(setting);
    server.summarise([](const ModelRequest& asked, HttpResponder& responder) {
      say(fmt::format("Summary number {}.", asked.number + 1))(asked, responder);
    });
  }

  void takeNotes(int count) {
    while (count-- > 0) {
      server.script({call(
          "echo", writeJson(JsonObject{{"text", fmt::format("note {}: {:100}", ++notes_, '.')}}))});
    }
  }

  std::string latestSummary() {
    return fmt::format("Summary number {}.", server.summaries().size());
  }

 private:
  int notes_ = 0;
};

TEST_F(Summaries, EachDroppedStepIsSummarisedOnceWithTheSummaryBefore) {
  takeNotes(60);
  resultsOf({});
  const std::vector<ModelRequest> asked = server.summaries();
  ASSERT_THAT(asked, SizeIs(testing::Gt(1)));
  EXPECT_THAT(asked[1].text(), says("Summary number 1.", "Go."));
  EXPECT_THAT(server.last().text(), says(latestSummary(), "r0"));
  for (int note = 1; note <= 60; ++note) {
    const auto has = [&](const ModelRequest& each) {
      return each.text().find(fmt::format("note {}:", note)) != std::string::npos;
    };
    const bool is_shown =
        join(server.last().results(), "").find(fmt::format("note {}:", note)) != std::string::npos;
    EXPECT_EQ(std::ranges::count_if(asked, has), is_shown ? 0 : 1) << note;
  }
  EXPECT_EQ(report.usage.model_calls, 61);
  EXPECT_EQ(report.usage.output_tokens, 10 * (61 + std::ssize(asked)));
}

TEST_F(Summaries, WritesAndDecisionsStayListedAndAResumeAsksForNoneAgain) {
  server.script({calls({append_pay})});
  takeNotes(40);
  pausedOn({wipe_disk});
  const std::size_t before = server.summaries().size();
  restart();
  takeNotes(40);
  resultsAfter(Verdict::deny, "Keep the disk.");
  EXPECT_THAT(server.last().text(), says(R"(append({"line":"pay"}) ran)",
                                         R"(was not run; a person denied it: "Keep the disk.")"));
  EXPECT_THAT(server.summaries().at(before).text(),
              says(fmt::format("Summary number {}.", before)));
  EXPECT_THAT(entries(report, "summary"), SizeIs(server.summaries().size()));
  EXPECT_EQ(supervisor.replay(report.run).status, Status::done);
}

TEST_F(Summaries, IfTheModelFailsTheStepsGoWithAMarkAndTheHostsList) {
  server.summarise(refuse(400, "No summaries here."));
  server.script({calls({append_pay})});
  takeNotes(50);
  resultsOf({});
  EXPECT_THAT(server.last().text(), says("were removed to fit", R"(append({"line":"pay"}) ran)"));
  EXPECT_THAT(textField(entries(report, "summary").at(0), "error"), says("No summaries here."));
}

TEST_F(Summaries, TheRoleSummaryWritesThemAndALongOneStillFits) {
  ModelServer cheap;
  cheap.summarise(say(std::string(50'000, 'z')));
  configure(fmt::format("[models.summary]\nurl = '{}'\nname = 'cheap'", cheap.url()));
  takeNotes(60);
  resultsOf({});
  EXPECT_THAT(server.summaries(), IsEmpty());
  EXPECT_THAT(server.last().text(), says("zzzz"));
  for (std::size_t number = 0; number < server.count(); ++number)
    EXPECT_LE(server.request(number).tokens(), 2000);
}

TEST_F(Summaries, ALaterTurnGoesOnFromTheSummaryOfAnEarlierOne) {
  request.conversation = "long";
  server.script({calls({append_pay})});
  for (int turn = 1; turn <= 40; ++turn) {
    server.script({say("ok")});
    run(fmt::format("turn {}: {:400}", turn, '.'));
  }
  const auto has_first = [](const ModelRequest& each) {
    return each.text().find("User: turn 1:") != std::string::npos;
  };
  EXPECT_EQ(std::ranges::count_if(server.summaries(), has_first), 1);
  EXPECT_THAT(server.summaries(), SizeIs(testing::Lt(15)));
  EXPECT_THAT(server.last().text(),
              says(latestSummary(), R"(append({"line":"pay"}) ran)", "turn 39:"));
}

TEST_F(Summaries, AStrategyThatCallsWithForksHasTheListToo) {
  set("strategy.name=react");
  set("strategy.checkpoints=false");
  server.script({calls({append_pay})});
  takeNotes(50);
  resultsOf({});
  EXPECT_THAT(server.last().text(), says(R"(append({"line":"pay"}) ran)", "readResult gives"));
}

TEST_F(Summaries, ADroppedAttachmentKeepsItsHandleAndAForgottenTurnLeavesTheSummary) {
  request.conversation = "long";
  request.attachments = {{.name = "a.txt", .contents = "The code is 4711."}};
  std::vector<std::string> runs;
  while (runs.size() < 2 || server.summaries().empty()) {
    server.script({say("ok")});
    runs.push_back(run(std::string(900, 'x')).run);
    request.attachments.clear();
  }
  EXPECT_THAT(resultsOf({call("readResult", R"({"id": "r1"})")}).back(), says("4711"));
  const std::string summary = latestSummary();
  EXPECT_THAT(server.last().text(), says(summary, "a.txt, which is result r1"));
  supervisor.forget({.id = runs.front()});
  resultsOf({});
  EXPECT_THAT(server.last().text(), Not(says(summary)));
}

TEST_F(Summaries, TheAnswerToAStrategysOwnQuestionStaysListed) {
  set("strategy={ name = 'react', format = 'text', shots = 0, checkpoints = false }");
  server.script({say("Action: askUser[Which school?]")});
  report = run();
  for (int note = 0; note < 60; ++note)
    server.script({say(fmt::format("Action: echo[note {}: {:.<100}]", note, '.'))});
  server.script({say("Action: Finish[ok]")});
  EXPECT_EQ(decide(report, Verdict::answer, "Northgate").answer, "ok");
  EXPECT_THAT(server.last().text(), says("Which school?", R"(the user answered "Northgate")"));
}

/// A conversation whose first turn has been summarised by later ones.
class ForgottenTurn : public Summaries {
 protected:
  ForgottenTurn() {
    request.conversation = "long";
    server.summarise([](const ModelRequest& asked, HttpResponder& responder) {
      const bool knows = asked.text().find("4711") != std::string::npos;
      say(knows ? "The code is 4711." : "Nothing much.")(asked, responder);
    });
    server.script({call("append", R"({"line":"4711"})")});
    first = turn();
    while (server.summaries().size() < 2) turn();
  }

  std::string turn() {
    server.script({say("ok")});
    return run(std::string(900, 'x')).run;
  }

  /// Of all the journals.
  std::string stored() {
    std::string all;
    for (const store::RunRecord& each : supervisor.store().list({}, 1000)) {
      for (const store::Entry& entry : supervisor.store().entries(each.id)) all += entry.body;
    }
    return all;
  }

  std::string first;
};

TEST_F(ForgottenTurn, LeavesTheJournalsOfLaterTurnsWhichStillReplay) {
  const std::string last = turn();
  EXPECT_THAT(stored(), says("The code is 4711."));
  supervisor.forget({.id = first});
  EXPECT_EQ(stored().find("4711"), std::string::npos);
  EXPECT_EQ(supervisor.replay(last).status, Status::done);
}

/// Lets something happen just before the runs are deleted.
class StoreWithDelay : public store::ForwardingStore {
 public:
  StoreWithDelay(store::Store& inner, std::function<void()> meanwhile)
      : inner_(inner), meanwhile_(std::move(meanwhile)) {}

  store::Forgotten forget(const store::RunFilter& filter, const std::stop_token& hurry) override {
    if (meanwhile_) std::exchange(meanwhile_, nullptr)();
    return inner_.forget(filter, hurry);
  }

 private:
  store::Store& real() const override { return inner_; }

  store::Store& inner_;
  std::function<void()> meanwhile_;
};

TEST_F(ForgottenTurn, LeavesATurnThatBeganWhileItWasBeingForgotten) {
  StoreWithDelay delayed(supervisor.store(), [&] {
    turn();
    EXPECT_THAT(stored(), says("The code is 4711."));
  });
  EXPECT_EQ(run::forgetRuns(delayed, {.id = first}).runs, 1U);
  EXPECT_EQ(stored().find("4711"), std::string::npos);
}

TEST_F(ForgottenTurn, StaysForTheNextTryIfThereIsNoTimeForTheLaterTurns) {
  std::stop_source hurry;
  hurry.request_stop();
  EXPECT_EQ(run::forgetRuns(supervisor.store(), {.id = first}, hurry.get_token()).runs, 0U);
  EXPECT_TRUE(supervisor.store().find(first));
}

TEST_F(ForgottenTurn, LeavesATurnThatWaitsOnceThatHasEnded) {
  for (const bool is_cancelled : {false, true}) {
    takeNotes(40);
    pausedOn({wipe_disk});
    supervisor.forget({.id = is_cancelled ? supervisor.store().list({}, 1000).back().id : first});
    EXPECT_THAT(entries(report, "summary"),
                testing::Contains(testing::ResultOf(
                    [](const Json& body) { return findField(body, "text") != nullptr; }, true)));
    if (is_cancelled) {
      supervisor.cancel(report.run);
    } else {
      resultsAfter(Verdict::approve);
    }
    EXPECT_EQ(stored().find("4711"), std::string::npos);
    EXPECT_EQ(stored().find("Nothing much."), std::string::npos);
  }
}

TEST_F(ForgottenTurn, LeavesAConversationThatIsLongerThanARunSees) {
  for (int count = 0; count < 205; ++count) turn();
  EXPECT_THAT(server.last().text(), says("4711"));
  supervisor.forget({.id = first});
  turn();
  EXPECT_THAT(server.last().text(), Not(says("4711")));
}

}  // namespace
}  // namespace mortise::test
