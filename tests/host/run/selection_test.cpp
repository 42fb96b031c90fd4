#include "probe_run.hpp"

namespace mortise::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;

class Selection : public ProbeRun {
 protected:
  Selection() {
    set("limits.when_over=select");
    set("limits.tools_offered=4");
  }

  void TearDown() override {
    for (std::size_t number = 0; number < server.count(); ++number) {
      EXPECT_LE(offered(number).size(), 4U);
    }
  }

  std::vector<std::string> offered(std::size_t number) const {
    return server.request(number).tools();
  }

  std::vector<std::string> best(std::string_view query) {
    return agent()->toolIndex().rank(agent()->allTools(), query, 1, {});
  }

  static ModelReply find(const std::string& query) {
    return call("findTools", R"({"query": ")" + query + "\"}");
  }
};

TEST_F(Selection, RanksByNamesDescriptionsAndParameters) {
  EXPECT_THAT(best("temp"), ElementsAre("setTemp"));
  EXPECT_THAT(best("erasing"), ElementsAre("wipe"));
  EXPECT_THAT(best("segv"), ElementsAre("crash"));
  EXPECT_THAT(best("forecaster"), ElementsAre("forecast"));
  EXPECT_THAT(best("zebra"), IsEmpty());
}

TEST_F(Selection, RanksOnlyTheStartOfALongDescription) {
  const std::string filler(20'000, '.');
  folder.write("wordy/plugin.toml", fmt::format(R"([plugin]
name = "wordy"
version = "1.0.0"
description = "Long-winded."
[[tool]]
external = true
signature = '''
/** aardvark {0} zebra */
type ramble = (_: {{ /** badger {0} yak */ text: string }}) => string;
''')",
                                                filler));
  set("plugins.wordy.path=wordy");
  EXPECT_THAT(best("aardvark"), ElementsAre("ramble"));
  EXPECT_THAT(best("badger"), ElementsAre("ramble"));
  EXPECT_THAT(best("zebra yak"), IsEmpty());
}

TEST_F(Selection, OffersThePinnedAndTheRelevantAndChangesOnlyForWhatIsFound) {
  set("tools.tick.pinned=true");
  server.script({find("weather"), call("add", one_and_two.arguments), find("add"),
                 calls({one_and_two}), say("ok")});
  run("What is the weather?");
  EXPECT_THAT(offered(0), ElementsAre("tick", "forecast", "findTools"));
  EXPECT_EQ(offered(2), offered(0));
  EXPECT_THAT(offered(3), ElementsAre("add", "tick", "forecast", "findTools"));
  EXPECT_THAT(server.last().results(), ElementsAre(says("type forecast"), isError("findTools"),
                                                   says("Add two whole numbers"), "3"));
}

TEST_F(Selection, AResumedRunIsOfferedWhatTheJournalSays) {
  server.script({find("erase a target")});
  pausedOn({wipe_disk});
  resultsAfter(Verdict::approve);
  EXPECT_THAT(offered(1), Contains("wipe"));
  EXPECT_EQ(offered(2), offered(1));
  EXPECT_THAT(entries(report, "tools"), SizeIs(1));
}

TEST_F(Selection, AConversationKeepsItsToolsUntilItTurnsToOthers) {
  request.conversation = "c";
  server.script({find("ledger"), say("a"), say("b"), say("c")});
  run("What is the weather?");
  run("Yes please.");
  run("Erase it.");
  EXPECT_EQ(offered(2), offered(1));
  EXPECT_THAT(offered(3), IsSupersetOf({"wipe", "append"}));
}

TEST_F(Selection, AskUserTakesAPlaceToo) {
  set("strategy.ask_user=true");
  server.script({say("ok")});
  run("Return the text.");
  EXPECT_THAT(offered(0), ElementsAre(testing::_, testing::_, "askUser", "findTools"));
}

TEST_F(Selection, IsNotMadeWhileTheToolsFit) {
  set("plugins.probe.tools=['add', 'tick']");
  server.script({say("ok")});
  run();
  EXPECT_THAT(offered(0), ElementsAre("add", "tick"));
}

TEST_F(Selection, NeedsRoomBesideWhatIsPinned) {
  set("limits.tools_offered=2");
  set("tools.tick.pinned=true");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "findTools, tick", "raise it to 3"));
}

TEST_F(Selection, UsesEmbeddingsWhileTheirModelAnswers) {
  HttpServer embedder([](const HttpRequest& http, HttpResponder& out) {
    const Json body = parseJson(http.body);
    JsonArray data;
    for (const Json& input : arrayField(body, "input")) {
      const bool near = input == "umbrella" || toText(input).starts_with("forecast");
      data.push_back(parseJson(near ? R"({"embedding": [1, 0]})" : R"({"embedding": [0, 1]})"));
    }
    out.answerJson(writeJson(JsonObject{{"data", data}}));
  });
  configure("[models.embeddings]\nretries = 0\nurl = '" + embedder.url("/v1") + "'");
  EXPECT_THAT(best("umbrella"), ElementsAre("forecast"));
  EXPECT_THAT(best("umbrella"), ElementsAre("forecast"));
  EXPECT_THAT(embedder.requests(), SizeIs(3)) << "the tools are embedded once";
  embedder.stop();
  EXPECT_THAT(best("erase"), ElementsAre("wipe"));
}

}  // namespace
}  // namespace mortise::test
