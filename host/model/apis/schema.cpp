#include "model/apis/schema.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "model/apis/strict.hpp"
#include "model/apis/wire.hpp"
#include "types/print/print.hpp"
#include "types/schema/subschemas.hpp"
#include "types/schema/to_schema.hpp"

namespace mortise::model {
namespace {

/// A server would cut 2.5 down to 2, so `integer` is widened to `number`.
Json widenedKinds(const Json& kinds) {
  const auto widen = [](const Json& kind) { return kind == "integer" ? Json("number") : kind; };
  if (!kinds.is_array()) return widen(kinds);
  JsonArray widened;
  for (const Json& kind : kinds.get_array()) {
    if (std::ranges::count(widened, widen(kind)) == 0) widened.push_back(widen(kind));
  }
  return widened;
}

Json shapeOf(const Json& schema);

JsonArray shapesOf(const JsonArray& schemas) {
  JsonArray shapes;
  for (const Json& schema : schemas) shapes.push_back(shapeOf(schema));
  return shapes;
}

/// Leaves out the properties that no value fits.
JsonObject shapesOf(const JsonObject& schemas) {
  JsonObject shapes;
  for (const auto& [name, schema] : schemas) {
    if (field(schema, "not") != JsonObject()) shapes[name] = shapeOf(schema);
  }
  return shapes;
}

void addShapeKeyword(const Json& schema, std::string_view key, JsonObject& shape) {
  const Json& value = field(schema, key);
  if (key == "properties") {
    JsonObject properties = shapesOf(value.as_object());
    // To llama.cpp an object with `properties` is closed, unless it says otherwise.
    const bool open = findField(schema, "additionalProperties") == nullptr;
    if (!properties.empty() || !open) shape[key] = std::move(properties);
  } else if (key == "$defs") {
    for (const auto& [name, definition] : value.as_object()) {
      objectAt(shape, key)[name] = shapeOf(definition);
    }
  } else if (key == "items" || key == "additionalProperties") {
    if (!schema.get_object().contains("patternProperties")) shape[key] = shapeOf(value);
  } else if (key == "anyOf" || key == "oneOf") {
    // Beside properties, a union would take their place in the grammar.
    if (objectField(schema, "properties").empty()) shape["anyOf"] = shapesOf(value.as_array());
  } else if (key == "type") {
    shape[key] = widenedKinds(value);
  } else if (key == "$ref" || key == "required" || key == "description") {
    shape[key] = value;
  }
}

Json shapeOf(const Json& schema) {
  if (schema.is_bool() && !schema.get_bool()) return schema;
  JsonObject shape;
  if (schema.is_object()) {
    for (const auto& member : schema.get_object()) addShapeKeyword(schema, member.key(), shape);
  }
  // Some servers show the schema to the model, so the choices stay, as a hint.
  if (const Json* choices = findField(schema, "enum")) {
    std::string hint(textField(schema, "description"));
    appendParagraph(hint, "One of " + writeJson(*choices));
    shape["description"] = hint;
  }
  // Grammars have no tuples, so each item may be of any of the types.
  if (const JsonArray& tuple = arrayField(schema, "prefixItems"); !tuple.empty()) {
    JsonArray any = shapesOf(tuple);
    if (integerField(schema, "maxItems") != std::ssize(tuple)) {
      any.push_back(shapeOf(field(schema, "items")));
    }
    shape["items"].emplace_object()["anyOf"] = std::move(any);
  }
  // To llama.cpp a schema that says nothing means an object.
  if (shape.size() == shape.count("description")) {
    shape["type"] = JsonArray{"string", "number", "boolean", "null", "array", "object"};
  }
  return shape;
}

/// llama.cpp writes the required properties first, in this order.
JsonObject closedObject(JsonObject properties) {
  JsonArray required;
  for (const auto& property : properties) required.emplace_back(property.key());
  return {{"type", "object"},
          {"properties", std::move(properties)},
          {"required", std::move(required)},
          {"additionalProperties", false}};
}

/// The signatures are only a hint, for servers that show a schema to the model.
std::string callsSchema(const Toolset& tools, Quirks /*quirks*/) {
  std::vector<std::string> signatures;
  for (const types::Signature& tool : tools.signatures()) {
    signatures.push_back(types::printSignature(tool, types::Style::compact));
  }
  JsonObject call;
  call["name"].emplace_object()["type"] = "string";
  call["arguments"].emplace_object()["type"] = "object";
  JsonObject calls{{"type", "array"}, {"description", join(signatures, "\n")}};
  calls["items"] = closedObject(std::move(call));
  JsonObject envelope;
  envelope["calls"] = std::move(calls);
  return writeJson(closedObject(std::move(envelope)));
}

/// OpenAI refuses an array with no `items`, at any depth.
void addMissingItems(Json& schema) {
  types::forEachSubschema(schema, [](JsonObject& part) {
    const Json* kinds = part.if_contains("type");
    if (!kinds) return;
    const JsonArray* several = kinds->if_array();
    if (several ? std::ranges::count(*several, Json("array")) > 0 : *kinds == "array") {
      part.emplace("items", JsonObject());
    }
  });
}

void describeAlso(const JsonObject& rules, Json& schema) {
  if (rules.empty()) return;
  std::string description(textField(schema, "description"));
  appendParagraph(description, "The arguments must also fit this schema: " + writeJson(rules));
  schema.as_object()["description"] = description;
}

}  // namespace

Json schemaOfTool(const types::Signature& tool, Quirks quirks) {
  Json schema = types::parametersSchema(tool);
  if (quirks.has(Quirk::no_schemas)) {
    Json bare = JsonObject{{"type", "object"}, {"properties", JsonObject()}};
    describeAlso(schema.as_object(), bare);
    return bare;
  }

  // OpenAI and Anthropic refuse a union at the root.
  JsonObject moved;
  for (const std::string_view keyword : {"anyOf", "oneOf", "allOf", "not", "enum"}) {
    if (const Json* value = schema.as_object().if_contains(keyword)) moved[keyword] = *value;
    schema.as_object().erase(keyword);
  }
  describeAlso(moved, schema);
  if (quirks.has(Quirk::plain_schemas)) {
    schema = shapeOf(schema);  // the descriptions state each constraint already
    objectAt(schema.as_object(), "properties");
  }
  addMissingItems(schema);
  return schema;
}

Json withoutOddNames(Json schema) {
  constexpr std::size_t max_name_bytes = 64;
  const auto is_odd = [](std::string_view name) {
    return name.empty() || name.size() > max_name_bytes ||
           !std::ranges::all_of(name, [](char c) { return c == '.' || isNameCharacter(c); });
  };
  JsonObject plain;
  JsonObject odd;
  for (const auto& [name, type] : objectField(schema, "properties")) {
    (is_odd(name) ? odd : plain)[name] = type;
  }
  if (odd.empty()) return schema;

  JsonArray plain_required;
  JsonArray odd_required;
  for (const Json& name : arrayField(schema, "required")) {
    (is_odd(toText(name)) ? odd_required : plain_required).push_back(name);
  }
  JsonObject& root = schema.as_object();
  root["properties"] = std::move(plain);
  root["required"] = std::move(plain_required);
  root.erase("additionalProperties");
  describeAlso({{"properties", odd}, {"required", odd_required}}, schema);
  return schema;
}

Format formatOfType(const types::Type& type) {
  const Json schema = shapeOf(types::toSchema(type));
  return {.schema = writeJson(schema), .strict = StrictRules(Vendor::openai).admit(schema)};
}

Format formatOfCalls(const Toolset& tools) {
  return {.schema = tools.rendered(callsSchema)};
}

}  // namespace mortise::model
