#include "types/validate/validate.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <mortise/text.hpp>

#include "support/files.hpp"
#include "support/matchers.hpp"
#include "types/schema/from_schema.hpp"
#include "types/signature/parse.hpp"

namespace mortise::types {
namespace {

using test::says;

/// A signature's type, or after "schema", a JSON Schema.
TypePtr typeOrSchema(std::string_view text) {
  return text.starts_with("schema") ? fromSchema(parseJson(text.substr(6))) : parseType(text);
}

std::string faultsTold(std::string_view type, const Json& value) {
  return describe(validate(*typeOrSchema(type), value));
}

struct Outcome {
  std::string_view type;
  std::string_view value;
  std::string_view expected;
};

void expectFaults(const std::vector<Outcome>& cases) {
  for (const auto& [type, value, expected] : cases) {
    EXPECT_EQ(faultsTold(type, parseJson(value)), expected) << type << " " << value;
    EXPECT_EQ(fits(*typeOrSchema(type), parseJson(value)), expected.empty()) << type;
  }
}

TEST(Validate, SaysWhereWhatWasExpectedAndWhatCame) {
  expectFaults({
      {"{a: number}", R"({"a": "warm"})", R"(- a: expected number, got "warm")"},
      {"{a: number}", "[1]", "- expected object, got [1]"},
      {"{a: {b: integer}[]}", R"({"a": [{"b": 1}, {"b": 1.5}]})",
       "- a[1].b: expected integer, got 1.5"},
      {"{/** @format date */ a: string}", "{}",
       "- a: required but missing; expected string (YYYY-MM-DD)"},
      {"{room?: string}", R"({"rom": 1})", "- rom: unknown property; did you mean room?"},
      {"{room?: string}", R"({"room": "", "rom": 1})",
       "- rom: unknown property; expected one of: room"},
      {"{a?: 1}", R"({"x.y\n": 1})", R"(- ["x.y\n"]: unknown property; expected one of: a)"},
      {R"("living" | "bedroom")", R"("bedrom")",
       R"(- expected "living" | "bedroom", got "bedrom"; did you mean "bedroom"?)"},
      {"[number, string]", R"([1, "a", 2])", "- must have exactly 2 items, got 3"},
      {"{/** @minLength 2 */ a: string}", R"({"a": "字"})",
       "- a: must have at least 2 characters, got 1"},
      {"{/** @pattern ^a$ */ a: string}", R"({"a": "b"})",
       R"(- a: must match the pattern ^a$, got "b")"},
      {"{/** @uniqueItems */ a: any[]}", R"({"a": [{"x": 1, "y": 2}, 0, {"y": 2.0, "x": 1}]})",
       R"(- a: items must be unique, got {"x":1,"y":2} at both [0] and [2])"},
  });
}

TEST(Validate, ExplainsTheBranchThatWasMeant) {
  constexpr auto delivery = R"({kind: "pickup", store: integer} | {kind: "post", to: string})";
  expectFaults({
      {delivery, R"({"kind": "post"})", "- to: required but missing; expected string"},
      {delivery, R"({"kind": "drone"})", R"(- kind: expected "pickup" | "post", got "drone")"},
      {delivery, R"({"to": "x"})", R"(- kind: required but missing; expected "pickup" | "post")"},
      {R"(type A = {k: 1, a: null} | {k: 2, b: null}; A | {k: 3} | null)", R"({"k": 2})",
       "- b: required but missing; expected null"},
      {"string | number[]", R"([1, "a"])", R"(- [1]: expected number, got "a")"},
      {"string | number[]", "true", "- expected string | number[], got true"},
      {"string[] | number[]", R"([1, 2, "a"])", R"(- [2]: expected number, got "a")"},
      {"{id: integer} | {name: string, age: integer}", R"({"name": "a"})",
       "- age: required but missing; expected integer"},
      {R"(schema {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]})", "{}",
       "- fits no alternative: a: required but missing; or b: required but missing"},
      {R"(schema {"oneOf": [{"minimum": 1}, {"maximum": 3}]})", "2",
       "- must fit exactly one alternative, got 2, which fits 2"},
  });
}

TEST(Validate, KeepsIntegersExact) {
  expectFaults({
      {"integer[]", "[2.0, 9223372036854775807, -9223372036854775808]", ""},
      {"integer", "9223372036854775808",
       "- must be an integer that fits in 64 bits with its sign, got 9223372036854775808"},
      {"integer | null", "1e30",
       "- must be an integer that fits in 64 bits with its sign, got 1e+30"},
      {"integer", "9007199254740993.0",
       "- an integer this large must be written in full, with no point or exponent, got "
       "9007199254740992"},
      {R"(schema {"type": "integer"})", "1e30", ""},
      {R"(schema {"maximum": 9007199254740992})", "9007199254740993",
       "- must be at most 9007199254740992, got 9007199254740993"},
  });
}

TEST(Validate, CutsWhatIsLong) {
  const std::string huge = replaceAll(std::string(10'000, 'x'), "x", "字");
  JsonObject object;
  for (int i = 0; i < 500; ++i) object[std::to_string(i) + huge] = huge;
  const auto type = parseType(fmt::format(R"(Record<string, "a{0}" | "b{0}">)", huge));

  const Faults faults = validate(*type, object);
  const std::string text = describe(faults);
  EXPECT_EQ(faults.first.size(), 100);
  EXPECT_LE(text.size(), 1400);
  EXPECT_TRUE(isUtf8(text));
  EXPECT_THAT(text, says("- 9字", "\nand 490 more"));
}

TEST(Validate, ChecksALargeArrayForRepeats) {
  JsonArray items;
  for (std::int64_t i = 0; i < 200'000; ++i) items.emplace_back((std::int64_t{1} << 62) + i);
  constexpr auto unique = R"(schema {"uniqueItems": true})";
  EXPECT_EQ(faultsTold(unique, items), "");
  items.push_back(items[7]);
  EXPECT_THAT(faultsTold(unique, items), says("[7] and [200000]"));
}

TEST(Validate, TakesNoExponentialTimeOverARecursiveUnion) {
  constexpr auto type = R"(type E = {of: E, op: "+"} | {of: E, op: "-"} | number; E)";
  const auto nested = [](Json value) {
    for (int i = 0; i < 90; ++i) value = JsonObject{{"of", value}, {"op", "-"}};
    return value;
  };
  EXPECT_EQ(faultsTold(type, nested(1)), "");
  EXPECT_THAT(faultsTold(type, nested("x")), says("of...of", R"(got "x")"));
}

TEST(Validate, RefusesWhatNeedsTooMuchEvenUnderNot) {
  const auto arena = std::make_shared<Arena>();
  const Type* doubling = &arena->add({.never = true});
  for (int i = 0; i < 60; ++i) doubling = &arena->add({.any_of = {doubling, doubling}});
  EXPECT_THAT(describe(validate({.negated = doubling}, 1)), says("too complex"));

  const Type* chain = &arena->add();
  for (int i = 0; i < 2000; ++i) chain = &arena->add({.ref = chain});
  EXPECT_THAT(describe(validate(*chain, 1)), says("too deeply"));
  EXPECT_FALSE(fits(*chain, 1));
}

TEST(Validate, TellsWhatTheManualShows) {
  const std::string page = test::readFile(test::sourceDir() / "docs/validation.md");
  const auto block = [&](const std::string& language) {
    const std::size_t start = page.find("```" + language + "\n") + language.size() + 4;
    return page.substr(start, page.find("\n```", start) - start);
  };
  EXPECT_EQ(faultsTold(block("ts"), parseJson(block("json"))), block("text"));
}

TEST(FillDefaults, AddsWhatIsAbsentAndStillFits) {
  const std::vector<Outcome> cases{
      {"{/** @default 1 */ a?: number, /** @default 2 */ b?: number}", R"({"b": 5})",
       R"({"b":5,"a":1})"},
      {"type A = {/** @default 1 */ a?: number}; Record<string, (A | null)[]>",
       R"({"x": [{}, null]})", R"({"x":[{"a":1},null]})"},
      {"{k: 1, /** @default 1 */ a?: number} | {k: 2, /** @default 2 */ a?: number}", R"({"k": 2})",
       R"({"k":2,"a":2})"},
      {"{/** @default {} */ o?: {/** @default 1 */ a?: number}}", "{}", R"({"o":{"a":1}})"},
      {R"(schema {"properties": {"a": {"type": "string", "default": null}}})", "{}", "{}"},
      {R"(schema {"properties": {"a": {"default": 1}}, "maxProperties": 0})", "{}", "{}"},
      {R"(schema {"allOf": [{"properties": {"a": {"default": 1}}}]})", "{}", R"({"a":1})"},
      {R"(schema {"properties": {"a": {"$ref": "#", "default": {}}}})", "{}", R"({"a":{}})"},
  };
  for (const auto& [type, text, expected] : cases) {
    Json value = parseJson(text);
    fillDefaults(*typeOrSchema(type), value);
    EXPECT_EQ(writeJson(value), expected) << type;
  }
}

TEST(FillDefaults, TurnsAWholeDoubleIntoTheIntegerThatIsWanted) {
  Json value = parseJson("[2.0, [3e2], 2.0]");
  fillDefaults(*parseType("[integer, (integer | string[])[], number]"), value);
  EXPECT_TRUE(value.at(0).is_int64());
  EXPECT_EQ(value.at(1).at(0).as_int64(), 300);
  EXPECT_TRUE(value.at(2).is_double());
}

}  // namespace
}  // namespace mortise::types
