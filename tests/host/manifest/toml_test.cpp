#include "manifest/toml/toml.hpp"

#include <random>

#include "faults.hpp"
#include "support/matchers.hpp"
#include "types/signature/parse.hpp"

namespace mortise::manifest {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

std::vector<std::string> tomlFaults(std::string_view text) {
  Diagnostics diagnostics;
  parseToml(text, "f", diagnostics);
  return linesOf(diagnostics);
}

std::string repeated(std::string_view text, int times) {
  std::string all;
  for (int count = 0; count < times; ++count) all += text;
  return all;
}

TEST(Toml, BecomesJsonInTheFilesOrderWithPlaces) {
  Diagnostics diagnostics;
  const auto document =
      parseToml("z = 9223372036854775807\nday = 2024-02-29\n[t]\n\"é\" = { b = [0.5, true] }", "f",
                diagnostics);
  ASSERT_TRUE(document);
  const Setting& root = document->root;
  EXPECT_EQ(writeJson(root.value),
            R"({"z":9223372036854775807,"day":"2024-02-29","t":{"é":{"b":[0.5,true]}}})");
  EXPECT_EQ(root.placeOf({"t", "é", "b", 1U}), (Place{"f", 4, 19}));
  EXPECT_EQ(root.placeOf({"t", "absent"}), (Place{"f", 3, 2}));
  EXPECT_EQ(root.at({"t", "é"}).placeOf({"b"}), (Place{"f", 4, 9}));
  EXPECT_THAT(root.at({"t", "absent"}).value, test::isJson("{}"));
}

TEST(Toml, ASettingIsCheckedAtItsOwnPlaces) {
  Diagnostics diagnostics;
  const auto document = parseToml("[c]\nlog = 5\nrom = 1\napi_key = 12345", "f", diagnostics);
  const auto type = types::parseType("{ log: string, room?: any, api_key: string, n: number }");
  EXPECT_FALSE(document->root.at({"c"}).check(*type, "config", diagnostics));
  EXPECT_THAT(linesOf(diagnostics),
              ElementsAre(testing::StartsWith("f:1:2: config.n: "),
                          test::says("f:2:1: config.log: ", "string", "5"),
                          "f:3:1: config.rom: unknown key; did you mean room?",
                          "f:4:1: config.api_key: expected string, got something else"));
}

TEST(Toml, AnOffsetInAStringIsPlacedInTheFile) {
  for (const char* text : {
           R"(a = 'é\n!')",
           R"(a = "é\n\"\\\u00e9\U0001F600!")",
           "a = '''\né \\\n  '' !'''",
           "a = '''\r\none\r\n!'''",
           "a = '''one\n\n!'''",
           "a = \"\"\"\n\n\\t\"\" \\  \n\n   !\"\"\"",
           "a = \"\"\"\\\n  one \\\r\n two\\\\\n!\"\"\"",
           "\"家\" = 1\n\t\"a\" = \"!\"",
       }) {
    Diagnostics diagnostics;
    const auto document = parseToml(text, "f", diagnostics);
    ASSERT_TRUE(document) << text;
    const Position expected = positionOf(text, std::string_view(text).find('!'));
    const std::size_t offset = textField(document->root.value, "a").find('!');
    EXPECT_EQ(document->placeInString({"a"}, offset), (Place{"f", expected.line, expected.column}))
        << text;
  }
}

TEST(Toml, CommonSlipsGetPlainWords) {
  const std::vector<FaultCase> cases{
      {R"(a = "C:\Users\me")", {"f:1:", "stray backslash", "'single quotes'"}},
      {R"(a = "^\d+$")", {"f:1:", "stray backslash"}},
      {"a = \"dir\\\"\nb = 1", {"f:1:", "stray backslash"}},
      {"a = \"\"\"\n\\ x\"\"\"", {"f:2:", "stray backslash"}},
      {"a = {\n  b = 1\n}", {"f:1:6", "inline table", "[table]"}},
      {"a = { b = 1, # why\n c = 2 }", {"f:1:", "inline table"}},
      {"a = “text”", {"f:1:5", "curly quote"}},
      {"a = \"text”\n", {"f:1:", "curly quote"}},
      {"a = \"text\nb = 1", {"f:1:", "not closed"}},
      {"a = '''text", {"f:1:", "not closed"}},
      {"a\xC2\xA0= 1", {"f:1:2", "U+00A0", "plain space"}},
      {"café = 1", {"f:1:4", "quotes"}},
      {"a = 1\nb = 'caf\xE9'", {"f:2:9", "UTF-8"}},
      {"a\0 \0=\0 \0001\0"s, {"f:1:2", "UTF-8"}},
      {"a = 30s", {"f:1:", "quotes"}},
      {"a = True", {"f:1:", "lower case"}},
      {"```toml\na = 1\n```", {"f:1:1", "Markdown fence"}},
      {"a = 'it's'", {"f:1:9", "quotes"}},
      {"a = nan", {"f:1:1", "finite"}},
      {"a = 1\na = 2", {"f:2:", "redefine"}},
      {"[a\nb = 1", {"f:1:3", "']'"}},
      {"api_key = sk-SECRET", {"f:1:", "key_env"}},
      {"api_key: SECRET", {"f:1:", "key_env"}},
      {"api_key = \"sk-SECRET\\q\"", {"f:1:", "key_env"}},
  };
  for (const FaultCase& slip : cases) expectOneFault(tomlFaults(slip.text), slip);
}

TEST(Toml, AnyCharacterBeyondAsciiOutsideQuotesIsAFault) {
  for (char32_t code = 0x80; code < 0x10000; code += code < 0x3100 ? 1 : 127) {
    if (code >= 0xD800 && code <= 0xDFFF) continue;
    std::string character;
    appendCharacter(character, code);
    for (const char* const line : {"a{} = 1", "a = {}1", "a = 1{}", "[a{}]"}) {
      ASSERT_THAT(tomlFaults(fmt::format(fmt::runtime(line), character)), testing::SizeIs(1))
          << line << ' ' << static_cast<unsigned>(code);
    }
  }
}

TEST(Toml, RefusesWhatIsPastALimit) {
  const std::vector<FaultCase> cases{
      {repeated("# comment\n", 110'000), {"1MiB"}},
      {repeated("a.", 400'000) + "a = 1", {"20000"}},
      {repeated("a.", 19'000) + "a = 1", {"64 levels"}},
      {"a = " + repeated("[", 19'000), {"nested too deeply"}},
      {"a = [" + repeated("1,", 30'000) + "]", {"20000"}},
      {repeated("k", 5000) + " = 1", {"4KiB"}},
  };
  for (const FaultCase& huge : cases) expectOneFault(tomlFaults(huge.text), huge);
  EXPECT_THAT(tomlFaults("a = '" + repeated(".,", 30'000) + "' # " + repeated("=", 30'000)),
              testing::IsEmpty());
}

TEST(Toml, AnyTextGivesADocumentOrAFaultWithALine) {
  const std::vector<std::string_view> pieces{
      "a",  "b.c", " ", "=", " = ", "\n", "\"", "'",  "\"\"\"", "'''",
      "\\", "\\u", "[", "]", "[[",  "{",  "}",  ",",  "#",      "1",
      "-",  ".",   ":", "é", "家",  "\r", "0x", "\t", "true",   "2024-01-01"};
  std::mt19937 random(7);
  for (int round = 0; round < 20'000; ++round) {
    std::string text = round % 2 == 0 ? "a = " : "";
    for (auto count = random() % 10; count > 0; --count) text += pieces[random() % pieces.size()];
    Diagnostics diagnostics;
    if (const auto document = parseToml(text, "f", diagnostics)) {
      const std::size_t end = textField(document->root.value, "a").size();
      ASSERT_GE(document->placeInString({"a"}, end).line, 1) << text;
    } else {
      ASSERT_GE(diagnostics.sorted().at(0).place.line, 1) << text;
    }
  }
}

}  // namespace
}  // namespace mortise::manifest
