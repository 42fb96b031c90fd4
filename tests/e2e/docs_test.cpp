// Runs the manual. On each page, a `toml` block that starts with "# NAME.toml" is saved under that
// name, and each "$ " line of a `console` block is run and must print the lines that follow it.
// "..." stands for any text, and RUN for the id of the latest run.
#include <algorithm>

#include <mortise/text.hpp>

#include "manual.hpp"
#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

namespace fs = std::filesystem;

class Manual : public AgentFixture, public testing::WithParamInterface<const char*> {
 protected:
  std::string withRunId(const std::string& text) {
    const auto runs = supervisor.store().list({}, 1);
    if (runs.empty()) return text;
    return replaceAll(text, " RUN", ' ' + runs.front().id);
  }
};

TEST_P(Manual, ItsCommandsPrintWhatItSays) {
  const std::string page = readFile(sourceDir() / GetParam());
  for (const std::string& toml : fencedBlocks(page, "toml")) {
    const std::string_view first = split(toml, '\n').front();
    if (first.starts_with("# ") && first.ends_with(".toml")) folder.write(first.substr(2), toml);
  }
  fs::create_directory_symlink(sourceDir() / "manifests", folder.path() / "manifests");
  fs::create_directory_symlink(buildDir(), folder.path() / "build");

  const std::vector<Example> examples = examplesIn(page);
  ASSERT_FALSE(examples.empty());
  for (const auto& [command, output] : examples) {
    const std::string script = "exec 2>&1; PATH=$PWD/build/bin:$PATH; " + withRunId(command);
    const std::string printed = runProgram({"bash", "-c", script}, program).out;
    EXPECT_TRUE(matchesWithGaps(printed, withRunId(output))) << "$ " << command << '\n' << printed;
  }
}

std::string nameOfPage(const testing::TestParamInfo<const char*>& page) {
  return replaceAll(fs::path(page.param).stem().string(), "-", "_");
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual,
                         testing::Values("README.md", "docs/cli.md", "docs/code.md",
                                         "docs/long-work.md", "docs/documents.md",
                                         "docs/formats.md", "docs/durability.md", "docs/eval.md",
                                         "docs/gate.md", "docs/isolation.md", "docs/many-tools.md",
                                         "docs/mcp.md", "docs/policies.md", "docs/security.md",
                                         "docs/strategy-options.md", "docs/writing-tools.md"),
                         nameOfPage);

TEST(ManualIndex, TheReadmeLinksToEveryPageAndEveryLinkLeadsSomewhere) {
  const std::string readme = readFile(sourceDir() / "README.md");
  std::vector<fs::path> pages{sourceDir() / "README.md"};
  for (const fs::path& page : fs::directory_iterator(sourceDir() / "docs")) {
    if (page.extension() != ".md") continue;
    EXPECT_THAT(readme, says("(docs/" + page.filename().string() + ')'));
    pages.push_back(page);
  }
  for (const fs::path& page : pages) {
    const std::string text = readFile(page);
    for (auto at = text.find("]("); at != std::string::npos; at = text.find("](", at + 2)) {
      const std::string target = text.substr(at + 2, text.find_first_of(")#", at) - at - 2);
      if (target.find_first_of(": ,") != std::string::npos) continue;  // a URL, or code
      EXPECT_TRUE(exists(page.parent_path() / target)) << page << " links to " << target;
    }
  }
}

}  // namespace
}  // namespace mortise::test
