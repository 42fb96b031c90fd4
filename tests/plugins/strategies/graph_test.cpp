// The engine of graphs, through `plan` and `workflow`.
#include "strategy_fixture.hpp"

namespace mortise::test {
namespace {

using store::Status;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using Plan = StrategyFixture;
using Workflow = StrategyFixture;

ModelReply planOf(std::string_view steps) {
  return say(fmt::format(R"({{"steps": [{}]}})", steps));
}

std::string toolStep(std::string_view id, std::string_view tool, JsonObject arguments,
                     JsonArray needs = {}) {
  return writeJson(JsonObject{{"id", id},
                              {"task", tool},
                              {"tool", tool},
                              {"arguments", std::move(arguments)},
                              {"needs", std::move(needs)}});
}

constexpr std::string_view pay =
    R"({"id": "a", "task": "pay", "tool": "append", "arguments": {"line": "pay"}})";
constexpr std::string_view mail =
    R"({"id": "b", "task": "mail", "needs": ["a"], "tool": "fail", "arguments": {"message": "Full."}})";

TEST_F(Plan, TheShippedAgentPassesAValueOn) {
  useShipped("planner.toml");
  server.script({planOf(R"({"id": "a", "task": "read", "tool": "getRoomTemp"},
                           {"id": "b", "task": "set", "needs": ["a"], "tool": "setRoomTemp",
                            "arguments": {"room": "bedroom", "temp": "${a}"}})"),
                 say("Both are at 74.")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "Both are at 74.");
  EXPECT_EQ(report.usage.tool_calls, 2);
  EXPECT_THAT(sent(0), says("type setRoomTemp", "${id}"));
  EXPECT_THAT(steps(report, "plan"), ElementsAre("a: read\nb (after a): set"));
}

TEST_F(Plan, IsSentBackWithEachFault) {
  use("plan");
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"id": "a", "task": "x", "needs": ["a"]})", "cycle of a"},
      {R"({"id": "a", "task": "x", "needs": ["z"]})", R"(unknown step "z")"},
      {R"({"id": "a", "task": "x", "tool": "ecoh"})", "did you mean echo?"},
      {R"({"id": "a", "task": "x"}, {"id": "a", "task": "y"})", "duplicate id"},
      {R"({"id": "a", "task": "x"}, {"id": "b", "task": "${a}"})", "add that id to its needs"},
      {R"({"id": "a", "task": "${z.total}"})", R"(unknown step "z")"},
      {R"({"id": "a", "task": " "})", "nothing to do"},
      {R"({"id": "input", "task": "x"})", "another id"},
      {join(std::vector<std::string>(201, std::string(pay)), ","), "more than 200 steps"}};
  for (const auto& [plan, fault] : cases) {
    server.script({planOf(plan), planOf(""), say("ok")});
    EXPECT_EQ(run().answer, "ok");
    EXPECT_THAT(server.request(server.count() - 2).lastText(), says(fault));
  }
  EXPECT_THAT(ran(), IsEmpty());
}

TEST_F(Plan, FallsBackIfNoPlanIsSound) {
  use("plan", "fallback = { name = 'direct' }");
  server.repeat(6, planOf(R"({"id": "a", "task": "x", "needs": ["a"]})"));
  server.script({say("Unplanned.")});
  EXPECT_EQ(run().answer, "Unplanned.");
}

TEST_F(Plan, AStepWithNoToolGetsOnlyTheResultsThatItNeeds) {
  use("plan");
  server.script(
      {planOf(R"({"id": "a", "task": "x", "tool": "echo", "arguments": {"text": "WANTED"}},
                           {"id": "b", "task": "y", "tool": "echo", "arguments": {"text": "OTHER"}},
                           {"id": "c", "task": "Think.", "needs": ["a"]})"),
       say("Thought."), say("ok")});
  run();
  EXPECT_THAT(sent(1), testing::AllOf(says("Think.", "WANTED"), Not(says("OTHER"))));
  EXPECT_THAT(sent(2), says("Thought.", "WANTED", "OTHER"));
}

TEST_F(Plan, RepeatsNothingWhenItPlansAgainAndThenFallsBack) {
  use("plan", "fallback = { name = 'tools' }");
  const ModelReply whole = planOf(fmt::format("{}, {}", pay, mail));
  server.script({whole, whole, say("Paid, but not mailed.")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "Paid, but not mailed.");
  EXPECT_THAT(ran(), ElementsAre(says("append"), says("fail"), says("fail")));
  EXPECT_THAT(sent(2), says("appended", "Full."));
  expectReplays(report);
}

TEST_F(Plan, ANewPlanMayUseOldResultsAndOldIds) {
  use("plan");
  server.script(
      {planOf(fmt::format("{}, {}", pay, mail)),
       planOf(
           R"({"id": "b", "task": "text", "tool": "echo", "arguments": {"text": "It is ${a}."}})"),
       say("ok")});
  run();
  EXPECT_EQ(ran().back(), R"(echo {"text":"It is appended."})");
}

TEST_F(Plan, ANewPlanNeverPassesOnWhatCameOfAResultThatItReplaces) {
  use("plan");
  const auto find_and_pay = [](std::string_view name, std::string_view second_id) {
    return toolStep("a", "echo", {{"text", name}}) + ',' +
           toolStep(second_id, "append", {{"line", "${a}"}}, {"a"});
  };
  const std::string failing = toolStep("c", "fail", {{"message", "Who?"}}, {"b"});
  server.script({planOf(find_and_pay("Jon", "b") + ',' + failing),
                 planOf(find_and_pay("John", "b")), planOf(find_and_pay("John", "b2")), say("ok")});
  EXPECT_EQ(run().answer, "ok");
  EXPECT_THAT(sent(2), says(R"(step "b" was done without the new result of "a")"));
  EXPECT_THAT(ran(), ElementsAre(says("echo", "Jon"), says("append", "Jon"), says("fail"),
                                 says("echo", "John"), says("append", "John")));
}

TEST_F(Plan, ADoneStepStillKeepsThoseAroundItInOrder) {
  use("plan");
  const auto plan = [](std::string_view price, std::string_view tool, std::string_view key) {
    return planOf(join(
        {toolStep("a", "echo", {{"text", price}}), toolStep("b", "append", {{"line", "in"}}, {"a"}),
         toolStep("c", tool, {{key, "${a}"}}, {"b"})},
        ","));
  };
  server.script({plan("OLD", "fail", "message"), plan("NEW", "append", "line"), say("ok")});
  run();
  EXPECT_THAT(ran(), ElementsAre(says("echo", "OLD"), says("append"), says("fail"),
                                 says("echo", "NEW"), says("append", "NEW")));
}

TEST_F(Plan, ADoneTaskIsNotTakenForOneWithOtherNeeds) {
  use("plan");
  constexpr std::string_view again = R"({"id": "z", "task": "pay", "tool": "echo",
      "arguments": {"text": "NEW"}}, {"id": "q", "task": "Quote.", "needs": ["z"]})";
  server.script(
      {planOf(fmt::format(R"({}, {}, {{"id": "q", "task": "Quote.", "needs": ["a"]}})", pay, mail)),
       say("Quoted."), planOf(again), planOf(""), say("ok")});
  EXPECT_EQ(run().answer, "ok");
  EXPECT_THAT(sent(3), says(R"(step "q" was done without the new result of "z")"));
}

TEST_F(Plan, SolvesInOneReply) {
  use("plan", "mode = 'solve'");
  server.script({say("Plan: multiply.\nSo the answer is: 42")});
  const run::Report report = run();
  EXPECT_EQ(report.answer, "42");
  EXPECT_THAT(steps(report, "plan"), ElementsAre("Plan: multiply."));
  EXPECT_THAT(server.last().tools(), IsEmpty());
}

TEST_F(Workflow, TheShippedAgentHeedsTheAnswer) {
  useShipped("workflow.toml");
  server.repeat(3, say("Sleep well."));
  EXPECT_THAT(steps(decide(run(), run::Verdict::answer, "no"), "skipped"), ElementsAre("cool"));
  EXPECT_THAT(steps(decide(run(), run::Verdict::answer, "Yes "), "skipped"), IsEmpty());
  set("plugins.thermostat.config.start=65");
  const run::Report cool_already = run();
  EXPECT_THAT(steps(cool_already, "skipped"), ElementsAre("consent", "cool"));
  EXPECT_EQ(cool_already.answer, "Sleep well.");
}

TEST_F(Workflow, StepsOfEveryKindRunTogetherAndNoWaitIsLost) {
  use("workflow", R"(steps = [
    { id = "think", task = "Think." },
    { id = "wipe", tool = "wipe", arguments = { target = "disk" } },
    { id = "find", retrieve = "${input}" },
    { id = "who", ask = "Who?" },
    { id = "all", needs = ["think", "wipe", "find", "who"], tool = "echo", arguments = { text = "${think} ${wipe} ${find} ${who}" } }])");
  set("plugins.probe.config.hits={ kettles = [{ id = '1', title = 'K', text = 'Hot.' }] }");
  server.script({say("Thought.")});
  run::Report report = run("kettles");
  ASSERT_EQ(report.pending.size(), 2);
  EXPECT_EQ(server.count(), 1);
  expectReplays(report);

  report = decideLater(decideLater(report, run::Verdict::approve), run::Verdict::answer, "${wipe}");
  EXPECT_EQ(report.answer, "Thought. wiped K: Hot. ${wipe}");
  EXPECT_THAT(queries(), ElementsAre("kettles"));
  expectReplays(report);
}

TEST_F(Workflow, ASubRunDoesNotWaitForTheCallBesideIt) {
  use("workflow",
      R"(steps = [{ id = "a", tool = "grade" }, { id = "b", task = "Think." }, { id = "c", tool = "tick" }]
[plugins.grader]
path = "grader")");
  folder.write("grader/plugin.toml", R"([plugin]
name = "grader"
[[tool]]
external = true
signature = 'type grade = () => boolean;')");
  server.script({say("Thought.")});
  const run::Report paused = run();
  EXPECT_EQ(paused.usage.model_calls, 1);
  EXPECT_EQ(decideLater(paused, run::Verdict::result, "true").answer, "1");
}

TEST_F(Workflow, ConditionsChooseABranchByAPartOfAResult) {
  use("workflow", R"(steps = [
    { id = "order", task = "Read the order." },
    { id = "big", needs = ["order"], when = { "order.items.0.n" = '/** @minimum 10 */ integer' }, tool = "add", arguments = { a = "${order.items.0.n}", b = 1 } },
    { id = "small", needs = ["order"], when = { "order.items.0.n" = '/** @maximum 9 */ integer' }, tool = "echo", arguments = { text = "${$}{$}{cheap}" } }])");
  server.script({say(R"({"items": [{"n": 12}]})"), say(R"({"items": [{"n": 2}]})"), say("None.")});
  EXPECT_EQ(run().answer, "13");
  EXPECT_EQ(run().answer, "${cheap}");
  EXPECT_EQ(run().answer, "None.");
}

TEST_F(Workflow, AFailedStepEndsItAndALimitStillGivesAnAnswer) {
  use("workflow",
      R"(steps = [{ id = "a", tool = "tick" }, { id = "b", needs = ["a"], tool = "echo", arguments = { text = "${a.x}" } },
                              { id = "c", needs = ["b"], tool = "tick" }])");
  EXPECT_THAT(run().error.value().message, says("step b failed", "${a.x}"));
  EXPECT_EQ(ran().size(), 1);

  set("limits.tool_calls=0");
  server.script({say("Nothing was done.")});
  EXPECT_THAT(run(), hasStatus(Status::limit));
}

TEST_F(Workflow, OnlyTheLastStepHasTheAgentsOutputType) {
  use("workflow",
      R"(steps = [{ id = "a", task = "Count." }, { id = "b", needs = ["a"], task = "Report." }])");
  set("agent.output={ n: integer }");
  server.script({say("Three."), say(R"({"n": 3})")});
  EXPECT_THAT(run().output.value(), isJson(R"({"n": 3})"));
  EXPECT_THAT(sent(0), Not(says("JSON")));
}

TEST_F(Workflow, IsCheckedAtLoadWithEachFaultAtItsLine) {
  configure(R"([strategy]
name = "workflow"
steps = [
  { id = "a", needs = ["b"], ask = "?", retrieve = "x" },
  { id = "b", needs = ["a"], task = "t", strategy = { name = "direct", modle = "x" } },
  { id = "c", when = { a = "numbr" }, arguments = { x = 1 } }])");
  EXPECT_THAT(faults(),
              says("toml:10:", "cycle of a, b", "only one of", "no retriever", "model?",
                   "toml:12:", "no type", "add that id", "nothing to do", "arguments and no tool"));
}

constexpr std::string_view each_workflow = R"(
  [strategy]
  name = "workflow"
  [[strategy.steps]]
  id = "list"
  tool = "echo"
  arguments = { text = "${input}" }
  [[strategy.steps]]
  id = "all"
  needs = ["list"]
  each = "${list}"
)";

TEST_F(Workflow, EachGivesTheResultsInOrderPastOneBatch) {
  useProbe();
  configure(std::string(each_workflow) + "tool = 'add'\narguments = { a = '${item.n}', b = 1 }");
  set("limits.tool_calls=2000");
  JsonArray items;
  JsonArray sums;
  for (int n = 0; n < 1050; ++n) {
    items.push_back(JsonObject{{"n", n}});
    sums.emplace_back(n + 1);
  }
  EXPECT_EQ(run(writeJson(items)).answer, writeJson(sums));
  EXPECT_EQ(run("[]").answer, "[]");
  EXPECT_THAT(run("no list").error.value().message, says("`each` needs a list", "${list}"));
  EXPECT_THAT(run(R"([{"n": 1}, {"n": "x"}])").error.value().message,
              says("at item 2 of 2", "invalid"));
}

TEST_F(Workflow, EachPausesAndRepeatsNothing) {
  useProbe();
  configure(std::string(each_workflow) + "tool = 'wipe'\narguments = { target = 'disk ${item}' }");
  run::Report report = run("[1, 2]");
  ASSERT_THAT(report.pending, testing::SizeIs(2));
  report = decide(report, run::Verdict::approve);
  restart();
  EXPECT_EQ(decide(report, run::Verdict::approve).answer, R"(["wiped","wiped"])");
  EXPECT_THAT(ran(), ElementsAre(says("echo"), says("disk 1"), says("disk 2")));
}

TEST_F(Workflow, EachGivesATaskItsOwnItemAlone) {
  useProbe();
  configure(std::string(each_workflow) + "task = 'Translate ${item}.'");
  server.repeat(2, byMarker({{"Translate cat.", say("chat")}, {"Translate dog.", say("chien")}}));
  EXPECT_EQ(run(R"(["cat", "dog"])").answer, R"(["chat","chien"])");
  EXPECT_THAT(sent(0), Not(says("cat", "dog")));
}

TEST_F(Plan, EachIsCheckedAndThenRun) {
  useProbe();
  set("strategy.name=plan");
  const std::string list = toolStep("list", "echo", {{"text", "[1, 2]"}});
  const auto sums = [&](std::string_view each) {
    return planOf(fmt::format(
        R"({}, {{"id": "b", "task": "add", "needs": ["list"], "each": "{}", "tool": "add",
                                     "arguments": {{"a": "${{item}}", "b": 10}}}})",
        list, each));
  };
  server.script({sums(""), sums("list"), sums("${list}"), say("ok")});
  run();
  EXPECT_THAT(sent(1), says("step with `each`"));
  EXPECT_THAT(sent(2), says("one reference to a list"));
  EXPECT_THAT(sent(3), says("[11,12]"));
}

TEST_F(Workflow, AModelIsShownEveryItemOfALongList) {
  useProbe();
  configure(std::string(each_workflow) + R"(tool = 'repeat'
            arguments = { text = '${item}', times = 12000 }
            [[strategy.steps]]
            id = "sum"
            needs = ["all"]
            task = "Sum up ${all}")");
  server.script({say("ok")});
  run(R"(["a", "b", "long"])");
  EXPECT_THAT(sent(0), says(std::string(12'000, 'b'), "[truncated: result r"));
}

}  // namespace
}  // namespace mortise::test
