#include <array>

#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;

class CheckCommand : public AgentFixture {
 protected:
  /// Writes a plugin of external tools, and gives its folder.
  std::string pluginOf(const std::vector<std::string>& signatures, const std::string& name = "p") {
    std::string toml = "[plugin]\nname = 'p'\n";
    for (const std::string& signature : signatures) {
      toml += "[[tool]]\nexternal = true\nsignature = '''\n" + signature + "'''\n";
    }
    return folder.write(name + "/plugin.toml", toml).parent_path();
  }

  std::vector<std::string> rulesBrokenBy(const std::string& path) {
    const Json said = mortise({"check", path, "--json"}).json();
    EXPECT_TRUE(findField(said, "lints")) << writeJson(said);
    std::vector<std::string> rules;
    for (const Json& lint : arrayField(said, "lints")) rules.emplace_back(textField(lint, "rule"));
    return rules;
  }

  Finished checkLibrary(const std::string& name) {
    folder.write("p/plugin.toml", "[plugin]\nname = 'p'\nlibrary = 'p'\n");
    fs::copy_file(buildDir() / "tests/host/loader" / ("lib" + name + ".so"),
                  folder.path() / "p/libp.so", fs::copy_options::overwrite_existing);
    return mortise({"check", "p"});
  }

  Finished against(const std::string& old, const std::string& now) {
    return mortise({"check", pluginOf({now}), "--against", pluginOf({old}, "old")});
  }
};

TEST_F(CheckCommand, EveryBundledPluginPassesStrictly) {
  for (const fs::path& plugin : fs::directory_iterator(buildDir() / "lib/mortise/plugins")) {
    const Finished checked = mortise({"check", "--strict", plugin});
    EXPECT_EQ(checked.status, 0) << checked.err;
  }
}

TEST_F(CheckCommand, EachRuleFindsItsFaultAndNoOther) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"vague-name", "// Sum up.\ntype processData = () => string;"},
      {"run-together", "// Get mail.\ntype retrieveemail = () => string;"},
      {"no-description", "type listRooms = () => string;"},
      {"many-parameters",
       "// Plot.\ntype plot = (_: {a:1, b:1, c:1, d:1, e:1, f:1, g:1, h:1}) => any;"},
      {"long-text", "// Save.\ntype savePage = (_: { html: string }) => string;"},
      {"invented-value", "// Get it.\ntype getOrder = (_: { orderId: string }) => string;"},
      {"needs-approval", "// Tidy up.\ntype deleteFolder = () => string;"},
      {"confirm-in-prose",
       "// Book. Always confirm with the user first.\ntype bookRoom = () => any;"},
      {"bad-example",
       "// Heat.\n// @example heat({\"to\": \"hot\"})\ntype heat = (_: {to: 1}) => any;"}};
  for (const auto& [rule, signature] : cases) {
    EXPECT_THAT(rulesBrokenBy(pluginOf({signature})), ElementsAre(rule)) << signature;
  }
  EXPECT_THAT(rulesBrokenBy(pluginOf({"// Sun.\ntype getWeather = () => any;",
                                      "// Rain.\ntype fetch_weather = () => any;"})),
              ElementsAre("overlap"));
  std::vector<std::string> many;
  for (char letter = 'a'; letter <= 'u'; ++letter) {
    many.push_back(fmt::format("// Play {0}.\ntype play_{0}{0} = () => any;", letter));
  }
  EXPECT_THAT(rulesBrokenBy(pluginOf(many)), ElementsAre("too-many-tools"));
}

TEST_F(CheckCommand, ItWarnsOfFreeTextForAProgramWithALanguage) {
  const auto rules_with = [&](std::string_view type) {
    folder.write("p/psql", "");
    fs::permissions(folder.path() / "p/psql", fs::perms::owner_all);
    folder.write("p/plugin.toml", fmt::format(R"([plugin]
name = "p"
[[tool]]
command = ["./psql", "-c", "select count(*) from rooms where floor = ${{floor}}"]
signature = '/** Count the rooms. */ type countRooms = (_: {{ floor: {} }}) => string;')",
                                              type));
    return rulesBrokenBy("p");
  };
  EXPECT_THAT(rules_with("string"), ElementsAre("may-run-code"));
  EXPECT_THAT(rules_with("integer"), IsEmpty());
}

TEST_F(CheckCommand, SoundToolsGetNoWarning) {
  EXPECT_THAT(
      rulesBrokenBy(pluginOf({"// Find orders.\ntype findOrders = () => { id: string }[];",
                              "// Get one.\ntype getOrder = (_: { orderId: string }) => any;",
                              "// Turn the light on.\ntype lightOn = () => void;",
                              "// Turn the light off.\ntype lightOff = () => void;",
                              "// The shop's address.\ntype address = () => string;"})),
      IsEmpty());
}

TEST_F(CheckCommand, AnOperatorsSettingsAnswerAWarning) {
  pluginOf({"// Close it.\ntype deleteAccount = (_: { userId: string }) => void;"});
  configure("[plugins.p]\npath = 'p'");
  EXPECT_THAT(rulesBrokenBy("AGENT"), ElementsAre("invented-value", "needs-approval"));
  EXPECT_EQ(mortise({"check", "AGENT"}).status, 0);
  EXPECT_EQ(mortise({"check", "AGENT", "--strict"}).status, 1);
  configure("[tools.deleteAccount]\napproval = 'ask'\nbind.userId = '${context.user}'");
  EXPECT_THAT(rulesBrokenBy("AGENT"), IsEmpty());
}

TEST_F(CheckCommand, AnExampleThatDoesNotFitIsAFault) {
  const Finished checked = mortise(
      {"check", pluginOf({"// @example {\"n\": \"x\"}\ntype f = (_: {n: number}) => any;"})});
  EXPECT_EQ(checked.status, 2);
  EXPECT_THAT(checked.err, says("plugin.toml:6:", "example does not fit"));
}

TEST_F(CheckCommand, ABadLibraryCannotTakeTheCheckWithIt) {
  const Finished crashed = checkLibrary("crash_at_load");
  EXPECT_EQ(crashed.status, 2);
  EXPECT_THAT(crashed.err, says("crashed as it was loaded", "SIGKILL"));
  EXPECT_THAT(checkLibrary("missing_library").err, says("libabsent_a.so, libabsent_b.so"));
}

TEST_F(CheckCommand, ItNamesLeakedSymbols) {
  const auto leaky = buildDir() / "tests/plugins/leaky";
  EXPECT_THAT(mortise({"check", leaky}).err, says("leaked_counter beside", "[leaked-symbols]"));
}

TEST_F(CheckCommand, AgainstAnOldVersionItReportsWhatWouldBreak) {
  const std::vector<std::array<std::string, 3>> cases{
      {"{a?: string}) => any", "{a: string}) => any", "f.a is now required"},
      {"{a?: string}) => any", "{}) => any", "f.a is gone"},
      {"{a: number}) => any", "{a: integer}) => any", "f.a was number, and is now integer"},
      {"{a: 1 | 2}) => any", "{a: 1}) => any", "f.a can no longer be 2"},
      {"{a: {b: number}[]}) => any", "{a: {/** @maximum 9 */ b: number}[]}) => any",
       "f.a[].b has a stricter @maximum"},
      {"{a: object}) => any", "{/** @maxProperties 2 */ a: object}) => any",
       "f.a has a stricter @maxProperties"},
      {"{/** @minLength 1 */ a: string}) => any", "{/** @minLength 2 */ a: string}) => any",
       "f.a has a stricter @minLength"},
      {"{/** @default 1 */ a?: number}) => any", "{a?: number}) => any", "had the default 1"},
      {"{}) => {a: string}", "{}) => {a?: string}", "f's result.a may now be absent"},
      {"{}) => string", "{}) => string | null", "f's result was string, and is now string | null"},
      {"{a: string | null}) => any", "{a: string}) => any", "was string | null, and is now string"},
      {"{a: boolean}) => any", "{a: true}) => any", "f.a was boolean, and is now true"},
      {"{}) => string", "{}) => void", "no longer has a result"}};
  for (const auto& [old, now, message] : cases) {
    const Finished checked = against("type f = (_: " + old + ';', "type f = (_: " + now + ';');
    EXPECT_EQ(checked.status, 1) << now;
    EXPECT_THAT(checked.err, says(message));
  }
  EXPECT_THAT(against("type f = () => any;", "type g = () => any;").err, says("tool f is gone"));
}

TEST_F(CheckCommand, LooserBoundsOnAnInputBreakNothing) {
  const Finished checked =
      against("type f = (_: { /** @minimum 1 @maximum 5 */ n: integer }) => any;",
              "type f = (_: { /** @minimum 0 @maximum 5 */ n: number }) => any;");
  EXPECT_EQ(checked.status, 0) << checked.err;
}

TEST_F(CheckCommand, ABooleanIsItsTwoValues) {
  const Finished checked =
      against("type f = (_: { a: boolean, b: boolean | null }) => true | false;",
              R"(type f = (_: { a: true | false, b: true | false | null | "auto" }) => boolean;)");
  EXPECT_EQ(checked.status, 0) << checked.err;
}

TEST_F(CheckCommand, WideningInputsAndAddingToResultsBreaksNothing) {
  const Finished checked = against(
      "type T = { n: integer, more?: T[] }; type f = (_: { t: T, k: 1, s: string }) => { a: number "
      "};",
      "type U = { n: number, more?: U[], x?: string };"
      "type f = (_: { t: U, k: 1 | 2, s: string | null, b?: boolean }) => { a: integer, b: string "
      "};");
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_THAT(checked.out, says("Nothing would break"));
}

}  // namespace
}  // namespace mortise::test
