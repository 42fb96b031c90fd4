#include "loader/masking.hpp"
#include "support/agent_fixture.hpp"

namespace mortise::loader {
namespace {

using test::failsWith;
using test::says;

class RecipeTest : public test::AgentFixture {
 protected:
  RecipeTest() { configure("[plugins.p]\npath = 'p'\nconfig.url = '" + site.url() + "'"); }

  /// Makes the plugin's one tool, `f`.
  void define(std::string_view recipe, std::string_view parameters = "a: string",
              std::string_view effect = "read") {
    folder.write(
        "p/plugin.toml",
        fmt::format("[plugin]\nname = 'p'\n"
                    "config = '{{ url: string, script?: string, sort_key?: string }}'\n[[tool]]\n"
                    "effect = '{}'\nsignature = 'type f = (_: {{ {} }}) => any;'\n{}",
                    effect, parameters, recipe));
    restart();
  }

  static std::string withA(std::string_view text) { return writeJson(JsonObject{{"a", text}}); }

  test::HttpServer site{[](const test::HttpRequest& asked, test::HttpResponder& responder) {
    if (asked.target == "/moved") {
      responder.answer(302, "", {{"Location", "/elsewhere"}});
    } else if (asked.target == "/denied") {
      responder.answer(401, "no such key: " + asked.header("Authorization"));
    } else if (asked.target != "/drop") {
      responder.answer(200, "fine");
    }
  }};
};

TEST_F(RecipeTest, EachValueIsOneWholeArgument) {
  define(R"(command = ["printf", "[%s]", "${a}", "--n=${n}", "${list}", "${$}{a}"])",
         "a: string, n?: number, list?: string[]");
  EXPECT_EQ(resultOf("f", withA("x; $(y) ${a} *")), "[x; $(y) ${a} *][${a}]");
  EXPECT_EQ(resultOf("f", R"({"a":"","n":1.5,"list":["b c","d"]})"), "[][--n=1.5][b c][d][${a}]");
  EXPECT_THAT(errorOf("f", withA(std::string("a\0b", 3))), says("NUL"));
}

TEST_F(RecipeTest, AValueCannotBecomeAnOption) {
  define(R"(command = ["echo", "${a}"])");
  EXPECT_THAT(errorOf("f", withA("--version")), says("for an option"));
  EXPECT_THAT(errorOf("f", withA("-4o/tmp/file")), says("for an option"));
  EXPECT_THAT(errorOf("f", withA("-#")), says("for an option"));
  for (const char* plain : {"-5", "-1.5e-7", "-3 degrees", "- an item"}) {
    EXPECT_EQ(resultOf("f", withA(plain)), plain);
  }
  define(R"(command = ["echo", "--", "${a}"])");
  EXPECT_EQ(resultOf("f", withA("--version")), "-- --version");
}

TEST_F(RecipeTest, AFailureHasTheProgramsOwnWordsAndAKilledWriteIsUnknown) {
  define(R"(command = ["sh", "-c", 'echo "no $1" >&2; exit 3', "sh", "${a}"])");
  EXPECT_THAT(errorOf("f", withA("luck")), says("status 3: no luck"));
  define("command = ['sleep', '60']\ntimeout = '50ms'", "", "write");
  EXPECT_EQ(callTool("f").pending.at(0).kind, run::PendingKind::unknown_outcome);
}

TEST_F(RecipeTest, AFailureQuotesNoPartOfAGrantedKey) {
  configure("env.SHOP_TOKEN = 'sk-0123456789-tail'");
  define(R"(command = ["sh", "-c", 'printf "$SHOP_TOKEN%$1s" ! >&2; exit 1', "sh", "${n}"])",
         "n: integer");
  for (const char* padding : {R"({"n": 1})", R"({"n": 1195})"}) {
    EXPECT_THAT(errorOf("f", padding), testing::AllOf(says("[key]"), testing::Not(says("tail"))));
  }
}

TEST_F(RecipeTest, AResultLosesAKeyAndKeepsASettingThatIsOnlyNamedLikeOne) {
  ::setenv("RECIPE_TOKEN", "sk-recipe-0123456789", 1);
  configure("config.sort_key = 'date_of_creation'");
  define(R"(command = ["echo", "${config.sort_key}", "${env.RECIPE_TOKEN}"])", "");
  EXPECT_EQ(resultOf("f"), "date_of_creation [key]");
}

TEST_F(RecipeTest, APasswordOfSeveralWordsIsMaskedWhole) {
  ::setenv("RECIPE_PASSWORD", "correct horse on a hill", 1);
  define(R"(command = ["echo", "<${env.RECIPE_PASSWORD}>"])", "");
  EXPECT_EQ(resultOf("f"), "<[key]>");
}

TEST(Masking, AKeyThatStoodAsANumberLeavesTextAndNotBrokenJson) {
  const manifest::Secrets secrets{"123456789012"};
  const auto part_of = [&](const Json& value) {
    return loader::masked(loader::Outcome::ofJson(value), secrets).parts.at(0);
  };
  EXPECT_EQ(part_of(JsonArray(1, "123456789012")).kind, loader::PartKind::json);
  const loader::Part part = part_of(JsonArray(1, 123456789012));
  EXPECT_EQ(part.kind, loader::PartKind::text);
  EXPECT_EQ(part.data, "[[key]]");
}

TEST_F(RecipeTest, ARecipeThatAValueCouldSubvertIsRefusedAtLoad) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"(command = ["${a}"])", "cannot choose the program"},
      {R"(command = ["/bin/sh", "-c", "echo ${a}"])", "run as code"},
      {R"(command = ["bash", "-euo", "pipefail", "-c", "echo ${a}"])", "run as code"},
      {R"(command = ["python3", "-W", "ignore", "-c", "${a}"])", "run as code"},
      {R"(command = ["awk", "-F", ",", "/${a}/"])", "run as code"},
      {R"(command = ["sed", "-r", "s/x/${a}/", "file"])", "run as code"},
      {R"(command = ["sed", "-ne", "p", "file", "-e", "/${a}/d"])", "run as code"},
      {R"(command = ["sed", "p", "--expression=${a}"])", "run as code"},
      {R"(command = ["perl", "-e", "1;", "-e", "${a}"])", "run as code"},
      {R"(command = ["node", "-p", "-e", "${a}"])", "run as code"},
      {R"(command = ["sh", "-c", "--", "${a}"])", "run as code"},
      {R"(command = ["timeout", "-k", "1", "5", "ssh", "box", "ls", "--", "${a}"])", "run as code"},
      {R"(command = ["sudo", "-u", "ada", "env", "A=1", "${a}"])", "run as code"},
      {R"(command = ["echo", "${b}"])", "${b} is no argument"},
      {R"(command = ["no-such-program"])", "needs the program no-such-program"},
      {R"(http.url = "https://${a}.example.org/")", "cannot choose the host"},
      {R"(http.url = "https://example.org:${a}")", "cannot choose the host"},
      {R"(http.url = "${config.url}${a}")", "cannot choose the host"},
      {R"(http = { url = "${config.url}", headers.Host = "${a}" })", "cannot choose the host"},
      {R"(http = { url = "${config.url}", body = '{"a": "${a}"}' })", "cannot be encoded"},
      {R"(http.url = "${config.url}/${env.NO_SUCH_VARIABLE}")", "NO_SUCH_VARIABLE is not set"}};
  for (const auto& [recipe, message] : cases) {
    define(recipe);
    EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, message)) << recipe;
  }
}

TEST_F(RecipeTest, AValueMayFollowAScriptThatHasOptions) {
  define(R"(command = ["bash", "-euo", "pipefail", "-c", 'echo "$1"', "bash", "${a}"])");
  EXPECT_EQ(resultOf("f", withA("x; y")), "x; y");
  define(R"(command = ["awk", "-v", "a=${a}", "BEGIN { print a }"])");
  EXPECT_EQ(resultOf("f", withA("x; y")), "x; y");
  define(R"(command = ["env", "A=${a}", "timeout", "9", "printenv", "A"])");
  EXPECT_EQ(resultOf("f", withA("x; y")), "x; y");
  define(R"(command = ["echo", "ssh", "${a}", "${a}"])");
  EXPECT_EQ(resultOf("f", withA("sh")), "ssh sh sh");
}

TEST_F(RecipeTest, ANumberOrAChoiceMayStandInAScript) {
  define(R"(command = ["sed", "-n", "${n}${how}", "${a}"])",
         R"(n: integer, how: "p" | "=", a: string)");
  EXPECT_EQ(resultOf("f", R"({"n":1,"how":"p","a":"plugin.toml"})"), "[plugin]");
}

TEST_F(RecipeTest, NoSettingOrAbsentValueMakesAScriptOfAnArgument) {
  configure("env.SHELL = 'sh'");
  for (const char* recipe : {R"(command = ["sh", "-c", "${config.script}", "${a}"])",
                             R"(command = ["awk", "-v", "b=${b}", "{ print b }", "${a}"])",
                             R"(command = ["${env.SHELL}", "-c", "${a}"])"}) {
    define(recipe, "a: string, b?: string");
    EXPECT_THAT(errorOf("f", withA("echo ran")), says("${a} would be run as code")) << recipe;
  }
}

TEST_F(RecipeTest, AnEmptySettingDoesNotLeaveTheHostToAValue) {
  configure("env.SITE = ''");
  define(fmt::format(R"(http.url = "http://${{env.SITE}}/${{a}}:{}/")", site.port()));
  EXPECT_THAT(errorOf("f", withA("127.0.0.1")), says("no host"));
  EXPECT_TRUE(site.requests().empty());
}

TEST_F(RecipeTest, ASandboxHoldsACommandToItsFiles) {
  folder.write("in/note", "open");
  folder.write("secret", "closed");
  folder.write("out/old", "");
  configure("sandbox = { read = ['in'], write = ['out'] }");
  define(R"(command = ["cp", "--", "${a}", "${b}"])", "a: string, b: string");
  EXPECT_EQ(resultOf("f", R"({"a":"../in/note","b":"../out/new"})"), "");
  EXPECT_THAT(errorOf("f", R"({"a":"../secret","b":"../out/new"})"), says("Permission denied"));
  EXPECT_THAT(errorOf("f", R"({"a":"../in/note","b":"../in/new"})"), says("Permission denied"));
  EXPECT_EQ(test::readFile(folder.path() / "out/new"), "open");
}

TEST_F(RecipeTest, ASandboxKeepsACommandOffTheNetwork) {
  define(R"(command = ["bash", "-c", ': <"/dev/tcp/127.0.0.1/$1"', "bash", "${a}"])");
  EXPECT_EQ(resultOf("f", withA(std::to_string(site.port()))), "");
  configure("sandbox.network = false");
  EXPECT_THAT(errorOf("f", withA(std::to_string(site.port()))), says("Permission denied"));
}

TEST_F(RecipeTest, ValuesAreEncodedForTheirPlacesInARequest) {
  define(R"([tool.http]
            url = "${config.url}/notes/${a}?v=1"
            query = { q = "${a}", n = "${n}", tag = "${tags}" }
            headers = { X-Note = "${a}" }
            body = { text = "say ${a}", n = "${n}", tags = "${tags}" })",
         "a: string, n?: integer, tags?: string[]");
  EXPECT_EQ(resultOf("f", R"({"a":"../@b?\"&#","tags":["x","y"]})"), "fine");
  const test::HttpRequest sent = site.requests().at(0);
  EXPECT_EQ(sent.method, "POST");
  EXPECT_EQ(sent.target, "/notes/..%2F%40b%3F%22%26%23?v=1&q=..%2F%40b%3F%22%26%23&tag=x&tag=y");
  EXPECT_THAT(parseJson(sent.body), test::isJson(R"({"text":"say ../@b?\"&#","tags":["x","y"]})"));

  EXPECT_THAT(errorOf("f", withA("..")), says("nothing was sent"));
  EXPECT_THAT(errorOf("f", withA("a\r\nX-Other: b")), says("nothing was sent"));
  EXPECT_EQ(site.requests().size(), 1);
}

TEST_F(RecipeTest, ARequestThatGoesWrongGivesNoKeyAwayAndIsNotRepeated) {
  configure("env.SHOP_TOKEN = 'sk-0123456789'");
  define(
      R"(http = { method = "POST", url = "${config.url}/${a}", headers.Authorization = "${env.SHOP_TOKEN}" })",
      "a: string", "write");
  EXPECT_THAT(errorOf("f", withA("denied")), says("401: no such key: [key]"));
  EXPECT_THAT(callTool("f", withA("moved")).pending.at(0).reason, says("302", "not followed"));
  EXPECT_EQ(callTool("f", withA("drop")).pending.at(0).kind, run::PendingKind::unknown_outcome);
  EXPECT_EQ(site.requests().size(), 3);
}

}  // namespace
}  // namespace mortise::loader
