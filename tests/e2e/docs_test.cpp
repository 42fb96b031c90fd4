// Runs the manual. On each page, a block of code that starts with "# FILE" is saved under that
// name, and each "$ " line of a `console` block is run and must print the lines that follow it.
// "..." stands for any text, and RUN for the id of the latest run.
#include <algorithm>
#include <set>

#include <mortise/text.hpp>

#include "manual.hpp"
#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

namespace fs = std::filesystem;

class Manual : public AgentFixture, public testing::WithParamInterface<std::string> {
 protected:
  std::string withRunId(const std::string& text) {
    const auto runs = supervisor.store().list({}, 1);
    if (runs.empty()) return text;
    return replaceAll(text, " RUN", ' ' + runs.front().id);
  }
};

TEST_P(Manual, ItsCommandsPrintWhatItSays) {
  const std::string page = readFile(sourceDir() / GetParam());
  for (const char* language : {"toml", "python", "yaml"}) {
    for (const std::string& block : fencedBlocks(page, language)) {
      const std::string_view first = split(block, '\n').front();
      if (first.starts_with("# ") && split(first, ' ').size() == 2)
        folder.write(first.substr(2), block);
    }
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

std::string nameOfPage(const testing::TestParamInfo<std::string>& page) {
  return replaceAll(fs::path(page.param).stem().string(), "-", "_");
}

/// All that have a command to run, but the tutorials, which install_test.cpp follows.
std::vector<std::string> pagesWithExamples() {
  std::vector<std::string> pages{"README.md"};
  for (const fs::path& page : fs::directory_iterator(sourceDir() / "docs")) {
    const bool is_tutorial =
        std::set<fs::path>{"first-plugin", "embedding", "shipping", "your-api"}.contains(
            page.stem());
    if (page.extension() == ".md" && !is_tutorial &&
        !fencedBlocks(readFile(page), "console").empty()) {
      pages.push_back("docs/" + page.filename().string());
    }
  }
  std::ranges::sort(pages);
  return pages;
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual, testing::ValuesIn(pagesWithExamples()), nameOfPage);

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
