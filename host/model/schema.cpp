#include "model/schema.hpp"

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "model/keywords.hpp"
#include "model/strict.hpp"
#include "types/to_schema.hpp"

namespace mortise::model {
namespace {

/// A grammar repeats a rule once for each item or character, and llama.cpp refuses large counts.
constexpr std::int64_t max_repetitions = 500;

/// Given room for more, a small model adds calls that nobody asked for.
constexpr int max_enveloped_calls = 1;

/// Whether to keep a keyword whose value is not a schema.
bool suitsGrammar(const Json& schema, std::string_view key) {
  if (isOneOf(key, {"minLength", "maxLength", "minItems", "maxItems"})) {
    return integerField(schema, key).value_or(0) <= max_repetitions;
  }
  if (key == "pattern") return isSimplePattern(textField(schema, key));
  if (key == "format")
    return isOneOf(textField(schema, key), {"date", "time", "date-time", "uuid"});
  return isOneOf(key, {"type", "enum", "required", "minimum", "maximum", "exclusiveMinimum",
                       "exclusiveMaximum"});
}

/// Rewrites the schemas of types for use in one schema, with the definitions of all at its root.
class GrammarWriter {
 public:
  explicit GrammarWriter(bool with_descriptions) : with_descriptions_(with_descriptions) {}

  Json write(const types::Type& type) {
    const Json schema = types::toSchema(type);
    prefix_ = fmt::format("t{}_", types_++);
    for (const auto& [name, definition] : objectField(schema, "$defs")) {
      definitions_[prefix_ + std::string(name)] = rewrite(definition);
    }
    return rewrite(schema);
  }

  Json withDefinitions(Json root) {
    if (!definitions_.empty()) root.as_object()["$defs"] = std::move(definitions_);
    return root;
  }

 private:
  Json rewrite(const Json& schema) {
    if (schema.is_bool() && !schema.get_bool()) return schema;
    JsonObject out;
    if (schema.is_object()) {
      for (const auto& member : schema.get_object()) rewriteKeyword(schema, member.key(), out);
    }
    // Grammars have no tuples, so each item may be of any of the types.
    if (const JsonArray& tuple = arrayField(schema, "prefixItems"); !tuple.empty()) {
      JsonArray any = rewriteEach(tuple);
      if (integerField(schema, "maxItems") != std::ssize(tuple)) {
        any.push_back(rewrite(field(schema, "items")));
      }
      out["items"].emplace_object()["anyOf"] = std::move(any);
    }
    // To llama.cpp a schema that says nothing means an object.
    if (out.size() == out.count("description")) {
      out["type"] = JsonArray{"string", "number", "boolean", "null", "array", "object"};
    }
    return out;
  }

  void rewriteKeyword(const Json& schema, std::string_view key, JsonObject& out) {
    const Json& value = field(schema, key);
    if (key == "properties") {
      JsonObject properties;
      for (const auto& [name, property] : objectField(schema, key)) {
        const bool forbidden = field(property, "not") == JsonObject();
        if (!forbidden) properties[name] = rewrite(property);
      }
      // To llama.cpp an object with `properties` is closed, unless it says otherwise.
      const bool open = findField(schema, "additionalProperties") == nullptr;
      if (!properties.empty() || !open) out[key] = std::move(properties);
    } else if (key == "items" || key == "additionalProperties") {
      if (!schema.get_object().contains("patternProperties")) out[key] = rewrite(value);
    } else if (key == "anyOf" || key == "oneOf") {
      // Beside properties, a union would take their place in the grammar.
      if (objectField(schema, "properties").empty()) out["anyOf"] = rewriteEach(value.as_array());
    } else if (key == "$ref") {
      out[key] = replaceAll(value.as_string(), "#/$defs/", "#/$defs/" + prefix_);
    } else if (key == "description" ? with_descriptions_ : suitsGrammar(schema, key)) {
      out[key] = value;
    }
  }

  JsonArray rewriteEach(const JsonArray& schemas) {
    JsonArray out;
    for (const Json& schema : schemas) out.push_back(rewrite(schema));
    return out;
  }

  bool with_descriptions_;
  int types_ = 0;
  std::string prefix_;  // keeps apart the names of different types' definitions
  JsonObject definitions_;
};

/// llama.cpp writes the required properties first, in this order.
JsonObject closedObject(JsonObject properties) {
  JsonArray required;
  for (const auto& property : properties) required.emplace_back(property.key());
  return {{"type", "object"},
          {"properties", std::move(properties)},
          {"required", std::move(required)},
          {"additionalProperties", false}};
}

Json callsSchema(const Toolset& tools, GrammarWriter& writer) {
  JsonArray calls;
  for (const types::Signature& tool : tools.signatures()) {
    JsonObject properties;
    properties["name"] = JsonObject{{"type", "string"}, {"enum", toJsonArray({tool.name})}};
    properties["arguments"] = writer.write(*tool.parameters);
    calls.emplace_back(closedObject(std::move(properties)));
  }
  JsonObject schema{{"type", "array"}, {"minItems", 1}, {"maxItems", max_enveloped_calls}};
  schema["items"].emplace_object()["anyOf"] = std::move(calls);
  return schema;
}

/// An optional `thought` would come last in the grammar, so it has a form of its own.
void addForms(JsonArray& forms, std::string_view key, const Json& schema) {
  for (const bool with_thought : {false, true}) {
    JsonObject properties;
    if (with_thought) properties["thought"].emplace_object()["type"] = "string";
    properties[key] = schema;
    forms.emplace_back(closedObject(std::move(properties)));
  }
}

std::string envelopeSchema(const Toolset* tools, const types::Type* answer) {
  static const types::Type text{.kinds = {types::Kind::string}};
  GrammarWriter writer(/*with_descriptions=*/false);
  JsonArray forms;
  if (tools != nullptr) addForms(forms, "calls", callsSchema(*tools, writer));
  addForms(forms, "answer", writer.write(answer != nullptr ? *answer : text));
  return writeJson(writer.withDefinitions(JsonObject{{"type", "object"}, {"anyOf", forms}}));
}

}  // namespace

Format formatOfType(const types::Type& type) {
  GrammarWriter writer(/*with_descriptions=*/true);
  const Json schema = writer.withDefinitions(writer.write(type));
  return {.schema = writeJson(schema), .strict = StrictRules(Vendor::openai).admit(schema)};
}

Format formatOfEnvelope(const Toolset* tools, const types::Type* answer) {
  if (tools == nullptr || answer != nullptr) return {.schema = envelopeSchema(tools, answer)};
  return {.schema =
              tools->rendered([](const Toolset& all) { return envelopeSchema(&all, nullptr); })};
}

}  // namespace mortise::model
