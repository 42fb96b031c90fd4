#include "base/system/file.hpp"

#include <fcntl.h>

#include "base/system/descriptor.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"

namespace mortise {
namespace {

using namespace std::string_literals;
using test::failsWith;

TEST(File, ReadsTextAsEditorsSaveIt) {
  const test::TempFolder folder;
  for (const std::string& bytes :
       {"é\n😀\n"s, "é\r\n😀\r\n"s, "é\r😀\r"s, "\xEF\xBB\xBFé\n😀\n"s,
        "\xFF\xFE\xE9\0\r\0\n\0\x3D\xD8\0\xDE\n\0"s, "\xFE\xFF\0\xE9\0\n\xD8\x3D\xDE\0\0\n"s}) {
    EXPECT_EQ(readTextFile(folder.write("file", bytes), 100), "é\n😀\n");
  }
  EXPECT_EQ(readTextFile(folder.write("file", ""), 100), "");
  EXPECT_EQ(readTextFile(folder.write("file", "\xFF\xFE"), 100), "");
  EXPECT_EQ(readTextFile(folder.write("file", "caf\xE9"), 100), "caf\xE9");
}

TEST(File, SaysWhyItCannotBeRead) {
  const test::TempFolder folder;
  EXPECT_THAT([&] { readTextFile(folder.path() / "absent", 100); },
              failsWith(ErrorKind::usage, "absent", "No such file"));
  EXPECT_THAT([&] { readTextFile(folder.path(), 100); }, failsWith(ErrorKind::usage, "directory"));
  EXPECT_THAT([&] { readTextFile(folder.write("odd", "\xFF\xFEx"), 100); },
              failsWith(ErrorKind::usage, "odd", "UTF-16"));
}

TEST(File, StopsAtItsLimit) {
  const test::TempFolder folder;
  const auto file = folder.write("file", std::string(100'000, 'x'));
  EXPECT_EQ(readTextFile(file, 100'000).size(), 100'000);
  EXPECT_THAT([&] { readTextFile(file, 99'999); }, failsWith(ErrorKind::usage, "limit"));
  EXPECT_THAT([] { readTextFile("/dev/zero", 1024); }, failsWith(ErrorKind::usage, "1KiB"));
}

TEST(File, WritesAllOrSaysThatItCouldNot) {
  const test::TempFolder folder;
  const auto path = folder.write("file", "");
  const Descriptor writable(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  const Descriptor read_only(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  EXPECT_TRUE(writeAll(writable.get(), "text"));
  EXPECT_FALSE(writeAll(read_only.get(), "more"));
  EXPECT_EQ(test::readFile(path), "text");
}

TEST(Environment, TellsEmptyFromUnset) {
  ::setenv("MORTISE_TEST_EMPTY", "", 1);
  EXPECT_EQ(environmentVariable("MORTISE_TEST_EMPTY"), "");
  EXPECT_EQ(environmentVariable("MORTISE_TEST_UNSET"), std::nullopt);
}

}  // namespace
}  // namespace mortise
