#include "manifest/agent_manifest.hpp"

#include <cstdlib>

#include "faults.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"
#include "types/signature/parse.hpp"

namespace mortise::manifest {
namespace {

using namespace std::chrono_literals;
using test::isJson;
using testing::ElementsAre;
using testing::IsEmpty;

/// Three lines, so what a test adds starts on line 4, within [model].
const std::string with_model = "[model]\nurl = 'http://127.0.0.1:9/v1'\nname = 'm'\n";

class AgentFile : public testing::Test {
 protected:
  AgentFile() {
    ::setenv("TEST_KEY", "sk-SECRET", 1);
    ::setenv("TEST_NESTED", "${env.TEST_KEY}", 1);
    ::setenv("MODELS_KEY", "sk-SECRET", 1);
  }

  std::optional<AgentManifest> parse(std::string text, std::vector<std::string> overrides = {}) {
    diagnostics = {};
    return parseAgentManifest({"dir/a.toml", "/agents", std::move(text), std::move(overrides)},
                              diagnostics);
  }

  AgentManifest parseSound(std::string text, std::vector<std::string> overrides = {}) {
    auto agent = parse(std::move(text), std::move(overrides));
    EXPECT_THAT(linesOf(diagnostics), IsEmpty());
    return std::move(agent).value();
  }

  /// Each case's text follows `head`.
  void expectFaults(const std::string& head, const std::vector<FaultCase>& cases) {
    for (const FaultCase& faulty : cases) {
      parse(head + faulty.text);
      expectOneFault(linesOf(diagnostics), faulty);
    }
  }

  Diagnostics diagnostics;
};

TEST_F(AgentFile, NeedsOnlyAModel) {
  const test::TempFolder folder;
  const auto file = folder.write("helpdesk.toml", with_model);
  const auto agent = parseAgentManifest(readAgentSource(file, {}), diagnostics);
  EXPECT_THAT(linesOf(diagnostics), IsEmpty());
  EXPECT_EQ(agent->name, "helpdesk");
  EXPECT_EQ(agent->source.folder, canonical(folder.path()));
  EXPECT_EQ(agent->strategy.plugin.name, "tools");
  EXPECT_THAT(agent->strategy.options.value, isJson("{}"));
  EXPECT_EQ(agent->limits.tools_offered_place, Place{file.string()});
}

TEST_F(AgentFile, ReadsEveryKeyOfAModel) {
  const ModelSettings model = parseSound(with_model + R"(key_env = "NOT_LOOKED_AT"
stream = false
tool_protocol = "constrained"
timeout = "5s"
retries = 0
temperature = 1
max_tokens = 200
context_tokens = 4000
price = { "input" = 0.5, output = 2, cached_input = 0.1 }
headers = { X-Team = "blue", Authorization = "Bearer ${env.TEST_KEY}" }
extra = { stop_token = "end", seed = 1 }
)")
                                  .model;
  EXPECT_EQ(model.url, "http://127.0.0.1:9/v1");
  EXPECT_EQ(model.key_env, "NOT_LOOKED_AT");
  EXPECT_EQ(model.key_env_place, (Place{"dir/a.toml", 4, 1}));
  EXPECT_FALSE(model.stream);
  EXPECT_EQ(model.tool_protocol, ToolProtocol::constrained);
  EXPECT_EQ(model.timeout, 5s);
  EXPECT_EQ(model.retries, 0);
  EXPECT_EQ(model.temperature, 1.0);
  EXPECT_EQ(model.max_tokens, 200);
  EXPECT_EQ(model.context_tokens, 4000);
  EXPECT_EQ(std::tuple(model.price->input, model.price->output, model.price->cached_input),
            std::tuple(0.5, 2.0, 0.1));
  EXPECT_EQ(model.headers.at("Authorization"), "Bearer sk-SECRET");
  EXPECT_THAT(Json(model.extra), isJson(R"({"stop_token": "end", "seed": 1})"));
}

TEST_F(AgentFile, ReadsTheAgentItsStrategyAndItsInstances) {
  const AgentManifest agent = parseSound(with_model + R"([agent]
name = "家 café"
description = "Home."
output = 'string[]'
repair = false
[strategy]
name = "mine"
path = "mine"
depth = 2
[plugins]
"zeta" = { "path" = "../z", "config" = { "start" = 74 }, tools = ["get*"], isolation = "none" }
alpha = { plugin = "zeta", prefix = "a_", approval = "deny" }
)");
  EXPECT_EQ(agent.name, "家 café");
  EXPECT_EQ(agent.description, "Home.");
  EXPECT_TRUE(types::fits(*agent.output, parseJson(R"(["a"])")));
  EXPECT_FALSE(agent.repair);
  EXPECT_EQ(agent.strategy.plugin.name, "mine");
  EXPECT_EQ(agent.strategy.path, "/agents/mine");
  EXPECT_THAT(agent.strategy.options.value, isJson(R"({"depth": 2})"));

  ASSERT_EQ(agent.instances.size(), 2);
  const InstanceSettings& zeta = agent.instances[0];
  EXPECT_EQ(zeta.path, "/agents/../z");
  EXPECT_EQ(zeta.plugin.place, (Place{"dir/a.toml", 14, 12}));
  EXPECT_EQ(zeta.tools->at(0).name, "get*");
  EXPECT_THAT(zeta.config.value, isJson(R"({"start": 74})"));
  const InstanceSettings& alpha = agent.instances[1];
  EXPECT_EQ(alpha.plugin.name, "zeta");
  EXPECT_EQ(alpha.prefix, "a_");
  EXPECT_EQ(alpha.approval, Approval::deny);
  EXPECT_FALSE(alpha.tools);
  EXPECT_EQ(alpha.config.placeOf().line, 15);
}

TEST_F(AgentFile, ReadsToolsAndLimits) {
  const AgentManifest agent = parseSound(with_model + R"(price = { input = 1, output = 2 }
[tools.setTemp]
approval = "ask"
unless = '{ temp: number }'
effect = "dangerous"
idempotent = true
max_calls = 2
timeout = "200ms"
bind = { room = "${context.room}", token = "${env.TEST_KEY}" }
[limits]
tools_offered = 1
when_over = "error"
tool_calls = 2
tool_calls_per_step = 3
steps = 4
corrections = 5
repeats = 6
tool_output = "32 KB"
tokens = 7
cost = 0.5
time = "90 s"
)");
  const ToolSettings& tool = agent.tools.at(0);
  EXPECT_EQ(tool.tool.name, "setTemp");
  EXPECT_EQ(std::tuple(tool.approval, tool.effect, tool.idempotent, tool.max_calls, tool.timeout),
            std::tuple(Approval::ask, Effect::dangerous, true, 2, 200ms));
  EXPECT_TRUE(types::isRequired(*tool.unless, "temp"));
  EXPECT_THAT(tool.bind.value, isJson(R"({"room": "${context.room}", "token": "sk-SECRET"})"));
  EXPECT_EQ(tool.bind.shown().at("token"), "${env.TEST_KEY}");
  const Limits& limits = agent.limits;
  EXPECT_THAT((std::vector{limits.tools_offered, limits.tool_calls, limits.tool_calls_per_step,
                           limits.steps, limits.corrections, limits.repeats, *limits.tokens}),
              ElementsAre(1, 2, 3, 4, 5, 6, 7));
  EXPECT_EQ(limits.tool_output, 32'000);
  EXPECT_EQ(limits.cost, 0.5);
  EXPECT_EQ(limits.time, 90s);
}

TEST_F(AgentFile, ARoleInheritsButAKeyStaysWithItsServer) {
  const AgentManifest agent = parseSound(R"([model]
url = "https://one.test/v1"
name = "m"
key_env = "ONE"
headers = { X-Team = "blue" }
retries = 7
[models]
small = { name = "s" }
same = { url = "HTTPS://One.test:443/v2" }
host = { url = "https://two.test/v1" }
port = { url = "https://one.test:8443/v1" }
plain = { url = "http://one.test/v1" }
keyed = { url = "https://[::1]/v1", key_env = "TWO" }
)");
  EXPECT_EQ(agent.models.at("small").name, "s");
  EXPECT_EQ(agent.models.at("keyed").key_env, "TWO");
  for (const auto& [role, model] : agent.models) {
    const bool same_server = role == "small" || role == "same";
    EXPECT_EQ(model.key_env == "ONE", same_server) << role;
    EXPECT_EQ(model.headers.contains("X-Team"), same_server) << role;
    EXPECT_EQ(model.retries, 7);
  }
}

TEST_F(AgentFile, AFaultIsNamedOnceWithItsPlace) {
  expectFaults(
      with_model,
      {
          {"[limits]\ntool_call = 5", {":5:1: limits.tool_call: unknown key", "tool_calls?"}},
          {"[limit]\nsteps = 5", {":4:2: ", "did you mean limits?"}},
          {"[limits]\ntoken = 5", {"did you mean tokens?"}},
          {"[limits]\nsteps = 'many'", {":5:1: limits.steps: ", "many"}},
          {"[limits]\nsteps = -1", {":5:1: ", "at least 1"}},
          {"[limits]\ntime = 'soon'", {":5:1: limits.time: ", "duration", "soon"}},
          {"[limits]\ntime = '0s'", {"1ms"}},
          {"[limits]\ntool_output = 4096", {"size", "32KiB"}},
          {"[limits]\ncost = 1", {":5:1: ", "price"}},
          {"[limits]\nwhen_over = 'choose'", {"error", "select"}},
          {"[tools.t]\napproval = 'maybe'", {":5:1: ", "allow", "ask", "deny"}},
          {"[tools.t]\nunless = '{ a: numbr }'", {":5:16: ", "number"}},
          {"[tools]\nt = 'ask'", {":5:1: ", "table"}},
          {"[agent]\noutput = '{'", {":5:", "agent.output"}},
          {"[plugins.p]\ncommand = 'npx server'", {":5:1: plugins.p.command: "}},
          {"[plugins.p]\ncommand = ['a']\nurl = 'http://h'", {":6:1: ", "one of them"}},
          {"[plugins.p]\ncommand = ['a']\nconfig = {}", {":6:1: ", "MCP server"}},
          {"[plugins.p]\nurl = 'localhost/mcp'", {":5:1: ", "http://"}},
          {"[plugins.p]\nurl = 'http://h/mcp?key=1'", {":5:1: ", "${env.NAME}"}},
          {"[plugins.p]\nurl = 'http://h'\nheaders.Authorization = 'x'", {":6:", "never written"}},
          {"[plugins.p]\nconfig.crm.token = 'sk-0123456789abcdefghij'", {":5:", "never written"}},
          {"[tools.t]\nbind.api_key = 'sk-0123456789abcdefghij'", {":5:", "never written"}},
          {"[strategy]\nsecret = 'sk-0123456789abcdefghij'", {":5:", "never written"}},
          {"[plugins.p]\nheaders = { a = 'b' }", {":5:1: ", "`url`"}},
          {"[plugins.p]\nplugin = '../p'", {":5:1: ", "use path"}},
          {"[plugins.p]\npath = \"..\\tools\"", {":5:1: ", "backslash"}},
          {"[plugins.p]\nprefix = 'a.'", {":5:1: ", "letters"}},
          {"[plugins.p]\ntools = ['a',\n  5]", {":6:3: plugins.p.tools[1]: "}},
          {"[models.r]\napi = 'scripted'", {":4:9: models.r.replies: is required"}},
          {"[models.r]\nfallback = 'r'", {":5:1: ", "leads back"}},
          {"fallback = 'spar'\n[models.spare]", {":4:1: ", "did you mean spare?"}},
          {"price = { input = 1 }", {":4:1: model.price.output: "}},
          {"headers = { 'a b' = 'c' }", {"header's name"}},
          {"headers = { a = \"b\\r\\nc: d\" }", {"line break"}},
      });
  expectFaults("[model]\n", {{"name = 'm'", {":1:2: model.url: is required"}},
                             {"url = 'http://h'\n[models.r]", {":1:2: model.name: is required"}},
                             {"api = 'scripted'", {"model.replies: is required"}},
                             {"api = 'scripted'\nreplies = [{ txt = 'a' }]", {"text?"}}});
}

TEST_F(AgentFile, AUrlMustBeHttp) {
  for (const char* url : {"", "localhost:11434/v1", "file:///etc/hosts", "http://", "http://:80",
                          "http://h:", "http://h:65536", "http://h:1x", "http://h/a b"}) {
    parse(fmt::format("[model]\nname = 'm'\nurl = '{}'", url));
    expectOneFault(linesOf(diagnostics), {url, {":3:1: ", "http:// or https://"}});
  }
}

TEST_F(AgentFile, GivesWhatIsSoundAlongWithEveryFault) {
  const auto agent = parse(with_model + R"([limits]
step = 1
repeats = 0
corrections = 9
[plugins.lost]
path = "${env.TEST_UNSET}"
[plugins.kept]
config = { log = "${env.TEST_UNSET} ${env.TEST_UNSET_TOO}" }
)");
  EXPECT_EQ(diagnostics.size(), 5);
  EXPECT_EQ(agent->limits.repeats, 3);
  EXPECT_EQ(agent->limits.corrections, 9);
  ASSERT_EQ(agent->instances.size(), 1);
  EXPECT_FALSE(agent->instances[0].config.check(*types::parseType("{ log: 1 }"), "c", diagnostics));
  EXPECT_EQ(diagnostics.size(), 5);
  EXPECT_FALSE(parse("[model"));
}

TEST_F(AgentFile, AKeyIsRefusedAndNeverEchoed) {
  expectFaults(with_model, {
                               {"api_key = 'sk-SECRET'", {":4:1: ", "key_env"}},
                               {"OPENAI_KEY = 'sk-SECRET'", {"key_env"}},
                               {"[models.r]\ntoken = 'SECRET'", {"key_env"}},
                               {"[plugins.p]\nkey = 'SECRET'", {"${env.NAME}"}},
                               {"key_env = 'sk-SECRET'", {"key_env", "variable"}},
                               {"key_env = 'gsk_4f9XSECRETa81bc72de63f'", {"key_env"}},
                               {"key_env = ['sk-SECRET']", {"key_env"}},
                               {"key_env = '${env.TEST_KEY}'", {"not its value"}},
                               {"headers = { authorization = 'Bearer SECRET' }", {"${env.NAME}"}},
                               {"headers = { X-Api-Key = 'SECRET' }", {"${env.NAME}"}},
                               {"headers = 'Authorization: SECRET'", {"table"}},
                               {"extra = { api_key = 'SECRET' }", {"key_env"}},
                               {"[models.r]\nurl = 'https://me:SECRET@h/v1'", {"key_env"}},
                               {"[models.r]\nurl = 'https://h/v1?a=1&key=SECRET'", {"key_env"}},
                               {"[[models.r]]\napi_key = 'SECRET'", {"table"}},
                           });
}

TEST_F(AgentFile, AValueFromTheEnvironmentIsNeverEchoed) {
  for (const char* key : {"api", "retries", "timeout", "price", "[models.r]\nurl",
                          "[agent]\noutput", "[limits]\ntool_output"}) {
    expectFaults(with_model, {{key + std::string(" = '${env.TEST_KEY}'"), {}}});
  }
  const AgentManifest agent = parseSound(with_model + "[plugins.p.config]\na = '${env.TEST_KEY}'");
  for (const char* type : {"{ a: number }", "{ a: 'b' | 'c' }", "{ /** @format date */ a: string }",
                           "{ /** @pattern ^x */ a: string }", "{ /** @maxLength 1 */ a: string }",
                           "{ a: 1 } | { a: 2 }", "{ a: string[] | null }", "{}", "string"}) {
    diagnostics = {};
    agent.instances[0].config.check(*types::parseType(type), "config", diagnostics);
    expectOneFault(linesOf(diagnostics), {type, {"config"}});
  }
}

TEST_F(AgentFile, ExpandsTheEnvironmentOnceAndLeavesTheRest) {
  const AgentManifest agent = parseSound(with_model + R"([agent]
instructions = "${env.TEST_NESTED} $${context.a} ${today} ${$}{env.HOME} ${other} ${"
[strategy]
prompts = ["${context} ${task} ${env.TEST_KEY}"]
)");
  EXPECT_EQ(agent.instructions,
            "${env.TEST_KEY} $${context.a} ${today} ${$}{env.HOME} ${other} ${");
  EXPECT_THAT(agent.strategy.options.value,
              isJson(R"({"prompts": ["${context} ${task} sk-SECRET"]})"));
  expectFaults(with_model + "[agent]\n",
               {{"name = '${env.TEST_UNSET}'", {":5:1: ", "TEST_UNSET is not set"}},
                {"name = '${env.sk-SECRET}'", {"name of an environment variable"}},
                {"name = '${today}'", {"only in instructions and bind"}},
                {"instructions = '${contxt.user}'", {"did you mean ${context.NAME}?"}},
                {"instructions = '${ENV:HOME}'", {"did you mean ${env.NAME}?"}}});
}

TEST_F(AgentFile, AnOverrideIsTomlIfThatSuitsItsKey) {
  AgentManifest agent =
      parseSound(with_model, {"model.name=other", "model.name=3.10", "model.temperature=0.5",
                              "model.url=http://h:1/v1?a=b", "agent.name=\"quoted\"",
                              "agent.output={}", "agent.description=", "limits.time=90s",
                              "agent.instructions=${env.TEST_KEY} # all", "plugins.p.tools=['a']",
                              "plugins.\"p\".config.zip=12345", "plugins.p.config.count=2"});
  EXPECT_EQ(agent.model.name, "3.10");
  EXPECT_EQ(agent.model.temperature, 0.5);
  EXPECT_EQ(agent.model.url, "http://h:1/v1?a=b");
  EXPECT_EQ(agent.name, "quoted");
  EXPECT_TRUE(agent.output);
  EXPECT_EQ(agent.instructions, "sk-SECRET # all");
  EXPECT_EQ(agent.limits.time, 90s);
  InstanceSettings& instance = agent.instances.at(0);
  EXPECT_EQ(instance.tools->at(0).place, Place{"--set plugins.p.tools"});
  instance.config.suitOverrides(*types::parseType("{ zip: string, count: number }"));
  EXPECT_THAT(instance.config.value, isJson(R"({"zip": "12345", "count": 2})"));
}

TEST_F(AgentFile, AFaultInAnOverrideIsPlacedThere) {
  const std::vector<FaultCase> cases{
      {"model.nmae=x", {"--set model.nmae: ", "did you mean name?"}},
      {"limits.steps=0", {"--set limits.steps: ", "at least 1"}},
      {"limits.steps=many", {"--set limits.steps: ", "many"}},
      {"agent.output={ a: numbr }", {"--set agent.output: ", "number"}},
      {"model.name.first=x", {"--set model.name.first: ", "not a table"}},
      {"model.api_key=sk-SECRET", {"--set model.api_key: ", "key_env"}},
      {"model.name=caf\xE9", {"UTF-8"}},
      {"model.name", {"KEY=VALUE"}},
      {"a b=1", {"KEY=VALUE"}},
      {"=1", {"KEY=VALUE"}},
  };
  for (const FaultCase& faulty : cases) {
    parse(with_model, {faulty.text});
    expectOneFault(linesOf(diagnostics), faulty);
  }
}

TEST_F(AgentFile, TheExamplesInTheDocumentationAreSound) {
  const std::string page = test::readFile(test::sourceDir() / "docs/manifests.md");
  const std::string fence = "```toml\n";
  int examples = 0;
  for (auto at = page.find(fence); at != std::string::npos; at = page.find(fence, at)) {
    at += fence.size();
    parseSound(page.substr(at, page.find("```", at) - at));
    ++examples;
  }
  EXPECT_GE(examples, 3);
}

TEST_F(AgentFile, ASettingThatOnlySoundsLikeAKeyIsKeptAndAStoredRunGoesOn) {
  parseSound(with_model +
             "[plugins.p]\nconfig = { key = 'title', token = '${env.TEST_KEY}-0123456789abc' }");
  const AgentSource stored{
      .text = with_model + "[plugins.p]\nconfig.token = 'sk-0123456789abcdefghij'",
      .of_stored_run = true};
  EXPECT_TRUE(parseAgentManifest(stored, diagnostics));
  EXPECT_THAT(linesOf(diagnostics), IsEmpty());
}

TEST_F(AgentFile, APriceStaysWithItsModelAndExtraWithItsServer) {
  const AgentManifest agent = parseSound(with_model + R"(price = { input = 1, output = 2 }
extra = { seed = 1 }
[models]
cold = { temperature = 0 }
small = { name = "s" }
away = { url = "https://two.test/v1" }
priced = { name = "s", price = { input = 3, output = 4 } })");
  EXPECT_EQ(agent.models.at("cold").price.value().input, 1);
  EXPECT_EQ(agent.models.at("priced").price.value().input, 3);
  EXPECT_FALSE(agent.models.at("small").price || agent.models.at("away").price);
  EXPECT_TRUE(agent.models.at("small").extra.contains("seed"));
  EXPECT_TRUE(agent.models.at("away").extra.empty());
}

TEST_F(AgentFile, ARoleOnAnotherServerSaysItsApiUnlessItsRunHasBegun) {
  const std::string head = with_model + "api = 'anthropic'\n";
  const std::string away = "[models.local]\nurl = 'http://127.0.0.1:11434/v1'";
  expectFaults(head, {{away, {":5:", "models.local.api: is required", "\"anthropic\""}}});
  parseSound(head + away + "\napi = 'openai-chat'\n[models.embeddings]\nurl = 'http://e.test'");
  const auto stored = parseAgentManifest({.text = head + away, .of_stored_run = true}, diagnostics);
  EXPECT_THAT(linesOf(diagnostics), IsEmpty());
  EXPECT_EQ(stored->models.at("local").api, Api::anthropic);
}

TEST_F(AgentFile, AStoredRunsLimitOnCostStillCountsARoleThatHasNoPriceOfItsOwn) {
  const std::string text =
      with_model + "price = { input = 3, output = 9 }\n" + "[models.critic]\nname = 'other'\n";
  const auto critic = [&](const std::string& rest) {
    return parseAgentManifest({.text = text + rest, .of_stored_run = true}, diagnostics)
        ->models.at("critic");
  };
  EXPECT_EQ(critic("[limits]\ncost = 1").price.value_or(Price()).output, 9);
  EXPECT_FALSE(critic("").price);
}

TEST_F(AgentFile, ASecretInASettingIsRefusedHoweverShortAndWhereverItIs) {
  std::vector<FaultCase> cases;
  for (const char* setting :
       {"password = 'hunter2'", "api_key = 'abc'", "db = { passphrase = 'a b' }", "password = 1234",
        "sites = [{ client_secret = 's3' }]", "api_key = ['one']",
        "github_token = 'ghp_16C7e42F292c6912E771'"}) {
    cases.push_back({fmt::format("[plugins.p.config]\n{}", setting), {":5:", "never written"}});
  }
  expectFaults(with_model, cases);
  parseSound(with_model + R"([plugins.p.config]
password = ""
secret = false
token = "ETH"
min_password = 8
authorization = "none"
project_key = "PROJ2024ALPHA1"
key = ["customer_account_number"]
credentials = "keys/shop-1a2b3c4d5e6f7a8b9c.json"
sort_key = "the_second_address_line_2"
api_key = ["${env.TEST_KEY}"])");
}

TEST_F(AgentFile, ASecretInAServersCommandOrADatabasesAddressIsRefused) {
  std::vector<FaultCase> cases{
      {"[plugins.p.config]\ndb = 'postgresql://ada:hunter2@db/shop'", {":5:", "never written"}}};
  for (const char* words : {"'--api-key', 'abc=='", "'--env=API_KEY=abc'", "'--password=hunter2'",
                            "'-e', 'GITHUB_TOKEN=ghp_16C7e42F292c6912E771'",
                            "'postgresql://ada:hunter2@db/shop'", "'--url=redis://:hunter2@db'",
                            "'--header', 'Authorization: Bearer 16C7e42F292c6912E7710'"}) {
    cases.push_back(
        {fmt::format("[plugins.p]\ncommand = ['server', {}]", words), {":5:", "never written"}});
  }
  expectFaults(with_model, cases);
  parseSound(with_model + R"([plugins.p]
command = ["server", "--api-key", "${env.TEST_KEY}", "--key", "/etc/ssl/private/server.pem",
           "--no-password", "shop", "--password", "-v", "postgresql://ada@db:5432/shop",
           "postgresql://ada:${env.TEST_KEY}@db/shop", "git@example.com:shop.git",
           "--credentials", "config/service-account.json", "--auth", "application-default-login",
           "--secret", "id=npm,src=x", "--use-secret=false", "--ask-password", "serve",
           "echo no secret: here"])");
}

}  // namespace
}  // namespace mortise::manifest
