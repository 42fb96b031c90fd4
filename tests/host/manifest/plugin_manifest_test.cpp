#include "manifest/plugin_manifest.hpp"

#include "faults.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"
#include "types/validate/validate.hpp"

namespace mortise::manifest {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class PluginFile : public testing::Test {
 protected:
  std::optional<PluginManifest> read(std::string_view text) {
    diagnostics = {};
    folder.write("plugin.toml", text);
    return readPluginManifest(folder.path(), diagnostics);
  }

  test::TempFolder folder;
  Diagnostics diagnostics;
};

TEST_F(PluginFile, ReadsEveryKey) {
  const auto plugin = read(R"(
[plugin]
name = "thermostat"
version = "1.2.3"
description = "Heating."
instructions = "Read ${env.NOT_EXPANDED} first."
library = "heat"
config = '{ start?: Room }'
types = 'type Room = "living" | "bedroom";'
concurrent = true
isolation = "none"

[[tool]]
effect = "read"
idempotent = true
timeout = "5 s"
signature = 'type getTemp = (_: { room: Room }) => number;'

[[tool]]
external = true
signature = 'function callPlumber(): void;'

[retriever]
description = "Manuals."
timeout = "2s"

[strategy]
description = "Warms up."
options = '{ room: Room }'
)");
  ASSERT_TRUE(plugin) << testing::PrintToString(linesOf(diagnostics));
  EXPECT_EQ(plugin->name, "thermostat");
  EXPECT_EQ(plugin->version, "1.2.3");
  EXPECT_EQ(plugin->description, "Heating.");
  EXPECT_EQ(plugin->instructions, "Read ${env.NOT_EXPANDED} first.");
  EXPECT_EQ(plugin->library, canonical(folder.path()) / "libheat.so");
  EXPECT_EQ(plugin->place.line, 7);
  EXPECT_TRUE(plugin->concurrent);
  EXPECT_FALSE(types::fits(*plugin->config, parseJson(R"({"start": "attic"})")));

  ASSERT_EQ(plugin->tools.size(), 2);
  EXPECT_EQ(plugin->tools[0].signature.name, "getTemp");
  EXPECT_EQ(nameOf(plugin->tools[0].effect), "read");
  EXPECT_TRUE(plugin->tools[0].idempotent);
  EXPECT_EQ(plugin->tools[0].timeout, 5s);
  EXPECT_EQ(plugin->tools[1].effect, Effect::write);
  EXPECT_EQ(plugin->tools[1].timeout, 60s);
  EXPECT_TRUE(plugin->tools[1].external);

  EXPECT_EQ(plugin->retriever->description, "Manuals.");
  EXPECT_EQ(plugin->retriever->timeout, 2s);
  EXPECT_EQ(plugin->strategy->description, "Warms up.");
  EXPECT_TRUE(types::isRequired(*plugin->strategy->options, "room"));
}

TEST_F(PluginFile, ExternalToolsNeedNoLibrary) {
  const auto plugin =
      read("[plugin]\nname = 'p'\n[[tool]]\nexternal = true\nsignature = 'type f = () => void;'");
  ASSERT_TRUE(plugin);
  EXPECT_TRUE(plugin->library.empty());
  EXPECT_TRUE(types::fits(*plugin->config, parseJson("{}")));
  EXPECT_FALSE(types::fits(*plugin->config, parseJson(R"({"a": 1})")));
}

TEST_F(PluginFile, AFaultIsNamedOnceWithItsPlace) {
  const std::string head = "[plugin]\nname = 'p'\nlibrary = 'p'\n";
  const std::string tool = "[[tool]]\nsignature = 'type f = () => void;'\n";
  const std::vector<FaultCase> cases{
      {"", {":1:1: plugin: "}},
      {"[plugin]\nname = 'a b'\nlibrary = 'p'", {":2:1: plugin.name: "}},
      {"[plugin]\nname = 'p'\n" + tool, {":1:2: plugin.library: is required"}},
      {"[plugin]\nname = 'p'\n[retriever]", {"plugin.library: is required"}},
      {"[plugin]\nname = 'p'\nlibrary = 'libp.so'", {":3:1: ", "bare name"}},
      {"[plugin]\nname = 'p'\nlibrary = '../p'", {":3:1: ", "bare name"}},
      {"[plugin]\nname = 'p'\n" + tool + "command = []", {":5:1: tool[0].command: "}},
      {head + "concurent = true", {":4:1: ", "unknown key; did you mean concurrent?"}},
      {head + "config = 'string'", {":4:1: ", "object type"}},
      {head + "config = '{ a: strng }'", {":4:16: ", "strng", "string"}},
      {head + "types = 'type A = ;'\nconfig = '{ a: A }'", {":4:19: plugin.types: "}},
      {head + "[tool]\nsignature = 'type f = () => void;'",
       {":4:2: tool: ", "[[double brackets]]"}},
      {head + "[[tool]]\neffect = 'read'", {":4:1: tool[0].signature: "}},
      {head + "[[tool]]\nsignature = '''\ntype f = (_: {\n  a: bolean,\n}) => void;'''",
       {":7:6: ", "bolean", "boolean"}},
      {head + "[[tool]]\nsignature = 'type café = () => void;'", {":5:1: ", "café", "1 to 64"}},
      {head + tool + "effect = 'reed'", {":6:1: ", "read"}},
      {head + tool + "timeout = 5", {":6:1: ", "\"30s\""}},
      {head + tool + tool, {":7:1: ", "already a tool called f, on line 5"}},
  };
  for (const FaultCase& faulty : cases) {
    EXPECT_FALSE(read(faulty.text)) << faulty.text;
    expectOneFault(linesOf(diagnostics), faulty);
  }
}

TEST_F(PluginFile, EveryFaultIsReportedAtOnce) {
  read("[plugin]\nname = 'p'\nlibrary = 5\n[[tool]]\nsignature = 'type'\ntimeout = 'soon'");
  EXPECT_THAT(linesOf(diagnostics),
              ElementsAre(HasSubstr(":3:"), HasSubstr(":5:"), HasSubstr(":6:")));
}

TEST_F(PluginFile, FaultsOfOtherFilesDoNotCount) {
  EXPECT_FALSE(readPluginManifest(folder.path(), diagnostics));
  EXPECT_THAT(linesOf(diagnostics), ElementsAre(test::says("plugin.toml", "No such file")));
  const auto file = folder.write("other.toml", "[plugin]\r\nname = 'p'\r\nlibrary = 'p'");
  EXPECT_TRUE(readPluginManifest(file, diagnostics));
}

}  // namespace
}  // namespace mortise::manifest
