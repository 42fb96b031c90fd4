#include "loader/packages/package.hpp"

#include <mortise/text.hpp>

#include "loader/packages/search_path.hpp"
#include "support/agent_fixture.hpp"

namespace mortise::loader {
namespace {

namespace fs = std::filesystem;
using test::says;

/// A copy of the probe, to spoil.
class PackageTest : public testing::Test {
 protected:
  PackageTest() { fs::copy(test::buildDir() / "tests/plugins/probe", copy); }

  void edit(std::string_view from, std::string_view to) const {
    const std::string text = test::readFile(copy / "plugin.toml");
    ASSERT_THAT(text, says(from));
    folder.write(copy / "plugin.toml", replaceAll(text, from, to));
  }

  void replaceLibrary(const std::string& name) const {
    fs::remove(copy / "libprobe.so");
    fs::copy(test::buildDir() / "tests/host/loader" / name, copy / "libprobe.so");
  }

  std::string faults() const {
    Diagnostics diagnostics;
    const bool opened = Package::open(std::make_shared<Provenance>(copy), diagnostics).has_value();
    EXPECT_EQ(opened, diagnostics.empty());
    std::string text;
    for (const Diagnostic& diagnostic : diagnostics.sorted()) text += describe(diagnostic) + '\n';
    return text;
  }

  test::TempFolder folder;
  fs::path copy = folder.path() / "my 探针 (2)";
};

TEST_F(PackageTest, AnOperatorMayRewordAndTightenASignature) {
  edit("Add two whole numbers.", "Sum them.");
  edit("@maximum 90", "@maximum 80");
  EXPECT_EQ(faults(), "");
}

TEST_F(PackageTest, AManifestThatHasDriftedIsRefused) {
  edit("b: integer", "b: string");
  edit("type echo =", "type echoBack =");
  edit("log?: string", "log?: number");
  EXPECT_THAT(faults(), says("plugin.toml:", "another signature of add", "has no tool echoBack",
                             "another `config`", "rebuild"));
}

TEST_F(PackageTest, AStrategyThatTheLibraryLacksIsRefused) {
  edit("[retriever]", "[strategy]");
  EXPECT_THAT(faults(), says("has no strategy"));
}

TEST_F(PackageTest, EachKindOfBrokenLibraryHasItsOwnMessage) {
  fs::remove(copy / "libprobe.so");
  EXPECT_THAT(faults(), says("libprobe.so does not exist"));
  folder.write(copy / "libprobe.so", std::string(200, 'x'));
  EXPECT_THAT(faults(), says("libprobe.so", "not a shared library"));
  replaceLibrary("libmissing_symbol.so");
  EXPECT_THAT(faults(), says("definedNowhere", "link the plugin"));
  replaceLibrary("libno_entry.so");
  EXPECT_THAT(faults(), says("does not export mortise_plugin_entry"));
}

TEST_F(PackageTest, APluginForANewerAbiIsRefused) {
  replaceLibrary("libwrong_abi.so");
  EXPECT_THAT(faults(), says("needs ABI 2", "upgrade"));
}

TEST_F(PackageTest, TheSearchPathComesBeforeTheBundledPlugins) {
  EXPECT_EQ(findPlugin("tools"), test::buildDir() / "lib/mortise/plugins/tools");
  fs::rename(copy, folder.path() / "tools");
  ::setenv("MORTISE_PLUGIN_PATH", ("/nowhere::" + folder.path().string()).c_str(), 1);
  EXPECT_EQ(findPlugin("tools"), folder.path() / "tools");
  EXPECT_EQ(findPlugin("tools/../tools"), std::nullopt);
  ::unsetenv("MORTISE_PLUGIN_PATH");
}

}  // namespace
}  // namespace mortise::loader
