// `mortise eval`, as an operator runs it.
#include <csignal>

#include <mortise/text.hpp>

#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

constexpr std::string_view capitals = "question,answer\nFrance?,Paris\nPeru?,Lima\n";

class Eval : public AgentFixture {
 protected:
  Eval() { folder.write("data", capitals); }

  /// One run at a time, so that the script's order is the questions'.
  static std::vector<std::string> command(std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"eval", "AGENT", "data", "--jobs", "1"});
    return flags;
  }

  Finished evaluate(std::vector<std::string> flags = {}) {
    return mortise(command(std::move(flags)));
  }

  Json firstRow(std::vector<std::string> flags = {}) {
    flags.emplace_back("--json");
    const Finished finished = evaluate(std::move(flags));
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.json().at("agents").at(0);
  }

  std::string written(const std::string& name) const { return readFile(folder.path() / name); }

  void useDocuments() {
    folder.write("docs/orvell.md", "# Orvell\n\nOrvell Bicycles was founded by Mira Tessel.");
    folder.write("docs/tessel.md", "# Mira Tessel\n\nMira Tessel was born in Halbrook.");
    set("plugins.documents.config={paths=['docs'], index='index'}");
  }
};

TEST_F(Eval, FindsABundledAgentByItsName) {
  const Finished finished = mortise({"eval", "thermostat-scripted", "data"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, says("thermostat-scripted"));
}

TEST_F(Eval, ComparesStrategiesInOneTable) {
  set("model.price={input=0, output=1000}");
  server.script({say("Paris"), say("Hm. So the answer is Paris"), say("Quito"), say("Lima.")});
  const Finished finished = evaluate({"--strategy", "direct", "--strategy", "{name='cot'}"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out,
              testing::ContainsRegex("direct +50.0% +9-91% +0.50 +1.0 +[0-9]+ +0.0200"));
  EXPECT_THAT(finished.out, testing::ContainsRegex("'cot'. +100.0% +34-100% +1.00"));
  EXPECT_THAT(finished.out, says("won 1 and lost 0 against direct, which may be chance"));
}

TEST_F(Eval, RunsQuestionsAtTheSameTime) {
  server.repeat(2, [&](const ModelRequest& asked, HttpResponder& responder) {
    EXPECT_TRUE(server.awaitRequests(2));
    byMarker({{"France", say("Paris")}, {"Peru", say("Lima")}})(asked, responder);
  });
  EXPECT_EQ(mortise({"eval", "AGENT", "data", "--fail-under", "100%"}).status, 0);
}

TEST_F(Eval, FailsUnderTheThresholdAndReusesRunsOnlyWhenAsked) {
  server.script({say("Paris"), say("It is Lima")});
  EXPECT_EQ(evaluate({"--id", "a", "--fail-under", "0.5"}).status, 0);
  const Finished under = evaluate({"--id", "a", "--fail-under", "51"});
  EXPECT_EQ(under.status, 1);
  EXPECT_THAT(under.err, says("scored 50%, which is under 51%"));
  EXPECT_EQ(firstRow({"--id", "a", "--score", "contains"}).at("right"), 2);

  server.script({say("Lyon"), say("Quito")});
  EXPECT_EQ(firstRow().at("right"), 0);
}

TEST_F(Eval, RunsAreNotReusedOnceAPromptAVariableOrAPluginHasChanged) {
  configure(R"([strategy]
name = "cot"
prompts.instructions = "own.txt"
[plugins.till]
path = "till"
env = { TILL_TOKEN = "${env.TILL_TOKEN}", MODE = "${env.MODE}" })");
  folder.write("own.txt", "Think.");
  folder.write("till/plugin.toml", R"(plugin.name = "till"
tool = [{ signature = "type total = () => string;", command = ["true"] }])");
  program.environment["MODE"] = "calm";
  program.environment["TILL_TOKEN"] = "first-token";
  const auto expect_runs = [&](std::size_t count) {
    const std::size_t before = server.count();
    server.repeat(count, say("Paris"));
    firstRow({"--id", "a"});
    EXPECT_EQ(server.count() - before, count);
  };
  expect_runs(2);
  program.environment["TILL_TOKEN"] = "second-token";
  expect_runs(0);
  folder.write("own.txt", "Think harder.");
  expect_runs(2);
  program.environment["MODE"] = "wild";
  expect_runs(2);
  folder.write("till/prices.txt", "1");
  expect_runs(2);
}

TEST_F(Eval, GoesOnAfterAnInterruptionACrashOrAnOutage) {
  set("model.retries=0");
  server.script({say("Paris"), silence(), silence(), refuse(503, "away"), say("Lima")});
  for (std::size_t requests = 2; const int signal : {SIGINT, SIGKILL}) {
    Program running = startMortise(command({}));
    ASSERT_TRUE(server.awaitRequests(requests++));
    running.signal(signal);
    EXPECT_EQ(running.finish().status, signal == SIGINT ? 1 : -SIGKILL);
  }
  const Finished outage = evaluate();
  EXPECT_EQ(outage.status, 1);
  EXPECT_THAT(outage.err, says("The same command goes on"));
  EXPECT_THAT(outage.out, IsEmpty());

  EXPECT_EQ(firstRow().at("right"), 2);
  EXPECT_EQ(supervisor.store().list({}, 10).size(), 2);
}

TEST_F(Eval, AnAgentThatCannotRunIsAFailureWithItsReason) {
  folder.write("data", R"({"question": "Do nothing.", "calls": []})");
  server.script({refuse(404, "no such model")});
  const Finished finished = evaluate();
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, says(" 0.0%"));
  EXPECT_THAT(finished.out, says("no such model"));
}

TEST_F(Eval, NeverApprovesEvenOnATerminalAndLeavesNothingToApprove) {
  useProbe();
  folder.write("data", R"({"question": "Wipe it.", "calls": ["wipe"]})");
  server.script({call("wipe", R"({"target": "disk"})")});
  const Finished finished = startMortise(command({}), true).finish();
  EXPECT_THAT(finished.out, says("0 of 1, 0 right"));
  EXPECT_THAT(finished.out, says("100.0%"));
  EXPECT_THAT(finished.out, says("stopped for a person"));
  EXPECT_THAT(ran(), IsEmpty());
  EXPECT_EQ(supervisor.store().list({}, 1).at(0).status, store::Status::cancelled);
}

TEST_F(Eval, ReportsPassKOverRepeatsAndReusesTheFirst) {
  server.script({say("Paris"), say("Lima")});
  EXPECT_THAT(evaluate({"--id", "a"}).out, Not(says("pass^")));

  server.script({say("Paris"), say("Paris"), say("Quito"), say("Lima")});
  const Finished finished = evaluate({"--id", "a", "--repeat", "3", "--html", "report.html"});
  EXPECT_THAT(finished.out, says("3 times each", "pass^3"));
  EXPECT_THAT(finished.out, testing::ContainsRegex(R"(83.3% +[0-9-]+% +50.0%)"));
  EXPECT_THAT(written("report.html"), says("Quito"));

  const Json row = firstRow({"--id", "a", "--repeat", "3"});
  EXPECT_NEAR(row.at("pass_k").at(1).as_double(), (1 + 1.0 / 3) / 2, 1e-9);
  EXPECT_EQ(row.at("trials").at(3).at("id"), "2");
}

TEST_F(Eval, ExpectsExactCallsOrNoneAndCountsTheWrongOnesThatRan) {
  useProbe();
  const std::string warm = R"("calls": [{"name": "setTemp", "arguments": {"temp": 76}}]})";
  folder.write("data", join({R"({"question": "With a default.", )" + warm,
                             R"({"question": "With more.", )" + warm,
                             R"({"question": "After a read.", )" + warm,
                             R"({"question": "Do nothing.", "calls": []})"},
                            "\n"));
  const ModelReply set_it = call("setTemp", R"({"temp": 76})");
  server.script({set_it, say("ok"), call("setTemp", R"({"temp": 76, "room": "bedroom"})"),
                 say("ok"), call("tick"), set_it, say("ok"), call("setTemp", R"({"temp": 99})"),
                 set_it, say("ok")});
  const Json loose = firstRow({"--id", "a"});
  EXPECT_EQ(loose.at("right"), 3);
  EXPECT_EQ(loose.at("wrong_calls"), 1);
  const Json exact = firstRow({"--id", "a", "--exact-calls"});
  EXPECT_EQ(exact.at("right"), 1);
  EXPECT_EQ(exact.at("wrong_calls"), 3);
  EXPECT_THAT(evaluate({"--id", "a"}).out, testing::ContainsRegex("wrong ran\n.* 1/1 +1\n"));
}

TEST_F(Eval, CountsCorrectionsAndExportsOnlyWhatWorked) {
  useProbe();
  folder.write(
      "data",
      R"({"question": "1+2?", "answer": 3, "calls": [{"name": "add", "arguments": {"b": 2}}]})");
  const ModelReply bad = call("add", R"({"a": 1})");
  server.script({bad, bad, call("add", R"({"a": 1, "b": 2})"), say("It is 3.")});
  const Json rows = evaluate({"--vary", "limits.corrections=0", "--vary", "limits.corrections=3",
                              "--json", "--export", "tuning.jsonl"})
                        .json()
                        .at("agents");
  for (int mended = 0; const Json& row : rows.as_array()) {
    EXPECT_EQ(row.at("bad_calls"), 1);
    EXPECT_EQ(row.at("corrected_calls"), mended);
    EXPECT_EQ(row.at("right"), mended++);
  }

  const ModelRequest example{.body = parseJson(written("tuning.jsonl"))};
  EXPECT_THAT(example.roles(), ElementsAre("system", "user", "assistant", "tool", "assistant"));
  EXPECT_THAT(example.results(), ElementsAre("3"));
  EXPECT_THAT(example.tools(), testing::Contains("add"));
  EXPECT_EQ(example.lastText(), "It is 3.");
}

TEST_F(Eval, AnExportKeepsTheReasoningAndWhatWasRetrieved) {
  useDocuments();
  folder.write("data", "question,answer\nWhere was Mira Tessel born?,Halbrook\n");
  server.script({say("I recall it. So the answer is Halbrook"), say("Halbrook [1]")});
  evaluate({"--strategy", "cot", "--strategy", "rag", "--export", "tuning.jsonl"});
  const std::vector<Json> lines = Finished{.out = written("tuning.jsonl")}.jsonLines();
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(ModelRequest{.body = lines[0]}.lastText(), "I recall it.\nSo the answer is Halbrook");
  EXPECT_THAT(ModelRequest{.body = lines[1]}.results(), ElementsAre(says("born in Halbrook")));
}

TEST_F(Eval, CountsWhatReflectionMendedAndWhatItBroke) {
  set("strategy={name='reflect', judge=false, lessons=false, checks=[{matches='^[PQ]'}]}");
  folder.write("data", std::string(capitals) + "Czechia?,Prague\n");
  server.script({say("Lyon"), say("Paris"), say("Lima"), say("Quito"), say("Prague")});
  const Json row = firstRow();
  EXPECT_EQ(row.at("revised"), 2);
  EXPECT_EQ(row.at("mended"), 1);
  EXPECT_EQ(row.at("broken"), 1);
}

TEST_F(Eval, AJudgeSeesOnlyWhatIsNoExactMatchAndIsCountedApart) {
  useProbe();
  set("models.critic.name=marker");
  server.script({say("Paris"), say("The City of Kings"), say("Yes!"),
                 say(R"({"reason": "its old name", "correct": true})")});
  const Json row = firstRow({"--score", "judge"});
  EXPECT_EQ(row.at("right"), 2);
  EXPECT_EQ(row.at("model_calls"), 1);
  EXPECT_EQ(row.at("trials").at(1).at("verdict"), "its old name");
  EXPECT_EQ(server.last().body.at("model"), "marker");
  EXPECT_THAT(server.last().text(), says("The City of Kings"));
  EXPECT_THAT(server.last().tools(), IsEmpty());
}

TEST_F(Eval, ThePageHasThePlotAndTheStepsAndKeepsTextAsText) {
  useProbe();
  server.script({call("add", R"({"a": 1, "b": 2})"), say("Paris"), say("<b>Lima</b> & {more}")});
  evaluate({"--html", "report.html"});
  const std::string page = written("report.html");
  EXPECT_THAT(page, says("<circle"));
  EXPECT_THAT(page, says(R"(add {"a":1,"b":2})"));
  EXPECT_THAT(page, says("&lt;b>Lima&lt;/b> &amp; {more}"));
  EXPECT_THAT(page, Not(says("<b>Lima")));
}

TEST_F(Eval, GeneratesDraftsThatThePassagesBearOut) {
  useDocuments();
  std::filesystem::remove(folder.path() / "data");
  const std::string draft =
      R"({"chain": [{"question": "Who founded Orvell?", "answer": "Mira Tessel"},
      {"question": "Where was Mira Tessel born?", "answer": "Halbrook"}],
      "question": "Where was Orvell's founder born?"})";
  server.script({say(draft), say(replaceAll(draft, "Halbrook", "Rome"))});
  const Finished finished = evaluate({"--generate", "2", "--topic", "Orvell"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, says("1 of 2 tries held up"));
  const Json record = parseJson(written("data"));
  EXPECT_EQ(record.at("label"), "model-labelled draft");
  EXPECT_THAT(toText(record.at("chain").at(1).at("document")), says("tessel.md"));

  server.script({say("Halbrook")});
  const std::string table = evaluate().out;
  EXPECT_THAT(table, says("100.0%"));
  EXPECT_THAT(table, says("drafts that nobody has checked: 1 of 1"));
}

TEST_F(Eval, ASlipIsFoundBeforeAnyRun) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--score", "exakt"}, "did you mean exact"},
      {{"--score", "number"}, "data:2:1: --score number needs a number"},
      {{"--score", "calls"}, "needs `calls`"},
      {{"--strategy", "cott"}, "cot"},
      {{"--fail-under", "most"}, "80%"},
      {{"--set", "agent.instructions=${context.room}"}, "--context room="},
      {{"--html", "nowhere/report.html"}, "cannot write"},
      {{"--export", "./data"}, "would be overwritten"},
      {{"--generate", "1"}, "data exists"}};
  for (const auto& [flags, cure] : cases) {
    const Finished finished = evaluate(flags);
    EXPECT_EQ(finished.status, 2) << cure;
    EXPECT_THAT(finished.err, says(cure));
  }
  EXPECT_EQ(written("data"), capitals);

  folder.write("data", R"({"question": "Add.", "calls": ["add"]})");
  EXPECT_THAT(evaluate().err, says("data:1:1: no agent here has the tool add"));
}

}  // namespace
}  // namespace mortise::test
