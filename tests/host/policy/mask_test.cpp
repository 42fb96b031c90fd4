#include "policy_fixture.hpp"

namespace mortise::test {
namespace {

class Masked : public PolicyFixture {
 protected:
  Masked() { set("plugins.mask={}"); }

  std::string masked(std::string_view text) {
    return resultOf("echo", writeJson(JsonObject{{"text", text}}));
  }
};

TEST_F(Masked, FindsEachKindAsPeopleWriteIt) {
  const std::map<std::string, std::vector<const char*>> samples{
      {"[email]", {"ann@example.org", "O'Neil+x@mail.example.co.uk", "jörg@müller.example"}},
      {"[card]",
       {"4111111111111111", "4111-1111-1111-1111", "4111\u00A01111\u00A01111\u00A01111",
        "3782 822463 10005", "5555.5555.5555.4444", "4111 1111\n1111 1111"}},
      {"[iban]", {"DE89370400440532013000", "GB82 WEST 1234 5698 7654 32", "be68 5390 0754 7034"}},
      {"[phone]",
       {"+44 20 7946 0958", "+1 (212) 555-0142", "(212) 555-0142", "212.555.0142", "020 7946 0958",
        "01 99 00 12 34", "+4930901820"}}};
  for (const auto& [label, values] : samples) {
    for (const char* value : values) {
      EXPECT_EQ(masked(fmt::format("It is {} now.", value)), fmt::format("It is {} now.", label))
          << value;
      EXPECT_EQ(masked(fmt::format("是{}。", value)), fmt::format("是{}。", label)) << value;
    }
  }
  EXPECT_EQ(masked("2030 4111 1111 1111 1111 12/30"), "2030 [card] 12/30");
}

TEST_F(Masked, FindsWhatAUrlHasEncodedOrAnErrorHasCutShort) {
  EXPECT_EQ(masked("?to=ann%40example.org"), "?to=[email]");
  EXPECT_EQ(masked("got ann@exam..."), "got [email]...");
  EXPECT_EQ(masked("got 4111 1111 1111 111..."), "got [card]...");
  EXPECT_EQ(masked("got GB82 WEST 1234 5698 76..."), "got [iban]...");
}

TEST_F(Masked, AnApproversEditReachesTheToolButNotTheModel) {
  set("tools.append.approval=ask");
  attempt({append_pay});
  EXPECT_THAT(resultsAfter(Verdict::edit, R"({"line":"ann@example.org"})"),
              ElementsAre(says(R"({"line":"[email]"})")));
  EXPECT_THAT(ran(), ElementsAre(says("ann@example.org")));
}

TEST_F(Masked, LeavesOtherNumbersAlone) {
  for (const char* text : {"order 1234 5678 9012 3456", "4111 1111 1111 1112", "at 1700000000004",
                           "0.4111111111111111", "2030-01-02 10:30", "01.02.2030",
                           "DE89370400440532013001", "1,234,567.89", "10.20.30.40", "@ann"}) {
    EXPECT_EQ(masked(text), text);
  }
}

TEST_F(Masked, ReadsJsonAsValues) {
  EXPECT_THAT(
      parseJson(masked(
          R"({"a":"x\nann\u0040example.org","n":4111111111111111,"a@b.org":1,"c@d.org":2})")),
      isJson(R"({"a":"x\n[email]","n":"[card]","[email]":1,"[email] 4":2})"));
}

TEST_F(Masked, TakesPatternsAndNamesAFaultyOne) {
  set(R"(plugins.mask.config={ kinds = [], patterns = ['EMP-\d+'] })");
  EXPECT_EQ(masked("EMP-77 ann@example.org"), "[masked] ann@example.org");
  set("plugins.mask.config={ patterns = ['ok', '('] }");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "patterns[1]", "parenthesis"));
}

TEST_F(Masked, NothingReachesAModelAnObserverOrTheStore) {
  configure("[[plugins.probe.config.hits.q]]\nid = 'a'\ntitle = 'A'\ntext = '${env.HIT}'");
  ::setenv("HIT", "hit@example.org", 1);  // so that the stored manifest does not have it
  set("strategy={ name = 'workflow', steps = [{ id = 'found', retrieve = 'q' }, { id = 'said', ask "
      "= 'Who?' }, "
      "{ id = 'end', needs = ['found', 'said'], task = '${input}' }] }");
  request.history = {{"I am old@example.org.", "Hello, old@example.org."}};
  std::string heard;
  controls.observer = [&](const run::Event& event) { heard += writeJson(event.body()); };
  server.script(
      {call("repeat", R"({"text":"z.org@x","times":2})"), say("Write to new@example.org.")});

  report = decide(run("I am ann@example.org."), Verdict::answer, "bob@example.org");
  EXPECT_EQ(report.answer, "Write to [email].");
  EXPECT_THAT(server.last().results(), ElementsAre("[email]@x"));
  EXPECT_THAT(server.last().text() + heard + storedBytes(), Not(says("example.org")));
}

}  // namespace
}  // namespace mortise::test
