// Walking and mending a JSON Schema as JSON.
#pragma once

#include <array>
#include <functional>
#include <string_view>

#include <mortise/json.hpp>

namespace mortise::types {

/// The value of each of these is a schema, or a list of them.
inline constexpr auto keywords_of_schemas = std::to_array<std::string_view>(
    {"additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "else", "if", "items",
     "not", "oneOf", "prefixItems", "propertyNames", "then", "unevaluatedItems",
     "unevaluatedProperties"});

/// The value of each of these has a schema under each of its names.
inline constexpr auto keywords_of_schema_maps =
    std::to_array<std::string_view>({"$defs", "definitions", "dependencies", "dependentSchemas",
                                     "patternProperties", "properties"});

/// Calls `visit` with `schema` and then with each schema within it, but with no value that it
/// quotes.
void forEachSubschema(Json& schema, const std::function<void(JsonObject&)>& visit);

/// Without the slips that generators make, none of which constrains anything: a local $ref to
/// nothing, and an empty list or table of the wrong kind.
Json withoutSlips(const Json& schema);

}  // namespace mortise::types
