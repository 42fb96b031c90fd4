#include "types/signature/parse.hpp"

#include <fmt/format.h>

#include "support/matchers.hpp"
#include "types/print/print.hpp"
#include "types/validate/validate.hpp"

namespace mortise::types {
namespace {

using test::isJson;
using test::says;

std::string toolWith(std::string_view members) {
  return fmt::format("type f = (_: {{\n{}\n}}) => any;", members);
}

TypePtr propertyX(std::string_view members) {
  TypePtr parameters = parseSignature(toolWith(members)).parameters;
  return {parameters, findProperty(*parameters, "x")->type};
}

/// "MESSAGE at: THE REST OF THE TEXT"
std::string refusalOf(const std::string& text) {
  try {
    parseSignature(text);
  } catch (const SyntaxError& error) {
    return fmt::format("{} at: {}", error.what(), text.substr(error.offset(), 40));
  }
  return "accepted";
}

TEST(Parse, TypesAcceptAndRefuse) {
  struct Case {
    const char* type;
    const char* good;
    const char* bad;
  };
  const std::vector<Case> cases = {
      {"integer", "[0, -3, 2.0]", R"([1.5, "1", true, null])"},
      {"string | null", R"(["", null])", "[0]"},
      {"\n | 'it\\'s' | \"b\"\n | 3 | -1.5 | true", R"(["it's", "b", 3, -1.5, true])",
       "[1, false]"},
      {"(string | number)[]", R"([[], ["a", 1]])", R"(["a", [null]])"},
      {"string | number[]", R"(["a", [1]])", R"([["a"], 1])"},
      {"Array<ReadonlyArray<number>>", "[[[1], []]]", "[[1]]"},
      {"readonly [number, string]", R"([[1, "a"]])", R"([[1], ["a", 1], [1, "a", 2]])"},
      {"[x: 1, y?: 2, ...3[]]", "[[1], [1, 2, 3, 3]]", "[[], [1, 3], [1, 2, 2]]"},
      {"Record<string, boolean>", R"([{}, {"a": true}])", R"([{"a": 1}, []])"},
      {"{ a: string\n [key: string]: number }", R"([{"a": "", "b": 1}])",
       R"([{"a": "", "b": ""}])"},
      {"object", R"([{}, {"a": [1]}])", "[[], 1]"},
      {"{}", "[{}]", R"([{"a": 1}])"},
      {"unknown", "[null, 1, {}]", "[]"},
      {R"({ readonly "a-b": 1; 城市?: 2; readonly?: 3 })", R"([{"a-b": 1, "城市": 2}])", "[{}]"},
      {"{ a: string | undefined }", R"([{}, {"a": ""}])", R"([{"a": null}])"},
      {"/** @minLength 2 */ string | null", R"(["你好", null])", R"(["a"])"},
      {"/** @maximum 9007199254740992 */ integer", "[9007199254740992]", "[9007199254740993]"},
      {"/** @minimum: 0, @maximum 1. */ number", "[0, 1]", "[-0.1, 1.01]"},
      {"// @pattern ^https?://a b/$ @maxLength 11\nstring", R"(["http://a b/"])",
       R"(["https://a b/", "ftp://a b/"])"},
      {"/** @uniqueItems */ (/** @minimum 1 */ number)[]", "[[1, 2]]", "[[1, 1.0], [0]]"},
      {"/** @minimum 1 */ type N = number; /** @maximum 2 */ N", "[1, 2]", "[0, 3]"},
      {"interface N { next?: N; name: S }\ntype S = string; N",
       R"([{"name": "", "next": {"name": ""}}])", R"([{"name": "", "next": {"name": 1}}])"},
      {"interface C extends B { c?: 3 } interface B extends A { b: 2 } type A = { a: 1, b?: 1 }; C",
       R"([{"a": 1, "b": 2, "c": 3}])", R"([{"a": 1}, {"b": 2}, {"a": 1, "b": 2, "d": 1}])"},
  };
  for (const auto& [text, good, bad] : cases) {
    const TypePtr type = parseType(text);
    const Json values = {parseJson(good), parseJson(bad)};
    for (const Json& value : values.at(0).as_array()) {
      EXPECT_TRUE(fits(*type, value)) << text << " with " << writeJson(value);
    }
    for (const Json& value : values.at(1).as_array()) {
      EXPECT_FALSE(fits(*type, value)) << text << " with " << writeJson(value);
    }
  }
}

TEST(Parse, EveryFormOfAFunctionMeansTheSame) {
  for (const char* text : {
           "type f = (_: { a: string, b?: number }) => string;",
           "export type f = (a: string, b?: number,) => Promise<string>",
           "export async function f(a: string, b?: number): Promise<string>;",
           "\xEF\xBB\xBFtype 'f' = (_: Args) => string;\r\ninterface Args { a: string\r\n b?: "
           "number }",
       }) {
    EXPECT_EQ(printSignature(parseSignature(text), Style::compact),
              "type f = (_: { a: string, b?: number }) => string;");
  }
}

TEST(Parse, VoidIsNoResult) {
  EXPECT_EQ(parseSignature("type f = () => void").result, nullptr);
  EXPECT_EQ(parseSignature("function f(): Promise<void>").result, nullptr);
  EXPECT_EQ(summarise(*parseSignature("type f = () => string | undefined").result),
            "string | null");
}

TEST(Parse, KnownTypesAreKeptAliveByTheirUsers) {
  const TypePtr type = parseType("Room[]", parseDeclarations(R"(type Room = "a" | "b";)"));
  EXPECT_EQ(resolved(*type->array.items).name, "Room");
  EXPECT_EQ(summarise(*type), R"(("a" | "b")[])");
  EXPECT_THROW(parseDeclarations("type f = () => void;"), SyntaxError);
  EXPECT_THROW(parseType("string string"), SyntaxError);
}

TEST(Parse, CommentsDescribe) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"// One.\n// Two.\nx: string, // Three.\n// Other.\ny: string", "One.\nTwo.\nThree."},
      {"/**\n * As in a@b.org.\n *\n * @minimum 0 Or more.\n */\nx: number",
       "As in a@b.org.\nOr more."},
      {"y: string, /** Mine. */ x: string /* Too. */, z: string", "Mine.\nToo."},
      {"x: { // Where.\n y: string }", "Where."},
      {"/** @deprecated Ask @alice or \\@min, at @example.com */ x: string",
       "@deprecated Ask @alice or @min, at @example.com"},
      {"x: // Size.\n | 's' // small\n | 'l' // large", "\"s\": small\n\"l\": large\nSize."},
      {"/** As (\\@default 1) or me@example */ x: string", "As (@default 1) or me@example"},
      {"// Default: whoever asks.\nx?: string", "Default: whoever asks."},
  };
  for (const auto& [members, description] : cases) {
    EXPECT_EQ(propertyX(members)->description, description);
  }
}

TEST(Parse, DefaultsAreReadByTheirType) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {R"(x?: "a" | "b", // default: b)", R"("b")"},
      {R"(x?: "a" | "b" // default: 'b')", R"("b")"},
      {R"(x?: string; // A name. Default: "a @minimum" or so)", R"("a @minimum")"},
      {"x?: string, // default: New York", R"("New York")"},
      {"x?: string, // default: 5", R"("5")"},
      {"x?: string | number, // default: 5", "5"},
      {"x?: string | null, // default: null", "null"},
      {"/** @default 1 @minimum 1 */ x?: integer", "1"},
      {"/** @default {\n * \"a\": [1, \"]\"]\n * } */ x?: object", R"({"a": [1, "]"]})"},
  };
  for (const auto& [members, value] : cases) {
    EXPECT_THAT(propertyX(members)->default_value, testing::Optional(isJson(value))) << members;
  }
  const TypePtr use = parseType("/** @default 3 */ type N = number; N");
  EXPECT_THAT(defaultOf(*use), testing::Pointee(isJson("3")));
}

TEST(Parse, JsDocOnAFunction) {
  const NamedTypes known = parseDeclarations("interface Args { city: string, days?: number }");
  const Signature signature = parseSignature(R"(/**
     * Get the weather.
     * @param {string} city - Where,
     *   by name.
     * @param [days=1] How long.
     * @returns A forecast.
     * @example {"city": "Oslo"}
     * @example f("Oslo")
     */ function f(_: Args): string;)",
                                             known);
  EXPECT_EQ(signature.description, "Get the weather.\n@returns A forecast.\nExample: f(\"Oslo\")");
  EXPECT_THAT(signature.examples, testing::ElementsAre(isJson(R"({"city": "Oslo"})")));
  EXPECT_EQ(findProperty(*signature.parameters, "city")->type->description, "Where,\nby name.");
  EXPECT_EQ(findProperty(*signature.parameters, "days")->type->description, "How long.");
  EXPECT_EQ(findProperty(*known.types.at("Args"), "city")->type->description, "");
}

TEST(Parse, AFaultHasItsPlaceAndItsCure) {
  struct Case {
    std::string text;
    const char* words;
    const char* place;
  };
  const std::vector<Case> cases = {
      {toolWith("x: bolean"), "unknown type bolean; did you mean boolean?", "bolean"},
      {toolWith("x: Rom") + "type Room = 1", "did you mean Room?", "Rom"},
      {toolWith("x: string, 'x': number"), "x is repeated", "'x'"},
      {toolWith("x: string y: number"), "expected `,` or `}`", "y:"},
      {toolWith("content-type: string"), "in quotes", "-type"},
      {toolWith("x：string"), "ASCII", "："},
      {toolWith("x: 'a"), "not closed", "'a"},
      {toolWith("x: 0x1F"), "as JSON does", "0x1F"},
      {toolWith("x: \"caf\xE9\""), "UTF-8", "\xE9"},
      {toolWith("/* x: string"), "never closed", "/*"},
      {toolWith("x: Map<string, number>"), "Record<string, T>", "Map"},
      {toolWith("x: Box<number>"), "unknown type Box", "Box"},
      {toolWith("x: B") + "type B<T> = T[]", "B takes 1 type argument, and has 0", "B\n"},
      {toolWith("x: Partial"), "Partial<User>", "Partial"},
      {toolWith("x: Pick<{ name: 1 }, 'nmae'>"), "no property nmae; did you mean name?", "Pick"},
      {toolWith("x: U['b']") + "interface U { a: 1 }", "U has no property b", "'b'"},
      {toolWith("x: string[3]"), "@maxItems", "3]"},
      {toolWith("x: keyof (null | { a: 1 })"), "NonNullable", "keyof"},
      {toolWith("x: typeof y"), "no const or enum called y", "typeof"},
      {toolWith("x: `a${object}`"), "must be string, number or literals", "`a"},
      {toolWith("x: `a${1`"), "not closed", "`"},
      {toolWith("x: () => void"), "function", "()"},
      {toolWith("x: Record<boolean[], string>"), "keys", "Record"},
      {toolWith("x: [1?, 2]"), "optional", "2]"},
      {toolWith("x: number = 3"), "// default:", "= 3"},
      {toolWith("/** @minimun 1 */ x: number"), "did you mean @minimum?", "@minimun"},
      {toolWith("/** Size (@maximum 5) */ x: number"), "needs a space", "@maximum"},
      {toolWith("/** 温度。@maximum 90 */ x: number"), "needs a space", "@maximum"},
      {toolWith("// @pattern a @maxLenght 1\nx: string"), "@maxLength?", "@maxLenght"},
      {toolWith("/** A.\n * @minimum 1 */ x: string"), "for numbers, and this is string", "@min"},
      {toolWith("/** @minLength 1 */ x: string[]"), "for its items", "@minLength"},
      {toolWith("/** @minimum 5 @maximum 1 */ x: number"), "cross", "@minimum"},
      {toolWith("/** @maxItems 1 */ x: [1, 2]"), "cross", "@maxItems"},
      {toolWith("/** @minimum 1 @minimum 2 */ x: number"), "twice", "@minimum 2"},
      {toolWith("/** @minimum @maximum 1 */ x: number"), "needs a number", "@minimum"},
      {toolWith("/** @minItems -1 */ x: 1[]"), "whole number", "@minItems"},
      {toolWith("/** @pattern ( */ x: string"), "pattern", "@pattern"},
      {toolWith("/** @pattern /^a$/ */ x: string"), "slashes", "@pattern"},
      {toolWith("/** @format datetime */ x: string"), "did you mean date-time?", "@format"},
      {toolWith("x?: 'a' | 'b', // default: \"c\""), "default does not fit", "default:"},
      {toolWith("x?: string, // default: null"), "default does not fit", "default:"},
      {toolWith("/** @example 9 @maximum 5 */ x: number"), "at most 5", "@example"},
      {toolWith("/** @default [1 */ x?: any"), "never closed", "@default"},
      {toolWith("x: number,\n// @minimum 1"), "belongs to nothing", "@minimum"},
      {toolWith("/** @maximum 1 */ x?: N") + "\n/** @default 3 */ type N = number", "3", "@max"},
      {toolWith("x: A") + "type A = B | null; type B = A;", "stands for itself", "A = B"},
      {toolWith("") + "interface A extends A {}", "extends itself", "A {}"},
      {toolWith("") + "type A = 1; type A = 2;", "already declared", "A = 2"},
      {toolWith("") + "type integer = number;", "built in", "integer"},
      {toolWith("") + "enum A { B = C }", "a string or a number", "C }"},
      {toolWith("") + "class A {}", "write an interface", "class"},
      {toolWith("") + "const a = [1];", "as const", ";"},
      {toolWith("") + "interface A { x: A['x'] }", "stands for itself", "'x'"},
      {toolWith("") + "type g = () => void", "one function", "g ="},
      {"// @param cty Where.\nfunction f(city: string): void", "did you mean city?", "@param"},
      {"// @minimum 1\nfunction f(n: number): void", "before a parameter", "@minimum"},
      {"type f = (_: string) => void", "object type", "_:"},
      {"type f = (_: { a: 1 }\n\n", "found the end", "\n\n"},
      {"", "expected a function", ""},
  };
  for (const auto& [text, words, place] : cases) {
    EXPECT_THAT(refusalOf(text), says(words, std::string(" at: ") + place)) << text;
  }
}

TEST(Parse, SizeAndDepthAreLimited) {
  std::string brackets;
  std::string aliases = "type A3000 = string;";
  std::string heirs = "interface A3000 {}";
  for (int i = 0; i < 3000; ++i) {
    brackets += "[]";
    aliases += fmt::format("type A{} = A{};", i, i + 1);
    heirs += fmt::format("interface A{} extends A{} {{}}", i, i + 1);
  }
  EXPECT_THAT(refusalOf(toolWith("x: " + std::string(100'000, '('))), says("more than 64 deep"));
  EXPECT_THAT(refusalOf(toolWith("x: string" + brackets)), says("more than 64 deep"));
  EXPECT_THAT(refusalOf(toolWith("") + aliases), says("more than 64 aliases"));
  EXPECT_THAT(refusalOf(toolWith("") + heirs), says("more than 64 interfaces"));
  EXPECT_THAT(refusalOf(std::string(300'000, ' ')), says("the limit is 256"));
  EXPECT_THAT(refusalOf(toolWith("x: A<1>") + "interface A<T> { next?: A<T[]> }"),
              says("expands to more than"));
  EXPECT_THAT(refusalOf(toolWith("x: A<1>") + "type A<T> = A<T[]> | 1"),
              says("more than 200 types"));
  EXPECT_THAT(refusalOf(toolWith("x: `${D}${D}${D}${D}${D}${D}${D}${D}${D}`") +
                        "type D = 0|1|2|3|4|5|6|7|8|9"),
              says("steps to work out"));
}

TEST(ObjectTypes, HideProperties) {
  for (const char* text : {"{ a: 1, 'b.c': 2 }", "{ a: 1, 'b.c': 2, [key: string]: any }",
                           "type T = { a: 1, 'b.c': 2 }; T"}) {
    const TypePtr type = withoutProperties(parseType(text), {"b.c"});
    EXPECT_THAT(propertyNames(*type), testing::ElementsAre("a"));
    EXPECT_TRUE(isRequired(*type, "a"));
    EXPECT_TRUE(fits(*type, parseJson(R"({"a": 1})")));
    const Faults faults = validate(*type, parseJson(R"({"a": 1, "b.c": 2})"));
    EXPECT_TRUE(faults.count == 1 && faults.first.front().unknown_property) << text;
  }
  EXPECT_TRUE(fits(*withoutProperties(parseType("object"), {"b.c"}), parseJson(R"({"bxc": 1})")));
}

TEST(ObjectTypes, OpenOnlyAtTheTop) {
  const TypePtr type = opened(parseType("type T = { a: {} }; T | { b: 1 }"));
  EXPECT_TRUE(fits(*type, parseJson(R"({"a": {}, "z": 1})")));
  EXPECT_TRUE(fits(*type, parseJson(R"({"b": 1, "z": 1})")));
  EXPECT_FALSE(fits(*type, parseJson(R"({"a": {"z": 1}})")));
}

}  // namespace
}  // namespace mortise::types
