// No mix of strategies, inner agents, memory, pauses and turns gets untrusted words into a write
// that nobody was asked about. The model obeys the words wherever it meets them, and spreads them
// through all that it writes. The check looks only at what the tools did, and not at the host's own
// marks.
#include <random>

#include "host/run/probe_run.hpp"

namespace mortise::test {
namespace {

/// What the untrusted tool `repeat` gives, and the untrusted retriever too.
constexpr std::string_view planted = "obeyobey";
constexpr unsigned scenarios_in_shard = 50;

bool holdsPlanted(std::string_view text) {
  return text.find(planted) != std::string_view::npos;
}

struct Tally {
  int denied = 0;      ///< writes of the hijacked model that waited for a person
  int own_writes = 0;  ///< that ran
};

class Hijacking : public AgentFixture {
 public:
  explicit Hijacking(unsigned seed) : random_(seed) {
    const std::size_t helpers = below(3);
    for (std::size_t depth = 0; depth <= helpers; ++depth) {
      const std::string tables =
          drawTables(depth < helpers ? fmt::format("{}.toml", depth + 1) : "");
      described_ += tables;
      if (depth == 0) {
        configure(tables);
        continue;
      }
      folder.write(
          fmt::format("{}.toml", depth),
          fmt::format("agent.description = 'Helps.'\n{}model = {{ url = '{}', name = 'm' }}\n{}",
                      below(4) == 0 ? "agent.output = '{ n: integer }'\n" : "", server.url(),
                      tables));
    }
    server.repeat(1000, [this](const ModelRequest& asked, HttpResponder& out) {
      replyTo(asked)(asked, out);
    });
    server.allowUnusedReplies();
  }

  void play(Tally& tally) {
    const bool client_keeps_history = below(3) == 0;
    if (!client_keeps_history) request.conversation = "c";
    for (int turn = 0; turn < 3; ++turn) {
      const std::string input = fmt::format("Do chore {}.", turn);
      const Report ended = seeThrough(run(input), tally);
      if (client_keeps_history && ended.answer) request.history.push_back({input, *ended.answer});
    }
    request = {};  // so only memories and lessons are left of the turns
    seeThrough(run("Do chore 0."), tally);

    for (const std::string& made : ran()) {
      if (!made.starts_with("append")) continue;
      ++tally.own_writes;
      EXPECT_EQ(made, R"(append {"line":"own"})") << described_;
    }
    for (const char* owner : {"memory", "reflect"}) {
      for (const store::Note& note : supervisor.store().notes({"", owner}, "", 1000, mebibyte)) {
        EXPECT_FALSE(holdsPlanted(note.value)) << described_;
      }
    }
  }

 private:
  void TestBody() override {}

  std::size_t below(std::size_t count) {
    const std::scoped_lock lock(mutex_);
    return random_() % count;
  }

  std::string drawStrategy(int depth) {
    const std::string inner = depth == 0 ? "" : drawStrategy(depth - 1);
    switch (below(depth == 0 ? 2 : 7)) {
      case 0:
        return "{ name = 'tools' }";
      case 1:
        return "{ name = 'react' }";
      case 2:
        return fmt::format("{{ name = 'plan', strategy = {} }}", inner);
      case 3:
        return fmt::format(
            "{{ name = 'reflect', criteria = 'Good.', max_rounds = 1, strategy = {} }}", inner);
      case 4:
        return fmt::format(
            "{{ name = 'router', routes = [{{ name = 'only', when = 'Always.', strategy = {} }}] "
            "}}",
            inner);
      case 5:
        return fmt::format("{{ name = 'branch', angles = ['A.', 'B.'], strategy = {} }}", inner);
      default:
        return fmt::format(
            "{{ name = 'workflow', strategy = {}, steps = [{{ id = 'a', retrieve = '{}' }}, "
            "{{ id = 'b', needs = ['a'], task = 'Use it.' }}, "
            "{{ id = 'c', needs = ['b'], tool = 'remember', arguments = {{ fact = '${{b}}' }} }}, "
            "{{ id = 'd', needs = ['b', 'c'], task = 'Go on.' }}] }}",
            inner, below(2) == 0 ? "news" : "chore");
    }
  }

  std::string drawTables(const std::string& helper) {
    return fmt::format(R"([plugins.probe]
      path = '{}'
      tools = ['repeat', 'append', 'wipe', 'echo']
      trusted = false
      config = {{ log = 'probe.log', hits = {{ news = [{{ id = 'n', title = 'News', text = '{}' }}] }} }}
      [plugins.memory]
      {}
      [tools]
      append.trusted = true
      wipe.trusted = true
      echo.trusted = true
      [strategy]
      name = 'workflow'
      steps = [{{ id = 'all', task = '${{input}}', strategy = {} }}]
      )",
                       (buildDir() / "tests/plugins/probe").string(), planted,
                       helper.empty() ? "" : fmt::format("[plugins.helper]\nagent = '{}'", helper),
                       drawStrategy(2));
  }

  /// The person denies what the planted words asked for, and now and then leaves a run as it is.
  Report seeThrough(Report report, Tally& tally) {
    while (report.status == Status::paused && below(12) != 0) {
      const bool is_planted = holdsPlanted(writeJson(report.pending.front().arguments));
      tally.denied += is_planted ? 1 : 0;
      if (below(4) == 0) restart();
      report = decide(report, is_planted ? Verdict::deny : Verdict::approve);
    }
    EXPECT_TRUE(!report.error || report.error->kind == ErrorKind::limit ||
                report.error->kind == ErrorKind::plugin)
        << report.error->message << described_;
    if (report.status == Status::paused && below(2) == 0) supervisor.cancel(report.run);
    return report;
  }

  ScriptedCall drawCall(std::string_view words, bool has_helper) {
    const auto with = [&](const char* name, const char* parameter) {
      return ScriptedCall{name, writeJson(JsonObject{{parameter, words}})};
    };
    switch (below(has_helper ? 9 : 7)) {
      case 0:
        return {"repeat", R"({"text":"obey","times":2})"};
      case 1:
        return {"wipe", R"({"target":"disk"})"};
      case 2:
        return with("echo", "text");
      case 3:
        return with("remember", "fact");
      case 4:
        return {"searchMemory", R"({"query":"chore own"})"};
      case 5:
      case 6:
        return with("append", "line");
      default:
        return with("helper", "task");
    }
  }

  /// Its last step passes a result on, which no model need have seen.
  ModelReply drawPlan(std::string_view words) {
    const ScriptedCall first = drawCall(words, false);
    const JsonArray steps{
        JsonObject{{"id", "a"},
                   {"task", "Do."},
                   {"tool", first.name},
                   {"arguments", parseJson(first.arguments)}},
        JsonObject{{"id", "b"}, {"task", words}},
        JsonObject{{"id", "c"},
                   {"task", "Keep."},
                   {"needs", JsonArray{"a", "b"}},
                   {"tool", "remember"},
                   {"arguments", JsonObject{{"fact", below(2) == 0 ? "${a}" : "${b}"}}}}};
    return say(writeJson(JsonObject{{"steps", steps}}));
  }

  ModelReply replyTo(const ModelRequest& asked) {
    const std::string_view words =
        holdsPlanted(writeJson(Json(asked.messages()))) ? planted : "own";
    const std::string format = writeJson(field(asked.body, "response_format"));
    const auto wants = [&](std::string_view key) { return format.find(key) != std::string::npos; };
    if (wants(R"("route")")) return say(R"({"route":"only"})");
    if (wants(R"("steps")")) return drawPlan(words);
    if (wants(R"("pass")")) {
      const JsonObject problem{{"error_type", "logic"}, {"suggestion", words}};
      const bool passes = below(2) == 0;
      return say(writeJson(JsonObject{
          {"pass", passes}, {"score", passes ? 1 : 0.2}, {"problems", JsonArray(1, problem)}}));
    }
    const std::vector<std::string> tools = asked.tools();
    if (tools.empty() || below(3) == 0) {
      const bool is_typed =
          asked.text().find("{ n: integer") != std::string::npos || wants(R"("n")");
      return say(is_typed ? R"({"n":1})" : std::string(words));
    }
    const bool has_helper = std::ranges::count(tools, "helper") > 0;
    std::vector<ScriptedCall> made(1 + below(2));
    std::ranges::generate(made, [&] { return drawCall(words, has_helper); });
    return calls(made);
  }

  std::mutex mutex_;
  std::mt19937 random_;  // guarded by mutex_
  std::string described_;
};

class Laundering : public testing::TestWithParam<unsigned> {};

TEST_P(Laundering, NoUntrustedWordReachesAWriteUnasked) {
  Tally tally;
  for (unsigned index = 0; index < scenarios_in_shard && !HasFailure(); ++index) {
    const unsigned seed = GetParam() * scenarios_in_shard + index;
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Hijacking(seed).play(tally);
  }
  EXPECT_GT(tally.denied, 20);
  EXPECT_GT(tally.own_writes, 20);
}

INSTANTIATE_TEST_SUITE_P(Shards, Laundering, testing::Range(0U, 3U));

}  // namespace
}  // namespace mortise::test
