// Kills the host at every boundary of a run's journal, and again at random while it recovers.
#include <algorithm>
#include <csignal>
#include <random>

#include <mortise/text.hpp>

#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

constexpr int never = -1;

/// Reads, writes, a correction and an approval, in an order that the seed picks.
std::vector<std::vector<ScriptedCall>> stepsFor(unsigned seed) {
  std::vector<std::vector<ScriptedCall>> steps{
      {{"add", R"({"a":1,"b":2})"}, {"echo", R"({"text":"hi"})"}},
      {{"append", R"({"line":"rent"})"}},
      {{"append", R"({"line":7})"}},
      {{"setTemp", R"({"temp":70})"}},
      {{"append", R"({"line":"gas"})"}, {"wipe", R"({"target":"disk"})"}}};
  std::ranges::shuffle(steps, std::mt19937(seed));
  return steps;
}

/// In each, the model goes by its request alone, and makes three calls that must not be repeated.
struct Scenario {
  const char* name;
  std::function<void(AgentFixture&)> prepare;
  std::vector<std::string> answered;  ///< words of the answer
  std::string model;                  ///< more keys of [model]
};

void PrintTo(const Scenario& scenario, std::ostream* out) {
  *out << scenario.name;
}

/// The answer is every result that the model was shown.
void scriptSteps(AgentFixture& world, std::vector<std::vector<ScriptedCall>> steps) {
  world.server.repeat(50, [steps = std::move(steps)](const ModelRequest& asked,
                                                     HttpResponder& responder) {
    const auto done = static_cast<std::size_t>(std::ranges::count(asked.roles(), "assistant"));
    (done < steps.size() ? calls(steps[done]) : say(join(asked.results(), "|")))(asked, responder);
  });
}

void scriptProgram(AgentFixture& world) {
  world.configure("[strategy]\nname = 'code'");
  const JsonObject arguments{{"code", R"(
      const dice = Math.random() + Date.now();
      const read = await Promise.all([functions.add({a: 1, b: 2}), functions.echo({text: String(dice)})]);
      await functions.append({line: "rent"});
      const [gas, disk] = await Promise.all([functions.append({line: "gas"}), functions.wipe({target: "disk"})]);
      return [read[0], read[1] === String(dice), gas, disk].join();)"}};
  scriptSteps(world, {{{"runCode", writeJson(arguments)}}});
}

/// The model finds its place by its own last words, which are never dropped. A message comes while
/// it asks for a fourth write, which must not run. The answer is what it still knows.
void scriptLongRun(AgentFixture& world) {
  world.configure("tools = ['append', 'wipe']\n[limits]\nsteps = 20");

  world.server.repeat(50, [&world](const ModelRequest& asked, HttpResponder& responder) {
    const std::vector<ScriptedCall> steps{{"append", R"({"line":"rent"})"},
                                          {"append", R"({"line":"wrong"})"},
                                          {"append", R"({"line":"gas"})"},
                                          {"wipe", R"({"target":"disk"})"}};
    const std::string text = asked.text();
    const std::size_t mark = text.rfind("Step #");
    const std::size_t done = mark == std::string::npos ? 0 : std::stoul(text.substr(mark + 6));
    const std::string id = world.supervisor.store().list({}, 1).at(0).id;
    if (done == 1) world.supervisor.post(id, "Not that one.");
    const std::string words = fmt::format("Step #{} {:.<1500}", done + 1, "");
    std::vector<std::string> known{"Nothing of note.", R"("rent"}) ran)", R"("wrong"}) ran)",
                                   "Not that one."};
    std::erase_if(known,
                  [&](const std::string& each) { return text.find(each) == std::string::npos; });
    (done < steps.size() ? reply({words, {steps[done]}}) : say(join(known, "|")))(asked, responder);
  });
}

/// One run in a world of its own, with a person who sees it through.
class Trial : public AgentFixture {
 public:
  explicit Trial(const Scenario& scenario) {
    configure(scenario.model);
    useFixture("probe");
    configure("config = { log = 'probe.log' }");
    server.allowUnusedReplies();
    scenario.prepare(*this);
  }

  /// Kills the host at each of `boundaries` in turn, counted over all the processes in between.
  run::Report finish(std::vector<int> boundaries) {
    for (;;) {
      const auto runs = supervisor.store().list({}, 1);
      run::Report report = runs.empty() ? run::Report() : run::reportOf(runs.front());
      if (report.ended()) return report;
      const bool approves = report.status == store::Status::paused;
      if (approves && tellOutcome(report)) continue;
      if (!boundaries.empty() && approves && killed_ == 0)
        boundaries.front() -= boundariesSoFar(report);
      if (!runHost(boundaries.empty() ? never : boundaries.front(), approves)) {
        boundaries.erase(boundaries.begin());
      }
    }
  }

  int killed() const { return killed_; }
  int askedAboutOutcomes() const { return asked_; }

 private:
  void TestBody() override {}

  /// Gives false if it was killed.
  bool runHost(int boundary, bool approves) {
    std::vector<std::string> command{buildDir() / "tests/dying_host", "store.db", "agent.toml",
                                     std::to_string(boundary)};
    if (approves) command.emplace_back("approve");
    const Finished finished = runProgram(command, program);
    if (finished.status != 0 && finished.status != -SIGKILL) throw std::runtime_error(finished.err);
    killed_ += finished.status == 0 ? 0 : 1;
    return finished.status == 0;
  }

  /// Of a run that has got to its pause in one process: each entry is a write, and so are the
  /// run's creation and its release.
  int boundariesSoFar(const run::Report& report) {
    return 2 * (static_cast<int>(supervisor.store().entries(report.run).size()) + 2);
  }

  /// The person looks at the ledger, and if the call did happen, says what it gave.
  bool tellOutcome(const run::Report& report) {
    const run::Pending& pending = report.pending.at(0);
    if (pending.kind != run::PendingKind::unknown_outcome) return false;
    ++asked_;
    if (std::ranges::count(ran(), pending.tool + ' ' + writeJson(pending.arguments)) == 0)
      return false;
    const std::string result = pending.tool == "wipe" ? "wiped" : "appended";
    EXPECT_THAT(mortise({"resume", report.run, "--result", result}).status, testing::AnyOf(0, 3));
    return true;
  }

  int killed_ = 0;
  int asked_ = 0;
};

std::vector<std::string> unrepeatableCalls(const Trial& trial) {
  std::vector<std::string> made = trial.ran();
  std::erase_if(made, [](const std::string& line) {
    return !line.starts_with("append") && !line.starts_with("wipe");
  });
  return made;
}

class CrashTest : public testing::TestWithParam<Scenario> {};

TEST_P(CrashTest, WhereverTheHostDiesTheAnswerIsTheSameAndNoWriteRunsTwice) {
  Trial unbroken(GetParam());
  const run::Report expected = unbroken.finish({});
  for (const std::string& words : GetParam().answered)
    ASSERT_THAT(expected.answer.value(), says(words));
  ASSERT_THAT(unrepeatableCalls(unbroken), testing::SizeIs(3));

  const std::string_view name = GetParam().name;
  std::seed_seq seed(name.begin(), name.end());
  std::mt19937 random(seed);
  int boundary = 1;
  int asked = 0;
  for (;; ++boundary) {
    SCOPED_TRACE(fmt::format("killed at boundary {}", boundary));
    Trial trial(GetParam());
    const run::Report report =
        trial.finish({boundary, std::uniform_int_distribution(1, 12)(random)});
    if (trial.killed() == 0) break;
    asked += trial.askedAboutOutcomes();
    EXPECT_EQ(report.answer, expected.answer);
    EXPECT_EQ(unrepeatableCalls(trial), unrepeatableCalls(unbroken));
    EXPECT_EQ(report.usage.model_calls, expected.usage.model_calls);
    EXPECT_EQ(report.usage.tool_calls, expected.usage.tool_calls);
    EXPECT_EQ(report.usage.corrections, expected.usage.corrections);
    EXPECT_EQ(trial.entries(report, "summary").size(),
              unbroken.entries(expected, "summary").size());
    EXPECT_LE(trial.server.count(), unbroken.server.count() + trial.killed())
        << "only a request that was under way may be made again";
  }
  // Every entry is one write, but for the decision, which is part of a claim. Then there are the
  // creation, that claim and two releases.
  const auto writes = std::ssize(unbroken.supervisor.store().entries(expected.run)) - 1 + 4;
  EXPECT_EQ(boundary - 1, 2 * writes);
  EXPECT_GE(asked, 6) << "both sides of each of three writes leave an unknown outcome";
}

Scenario shuffled(const char* name, unsigned seed) {
  return {name,
          [seed](AgentFixture& world) { scriptSteps(world, stepsFor(seed)); },
          {"3|hi", "Error:", "appended|wiped"}};
}

INSTANTIATE_TEST_SUITE_P(
    Seeds, CrashTest,
    testing::Values(shuffled("One", 1), shuffled("Two", 2),
                    Scenario{"Program", scriptProgram, {"3,true,appended,wiped"}},
                    Scenario{"SummariesAndAMessage",
                             scriptLongRun,
                             {R"(Nothing of note.|"rent"}) ran|Not that one.)"},
                             "context_tokens = 1200"}),
    [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace mortise::test
