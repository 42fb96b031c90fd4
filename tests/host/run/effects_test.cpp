// The host's side of a strategy, driven request by request through the puppet.
#include <mortise/text.hpp>

#include "probe_run.hpp"

namespace mortise::test {
namespace {

class EffectsTest : public ProbeRun {
 protected:
  EffectsTest() { set("strategy.path=" + (buildDir() / "tests/plugins/puppet").string()); }

  /// `requests` is a TOML list of [operation, input].
  Report play(std::string_view requests) {
    set(fmt::format("strategy.requests=[{}]", requests));
    return report = run();
  }

  Json outcome(std::string_view pointer) const {
    return parseJson(report.answer.value()).at_pointer(pointer);
  }
};

TEST_F(EffectsTest, AForkSharesThePastAndNotTheFuture) {
  server.script({say("A."), say("B."), say("C.")});
  play(R"(['transcript', {instructions = 'Rhyme.'}], ['transcript', {from = 0}],
          ['complete', {items = [{transcript = 0, keep = false}]}],
          ['append', {transcript = 0, role = 'user', text = 'More.'}],
          ['complete', {items = [{transcript = 0}]}], ['complete', {items = [{transcript = 1}]}])");
  EXPECT_THAT(server.request(1).text(),
              testing::AllOf(says("Help the user.", "Rhyme.", "Go.", "More."), Not(says("A."))));
  EXPECT_EQ(server.request(2).text(), server.request(0).text());
}

TEST_F(EffectsTest, ATypedReplyIsForcedCheckedAndCorrected) {
  configure("[models.critic]\nname = 'small'");
  server.script({say(R"({"pass": "maybe"})"), say(R"({"pass": true})")});
  play(R"(['transcript', {from = 'blank', task = 'Judge.'}],
          ['complete', {items = [{transcript = 0, model = 'critic', type = '{ pass: boolean }'}]}])");
  EXPECT_EQ(outcome("/1/items/0/value/pass"), true);
  EXPECT_EQ(textField(server.last().body, "model"), "small");
  EXPECT_TRUE(findField(server.last().body, "response_format"));
  EXPECT_THAT(server.last().text(), testing::AllOf(says("maybe"), Not(says("Help the user."))));
}

TEST_F(EffectsTest, ARequestThatMakesNoSenseFailsWithoutEndingTheRun) {
  play(
      R"(['complete', {items = [{transcript = 7}]}], ['run', {items = [{strategy = {name = 'tool'}}]}],
          ['retrieve', {items = [{query = 'q', sources = ['prob']}]}], ['http', {}], ['dance', {}])");
  EXPECT_THAT(toText(outcome("/0")), says("not a transcript"));
  EXPECT_THAT(toText(outcome("/1")), says("did you mean tools"));
  EXPECT_THAT(toText(outcome("/2")), says("did you mean probe"));
  EXPECT_EQ(outcome("/3"), "unsupported") << "a strategy does no I/O";
  EXPECT_EQ(outcome("/4"), "unsupported");
}

TEST_F(EffectsTest, ABatchOfAnyEffectHasALimit) {
  const auto items = [](std::size_t count, const std::string& item) {
    return join(std::vector<std::string>(count, item), ",");
  };
  play(fmt::format(
      "['step', {{items = [{0}]}}], ['call', {{items = [{1}]}}], ['together', {{call = [{1}]}}]",
      items(1000, "{kind = 'thought', text = 'Hm.'}"), items(1001, "{name = 'add'}")));
  EXPECT_EQ(outcome("/0/items").as_array().size(), 1000);
  EXPECT_THAT(toText(outcome("/1")), says("at most 1000 items"));
  EXPECT_THAT(toText(outcome("/2")), says("at most 1000 items"));
}

TEST_F(EffectsTest, HitsOfSeveralSourcesAreMergedByRankWithoutDuplicates) {
  useFixture("services");
  set("limits.tools_offered=30");
  set(R"(plugins.probe.config.hits={ q = [{id = 'p1', title = 'P', text = 'only here'},
                                          {id = 'p2', title = 'P', text = ' MORE'}] })");
  play("['retrieve', {items = [{query = 'q'}]}]");
  std::vector<std::string> found;
  const Json hits = outcome("/0/items/0/hits");
  for (const Json& hit : hits.as_array()) {
    found.push_back(fmt::format("{}:{}", textField(hit, "source"), textField(hit, "id")));
  }
  EXPECT_THAT(found, ElementsAre("probe:p2", "probe:p1", "services:1"));
}

TEST_F(EffectsTest, WhatWasReadBeforeAPauseIsNotReadAgain) {
  play(R"(['notes', {items = [{get = 'n'}, {set = 'n', value = 1}]}],
          ['retrieve', {items = [{query = 'q'}]}], ['ask', {items = [{question = 'Sure?'}]}])");
  restart();
  report = decide(report, Verdict::answer, "Yes.");
  EXPECT_THAT(outcome("/0/items/0"), isJson("{}"));
  EXPECT_EQ(outcome("/2/items/0/answer"), "Yes.");
  EXPECT_THAT(queries(), ElementsAre("q"));
}

TEST_F(EffectsTest, APauseStopsOnlyItsBranch) {
  server.repeat(5, [](const ModelRequest& asked, HttpResponder& responder) {
    const ModelReply act = byMarker({{"Task A", calls({wipe_disk})},
                                     {"Task B", calls({append_pay})},
                                     {"Task C", refuse(400, "no")}});
    (asked.results().empty() ? act : say("Saw " + asked.results().front()))(asked, responder);
  });
  play(R"(['run', {items = [{strategy = {}, task = 'Task A'}, {strategy = {}, task = 'Task B'},
                            {strategy = {}, task = 'Task C'}]}])");
  EXPECT_EQ(report.pending.at(0).id, "0.0/1.0");
  EXPECT_EQ(server.count(), 4);

  restart();
  report = decide(report, Verdict::approve);
  EXPECT_EQ(outcome("/0/items/0/answer"), "Saw wiped");
  EXPECT_EQ(outcome("/0/items/1/answer"), "Saw appended");
  EXPECT_EQ(outcome("/0/items/1/wrote"), true);
  EXPECT_THAT(toText(outcome("/0/items/2/error")), says("400"));
  EXPECT_THAT(ran(), ElementsAre(says("append"), says("wipe")));
  EXPECT_EQ(supervisor.replay(report.run).answer, report.answer);
}

TEST_F(EffectsTest, AnAnswerThatLacksTheOutputTypeIsAskedForAgain) {
  set("agent.output={ sum: integer }");
  server.script({say(R"({"sum": 3})")});
  play("['call', {items = [{name = 'add', arguments = {a = 1, b = 2}}]}]");
  EXPECT_THAT(report.output.value(), isJson(R"({"sum": 3})"));
  EXPECT_THAT(server.last().text(), says(R"("text":"3")", "sum: integer"));
}

TEST_F(EffectsTest, OutOfStepsInASubRunTheWholeTaskIsAnsweredFromTheEvidence) {
  set("limits.steps=1");
  server.script({call("echo", R"({"text": "zebra facts"})"), say("Zebras.")});
  EXPECT_THAT(play("['run', {items = [{strategy = {}, task = 'A part.'}]}]"),
              hasStatus(Status::limit));
  EXPECT_EQ(report.answer, "Zebras.");
  EXPECT_THAT(server.last().text(),
              testing::AllOf(says("Go.", "zebra facts"), Not(says("A part."))));
}

TEST_F(EffectsTest, OtherArgumentsInTheSamePlaceAreADivergence) {
  play("['call', {items = [{name = 'add', arguments = {a = 1, b = 2}}]}]");
  const auto replayed = [&](std::string_view arguments) {
    return supervisor.replay(
        report.run,
        {fmt::format("strategy.requests=[['call', {{items = [{{name = 'add', arguments = {}}}]}}]]",
                     arguments)});
  };
  EXPECT_THAT(replayed("{b = 2, a = 1}"), hasStatus(Status::done));
  EXPECT_THAT(replayed("{a = 1, b = 3}").error.value().message,
              says("0.0", R"("b":2)", R"("b":3)"));
}

}  // namespace
}  // namespace mortise::test
