#include <gtest/gtest.h>

#include "support/matchers.hpp"
#include "types/format.hpp"
#include "types/pattern.hpp"
#include "types/schema/from_schema.hpp"
#include "types/validate/validate.hpp"

namespace mortise::types {
namespace {

struct TextCase {
  std::string rule;
  std::vector<std::string> good;
  std::vector<std::string> bad;
};

TEST(Pattern, MeansWhatEcmaScriptMeans) {
  const std::vector<TextCase> cases{
      {"b+", {"abbc"}, {"", "ac"}},
      {"^a$", {"a"}, {"a\n", "\na"}},
      {"^.$", {"é", "😀", "\v"}, {"\n", "\r", "\u2028", "ab", "\xff"}},
      {R"(^\d\w$)", {"1a"}, {"৪a", "1é"}},
      {R"(^\s[\s]$)", {" \t", "\u00a0\ufeff"}, {"a ", "\u0085 "}},
      {R"(^\S[\S]$)", {"a😀"}, {"a\u00a0", "\u2003a"}},
      {R"(^\v$)", {"\v"}, {"\n"}},
      {R"(^[\w-.]+$)", {"a-b.c"}, {"a b"}},
      {"^[[:a]$", {"[", ":"}, {"b"}},
      {"^[.a.]$", {"."}, {"b"}},
      {"^[^]$", {"\n"}, {""}},
      {R"(^\u00e9\u{1F600}\uD83D\uDE00$)", {"é😀😀"}, {"e😀😀"}},
      {R"(^\p{Letter}\p{gc=Nd}\p{Script=Greek}$)", {"字৪π"}, {"1৪π", "字৪p"}},
  };
  for (const auto& [source, good, bad] : cases) {
    const Pattern pattern(source);
    for (const auto& text : good) EXPECT_TRUE(pattern.matches(text)) << source << " " << text;
    for (const auto& text : bad) EXPECT_FALSE(pattern.matches(text)) << source << " " << text;
  }
}

TEST(Pattern, SaysWhatIsWrongWithItsSource) {
  for (const char* source : {"(", "[a", "a\\", "\\p", "\\p{Nothing}", "*"}) {
    EXPECT_THAT([&] { return Pattern(source).source(); },
                test::failsWith(ErrorKind::usage, source, "not valid"));
  }
}

TEST(Pattern, GivesUpOnExponentialAndQuadraticSearches) {
  const std::string run(100'000, 'a');
  EXPECT_FALSE(Pattern("^(a+)+$|b").matches(run.substr(0, 60) + "b"));
  EXPECT_FALSE(Pattern("a+[cd]|b").matches(run + "b"));
  EXPECT_TRUE(Pattern("^(a|b)+$").matches(run));
}

TEST(Pattern, ASearchThatGaveUpLetsNothingThroughANegation) {
  const TypePtr type = fromSchema(parseJson(R"({"not": {"pattern": "^(a+)+$|b"}})"));
  EXPECT_TRUE(fits(*type, "c"));
  EXPECT_FALSE(fits(*type, Json(std::string(60, 'a') + "b")));
}

TEST(Format, AcceptsOnlyItsOwnForm) {
  const std::vector<TextCase> cases{
      {"date", {"2024-02-29", "2000-02-29"}, {"1900-02-29", "2024-13-01", "2024-1-01"}},
      {"time",
       {"10:00:00Z", "10:00:00.5+05:30", "18:59:60-05:00"},
       {"10:00:00", "10:00Z", "24:00:00Z", "10:00:60Z", "10:00:00.Z", "10:00:00+24:00"}},
      {"date-time", {"2024-02-29T10:00:00Z"}, {"2024-02-29 10:00:00Z", "2024-02-29T"}},
      {"duration", {"P3D", "PT1H30M", "P2W", "P1Y2MT3S"}, {"P", "P1DT", "P1H", "P1D1M", "P1W1D"}},
      {"email",
       {"a.b+c@example.com", R"("a \"b@"@example.com)", "a@[IPv6:::1]"},
       {"a", "a..b@example.com", "a@b@example.com", "a@[1.2.3]"}},
      {"hostname", {"example.com", "xn--bcher-kva.example"}, {"a_b", "a.", "a-", "xn--0"}},
      {"ipv4", {"192.0.2.1"}, {"192.0.2", "192.0.2.01", std::string("192.0.2.1\0", 10)}},
      {"ipv6", {"::", "2001:db8::192.0.2.1"}, {":::", "fe80::1%eth0", std::string(99, ':')}},
      {"uri",
       {"https://u:p@[::1]:80/a%20b?c=d#e", "urn:a:b", "file:///a", "a://[v1.x]"},
       {"/a", "//example.com", "https://example.com/a b", "a://b:c", "a:%1", "a:b#c#d"}},
      {"uri-reference", {"../a?b", "#c", "a:b"}, {"a b", "1:b"}},
      {"uuid", {"123e4567-E89B-12d3-a456-426614174000"}, {"123e4567e89b12d3a456426614174000"}},
  };
  ASSERT_EQ(cases.size(), formats().size());
  for (const auto& [name, good, bad] : cases) {
    const Format* format = findFormat(name);
    ASSERT_NE(format, nullptr) << name;
    for (const auto& text : good) EXPECT_TRUE(format->accepts(text)) << name << " " << text;
    for (const auto& text : good) EXPECT_FALSE(format->accepts(text + "\n")) << name << " " << text;
    for (const auto& text : bad) EXPECT_FALSE(format->accepts(text)) << name << " " << text;
  }
  EXPECT_EQ(findFormat("colour"), nullptr);
}

}  // namespace
}  // namespace mortise::types
