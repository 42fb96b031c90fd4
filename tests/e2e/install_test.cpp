// Uses Mortise as a stranger would: installed into an empty folder, moved, and outside the
// checkout.
#include <cstdlib>

#include "manual.hpp"
#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

class Installed : public testing::Test {
 protected:
  void SetUp() override {
    const std::filesystem::path first = root_.path() / "first";
    const std::filesystem::path prefix = root_.path() / "moved";
    const Finished installed = runProgram({"cmake", "--install", buildDir(), "--prefix", first});
    ASSERT_EQ(installed.status, 0) << installed.err;
    rename(first, prefix);
    program_.environment = {{"PREFIX", prefix},
                            {"SOURCE", sourceDir()},
                            {"PATH", (prefix / "bin:").string() + std::getenv("PATH")},
                            {"MORTISE_STORE", "memory"},
                            {"XDG_CACHE_HOME", root_.path() / "cache"},
                            {"MORTISE_PLUGIN_PATH", ""}};
    program_.folder = root_.path();
  }

  /// A tutorial that failed half way may have left its service and its client running.
  void TearDown() override { runProgram({"bash", "-c", "touch stop; kill $(cat pid)"}, program_); }

  /// Gives all that a command printed. It must succeed.
  std::string shell(const std::string& command) {
    const Finished finished =
        runProgram({"bash", "-ec", "exec 2>&1\n" + exports_ + command}, program_);
    EXPECT_EQ(finished.status, 0) << "$ " << command << '\n' << finished.out;
    return finished.out;
  }

  /// In each section, saves the blocks that start with a file's name, and then runs the commands.
  /// A section whose heading ends in `skipped` is for readers of another language.
  void follow(const std::string& tutorial, std::string_view skipped = "\n") {
    const std::string page = replaceAll(readFile(sourceDir() / tutorial), "\n## ", "\f");
    ASSERT_FALSE(examplesIn(page).empty());
    for (const std::string_view section : split(page, '\f')) {
      if (split(section, '\n').front().ends_with(skipped)) continue;
      for (const char* language : {"toml", "cpp", "python", "yaml"}) {
        for (const std::string& block : fencedBlocks(section, language)) save(block);
      }
      for (const auto& [command, output] : examplesIn(section)) type(command, output);
    }
  }

  void write(const std::string& name, std::string_view text) {
    root_.write(program_.folder / name, text);
  }

 private:
  void save(const std::string& block) {
    const auto words = split(split(block, '\n').front(), ' ');
    if (words.size() == 2) write(std::string(words.back()), block);
  }

  void type(const std::string& command, const std::string& output) {
    if (command.starts_with("cd ")) {
      program_.folder /= command.substr(3);
    } else if (command.starts_with("export ")) {
      exports_ += command + '\n';
    } else {
      const std::string printed = shell(command);
      EXPECT_TRUE(matchesWithGaps(printed, output)) << "$ " << command << '\n' << printed;
    }
  }

  TempFolder root_;
  ProgramOptions program_;
  std::string exports_;
};

std::string buildAndTest(const std::string& project, const std::string& options = "") {
  return "cd " + project + "; cmake -B build " + options +
         "; cmake --build build; ctest --test-dir build --output-on-failure --no-tests=error\n";
}

TEST_F(Installed, ThePluginTutorialWorks) {
  follow("docs/first-plugin.md");
}

TEST_F(Installed, APluginInPythonIsShippedAndUpgradedWithNoCallLost) {
  follow("docs/shipping.md", "in C++");
}

TEST_F(Installed, APluginInCppIsShippedAndUpgradedWithNoCallLost) {
  follow("docs/shipping.md", "in Python");
}

TEST_F(Installed, TheGuideToAnApiWorks) {
  follow("docs/your-api.md");
}

TEST_F(Installed, TheEmbeddingTutorialWorksAndRunsEachExample) {
  follow("docs/embedding.md");
}

TEST_F(Installed, ProjectsInCAndAgentsPassTheirTestsAndRun) {
  for (const std::string kind : {"tool", "retriever", "strategy", "policy"}) {
    shell(fmt::format("mortise new {0} my-{0} --lang c", kind));
    shell(buildAndTest("my-" + kind, "-DCMAKE_C_FLAGS='-Wall -Wextra -Werror'") +
          "mortise run agent.toml Go.");
  }
  shell("mortise new agent home");
  shell(buildAndTest("home"));
}

TEST_F(Installed, ProjectsInCppPassTheirTestsAndRun) {
  for (const std::string kind : {"retriever", "strategy", "policy"}) {
    shell(fmt::format("mortise new {0} my-{0}", kind));
    shell(buildAndTest("my-" + kind) + "mortise run agent.toml Go.");
  }
}

TEST_F(Installed, APluginFromClangAndLibcxxLoadsInThisHost) {
  shell("mortise new tool hello");
  shell("CXX=clang++-19 CXXFLAGS=-stdlib=libc++; export CXX CXXFLAGS\n" + buildAndTest("hello"));
  EXPECT_THAT(shell("nm -C hello/build/hello/libhello.so"), says("std::__1::"));
  EXPECT_EQ(shell(R"(mortise call hello/agent.toml greet '{"name": "Ada"}')"), "Hello, Ada!\n");
}

TEST_F(Installed, TheProgramFindsItsFilesAndCompletesItsWords) {
  EXPECT_THAT(shell("mortise run thermostat-scripted Warmer."), says("now set to 76"));
  EXPECT_THAT(shell("mortise new agent a; ! mortise new tool a"), says("a already exists"));
  EXPECT_THAT(shell("! mortise new tool 'a b'"), says("starts with a letter"));

  const std::string complete = R"(source $PREFIX/share/bash-completion/completions/mortise
    COMP_WORDS=(mortise res); COMP_CWORD=1; _mortise mortise; echo "${COMPREPLY[*]}"
    COMP_WORDS=(mortise resume --app); COMP_CWORD=2; _mortise mortise; echo "${COMPREPLY[*]}")";
  EXPECT_EQ(shell(complete), "resume\n--approve\n");
}

/// Each of these compiles the whole product.
class FromSource : public Installed {
 protected:
  void SetUp() override {
    if (std::getenv("MORTISE_TEST_FROM_SOURCE") == nullptr) {
      GTEST_SKIP() << "set MORTISE_TEST_FROM_SOURCE=1 to compile the whole product again";
    }
    Installed::SetUp();
  }
};

TEST_F(FromSource, PipInstallsTheProject) {
  shell("python3 -m venv venv; venv/bin/pip install $SOURCE");
  EXPECT_THAT(shell("venv/bin/python $SOURCE/examples/embed-python/shop.py"), says("refunded"));
}

TEST_F(FromSource, FetchContentBuildsItIntoAProject) {
  shell("mortise new tool hello; rm -r $PREFIX");
  shell(R"(sed -i 's/^find_package.*/include(..\/fetch.cmake)/' hello/CMakeLists.txt)");
  write("fetch.cmake", fencedBlocks(readFile(sourceDir() / "docs/installing.md"), "cmake").at(1));
  shell(buildAndTest("hello",
                     "-DMORTISE_URL=$SOURCE -DMORTISE_COMMIT=$(git -C $SOURCE rev-parse @)"));
}

}  // namespace
}  // namespace mortise::test
