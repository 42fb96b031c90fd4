#include "agent/agent.hpp"

#include "support/agent_fixture.hpp"

namespace mortise::agent {
namespace {

using test::says;
using testing::ElementsAre;
using testing::Not;

// The fixture's manifest has six lines, so what a test adds begins on the seventh.
class AgentTest : public test::AgentFixture {
 protected:
  std::string faults() {
    try {
      agent();
      return "";
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::manifest);
      return error.what();
    }
  }
};

TEST_F(AgentTest, FaultsOfTheFileAndOfItsPluginsComeAtOnceWithTheirLines) {
  configure(R"([plugins.thermostat]
config = { start = "warm" }
tools = ["getRoomTmp", "set*"]
[tools.setRoomTmp]
[tools.setRoomTemp]
bind = { room = "attic", rom = 1 }
unless = '{ tmp: number }'
[strategy]
ask_usr = true
[limits]
step = 1)");
  EXPECT_THAT(faults(),
              testing::AllOf(testing::ContainsRegex("agent.toml:8:[^\n]*start[^\n]*number"),
                             testing::ContainsRegex("agent.toml:9:[^\n]*did you mean getRoomTemp"),
                             testing::ContainsRegex("agent.toml:10:[^\n]*did you mean setRoomTemp"),
                             testing::ContainsRegex("agent.toml:12:[^\n]*attic"),
                             testing::ContainsRegex("agent.toml:12:[^\n]*did you mean room"),
                             testing::ContainsRegex("agent.toml:13:[^\n]*did you mean temp"),
                             testing::ContainsRegex("agent.toml:15:[^\n]*ask_user"),
                             testing::ContainsRegex("agent.toml:17:[^\n]*steps")));
}

TEST_F(AgentTest, APluginThatIsNotThereDoesNotMakeItsToolsFaultsToo) {
  configure("[plugins.thermostt]\n[tools.setRoomTemp]\napproval = 'ask'");
  EXPECT_THAT(faults(), says("agent.toml:7:", "did you mean thermostat"));
  EXPECT_THAT(faults(), Not(says("setRoomTemp")));
}

TEST_F(AgentTest, ToolsAndStrategiesAreNotMistakenForEachOther) {
  configure("[plugins.direct]\n[strategy]\nname = 'thermostat'");
  EXPECT_THAT(faults(), says("chosen by [strategy] name", "thermostat is not a strategy"));
}

TEST_F(AgentTest, TwoToolsOfOneNameNeedAPrefix) {
  configure(
      "[plugins.thermostat]\n[plugins.cabin]\nplugin = 'thermostat'\nconfig = { start = 55 }");
  EXPECT_THAT(faults(), says("thermostat and cabin", "getRoomTemp", "prefix"));
  configure("prefix = 'cabin_'");
  EXPECT_EQ(resultOf("cabin_getRoomTemp"), "55");
  EXPECT_EQ(resultOf("getRoomTemp"), "74");
}

TEST_F(AgentTest, TooManyToolsIsReportedWithTheirSources) {
  useProbe();
  configure("[plugins.thermostat]\n[strategy]\nask_user = true\n[limits]\ntools_offered = 16");
  EXPECT_THAT(faults(), says("17 tools", "14 from probe", "2 from thermostat", "1 from ask_user"));
  set("plugins.probe.tools=['add', 'e*']");
  EXPECT_THAT(agent()->allTools().names(),
              ElementsAre("add", "echo", "getRoomTemp", "setRoomTemp"));
}

TEST_F(AgentTest, APluginsOwnCheckIsPlacedInTheManifest) {
  useFixture("services");
  configure("config = { broken = true }");
  EXPECT_THAT(faults(), says("agent.toml:9:12:", "services is broken"));
}

TEST_F(AgentTest, ANestedStrategyIsCheckedAtLoad) {
  configure(fmt::format("[strategy]\npath = '{}'\nplay = 'nest'\ninner = {{ name = 'direct' }}",
                        (test::buildDir() / "tests/plugins/services").string()));
  ASSERT_THAT(agent()->warnings(), testing::SizeIs(1));
  EXPECT_THAT(agent()->warnings().front().message, says("there are no tools"));
  set("strategy.inner.modle=critic");
  EXPECT_THAT(faults(), says("modle", "did you mean model"));
}

TEST_F(AgentTest, AKeyIsNeededOnlyToReachTheModel) {
  configure("key_env = 'MORTISE_TEST_UNSET'");
  EXPECT_THAT(faults(), says("agent.toml:7:", "MORTISE_TEST_UNSET"));
  EXPECT_EQ(mortise({"tools", "AGENT"}).status, 0);
}

TEST_F(AgentTest, AServerWithAnotherGrantSecretOrIssuerIsAnotherInstance) {
  std::set<InstanceKey> keys;
  const std::vector<manifest::OAuthSettings> clients{
      {.client_id = "c", .client_secret = "hush-1"},
      {.client_id = "c", .client_secret = "hush-2"},
      {.client_id = "c", .private_key = "hush-3"},
      {.client_id = "c", .client_secret = "hush-1", .issuer = "https://other.test"},
      {.client_credentials = true, .client_id = "c", .client_secret = "hush-1"},
      {.client_credentials = true, .client_id = "c", .client_secret = "hush-2"}};
  for (const manifest::OAuthSettings& oauth : clients) {
    manifest::InstanceSettings settings;
    settings.server = {.url = "https://crm.test/mcp", .oauth = oauth};
    keys.insert(keyOf(*agent()->spec(), settings));
  }
  EXPECT_EQ(keys.size(), clients.size());
  EXPECT_THAT(keys, testing::Each(Not(says("hush"))));
}

TEST_F(AgentTest, APluginThatCannotBeOpenedIsNotBlamedOnThoseWhoNameItsTools) {
  configure(R"([plugins.crm]
url = "${env.MORTISE_TEST_UNSET}"
[tools.refund]
approval = "ask"
[strategy]
name = "workflow"
steps = [{ id = "a", tool = "refund" }])");
  EXPECT_THAT(faults(), testing::AllOf(says("MORTISE_TEST_UNSET is not set"), Not(says("refund"))));
}

TEST_F(AgentTest, ALimitOnCostNeedsThePriceOfEachOtherModel) {
  set("model.price={ input = 1, output = 1 }");
  configure("[models.critic]\nname = 'large'\n[models.embeddings]\nname = 'e'");
  EXPECT_EQ(faults(), "");
  set("limits.cost=1");
  EXPECT_THAT(faults(), says("agent.toml:7:", "needs a price"));
  set("models.critic.price={ input = 9, output = 9 }");
  EXPECT_EQ(faults(), "");
}

}  // namespace
}  // namespace mortise::agent
