// What a Reader makes of a process that misbehaves.
#include "formats/reader.hpp"

#include "reading.hpp"
#include "support/office_files.hpp"

namespace mortise::test {
namespace {

using namespace std::chrono_literals;

class FaultyReader : public testing::Test {
 protected:
  /// The first process runs `script`, and later ones are the real program.
  void failOnceWith(std::string_view script) const {
    const auto file =
        folder.write("mortise-reader",
                     fmt::format("#!/bin/sh\n[ -e \"$0.ran\" ] && exec '{}'\n: > \"$0.ran\"\n{}\n",
                                 (buildDir() / "lib/mortise/mortise-reader").string(), script));
    permissions(file, std::filesystem::perms::owner_all);
  }

  static formats::Input page() { return {formats::Kind::pdf, pdfOf({"Words."})}; }

  void expectToCostOneFile(std::string_view script, const std::string& reason,
                           formats::ReaderLimits limits = {}) const {
    failOnceWith(script);
    formats::Reader reader(folder.path(), [] {}, limits);
    EXPECT_THAT([&] { reader.text(page()); },
                testing::ThrowsMessage<formats::Unreadable>(says(reason)));
    EXPECT_EQ(reader.text(page()).body, "[page 1]\n\nWords.");
  }

  TempFolder folder;
};

TEST_F(FaultyReader, ACrashCostsOneFile) {
  expectToCostOneFile("echo .; read -r request; kill -SEGV $$", "killed by SIGSEGV");
}

TEST_F(FaultyReader, AHangCostsOneFile) {
  expectToCostOneFile("echo .; exec sleep 600", "stuck for 4", {.silence = 4s});
}

TEST_F(FaultyReader, AFloodCostsOneFile) {
  expectToCostOneFile(R"(echo .; exec yes '2{"text":"again"}')", "it holds over 1",
                      {.output = mebibyte});
}

TEST_F(FaultyReader, NonsenseCostsOneFile) {
  expectToCostOneFile("echo .; echo 9; exec sleep 600", "nonsense");
}

TEST_F(FaultyReader, AProgramThatCannotStartIsNoFaultOfTheFile) {
  formats::Reader reader(folder.path(), [] {});
  EXPECT_THAT([&] { reader.text(page()); }, failsWith(ErrorKind::usage, "is missing"));
  failOnceWith("exit 127");
  EXPECT_THAT([&] { reader.text(page()); },
              failsWith(ErrorKind::usage, "status 127 as it started"));
  EXPECT_EQ(reader.text({formats::Kind::text, "Plain."}).body, "Plain.");
}

TEST_F(FaultyReader, TheCallerCanGiveUp) {
  failOnceWith("echo .; exec sleep 600");
  int looks = 0;
  formats::Reader reader(folder.path(), [&] {
    if (++looks == 5) throw std::logic_error("enough");
  });
  EXPECT_THROW(reader.text(page()), std::logic_error);
}

}  // namespace
}  // namespace mortise::test
