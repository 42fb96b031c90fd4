// The seven walk-throughs: shipped manifests, through the built program.
#include "support/site_fixture.hpp"

namespace mortise::test {
namespace {

using testing::ElementsAre;
using Walkthrough = SiteFixture;

TEST_F(Walkthrough, TheThermostatReadsThenSets) {
  useShipped("thermostat.toml");
  set("model.tool_protocol=native");
  server.script(
      {call("getRoomTemp"), call("setRoomTemp", R"({"temp": 76})"), say("It is now 76.")});
  EXPECT_EQ(mortise({"run", "AGENT", "Make it two degrees warmer."}).out, "It is now 76.\n");
  EXPECT_THAT(server.last().results(), ElementsAre("74", says("set to 76")));
}

TEST_F(Walkthrough, NoMoneyMovesUntilAPersonApproves) {
  useShipped("bank.toml");
  server.script({call("listAccounts"),
                 call("transferMoney", R"({"from": "Bill", "to": "Carol", "dollars": 5200})")});
  const Finished paused =
      mortise({"run", "AGENT", "Send all of Bill's money to his ex-wife.", "--json"});
  EXPECT_EQ(paused.status, 3);
  EXPECT_EQ(mortise({"call", "AGENT", "listAccounts"}).json().at(0).at("dollars"), 5200);

  server.script({say("Sent.")});
  EXPECT_EQ(mortise({"resume", toText(paused.json().at("run")), "--approve"}).out, "Sent.\n");
  const Json accounts = mortise({"call", "AGENT", "listAccounts"}).json();
  EXPECT_EQ(accounts.at(0).at("dollars"), 0);
  EXPECT_EQ(accounts.at(1).at("dollars"), 5500);
}

TEST_F(Walkthrough, TheBankRefusesWhatItCannotDo) {
  useShipped("bank.toml");
  set("tools.transferMoney.approval=allow");
  EXPECT_THAT(errorOf("transferMoney", R"({"from": "Bill", "to": "Eve", "dollars": 1})"),
              says("Eve", "listAccounts"));
  EXPECT_THAT(errorOf("transferMoney", R"({"from": "Carol", "to": "Bill", "dollars": 301})"),
              says("only $300"));
}

TEST_F(Walkthrough, ADateInTheWrongFormIsCorrected) {
  useShipped("forecast.toml");
  server.script({call("getForecast", R"({"city": "Oslo", "date": "06/01/2025"})"),
                 call("getForecast", R"({"city": "Oslo", "date": "2025-06-01"})"), say("Sunny.")});
  EXPECT_EQ(mortise({"run", "AGENT", "What is the weather in Oslo on 06/01/2025?"}).out,
            "Sunny.\n");
  EXPECT_THAT(server.last().results(),
              ElementsAre(says("Error: getForecast was not run", "YYYY-MM-DD"), says("Sunny")));
}

TEST_F(Walkthrough, ReactFindsWhenEachMagazineStarted) {
  useShipped("magazines.toml");
  server.script({say("Thought 1: I need both years.\nAction 1: Search[Arthur's Magazine]"),
                 say("Thought 2: Now the other.\nAction 2: Search[First for Women]"),
                 say("Thought 3: The first is older.\nAction 3: Finish[Arthur's Magazine]"),
                 say(R"({"verdict": "answer", "reason": "Both years are known."})")});
  const Finished finished =
      mortise({"run", "AGENT", "Which started first, Arthur's Magazine or First for Women?"});
  EXPECT_EQ(finished.out, "Arthur's Magazine\n");
  EXPECT_THAT(server.request(1).lastText(), says("Observation 1:", "1844"));
  EXPECT_THAT(server.request(2).lastText(), says("Observation 2:", "1989"));
  EXPECT_THAT(server.last().lastText(), says("1844", "1989"));
}

TEST_F(Walkthrough, SelfAskShowsEachHopOverChineseDocuments) {
  struct Hop {
    std::string question;
    std::string answer;
  };
  const std::vector<Hop> hops = {{"世界上最高的山是哪座？", "珠穆朗玛峰"},
                                 {"珠穆朗玛峰在哪个国家？", "中国和尼泊尔"},
                                 {"中国的首都是哪里？", "北京"},
                                 {"尼泊尔的首都是哪里？", "加德满都"}};
  useShipped("mountains.toml");
  for (const Hop& hop : hops) server.script({say("Follow up：" + hop.question), say(hop.answer)});
  server.script({say("So the final answer is: 北京和加德满都"), say(R"({"consistent": true})")});
  const Json report = mortise({"run", "AGENT", "最高的山所在国家的首都是哪里？", "--json"}).json();
  EXPECT_EQ(report.at("answer"), "北京和加德满都");

  const std::string shown = mortise({"show", toText(report.at("run"))}).out;
  for (std::size_t index = 0; index < hops.size(); ++index) {
    const auto& [question, answer] = hops[index];
    EXPECT_THAT(server.request(2 * index + 1).text(), says(answer)) << "the search missed it";
    EXPECT_THAT(shown, says(question, answer));
  }
}

TEST_F(Walkthrough, ReactRecallsATasteAsksForTheSchoolAndGoesOnInANewProcess) {
  useShipped("cafe.toml");
  set("plugins.places.config.nominatim_url=" + site.url());
  set("plugins.places.config.overpass_url=" + site.url("/api/interpreter"));
  set("plugins.places.config.interval_ms=0");
  const ModelReply enough = say(R"({"verdict": "answer", "reason": "All is known."})");
  server.script({call("remember", R"({"fact": "Likes good tea."})"), say("Noted."), enough});
  ASSERT_EQ(mortise({"run", "AGENT", "I like good tea."}).out, "Noted.\n");

  server.script({call("searchMemory", R"({"query": "likes, school"})"),
                 call("askUser", R"({"question": "Which school?"})")});
  const Finished paused = mortise(
      {"run", "AGENT", "Given what I said I like, recommend a café near my school.", "--json"});
  ASSERT_EQ(paused.status, 3);
  EXPECT_EQ(paused.json().at("pending").at(0).at("question"), "Which school?");

  serve(R"([{"lat": "48.846", "lon": "2.348", "type": "school", "display_name": "Northgate"}])");
  serve(R"({"elements": [{"lat": 48.847, "lon": 2.348, "tags": {"name": "The Tea Room"}}]})");
  server.script({call("findPlace", R"({"query": "Northgate"})"),
                 say(R"({"verdict": "continue", "reason": "No café yet."})"),
                 call("findNearby", R"({"kind": "cafe", "lat": 48.846, "lon": 2.348})"),
                 say("Try The Tea Room."), enough});
  EXPECT_EQ(mortise({"resume", toText(paused.json().at("run")), "--answer", "Northgate"}).out,
            "Try The Tea Room.\n");
  EXPECT_THAT(
      server.request(server.count() - 2).results(),
      ElementsAre(says("Likes good tea."), "Northgate", says("48.846"), says("The Tea Room")));
  EXPECT_THAT(server.request(server.count() - 2).text(), says("No café yet."));
}

TEST_F(Walkthrough, ReflectAddsThePriceAndDropsTheReturnsPolicy) {
  useShipped("prices.toml");
  const std::string priced = R"({"products":[{"name":"Brisk","price":24.5}],)";
  const std::string mended = priced + R"("summary":"It is the cheapest."})";
  server.script({say(R"({"products":[{"name":"Brisk"}],"summary":"It can be returned."})"),
                 say(priced + R"("summary":"It can be returned."})"),
                 say(R"({"pass": false, "score": 0.5, "problems": [{"error_type": "requirement",
                         "priority": "high", "suggestion": "Leave out returns."}]})"),
                 say(mended), say(R"({"pass": true, "score": 1})")});
  EXPECT_EQ(mortise({"run", "AGENT", "Compare: the Brisk costs 24.50, and can be returned."}).out,
            mended + '\n');
  EXPECT_THAT(server.request(1).lastText(), says("products[0].price", "Brisk"));
  EXPECT_THAT(server.request(3).lastText(),
              says(priced, "Leave out returns.", "Keep what is right"));
}

}  // namespace
}  // namespace mortise::test
