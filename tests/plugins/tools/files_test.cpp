#include <regex>
#include <thread>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <mortise/text.hpp>

#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

namespace fs = std::filesystem;

class FilesTool : public AgentFixture {
 public:
  FilesTool() {
    folder.write("root/a.txt", "one\nTwo words\n");
    folder.write("outside/a.txt", "private");
    configure("[plugins.files]\nconfig = { root = 'root', part_bytes = 500 }");
  }

  static std::string at(const std::string& path) { return writeJson(JsonObject{{"path", path}}); }
  static std::string put(const std::string& path, const std::string& content = "new") {
    return writeJson(JsonObject{{"path", path}, {"content", content}});
  }

  std::string found(const std::string& query) {
    return resultOf("searchFiles", writeJson(JsonObject{{"query", query}}));
  }

  void expectOutsideUntouched() const {
    EXPECT_EQ(readFile(outside / "a.txt"), "private");
    EXPECT_EQ(std::distance(fs::directory_iterator(outside), {}), 1);
  }

  fs::path root = folder.path() / "root";
  fs::path outside = folder.path() / "outside";
};

TEST_F(FilesTool, WritesListsAndReads) {
  EXPECT_EQ(resultOf("writeFile", put("x/y/茶.md")), "Created x/y/茶.md (3 bytes).");
  EXPECT_EQ(resultOf("readFile", at("./x/../x/y/茶.md")), "new");
  EXPECT_EQ(resultOf("listFiles"), "a.txt (14 bytes)\nx/");
  EXPECT_EQ(resultOf("writeFile", put("a.txt", "")), "Replaced a.txt (0 bytes).");
  EXPECT_EQ(resultOf("readFile", at("a.txt")), "[The file is empty.]");
  folder.write("root/wide.txt", std::string("\xFF\xFEh\0\xE9\0", 6));
  EXPECT_EQ(resultOf("readFile", at("wide.txt")), "hé");
}

TEST_F(FilesTool, SaysWhatToDoNext) {
  EXPECT_THAT(errorOf("readFile", at("b.txt")), says("no such file", "listFiles"));
  EXPECT_THAT(errorOf("readFile", at(".")), says("is a folder"));
  EXPECT_THAT(errorOf("writeFile", put(".")), says("is a folder"));
  EXPECT_THAT(errorOf("writeFile", put("a.txt/b")), says("a file is where a folder should be"));
  EXPECT_THAT(errorOf("listFiles", at("a.txt")), says("readFile"));
  EXPECT_THAT(errorOf("readFile", R"({"path": "a.txt", "line": 3})"), says("ends at line 2"));
  EXPECT_THAT(errorOf("readFile", R"({"path": "a.txt", "column": 9})"), says("ends at column 4"));
  EXPECT_THAT(errorOf("readFile", R"({"path": "a.txt\u0000.md"})"), says("NUL"));
  set("plugins.files.config.root=missing");
  EXPECT_THAT([&] { agent(); }, failsWith(ErrorKind::manifest, "missing", "cannot be opened"));
}

TEST_F(FilesTool, PartsAddUpToTheFile) {
  std::string text;
  for (int line = 0; line < 200; ++line) text += fmt::format("line {}\r\n", line);
  for (int word = 0; word < 400; ++word) text += "很长 é";
  folder.write("root/long.txt", text += "\nend");

  const std::regex more(R"(\n\[More follows, up to line 202\. .* line (\d+), column (\d+)\.\]$)");
  std::string whole;
  std::string part = resultOf("readFile", at("long.txt"));
  for (std::smatch next; std::regex_search(part, next, more);) {
    ASSERT_LE(next.prefix().length(), 500);
    whole += next.prefix();
    part = resultOf("readFile", fmt::format(R"({{"path": "long.txt", "line": {}, "column": {}}})",
                                            next.str(1), next.str(2)));
  }
  EXPECT_LE(part.size(), 500);
  EXPECT_EQ(whole + part, text);
}

TEST_F(FilesTool, ListsALongFolderInParts) {
  for (int file = 10; file < 50; ++file) folder.write(fmt::format("root/many/{}.txt", file), "");
  EXPECT_THAT(resultOf("listFiles", at("many")), says("38.txt", "11 more", "offset 29"));
  EXPECT_THAT(resultOf("listFiles", R"({"path": "many", "offset": 29})"),
              testing::StartsWith("39.txt"));
}

TEST_F(FilesTool, SearchesLinesAndNames) {
  folder.write("root/sub/two.txt", "two two\n\n" + std::string(5000, 'x') + "two");
  folder.write("root/.git/config", "two");
  fs::create_directory_symlink(".", root / "loop");
  EXPECT_EQ(found("TWO"),
            "a.txt:2:1: Two words\nsub/two.txt\nsub/two.txt:1:1: two two\n"
            "sub/two.txt:3:5001: ..." +
                std::string(60, 'x') +
                "two\n[Not searched: 2 hidden, linked, binary, too large or unreadable.]");
  folder.write("root/b.txt", replaceAll(std::string(100, '\n'), "\n", "again\n"));
  EXPECT_THAT(found("again"), says("b.txt:50:1: again\n[Stopped early"));
}

TEST_F(FilesTool, NoPathLeavesTheRoot) {
  fs::create_directory_symlink("../outside", root / "relative");
  fs::create_directory_symlink(outside, root / "absolute");
  for (const std::string way :
       {"../outside", "x/../../outside", "relative", "absolute", outside.c_str()}) {
    EXPECT_THAT(errorOf("readFile", at(way + "/a.txt")), says("outside the root"));
    EXPECT_THAT(errorOf("listFiles", at(way)), says("outside the root"));
    EXPECT_THAT(errorOf("writeFile", put(way + "/a.txt")), says("outside the root"));
    EXPECT_THAT(errorOf("writeFile", put(way + "/x/b.txt")), says("outside the root"));
  }
  fs::create_symlink("../outside/a.txt", root / "file");
  EXPECT_THAT(errorOf("readFile", at("file")), says("outside the root"));
  EXPECT_THAT(errorOf("writeFile", put("file")), says("is a link"));
  EXPECT_THAT(found("private"), says("Nothing was found"));
  expectOutsideUntouched();

  fs::create_symlink("a.txt", root / "inside");
  EXPECT_THAT(resultOf("readFile", at("inside")), says("Two words"));
}

TEST_F(FilesTool, NorDoesALinkThatIsSwappedIn) {
  const fs::path real = folder.write("root/sub/a.txt", "public").parent_path();
  const fs::path link = root / "link";
  fs::create_directory_symlink("../outside", link);
  const std::jthread swapper([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      ::renameat2(AT_FDCWD, real.c_str(), AT_FDCWD, link.c_str(), RENAME_EXCHANGE);
      std::this_thread::yield();
    }
  });
  for (int round = 0; round < 100; ++round) {
    EXPECT_NE(callTool("readFile", at("sub/a.txt")).answer, "private");
    callTool("writeFile", put("sub/a.txt"));
  }
  expectOutsideUntouched();
}

TEST_F(FilesTool, RefusesWhatIsNotText) {
  folder.write("root/image.png", std::string("\x89PNG\r\n\x1A\n\0\0\0\rIHDR", 16));
  ASSERT_EQ(::mkfifo((root / "pipe").c_str(), S_IRUSR | S_IWUSR), 0);
  fs::resize_file(folder.write("root/huge.txt", ""), 65 * mebibyte);
  EXPECT_THAT(errorOf("readFile", at("image.png")), says("binary"));
  EXPECT_THAT(errorOf("readFile", at("pipe")), says("a pipe"));
  EXPECT_THAT(errorOf("writeFile", put("pipe")), says("a pipe"));
  EXPECT_THAT(errorOf("listFiles", at("pipe")), says("where a folder should be"));
  EXPECT_THAT(errorOf("readFile", at("huge.txt")), says("64 MiB"));
  EXPECT_THAT(found("IHDR"), says("Nothing was found", "Not searched: 3"));
}

TEST_F(FilesTool, ReplacesAFileWholeAndKeepsItsPermissions) {
  fs::permissions(root / "a.txt", fs::perms(0750));
  fs::create_hard_link(root / "a.txt", folder.path() / "old");
  resultOf("writeFile", put("a.txt"));
  EXPECT_EQ(fs::status(root / "a.txt").permissions(), fs::perms(0750));
  EXPECT_EQ(readFile(folder.path() / "old"), "one\nTwo words\n");
  EXPECT_EQ(resultOf("listFiles"), "a.txt (3 bytes)");

  fs::permissions(root / "a.txt", fs::perms(0444));
  EXPECT_THAT(errorOf("writeFile", put("a.txt", "newer")), says("read-only"));
}

TEST_F(FilesTool, AReplacedFileKeepsItsAclAndAttributesAndGainsNoneFromItsFolder) {
  using namespace std::string_literals;
  // As the kernel spells "u::rw, u:7:rw, g::-, m::rw, o::-".
  const std::string acl =
      "\2\0\0\0\1\0\6\0\xFF\xFF\xFF\xFF\2\0\6\0\7\0\0\0\4\0\0\0\xFF\xFF\xFF\xFF"
      "\x10\0\6\0\xFF\xFF\xFF\xFF\x20\0\0\0\xFF\xFF\xFF\xFF"s;
  const auto give = [](const fs::path& file, const char* name, const std::string& value) {
    return ::setxattr(file.c_str(), name, value.data(), value.size(), 0) == 0;
  };
  const auto read = [](const fs::path& file, const char* name) {
    std::string value(100, '\0');
    value.resize(std::max<ssize_t>(::getxattr(file.c_str(), name, value.data(), value.size()), 0));
    return value;
  };
  const char* access = "system.posix_acl_access";
  const fs::path plain = folder.write("root/shared/plain.txt", "");
  if (!give(root / "a.txt", "user.tag", "blue") || !give(root / "a.txt", access, acl) ||
      !give(root / "shared", "system.posix_acl_default", acl)) {
    GTEST_SKIP() << "this file system has no ACLs or no extended attributes";
  }
  resultOf("writeFile", put("a.txt"));
  EXPECT_EQ(read(root / "a.txt", "user.tag"), "blue");
  EXPECT_EQ(read(root / "a.txt", access), acl);
  resultOf("writeFile", put("shared/plain.txt"));
  EXPECT_EQ(read(plain, access), "");
}

TEST_F(FilesTool, CanBeReadOnly) {
  set("plugins.files.config.read_only=true");
  EXPECT_THAT(errorOf("writeFile", put("x/b.txt")), says("read-only"));
  EXPECT_EQ(resultOf("listFiles"), "a.txt (14 bytes)");
}

TEST_F(FilesTool, EachScopeHasAFolderOfItsOwn) {
  set("plugins.files.config.root=root/${scope}");
  const std::map<std::string, std::string> folders = {
      {"", "_default"},     {"_default", "%5Fdefault"},
      {"..", "%2E."},       {"a/b", "a%2Fb"},
      {"a%2Fb", "a%252Fb"}, {"../outside", "%2E.%2Foutside"},
      {"租户", "租户"},     {"user-1@example.com", "user-1@example.com"}};
  for (const auto& [scope, name] : folders) {
    request.scope = scope;
    EXPECT_EQ(resultOf("listFiles"), "There are no files here.");
    resultOf("writeFile", put("a.txt", "of " + scope));
    EXPECT_EQ(readFile(root / name / "a.txt"), "of " + scope);
  }
  EXPECT_THAT(errorOf("readFile", at("../_default/a.txt")), says("outside the root"));
  expectOutsideUntouched();
}

TEST_F(FilesTool, ReadsAndSearchesDocumentsButDoesNotReplaceThem) {
  const std::string word = readFile(sourceDir() / "tests/files/library.docx");
  folder.write("root/ferries.docx", word);
  folder.write("root/robot.msg", "int32 speed");
  folder.write("root/page.html", "<p>Hello</p>");
  EXPECT_THAT(resultOf("readFile", at("ferries.docx")),
              says("# Ferries", "| North | Otter | 112 |"));
  EXPECT_THAT(found("puffin"), says("ferries.docx:9:"));
  EXPECT_THAT(errorOf("writeFile", put("ferries.docx")), says("would be lost"));
  EXPECT_EQ(readFile(folder.path() / "root/ferries.docx"), word);
  EXPECT_EQ(resultOf("readFile", at("page.html")), "<p>Hello</p>");
  EXPECT_EQ(resultOf("readFile", at("robot.msg")), "int32 speed");
  EXPECT_THAT(resultOf("writeFile", put("robot.msg")), says("Replaced"));
}

}  // namespace
}  // namespace mortise::test
