// The manifests of the standard tools, and the examples in their pages.
#include <regex>

#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

using ToolManual = AgentFixture;

TEST_F(ToolManual, EachManifestLoadsWithNoWarning) {
  for (const std::string name : {"calculator", "clock", "files", "memory", "skills", "sql"}) {
    useShipped(name + ".toml");
    EXPECT_THAT(agent()->warnings(), testing::IsEmpty()) << name;
  }
}

TEST_F(ToolManual, EachExampleGivesWhatItShows) {
  const std::string pages =
      readFile(sourceDir() / "docs/tools.md") + readFile(sourceDir() / "docs/memory.md");
  const std::regex example(R"(\$ mortise call manifests/(\S+) (\w+) '(.*)'\n([^$`]*)\n)");
  int count = 0;
  for (std::sregex_iterator found(pages.begin(), pages.end(), example), end; found != end;
       ++found) {
    useShipped(found->str(1));
    EXPECT_EQ(resultOf(found->str(2), found->str(3)), found->str(4));
    ++count;
  }
  EXPECT_GE(count, 8);
}

TEST_F(ToolManual, TheFilesAgentAsksBeforeItWrites) {
  useShipped("files.toml");
  set("plugins.files.config.root=" + folder.path().string());
  server.script({call("writeFile", R"({"path": "list.md", "content": "lemon"})"), say("Saved.")});
  const run::Report paused = run();
  ASSERT_THAT(paused, hasStatus(store::Status::paused));
  EXPECT_EQ(readFile(folder.path() / "list.md"), "");
  EXPECT_EQ(decide(paused, run::Verdict::approve).answer, "Saved.");
  EXPECT_EQ(readFile(folder.path() / "list.md"), "lemon");
}

}  // namespace
}  // namespace mortise::test
