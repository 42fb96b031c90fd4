#include "types/schema/to_schema.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "types/constraints.hpp"
#include "types/format.hpp"
#include "types/pattern.hpp"
#include "types/print/inliner.hpp"
#include "types/print/print.hpp"
#include "types/schema/subschemas.hpp"
#include "types/validate/validate.hpp"

namespace mortise::types {
namespace {

std::string phraseFor(const StatedConstraint& stated) {
  std::string value = toText(stated.value);
  const Format* format = stated.constraint.keyword == "format" ? findFormat(value) : nullptr;
  if (format != nullptr) value = fmt::format("{}: {}", value, format->form);
  return replaceAll(stated.constraint.phrase, "{}", value);
}

/// The description, and after it all that an API might drop from the schema.
std::string fullDescription(const Type& type) {
  std::vector<std::string> phrases;
  const std::size_t listed = type.array.prefix.size();
  if (listed > 0) phrases.push_back(summarise(type));
  for (const StatedConstraint& stated : constraintsOf(type)) {
    const bool shown = stated.constraint.keyword == "minItems" && type.array.min_items == listed;
    if (!shown) phrases.push_back(phraseFor(stated));
  }
  if (type.default_value) phrases.push_back("default " + writeJson(*type.default_value));

  if (phrases.empty()) return type.description;
  if (type.description.empty()) return join(phrases, "; ");
  return fmt::format("{} ({})", type.description, join(phrases, "; "));
}

/// Servers that turn a schema into a grammar look for a constraint beside the type that it is for,
/// so one on a union goes into its branches, where those are plain enough.
void putConstraint(const StatedConstraint& stated, JsonObject& schema) {
  const std::string_view keyword = stated.constraint.keyword;
  const auto is_plain = [&](const Json& branch) {
    return !textField(branch, "type").empty() && findField(branch, keyword) == nullptr;
  };
  Json* branches = schema.if_contains("anyOf");
  if (branches == nullptr || !std::ranges::all_of(branches->as_array(), is_plain)) {
    schema[keyword] = stated.value;
    return;
  }
  for (Json& branch : branches->as_array()) {
    const std::string_view kind = textField(branch, "type");
    if ((kind == "integer" ? "number" : kind) == nameOf(stated.constraint.kind)) {
      branch.as_object()[keyword] = stated.value;
    }
  }
}

class SchemaWriter {
 public:
  JsonObject document(const Type& root) {
    inliner_.plan({&root});
    JsonObject schema = write(inliner_.expandRoot(root));
    JsonObject definitions;
    while (const Type* named = inliner_.nextToDeclare()) {
      definitions[inliner_.refer(*named)] = part(*named);
    }
    if (!definitions.empty()) schema["$defs"] = std::move(definitions);
    return schema;
  }

 private:
  JsonObject part(const Type& type) { return write(inliner_.expand(type)); }

  JsonObject write(Type type) {
    JsonObject schema;
    if (type.never) {
      schema["not"] = JsonObject();  // some servers cannot read a property that is `false`
      return schema;
    }
    if (type.default_value && !fits(type, *type.default_value)) type.default_value.reset();

    putKinds(type.kinds, schema);
    if (const std::string description = fullDescription(type); !description.empty()) {
      schema["description"] = description;
    }
    if (type.choices) schema["enum"] = *type.choices;
    putCombinations(type, schema);
    putObjectRules(type.object, schema);
    for (const StatedConstraint& stated : constraintsOf(type)) putConstraint(stated, schema);
    putArrayRules(type.array, schema);
    if (type.default_value) schema["default"] = *type.default_value;
    if (!type.examples.empty()) schema["examples"] = type.examples;
    return schema;
  }

  static void putKinds(const std::vector<Kind>& kinds, JsonObject& schema) {
    JsonArray names;
    for (const Kind kind : kinds) names.emplace_back(nameOf(kind));
    if (names.size() == 1) schema["type"] = names.front();
    if (names.size() > 1) schema["type"] = std::move(names);
  }

  void putCombinations(const Type& type, JsonObject& schema) {
    if (type.ref != nullptr) schema["$ref"] = "#/$defs/" + inliner_.refer(*type.ref);
    putList("anyOf", type.any_of, schema);
    putList("oneOf", type.one_of, schema);
    putList("allOf", type.all_of, schema);
    putPart("not", type.negated, schema);
    putPart("if", type.condition, schema);
    putPart("then", type.then, schema);
    putPart("else", type.otherwise, schema);
  }

  void putObjectRules(const ObjectRules& rules, JsonObject& schema) {
    if (!rules.properties.empty() || isNever(rules.others)) {
      schema["properties"] = byName(rules.properties);
    }
    if (!rules.required.empty()) schema["required"] = toJsonArray(rules.required);
    if (!rules.patterns.empty()) {
      JsonObject patterns;
      for (const auto& [pattern, type] : rules.patterns) patterns[pattern->source()] = part(*type);
      schema["patternProperties"] = std::move(patterns);
    }
    putRest("additionalProperties", rules.others, schema);
    putPart("propertyNames", rules.names, schema);
    if (!rules.dependent.empty()) schema["dependentSchemas"] = byName(rules.dependent);
    putRest("unevaluatedProperties", rules.unevaluated, schema);
  }

  void putArrayRules(const ArrayRules& rules, JsonObject& schema) {
    putList("prefixItems", rules.prefix, schema);
    if (isNever(rules.items)) {
      // The same as `items: false`, for APIs that want `items` to be an object.
      const std::size_t listed = rules.prefix.size();
      schema["items"] = JsonObject();
      schema["maxItems"] = std::min(listed, rules.max_items.value_or(listed));
    } else {
      putPart("items", rules.items, schema);
    }
    if (rules.contains != nullptr) {
      putPart("contains", rules.contains, schema);
      if (rules.min_contains != 1) schema["minContains"] = rules.min_contains;
      if (rules.max_contains) schema["maxContains"] = *rules.max_contains;
    }
    putRest("unevaluatedItems", rules.unevaluated, schema);
  }

  /// A name that is in both dependentRequired and dependentSchemas comes twice, and gets an allOf.
  JsonObject byName(const std::vector<Property>& properties) {
    JsonObject schemas;
    for (const auto& [name, type] : properties) {
      Json& schema = schemas[name];
      if (schema.is_null()) {
        schema = part(*type);
      } else {
        schema = JsonObject{{"allOf", JsonArray{schema, part(*type)}}};
      }
    }
    return schemas;
  }

  void putPart(std::string_view keyword, const Type* type, JsonObject& schema) {
    if (type != nullptr) schema[keyword] = part(*type);
  }

  void putRest(std::string_view keyword, const Type* type, JsonObject& schema) {
    if (isNever(type)) {
      schema[keyword] = false;
    } else {
      putPart(keyword, type, schema);
    }
  }

  void putList(std::string_view keyword, const std::vector<const Type*>& types,
               JsonObject& schema) {
    JsonArray schemas;
    for (const Type* type : types) schemas.emplace_back(part(*type));
    if (!schemas.empty()) schema[keyword] = std::move(schemas);
  }

  Inliner inliner_;
};

}  // namespace

Json toSchema(const Type& type) {
  JsonObject schema = SchemaWriter().document(type);
  if (isOnly(resolved(type), Kind::object)) {
    schema.emplace("type", "object");
    schema.emplace("properties", JsonObject());
  }
  return schema;
}

Json toOpenSchema(const Type& type) {
  Json schema = toSchema(type);
  forEachSubschema(schema, [](JsonObject& part) {
    const Json* others = part.if_contains("additionalProperties");
    if (others && *others == false) part.stable_erase("additionalProperties");
  });
  return schema;
}

Json parametersSchema(const Signature& signature) {
  JsonObject schema = SchemaWriter().document(*signature.parameters);
  schema["type"] = "object";
  schema.emplace("properties", JsonObject());
  return schema;
}

}  // namespace mortise::types
