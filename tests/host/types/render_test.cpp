#include <set>

#include <fmt/format.h>

#include "support/files.hpp"
#include "support/matchers.hpp"
#include "types/print/print.hpp"
#include "types/schema/from_schema.hpp"
#include "types/schema/to_schema.hpp"
#include "types/signature/parse.hpp"
#include "types/validate/validate.hpp"

namespace mortise::types {
namespace {

std::vector<std::string> examplesInManual(std::string_view language) {
  const std::string page = test::readFile(test::sourceDir() / "docs/signatures.md");
  const std::string fence = fmt::format("```{}\n", language);
  std::vector<std::string> examples;
  for (auto at = page.find(fence); at != std::string::npos; at = page.find(fence, at)) {
    at += fence.size();
    examples.push_back(page.substr(at, page.find("\n```", at) - at));
  }
  return examples;
}

TEST(SignatureManual, ShowsWhatIsSent) {
  const std::vector<std::string> examples = examplesInManual("ts");
  ASSERT_EQ(examples.size(), 4);
  const Signature first = parseSignature(examples[0]);
  EXPECT_EQ(printSignature(first), examples[3]);
  EXPECT_THAT(toSchema(*first.parameters), test::isJson(examplesInManual("json").at(0)));
  EXPECT_EQ(resolved(*parseSignature(examples[1]).result).name, "PageUser");
  EXPECT_EQ(printSignature(parseSignature(examples[2])), R"(// Find orders.
// @example {"status":"open"}
type findOrders = (_: {
  // "open": not yet sent
  // Which orders to list.
  status: "open" | "closed",
  // Only those with these items.
  skus?: (/** @pattern ^[A-Z]{2}-[0-9]{3}$ */ string)[],
  limit?: integer, // default: 20
}) => string[];)");
}

TEST(Print, ANamespaceDeclaresARecursiveTypeOnce) {
  const NamedTypes known = parseDeclarations("interface Tree { parts: Tree[] }");
  const std::vector tools = {parseSignature("// Count.\ntype tick = () => void", known),
                             parseSignature("function a(tree: Tree): integer", known),
                             parseSignature("function b(): Tree", known),
                             parseSignature("type Tree = Tree[]; function c(): Tree")};
  EXPECT_EQ(printNamespace(tools), R"(namespace functions {

// Count.
type tick = () => void;

type Tree = {
  parts: Tree[],
};
type a = (_: {
  tree: Tree,
}) => integer;

type b = () => Tree;

type Tree2 = Tree2[];
type c = () => Tree2;

} // namespace functions)");
}

TEST(Print, TheCompactStyleKeepsOnlyTags) {
  const Signature signature = parseSignature(
      "// Text.\nfunction f(/** Text. @minimum 1 @example 2 */ n?: integer // default: 1\n): void");
  EXPECT_EQ(printSignature(signature, Style::compact),
            "type f = (_: { /** @minimum 1 @default 1 */ n?: integer }) => void;");
}

TEST(Print, ImportedSchemasBecomeTypesThatParse) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {R"({"type": ["string", "null"], "minimum": 1, "default": 3})", "string | null"},
      {R"({"oneOf": [{"const": 1}, {"items": {"type": "integer"}}]})", "1 | integer[]"},
      {R"({"type": "string", "format": "path", "description": "Use @default.\r\n"})",
       "// Use \\@default.\n// Format: path.\nstring"},
      {R"({"allOf": [{"properties": {"a": {}}}, {"required": ["a", "b"]}]})",
       "{\n  a: any,\n  b: any,\n}"},
      {R"({"description": "Mine.", "allOf": [{"$ref": "#/$defs/a"}], "$defs": {"a": {"enum": [1]}}})",
       "// Mine.\n1"},
      {R"({"type": "string", "not": {"pattern": "a"}})",
       R"(// Must also fit the JSON Schema {"not":{"description":"matching a","pattern":"a"}})"
       "\nstring"},
      {R"({"type": "array", "prefixItems": [true, false], "minItems": 1})",
       "[any, never?, ...any[]]"},
  };
  for (const auto& [schema, text] : cases) {
    EXPECT_EQ(printType(*fromSchema(parseJson(schema))), text);
    EXPECT_NO_THROW(parseType(text));
  }
}

TEST(Summarise, IsShort) {
  EXPECT_EQ(summarise(*parseType("{ a: 1 } | { b: 1 } | [number, 'a'] | string[] | null")),
            R"(object | [number, "a"] | string[] | null)");
  EXPECT_LT(summarise(*parseType("type T = T[] | [T, T]; T")).size(), 200);
}

TEST(ToSchema, WritesTheFormThatApisKeep) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"{}", R"({"type": "object", "properties": {}, "additionalProperties": false})"},
      {"'a'", R"({"type": "string", "enum": ["a"]})"},
      {"/** A day. @format date */ string | null",
       R"json({"description": "A day. (format date: YYYY-MM-DD)",
               "anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]})json"},
      {"/** @minimum 0 @maximum 100 */ type P = number; /** @maximum 5 */ P",
       R"({"type": "number", "description": "at least 0; at most 5", "minimum": 0, "maximum": 5})"},
      {"[number]", R"({"type": "array", "description": "[number]", "minItems": 1, "maxItems": 1,
                       "prefixItems": [{"type": "number"}], "items": {}})"},
      {"type T = T[]; T", R"({"type": "array", "items": {"$ref": "#/$defs/T"},
                              "$defs": {"T": {"type": "array", "items": {"$ref": "#/$defs/T"}}}})"},
  };
  for (const auto& [text, schema] : cases) {
    const Json written = toSchema(*parseType(text));
    EXPECT_THAT(written, test::isJson(schema)) << writeJson(written);
  }
  EXPECT_THAT(parametersSchema({.parameters = fromSchema(true)}),
              test::isJson(R"({"type": "object", "properties": {}})"));
}

TEST(ToSchema, KeepsEveryRuleOfAnImportedSchema) {
  const Json schema = parseJson(R"({
    "type": ["array", "object"], "oneOf": [{"type": "array"}, {"type": "object"}],
    "allOf": [{"required": ["a"]}, {"enum": [[], {}]}], "not": {"type": "null"},
    "if": {"required": ["b"]}, "then": {"required": ["c"]}, "else": {"required": ["d"]},
    "patternProperties": {"^x": {"type": "null"}}, "propertyNames": {"type": "string"},
    "dependentSchemas": {"a": {"required": ["e"]}}, "unevaluatedProperties": false,
    "contains": {"type": "null"}, "minContains": 0, "maxContains": 2, "unevaluatedItems": false})");
  Json written = toSchema(*fromSchema(schema));
  written.at("allOf").at(1).as_object().erase("type");
  EXPECT_TRUE(sameJson(written, schema)) << writeJson(written);
}

TEST(Rendering, TypesThatDoubleAtEachLevelStaySmall) {
  std::string text = "type T0 = string;";
  for (int i = 1; i <= 200; ++i)
    text += fmt::format("type T{0} = {{ a?: T{1}, b?: T{1} }};", i, i - 1);
  const TypePtr type = parseType(text + "T200");

  const std::string printed = printType(*type);
  EXPECT_LT(printed.size(), 2 * text.size());
  EXPECT_EQ(shapeHash(*parseType(printed)), shapeHash(*type));

  const Json schema = toSchema(*type);
  EXPECT_LT(writeJson(schema).size(), 10 * text.size());
  EXPECT_TRUE(fits(*fromSchema(schema), parseJson(R"({"a": {"b": {}}})")));
  EXPECT_FALSE(fits(*fromSchema(schema), parseJson(R"({"a": {"b": 1}})")));
}

TEST(ShapeHash, FollowsOnlyTheShape) {
  const std::vector<std::vector<const char*>> groups = {
      {"{ a: string, b?: 1 | 2 }",
       "type S = string; { b?: 2 | 1, /** Text. @minLength 1 */ a: S }"},
      {"{ a: string, b: 1 | 2 }"},
      {"{ a: string, c?: 1 | 2 }"},
      {"{ a: string, b?: 1 | 3 }"},
      {"{ a: string, b?: 1 | 2, [key: string]: any }"},
      {"{ a: string, /** @default 1 */ b?: 1 | 2 }", "{ a: string, /** @default 2 */ b?: 1 | 2 }"},
      {"number | null", "null | number"},
      {"integer | null"},
      {"[string, number]"},
      {"[number, string]"},
      {"[number, string?]"},
      {"type A = { a?: A }; A", "type A = { a?: B }; type B = { a?: A }; { a?: A }"},
      {"type A = { a?: A[] }; A"},
  };
  std::set<std::string> hashes;
  for (const auto& group : groups) {
    const std::string hash = shapeHash(*parseType(group.front()));
    EXPECT_TRUE(hashes.insert(hash).second) << group.front();
    EXPECT_EQ(shapeHash(*parseType(group.back())), hash) << group.back();
  }
}

// Plugins that are already built hold these.
TEST(ShapeHash, NeverChanges) {
  EXPECT_EQ(shapeHash(parseSignature("type tick = () => void")), "93820dbf1afc17b7");
  EXPECT_EQ(shapeHash(parseSignature("function add(a: integer, b: integer): number")),
            "e343301558153f99");
  EXPECT_EQ(shapeHash(*parseType("interface Tree { parts?: Tree[] } Tree")), "602dce77038c37ad");
  EXPECT_EQ(shapeHash(*parseType("{ /** @default 'a' */ a?: 'a' | 1.5 | true | null, "
                                 "b: [string, any?], c: Record<string, boolean>, d: object }")),
            "5372928501b762f9");
}

}  // namespace
}  // namespace mortise::types
