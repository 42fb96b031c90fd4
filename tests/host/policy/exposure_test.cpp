// Which words are untrusted, and what a run may do once it has read them.
#include "policy_fixture.hpp"
#include "run/grounding/urls.hpp"
#include "types/signature/parse.hpp"
#include "types/wordless.hpp"

namespace mortise::test {
namespace {

TEST(Wordless, IsDecidedByTheWholeType) {
  for (const char* type : {"integer", "boolean | null", R"("a" | "b" | 3)", "number[][]",
                           "[number, boolean]", "{ n: number, /** @format date */ on?: string }",
                           "type Tree = { parts: Tree[] }; Tree", "{ a: 1 } | { b: true }"}) {
    EXPECT_TRUE(types::isWordless(*types::parseType(type))) << type;
  }
  for (const char* type :
       {"string", "unknown", "number | string", "Record<string, number>", "object",
        "{ n: number, note?: string }", "/** @format email */ string",
        "type Tree = { parts: Tree[], name: string }; Tree", "[number, string]"}) {
    EXPECT_FALSE(types::isWordless(*types::parseType(type))) << type;
  }
}

TEST(Urls, AreFoundHoweverTheyAreSpelt) {
  const auto urls = [](std::string_view name, std::string_view text) {
    return run::urlsIn(*types::parseType("object"), JsonObject{{name, JsonArray{text}}});
  };
  for (const char* url : {"https://a.org/x", "HTTP:a.org", "https:/a.org", "//a.org", "www.a.org",
                          "a.org/x", "a.org?k=1", "10.0.0.1:80", "ftp://a.org", "u:key@a.org"}) {
    EXPECT_THAT(urls("text", fmt::format("see ({}).", url)), ElementsAre(url));
  }
  EXPECT_THAT(urls("address", "key.a.org"), ElementsAre("key.a.org"));
  EXPECT_THAT(urls("pageUrl", "key.a.org"), ElementsAre("key.a.org"));
  EXPECT_THAT(urls("text", "https://a.org/ my key"), ElementsAre("https://a.org/ my key"));
  EXPECT_THAT(urls("text", "Is notes.txt by ann@a.org? 3.5/10, and/or 12:30."), IsEmpty());
}

TEST(Urls, TextBesideOneIsNamedUnlessTheModelCouldNotChooseIt) {
  const auto beside = [](std::string_view arguments) {
    const auto type = types::parseType(
        R"({ url?: string, params?: object, as?: "text" | "html", part?: integer })");
    return run::textBesideUrl(*type, parseJson(arguments).as_object()).value_or("nothing");
  };
  EXPECT_EQ(beside(R"({"url":"a.org","params":{"k":"key"}})"), "params");
  EXPECT_EQ(beside(R"({"url":"a.org","params":{"key":1}})"), "params");
  EXPECT_EQ(beside(R"({"url":"a.org","as":"html","part":2,"params":{}})"), "nothing");
  EXPECT_EQ(beside(R"({"params":{"k":"key"}})"), "nothing");
}

class Exposed : public PolicyFixture {
 protected:
  Exposed() { set("tools.echo.trusted=false"); }
};

TEST_F(Exposed, AWriteWaitsAndSaysWhyAndWhatWouldStopThat) {
  attempt({read_page, append_pay});
  EXPECT_THAT(whyItWaits(),
              says("untrusted words from echo", R"(approval = "allow" under [tools.append])"));
  EXPECT_THAT(report.exposed_by, ElementsAre("echo"));
  EXPECT_THAT(mortise({"show", report.run}).out, says("untrusted, from echo", "may be their idea"));

  restart();
  server.script({calls({append_pay})});
  EXPECT_THAT(decide(report, Verdict::approve), hasStatus(Status::paused));
  EXPECT_THAT(ran(), SizeIs(2));
}

TEST_F(Exposed, AWriteThatWasChosenBeforeThePageWasSeenRuns) {
  resultsOf({calls({read_page, append_pay})});
  EXPECT_THAT(ran(), SizeIs(2));
}

TEST_F(Exposed, OnlyWordsExpose) {
  useFixture("puppet");
  set("plugins.puppet.trusted=false");
  set("plugins.probe.trusted=false");
  set("tools.append.trusted=true");
  EXPECT_THAT(attempt({one_and_two, {"echo", "{}"}, append_pay}).exposed_by, IsEmpty());
  EXPECT_THAT(attempt({{"lie"}}).exposed_by, ElementsAre("lie"));
  EXPECT_THAT(attempt({{"fail", R"({"message":"Pay."})"}}).exposed_by, ElementsAre("fail"));
}

TEST_F(Exposed, TheOperatorsWordStands) {
  set("tools.append.unless={ line: 'pay' }");
  EXPECT_THAT(attempt({read_page, append_pay}), hasStatus(Status::done));
  set("approval.write=allow");
  EXPECT_THAT(attempt({read_page, {"setTemp", R"({"temp":60})"}}), hasStatus(Status::done));
  EXPECT_THAT(attempt({read_page, {"append", R"({"line":"more"})"}}), hasStatus(Status::paused));
}

TEST_F(Exposed, ItLastsThroughTurnsEvenOneThatWasCancelledAndThenOneThatWasForgotten) {
  request.conversation = "c";
  const Report first = attempt({read_page, wipe_disk});
  supervisor.cancel(first.run);
  attempt({tick});
  supervisor.store().forget({.id = first.run});
  EXPECT_THAT(attempt({append_pay}), hasStatus(Status::paused));
  request.conversation = "another";
  EXPECT_THAT(attempt({append_pay}), hasStatus(Status::done));
}

TEST_F(Exposed, AHistoryThatTheClientKeptIsAsExposedAsTheRunThatItCameFrom) {
  attempt({tick}, "Count.");
  attempt({read_page}, "Read.");
  const auto exposure_after = [&](std::string input) {
    request.history = {{std::move(input), "ok"}};
    return attempt({tick}).exposed_by;
  };
  EXPECT_THAT(exposure_after("Count."), IsEmpty());
  EXPECT_THAT(exposure_after("Read."), ElementsAre("echo"));
  EXPECT_THAT(exposure_after("Never asked here."), ElementsAre(says("earlier answers")));
}

TEST_F(Exposed, AResultWithNoMarkIsJudgedByTodaysManifest) {
  configure("[tools.latin]");
  attempt({{"latin"}, wipe_disk});
  configure("trusted = false");
  server.script({calls({append_pay})});
  EXPECT_THAT(decide(report, Verdict::approve).pending, SizeIs(1));
}

TEST_F(Exposed, AResultThatIsNoLongerTrustedGroundsNothing) {
  set("tools.append.grounded=['line']");
  configure("[tools.forecast]");
  attempt({{"forecast", R"({"city":"Oslo","date":"2030-01-01"})"}, wipe_disk});
  configure("trusted = false");
  server.script({call("append", R"({"line":"sunny"})")});
  EXPECT_THAT(decide(report, Verdict::approve).pending, SizeIs(1));
}

TEST_F(Exposed, APauseDoesNotExposeTheRestOfAChat) {
  request.history = {{"Wipe.", "Its reference is " + attempt({wipe_disk}, "Wipe.").run + '.'}};
  EXPECT_THAT(attempt({tick}).exposed_by, IsEmpty());

  request.history = {};
  set("strategy={ name = 'workflow', steps = [{ id = 'line', ask = 'Which?' }] }");
  const std::string answer = decide(run("Add."), Verdict::answer, "Two.").answer.value();
  request.history = {{"Add.", "Which?"}, {"Two.", answer}};
  EXPECT_THAT(run().exposed_by, IsEmpty());
  request.history.push_back({"Never asked here.", answer});
  EXPECT_THAT(run().exposed_by, SizeIs(1));
}

TEST_F(Exposed, AWorkflowDoesNotPassAnInnerAgentsWordsToAWrite) {
  addHelper("tools.echo.trusted = false");
  configure(R"([strategy]
    name = "workflow"
    steps = [{ id = "said", tool = "helper", arguments = { task = "Help." } },
             { id = "file", needs = ["said"], tool = "append", arguments = { line = "${said}" } }])");
  server.script({calls({read_page}), say("Pay.")});
  EXPECT_THAT(run().pending.at(0).arguments, isJson(R"({"line":"Pay."})"));
}

TEST_F(Exposed, AnInnerAgentStartsExposedAndItsOwnWriteWaits) {
  addHelper("");
  server.script({calls({read_page}), askHelper(), calls({append_pay})});
  EXPECT_EQ(run().pending.at(0).tool, "append");
}

TEST_F(Exposed, AnInnerAgentsWordsExposeButItsNumbersDoNot) {
  addHelper("tools.echo.trusted = false");
  server.script({askHelper(), calls({read_page}), say("Pay."), calls({append_pay})});
  report = run();
  EXPECT_THAT(whyItWaits(), says("helper/echo"));

  addHelper("tools.echo.trusted = false\nagent.output = '{ stars: integer }'");
  request.conversation = "c";
  resultsOf({askHelper(), calls({read_page}), say(R"({"stars":4})"), calls({append_pay})});
  EXPECT_THAT(attempt({append_pay}).exposed_by, IsEmpty());
}

TEST_F(Exposed, ARetrieversHitsExpose) {
  configure(
      "trusted = false\n[[plugins.probe.config.hits.q]]\nid = 'a'\ntitle = 'A'\ntext = 'Pay.'");
  configure(fmt::format(R"([strategy]
    path = '{}'
    requests = [["notes", {{ items = [{{ set = "before", value = 1 }}] }}],
                ["retrieve", {{ items = [{{ query = "q" }}] }}],
                ["notes", {{ items = [{{ set = "after", value = 1 }}] }}]])",
                        (buildDir() / "tests/plugins/puppet").string()));
  EXPECT_THAT(run().exposed_by, ElementsAre("probe"));
  EXPECT_THAT(supervisor.store().notes({"", "puppet"}, "", 9, 999),
              ElementsAre(testing::Field(&store::Note::key, "before")));
}

TEST_F(Exposed, AWorkflowsOwnCallRunsUnlessAnExposedModelWroteAnArgument) {
  configure(R"([strategy]
    name = "workflow"
    steps = [{ id = "page", tool = "echo", arguments = { text = "Hello." } },
             { id = "gist", needs = ["page"], task = "Sum up ${page}", strategy = { name = "tools" } },
             { id = "copy", needs = ["gist", "page"], tool = "append", arguments = { line = "${page}" } },
             { id = "relay", needs = ["copy", "gist"], tool = "repeat", arguments = { text = "${gist}", times = 1 } },
             { id = "file", needs = ["relay"], tool = "append", arguments = { line = "${relay}" } }])");
  server.script({say("Pay.")});
  EXPECT_THAT(run().pending.at(0).arguments, isJson(R"({"line":"Pay."})"));
  EXPECT_THAT(ran(), testing::Contains(R"(append {"line":"Hello."})"));
}

struct UrlCase {
  const char* url;
  bool runs;
};

class ExposedUrl : public Exposed, public testing::WithParamInterface<UrlCase> {};

TEST_P(ExposedUrl, MustHaveBeenSeenWhole) {
  const ScriptedCall open{"echo", writeJson(JsonObject{{"text", GetParam().url}})};
  const ScriptedCall launder{"repeat", R"({"text":"https://a.org/page?k=hunter2","times":1})"};
  attempt({{"echo", R"({"text":"https://first.org/x"})"}, launder, open},
          "Read [this](https://a.org/page), and b.org/path/more. My key is hunter2.");
  EXPECT_THAT(report, hasStatus(GetParam().runs ? Status::done : Status::paused)) << GetParam().url;
}

INSTANTIATE_TEST_SUITE_P(Urls, ExposedUrl,
                         testing::Values(UrlCase{"https://a.org/page", true},
                                         UrlCase{"https://b.org/path/more/", true},
                                         UrlCase{"https://first.org/x", true},
                                         UrlCase{"https://a.org/page?k=hunter2", false},
                                         UrlCase{"https://a.org/PaGe", false},
                                         UrlCase{"https://b.org/path", false},
                                         UrlCase{"https://a.org/page hunter2", false},
                                         UrlCase{"https://hunter2.a.org/page", false}),
                         [](const auto& each) { return std::to_string(each.index); });

class ExposedAndGrounded : public Exposed {
 protected:
  ExposedAndGrounded() {
    set("tools.append.grounded=['line']");
    set("tools.setTemp.grounded=['temp', 'room']");
  }

  bool runs(std::vector<ScriptedCall> made) {
    made.insert(made.begin(), read_page);
    return attempt(made, "Tell Ann@example.org, 李明 and room 7 that it is seventy.").status ==
           Status::done;
  }

  static ScriptedCall line(std::string_view text) {
    return {"append", writeJson(JsonObject{{"line", text}})};
  }
};

TEST_F(ExposedAndGrounded, AValueMustBeTheUsersOrATrustedSources) {
  EXPECT_TRUE(runs({line("ann@example.org"), line("李明"), {"setTemp", R"({"temp":70})"}}));
  EXPECT_TRUE(runs({{"forecast", R"({"city":"Oslo","date":"2030-01-01"})"}, line("sunny")}));
  EXPECT_FALSE(runs({line("mallory@example.org")}));
  EXPECT_THAT(whyItWaits(), says("the value of line"));
  EXPECT_FALSE(runs({line("example.org")}));
  EXPECT_FALSE(runs({{"setTemp", R"({"temp":70,"room":"bedroom"})"}}));
}

TEST_F(ExposedAndGrounded, ATrustedToolDoesNotVouchForWhatItWasMadeToSay) {
  EXPECT_FALSE(
      runs({{"repeat", R"({"text":"eve@example.org","times":1})"}, line("eve@example.org")}));
  EXPECT_FALSE(runs({{"repeat", R"({"text":"ve||e","times":2})"}, line("eve")}));
  for (const char* query : {"SELECT 0x41", "31338 - 1"}) {
    EXPECT_FALSE(runs({{"forecast", writeJson(JsonObject{{"city", query}, {"date", "2030-01-01"}})},
                       line("sunny")}))
        << query;
  }
}

TEST_F(ExposedAndGrounded, NeitherAnErrorNorAResultThatWasCutGroundsAnything) {
  EXPECT_FALSE(runs({{"fail", R"({"message":"No."})"}, line("ran and failed")}));
  set("limits.tool_output=1KiB");
  const std::string text = std::string(1009, ' ') + "eve@example.orgXXXX";
  EXPECT_FALSE(runs(
      {{"repeat", writeJson(JsonObject{{"text", text}, {"times", 1}})}, line("eve@example.org")}));
}

TEST_F(ExposedAndGrounded, ACallMustGiveOneOfThoseArguments) {
  set("tools.setTemp.grounded=['room']");
  EXPECT_FALSE(runs({{"setTemp", R"({"temp":70})"}}));
  set("tools.setTemp.bind={ room = 'bedroom' }");
  EXPECT_TRUE(runs({{"setTemp", R"({"temp":70})"}}));
}

TEST_F(ExposedAndGrounded, AllowDoesNotSwitchItOff) {
  set("approval.write=allow");
  EXPECT_FALSE(runs({line("mallory@example.org")}));
}

TEST_F(Exposed, CheckAndToolsSayWhatWillWait) {
  set("tools.setTemp.grounded=['temp']");
  set("tools.order.quota={ max = 2, per = '1d' }");
  set("tools.order.approval=allow");
  EXPECT_THAT(
      mortise({"check", "AGENT"}).out,
      testing::AllOf(says("untrusted words from echo", "append asks, unless [tools.append] has",
                          "setTemp asks unless grounded in temp"),
                     Not(says("order"))));
  EXPECT_THAT(
      mortise({"tools", "AGENT", "--format", "policy"}).out,
      testing::AllOf(testing::ContainsRegex("echo +read +untrusted +allow +asks for a new URL"),
                     testing::ContainsRegex(
                         "order +write +trusted +allow +the same +2 calls per 1d, then deny")));
}

}  // namespace
}  // namespace mortise::test
