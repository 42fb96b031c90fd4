#include "strategy_fixture.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using Reflect = StrategyFixture;

ModelReply passing() {
  return say(R"({"pass": true, "score": 1})");
}

ModelReply failing(double score, std::string_view suggestion, std::string_view type = "logic") {
  return say(fmt::format(
      R"({{"pass": false, "score": {}, "problems": [
            {{"error_type": "format", "priority": "low", "suggestion": "A trifle."}},
            {{"error_type": "{}", "priority": "high", "suggestion": "{}"}}]}})",
      score, type, suggestion));
}

TEST_F(Reflect, MendsAPriceComparisonAndKeepsWhatWasRight) {
  useShipped("prices.toml");
  const std::string lacking = R"({"products":[{"name":"Brisk"}],"summary":"It can be returned."})";
  const std::string straying =
      R"({"products":[{"name":"Brisk","price":24.5}],"summary":"It can be returned."})";
  const std::string mended =
      R"({"products":[{"name":"Brisk","price":24.5}],"summary":"It is the cheapest."})";
  server.script({say(lacking), say(straying), failing(0.5, "Leave out returns.", "requirement"),
                 say("```json\n" + mended + "\n```"), passing()});
  const run::Report report = run("Compare: the Brisk costs 24.50, and can be returned.");

  EXPECT_EQ(report.answer, mended);
  EXPECT_FALSE(report.unconfirmed);
  EXPECT_THAT(sent(1), says("BEGIN ORIGINAL CONTENT\n" + lacking + "\nEND ORIGINAL CONTENT",
                            "products[0].price", "change nothing else", "Keep what is right"));
  EXPECT_THAT(sent(2), says("nothing of returns", straying));
  EXPECT_THAT(sent(3), says(straying, "Leave out returns.", "item by item"));
  EXPECT_THAT(sent(3), Not(says("A trifle.")));
  EXPECT_THAT(steps(report, "draft"), ElementsAre(lacking));
  EXPECT_THAT(steps(report, "revision"), ElementsAre(straying, mended));
  EXPECT_EQ(steps(report, "verdict").size(), 3);
  expectReplays(report);
}

TEST_F(Reflect, ChecksStopAtTheFirstThatFails) {
  use("reflect", R"(checks = [{ matches = '^[a-z]+$' }, { type = '"yes" | "no"' }])");
  server.script({say("Yes!"), say("maybe"), say("yes\n"), passing()});
  EXPECT_THAT(*run().answer, says("yes"));
  EXPECT_THAT(sent(1), testing::AllOf(says("^[a-z]+$"), Not(says("\"no\""))));
  EXPECT_THAT(sent(2), says(R"("yes" | "no")"));
}

TEST_F(Reflect, APassBesideAGraveProblemIsNoPass) {
  use("reflect");
  const auto passing_despite = [](std::string_view priority) {
    return say(fmt::format(R"({{"pass": true, "score": 0.9, "problems": [
        {{"error_type": "logic", "priority": "{}", "suggestion": "Add again."}}]}})",
                           priority));
  };
  server.script({say("5"), passing_despite("high"), say("4"), passing_despite("medium")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "4");
  EXPECT_FALSE(report.unconfirmed);
  EXPECT_THAT(sent(2), says("Add again."));
}

TEST_F(Reflect, AToolChecksTheAnswer) {
  folder.write("grader/plugin.toml", R"([plugin]
name = "grader"
[[tool]]
external = true
signature = 'type grade = (_: { answer: string }) => boolean;')");
  use("reflect", "judge = false\nchecks = [{ tool = 'grade' }]\n[plugins.grader]\npath = 'grader'");
  server.script({say("One."), say("Two."), say("Three.")});
  run::Report report = decideLater(run(), run::Verdict::deny, "3 tests failed");
  EXPECT_THAT(server.last().lastText(), says("3 tests failed"));
  EXPECT_THAT(report.pending.at(0).arguments, isJson(R"({"answer": "Two."})"));
  report =
      decideLater(decideLater(report, run::Verdict::result, "false"), run::Verdict::result, "true");
  EXPECT_EQ(report.answer, "Three.");
  expectReplays(report);
}

TEST_F(Reflect, AFailureThatWasPassedOverCostsNoCritic) {
  use("reflect");
  const ModelReply broken = call("fail", R"({"message": "Disk offline."})");
  server.script({broken, say("All saved."), broken, say("Nothing was saved."), passing()});
  EXPECT_EQ(run().answer, "Nothing was saved.");
  EXPECT_THAT(sent(2), says("Disk offline.", "Try it again"));

  for (const char* empty :
       {R"({"text": ""})", R"({"text": "Nothing was found. Try fewer words."})"}) {
    server.script({call("echo", empty), say("It is 7."), say("Unknown."), passing()});
    EXPECT_EQ(run().answer, "Unknown.");
  }
}

TEST_F(Reflect, AFailureThatWasAdmittedMadeUpForOrChosenStands) {
  use("reflect", "judge = false");
  const ModelReply broken = call("fail", R"({"message": "Disk offline."})");
  server.script({broken, say("The disk is offline."), broken, say("无法保存。"), broken,
                 call("tick"), say("One.")});
  for (int runs = 0; runs < 3; ++runs) EXPECT_THAT(steps(run(), "revision"), IsEmpty());

  server.script({call("wipe", R"({"target": "disk"})"), say("Left alone.")});
  EXPECT_EQ(decide(run(), run::Verdict::deny).answer, "Left alone.");
}

TEST_F(Reflect, AWriteThatGivesNothingBackIsNotAskedForAgain) {
  use("reflect", "judge = false");
  set("tools.echo.effect=write");
  server.script({call("echo", R"({"text": ""})"), say("Paid.")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "Paid.");
  EXPECT_THAT(steps(report, "revision"), IsEmpty());
}

TEST_F(Reflect, ReturnsTheBestUnconfirmedWhenItGetsNoFurther) {
  use("reflect", "max_rounds = 1");
  const std::vector<std::pair<std::vector<ModelReply>, std::string>> cases{
      {{say("Fair."), failing(0.6, "a"), say("Worse."), failing(0.2, "b")}, "Fair."},
      {{say("Poor."), failing(0.2, "a"), say("Better."), failing(0.6, "b")}, "Better."},
      {{say("Only."), failing(0.2, "a"), refuse(400, "no")}, "Only."},
      {{say("Unjudged."), refuse(400, "no")}, "Unjudged."}};
  for (const auto& [script, answer] : cases) {
    server.script(script);
    const run::Report report = run();
    EXPECT_EQ(report.answer, answer);
    EXPECT_TRUE(report.unconfirmed);
  }
}

TEST_F(Reflect, AsksAPersonWhenStuck) {
  use("reflect", "max_rounds = 0\nwhen_stuck = 'ask'");
  server.script({say("Poor."), failing(0.2, "Name the city."), say("Oslo.")});
  const run::Report paused = run();
  EXPECT_THAT(writeJson(paused.pending.at(0).arguments), says("Poor.", "Name the city."));
  EXPECT_EQ(decideLater(paused, run::Verdict::answer, "It is in Norway.").answer, "Oslo.");
  EXPECT_THAT(sent(2), says("It is in Norway."));
}

TEST_F(Reflect, RestartsWithOnlyTheReflectionsUntilSomethingIsWritten) {
  use("reflect", "retry = 'restart'");
  server.script({say("First try."), failing(0.1, "Hint one."), say("Second try."),
                 failing(0.2, "Hint two."), call("append", R"({"line": "x"})"), say("Third try."),
                 failing(0.3, "Hint three."), say("Last."), passing()});
  EXPECT_EQ(run().answer, "Last.");
  EXPECT_THAT(sent(4), testing::AllOf(says("Hint one.", "Hint two."), Not(says(" try."))));
  EXPECT_THAT(sent(7), says("BEGIN ORIGINAL CONTENT", "Third try.", "appended"));
}

TEST_F(Reflect, LessonsReachLikeTasksOfTheSameAgentAndScope) {
  use("reflect");
  server.script({say("Bad."), failing(0.3, "Use krona."), say("Good."), passing(), say("Bad."),
                 failing(0.3, "Use stones."), say("Worse."), failing(0.1, "x")});
  run("Compare kettle prices.");
  run("Compare kettle prices.");
  const auto opening = [&](std::string task) {
    server.script({say("Good."), passing()});
    run(std::move(task));
    return sent(server.count() - 2);
  };
  EXPECT_THAT(opening("Compare the prices of toasters."),
              testing::AllOf(says("krona"), Not(says("stones"))));
  EXPECT_THAT(opening("What is the capital of Peru?"), Not(says("krona")));
  request.scope = "other";
  EXPECT_THAT(opening("Compare kettle prices."), Not(says("krona")));
  request.scope = "";
  set("strategy.lessons=false");
  EXPECT_THAT(opening("Compare kettle prices."), Not(says("krona")));
  set("strategy.lessons=true");
  set("agent.name=another");
  EXPECT_THAT(opening("Compare kettle prices."), Not(says("krona")));
}

TEST_F(Reflect, ALessonFromACheckReachesEveryTask) {
  use("reflect", "judge = false\nhints = 'user'\nchecks = [{ type = '{ price: number }' }]");
  server.script({say("{}"), say(R"({"price": 1})"), say(R"({"price": 2})")});
  run("Kettles.");
  run("Toasters.");
  EXPECT_THAT(server.last().lastText(), says("{ price: number }", "Toasters."));
}

TEST_F(Reflect, UsesItsRoleToAnswerAndTheCriticToJudge) {
  use("reflect", "model = 'big'\n[models.big]\nname = 'b'\n[models.critic]\nname = 'c'");
  server.script({say("Fine."), passing()});
  run();
  EXPECT_EQ(textField(server.request(0).body, "model"), "b");
  EXPECT_EQ(textField(server.request(1).body, "model"), "c");
}

TEST_F(Reflect, IsCheckedAtLoad) {
  configure("[strategy]\nname = 'reflect'");
  EXPECT_THAT(describe(agent()->warnings().at(0)), says("no outside signal"));
  configure("criteria = 'Be exact.'");
  EXPECT_THAT(agent()->warnings(), IsEmpty());
  configure(
      "checks = [{ type = 'numbr' }, { matches = '(' }, { tool = 'lint' }]\nstrategy = { name = "
      "'drect' }");
  EXPECT_THAT(faults(), says("checks[0].type", "checks[1].matches", "no tool lint", "direct?"));
}

}  // namespace
}  // namespace mortise::test
