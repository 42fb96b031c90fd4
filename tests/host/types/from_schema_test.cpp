#include "types/schema/from_schema.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/matchers.hpp"
#include "types/validate/validate.hpp"

namespace mortise::types {
namespace {

struct SchemaCase {
  std::string_view schema;
  std::string_view good;  ///< a JSON array of values
  std::string_view bad;
};

void expectSchemaVerdicts(const std::vector<SchemaCase>& cases) {
  for (const auto& [schema, good, bad] : cases) {
    const TypePtr type = fromSchema(parseJson(schema));
    for (const bool valid : {true, false}) {
      const Json values = parseJson(valid ? good : bad);
      for (const Json& value : values.as_array()) {
        EXPECT_EQ(fits(*type, value), valid) << schema << " " << writeJson(value);
        EXPECT_EQ(validate(*type, value).empty(), valid) << schema << " " << writeJson(value);
      }
    }
  }
}

TEST(FromSchema, ReadsAssertionsAndApplicators) {
  expectSchemaVerdicts({
      {"false", "[]", "[null]"},
      {R"({"type": ["integer", "null"], "required": null, "x-other": 1})", "[1.0, null]", "[1.5]"},
      {R"({"const": null})", "[null]", "[0, false]"},
      {R"({"type": "string", "enum": ["a", 1]})", R"(["a"])", R"([1, "b"])"},
      {R"({"enum": []})", "[]", "[1]"},
      {R"({"multipleOf": 0.1})", R"([0.3, -7, 0, 1e308, "a"])", "[0.35, 1e-9]"},
      {R"({"multipleOf": 3})", "[18446744073709551615]", "[9007199254740992]"},
      {R"({"exclusiveMinimum": 0, "exclusiveMaximum": 1})", "[0.5]", "[0, 1]"},
      {R"({"format": "colour", "maxLength": 1.0})", R"(["😀"])", R"(["ab"])"},
      {R"({"contains": {"const": 1}, "minContains": 2, "maxContains": 3})", "[[1, 0, 1]]",
       "[[1], [1, 1, 1, 1]]"},
      {R"({"patternProperties": {"^x": {"type": "null"}}, "additionalProperties": false})",
       R"([{"xa": null}])", R"([{"xa": 1}, {"a": null}])"},
      {R"({"propertyNames": {"maxLength": 1}, "minProperties": 1})", R"([{"a": 1}])",
       R"([{}, {"ab": 1}])"},
      {R"({"dependentRequired": {"a": ["b"]}, "dependentSchemas": {"c": {"maxProperties": 1}}})",
       R"([{"a": 1, "b": 1}, {"c": 1}])", R"([{"a": 1}, {"b": 1, "c": 1}])"},
      {R"({"if": {"minimum": 5}, "then": {"const": 7}, "else": {"not": {"const": 1}}})", "[7, 2]",
       "[6, 1]"},
  });
}

TEST(FromSchema, TracksWhatWasEvaluated) {
  expectSchemaVerdicts({
      {R"({"anyOf": [{"properties": {"a": {"const": 1}}}, {"properties": {"b": true}}],
           "unevaluatedProperties": false})",
       R"([{"a": 1, "b": 1}])", R"([{"a": 2, "b": 1}, {"c": 1}])"},
      {R"({"properties": {"a": true}, "allOf": [{"unevaluatedProperties": false}]})", "[{}]",
       R"([{"a": 1}])"},
      {R"({"prefixItems": [true], "contains": {"const": 1}, "unevaluatedItems": {"const": 2}})",
       "[[0, 1, 2]]", "[[0, 1, 3]]"},
  });

  const TypePtr type = fromSchema(
      parseJson(R"({"anyOf": [{"contains": {"const": 1}}], "unevaluatedItems": false})"));
  JsonArray many(200, 1);
  EXPECT_TRUE(fits(*type, many));
  many[150] = 2;
  EXPECT_EQ(describe(validate(*type, many)), "- [150]: is not allowed, got 2");
}

TEST(FromSchema, FollowsReferences) {
  expectSchemaVerdicts({
      {R"({"type": "array", "items": {"$ref": "#"}})", "[[[], [[]]]]", "[[[1]]]"},
      {R"({"$ref": "#/parts/a~1b%25", "parts": {"a/b%": {"minimum": 1}}, "maximum": 2})", "[1]",
       "[0, 3]"},
      {R"({"$id": "https://example.com/a/b.json", "$ref": "../c/d.json#n",
           "$defs": {"d": {"$id": "/c/d.json", "$defs": {"n": {"$anchor": "n", "const": 1}}},
                     "other": {"$anchor": "n", "const": 2}}})",
       "[1]", "[2]"},
      {R"({"$id": "urn:example:a", "$ref": "urn:example:a#/$defs/b", "$defs": {"b": {"const": 1}}})",
       "[1]", "[2]"},
      {R"({"prefixItems": [{"$ref": "ones"}, {"$ref": "list"}], "$defs": {
           "list": {"$id": "list", "items": {"$dynamicRef": "#item"},
                    "$defs": {"any": {"$dynamicAnchor": "item"}}},
           "ones": {"$id": "ones", "$ref": "list",
                    "$defs": {"one": {"$dynamicAnchor": "item", "const": 1}}}}})",
       "[[[1], [2]]]", "[[[2], [2]]]"},
  });
}

TEST(FromSchema, ReadsOlderSpellings) {
  expectSchemaVerdicts({
      {R"({"minimum": 1, "exclusiveMinimum": true})", "[2]", "[1]"},
      {R"({"items": [{"const": 1}], "additionalItems": false})", "[[1], []]", "[[2], [1, 1]]"},
      {R"({"dependencies": {"a": ["b"], "c": false}})", "[{}]", R"([{"a": 1}, {"c": 1}])"},
      {R"({"properties": {"a": {"type": "string", "nullable": true, "required": true}}})",
       R"([{"a": null}])", "[{}]"},
      {R"({"$schema": "http://json-schema.org/draft-07/schema#",
           "items": {"$ref": "#a", "maximum": 1}, "definitions": {"a": {"$id": "#a", "minimum": 1}}})",
       "[[5]]", "[[0]]"},
  });
}

TEST(FromSchema, GivesEachTargetANameOfItsOwn) {
  const TypePtr type = fromSchema(parseJson(R"({
      "anyOf": [{"$ref": "#/a/my-node"}, {"$ref": "#/b/my-node"}, {"$ref": "#/a/my-node"}],
      "a": {"my-node": {}}, "b": {"my-node": {}}})"));
  EXPECT_EQ(type->any_of[0]->ref->name, "My_node");
  EXPECT_EQ(type->any_of[1]->ref->name, "My_node_2");
  EXPECT_EQ(type->any_of[2]->ref, type->any_of[0]->ref);
}

TEST(FromSchema, NamesThePartThatCannotBeUsed) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {"3", "#: must be an object or a boolean"},
      {R"({"properties": {"a": {"type": "strng"}}})",
       R"(#/properties/a/type: "strng" is not a type; did you mean string?)"},
      {R"({"anyOf": [{"minLength": -1}]})", "#/anyOf/0/minLength: must be a whole number"},
      {R"({"oneOf": []})", "#/oneOf: must hold at least one"},
      {R"({"multipleOf": 0})", "#/multipleOf: must be greater than 0"},
      {R"({"required": [1]})", "#/required: must be an array of property names"},
      {R"({"pattern": "("})", "#/pattern: the pattern"},
      {R"({"$ref": "#/$defs/a"})", "is not in this schema"},
      {R"({"$ref": "https://example.com/a.json"})", "nothing is fetched"},
      {R"({"$ref": "#"})", "leads back to itself"},
      {R"({"items": {"$ref": "#/$defs/a"}, "$defs": {"a": {"not": {"$ref": "#/$defs/a"}}}})",
       "#/$defs/a: a $ref leads back to itself"},
      {R"({"dependentSchemas": {"a": {"$ref": "#"}}})", "leads back to itself"},
  };
  for (const auto& [schema, words] : cases) {
    const Json document = parseJson(schema);
    EXPECT_THAT([&] { fromSchema(document); }, test::failsWith(ErrorKind::usage, words)) << schema;
  }
}

TEST(FromSchema, RefusesWhatIsPastItsLimits) {
  JsonObject links{{"500", true}};
  for (int i = 0; i < 500; ++i) {
    links[std::to_string(i)] = JsonObject{{"$ref", fmt::format("#/$defs/{}", i + 1)}};
  }
  const JsonObject chain{{"$ref", "#/$defs/0"}, {"$defs", links}};
  EXPECT_THAT([&] { fromSchema(chain); }, test::failsWith(ErrorKind::usage, "in a row"));

  const JsonObject wide{{"allOf", JsonArray(50'001, true)}};
  EXPECT_THAT([&] { fromSchema(wide); }, test::failsWith(ErrorKind::usage, "50000 subschemas"));
}

}  // namespace
}  // namespace mortise::types
