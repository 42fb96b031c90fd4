#include "types/validate/repair.hpp"

#include <gtest/gtest.h>

#include "support/matchers.hpp"
#include "types/signature/parse.hpp"

namespace mortise::types {
namespace {

struct Sent {
  std::string_view type;
  std::string_view text;
  std::string_view outcome;
};

TEST(Repair, ReadsWhatHasOneMeaning) {
  const std::vector<Sent> cases{
      {"{a?: number}", " ", "{}"},
      {"{a?: number}", "null", "{}"},
      {"{a: number}", "```json\n{\"a\": 1}\n```", R"({"a":1})"},
      {"{a: string}", "```{\"a\": \"```\"}```", R"({"a":"```"})"},
      {"boolean", "```\ntrue\n```", "true"},
      {"{a: number[]}", R"({"a": [1, 2, ], })", R"({"a":[1,2]})"},
      {"any[]", R"(['it\'s "x"', True, False, None])", R"(["it's \"x\"",true,false,null])"},
      {"string[]", "[\"it's True,]\n\",]", R"(["it's True,]\n"])"},
      {"{a: number}", R"("{\"a\": \"1\"}")", R"({"a":1})"},
      {"[integer, number, boolean]", R"(["9007199254740993", "-1.50", "true"])",
       "[9007199254740993,-1.5,true]"},
      {R"({a: ("wind" | "rain")[]})", R"({"a": "[\"Wind\"]"})", R"({"a":["wind"]})"},
      {"{a?: number, b?: string | null}", R"({"a": null, "b": null})", R"({"b":null})"},
      {R"("auto" | number)", R"("76")", "76"},
      {"Record<string, number | null>", R"({"a": "1"})", R"({"a":1})"},
      {"type N = {v: number, next?: N}; N", R"({"v": 1, "next": {"v": "2", "next": null}})",
       R"({"v":1,"next":{"v":2}})"},
      {R"({k: "a", v: number} | {k: "b", v: boolean})", R"({"k": "B", "v": "true"})",
       R"({"k":"b","v":true})"},
      {"{a: number} | {b: number}", R"({"b": "1"})", R"({"b":1})"},
  };
  for (const auto& [written, text, expected] : cases) {
    const TypePtr type = parseType(written);
    const Reading reading = readValue(*type, text, Repair::on);
    EXPECT_EQ(describe(reading.faults), "") << text;
    EXPECT_EQ(writeJson(reading.value), expected) << text;
    EXPECT_FALSE(reading.repairs.empty()) << text;
    EXPECT_FALSE(readValue(*type, text, Repair::off).faults.empty()) << text;
    EXPECT_TRUE(readValue(*type, expected, Repair::on).repairs.empty()) << text;
  }
}

TEST(Repair, NeverGuesses) {
  const std::vector<Sent> cases{
      {"string", "", "not valid JSON: it is empty"},
      {"any", "```json\n12", "cut short"},
      {"any", "Here: {}", "not valid JSON"},
      {"any", "[,]", "not valid JSON"},
      {"any", "['it's']", "not valid JSON"},
      {"any", "{'a': 1, 'a': 2}", "repeated"},
      {"any", "[99999999999999999999999,]", "64 bits"},
      {"number", R"("99999999999999999999999")", "expected number"},
      {"number", R"("0.1234567890123456789012")", "expected number"},
      {"number", R"("1e-999")", "expected number"},
      {"number", R"("007")", "expected number"},
      {"integer", R"("1.5")", "expected integer"},
      {"integer", R"("9007199254740993.0")", "expected integer"},
      {"string", "76", "expected string"},
      {"number[]", R"("[1, 2")", "expected number[]"},
      {"{a: number}", R"({"a": null})", "a: expected number, got null"},
      {"{a?: number}", R"({"b": null})", "b: unknown property"},
      {"{/** @maximum 9 */ a: number}", R"({"a": "10"})", "a: must be at most 9, got 10"},
      {"type D = /** @format date */ string; D | integer", R"("20250601")", "YYYY-MM-DD"},
      {R"("ab" | "AB")", R"("Ab")", R"(got "Ab")"},
      {R"("TRUE" | boolean)", R"("true")", R"(got "true")"},
      {"{a: number, b: string} | {a: string, b: number}", R"({"a": "1", "b": "2"})",
       "fits no alternative"},
  };
  for (const auto& [type, text, words] : cases) {
    const Reading reading = readValue(*parseType(type), text, Repair::on);
    EXPECT_THAT(describe(reading.faults), test::says(words)) << text;
  }
}

TEST(Repair, CompletesNoTextThatWasCutShort) {
  const TypePtr any = parseType("any");
  const std::string_view whole = R"({'a': [1, True, "x\"]", {'b': 'y\'}',},], "c": None,})";
  ASSERT_TRUE(readValue(*any, whole, Repair::on).faults.empty());
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_FALSE(readValue(*any, whole.substr(0, size), Repair::on).faults.empty()) << size;
  }
}

TEST(Repair, RecordsWhatItDidAndReportsOnlyWhatIsLeft) {
  const Reading reading =
      readValue(*parseType("{a: number[], b: number}"), R"({"a": ["1"], "b": "x",})", Repair::on);
  EXPECT_THAT(reading.repairs,
              testing::ElementsAre("removed a trailing comma", R"(a[0]: read "1" as 1)"));
  EXPECT_EQ(describe(reading.faults), R"(- b: expected number, got "x")");
}

TEST(Repair, NotesEvenWhatItOnlyTrimmed) {
  const Reading reading = readValue(*parseType("any"), "\f[1]\v", Repair::on);
  EXPECT_THAT(reading.value, test::isJson("[1]"));
  EXPECT_THAT(reading.repairs, testing::ElementsAre("removed control characters around it"));
}

TEST(Repair, KeepsToTheLimitOnNesting) {
  const TypePtr type = parseType("{a: any[]}");
  const auto holding = [](std::size_t depth) {
    return R"({"a": ")" + std::string(depth, '[') + std::string(depth, ']') + R"("})";
  };
  EXPECT_TRUE(readValue(*type, holding(max_json_depth - 1), Repair::on).faults.empty());
  EXPECT_FALSE(readValue(*type, holding(max_json_depth), Repair::on).faults.empty());
}

}  // namespace
}  // namespace mortise::types
