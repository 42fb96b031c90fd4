#include "types/schema/subschemas.hpp"

#include "types/schema/schema_index.hpp"

namespace mortise::types {

void forEachSubschema(Json& schema, const std::function<void(JsonObject&)>& visit) {
  if (JsonArray* list = schema.if_array()) {
    for (Json& item : *list) forEachSubschema(item, visit);
  }
  JsonObject* keywords = schema.if_object();
  if (!keywords) return;

  visit(*keywords);
  for (const std::string_view keyword : keywords_of_schemas) {
    if (Json* inner = keywords->if_contains(keyword)) forEachSubschema(*inner, visit);
  }
  for (const std::string_view keyword : keywords_of_schema_maps) {
    Json* named = keywords->if_contains(keyword);
    if (!named || !named->is_object()) continue;
    for (auto& member : named->get_object()) forEachSubschema(member.value(), visit);
  }
}

Json withoutSlips(const Json& schema) {
  const SchemaIndex index(schema);
  bool has_resources = false;  // then what a reference means depends on where it stands
  Json mended = schema;
  forEachSubschema(mended, [&](JsonObject& part) {
    has_resources |= part.contains("$id") && &part != mended.if_object();
    const Json* reference = part.if_contains("$ref");
    if (reference && !has_resources && toText(*reference).starts_with('#') &&
        !index.resolve(toText(*reference), index.top())) {
      part.stable_erase("$ref");
    }
    if (const Json* names = part.if_contains("required"); names && *names == JsonObject()) {
      part.stable_erase("required");
    }
    if (Json* named = part.if_contains("properties"); named && *named == JsonArray()) {
      named->emplace_object();
    }
  });
  return mended;
}

}  // namespace mortise::types
