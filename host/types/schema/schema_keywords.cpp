#include "types/schema/schema_keywords.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/error.hpp"
#include "types/pattern.hpp"
#include "types/values.hpp"

namespace mortise::types {
namespace {

Kind kindNamed(const SchemaNode& node, const Json& name) {
  std::vector<std::string> known;
  for (const Kind kind : {Kind::string, Kind::object, Kind::integer, Kind::number, Kind::boolean,
                          Kind::array, Kind::null}) {
    if (name.is_string() && name.get_string() == nameOf(kind)) return kind;
    known.emplace_back(nameOf(kind));
  }
  node.refuse("type", excerpt(name) + " is not a type" + suggestion(toText(name), known));
}

void addKindOnce(std::vector<Kind>& kinds, Kind kind) {
  if (kinds.empty() || !allowsKind(kinds, kind)) kinds.push_back(kind);
}

void readKinds(const SchemaNode& node, Type& type) {
  const Json* given = findField(node.json, "type");
  if (!given) return;
  const JsonArray names = given->is_array() ? given->get_array() : JsonArray(1, *given);
  if (names.empty()) node.refuse("type", "must name at least one type");
  for (const Json& name : names) addKindOnce(type.kinds, kindNamed(node, name));
  if (flagField(node.json, "nullable")) addKindOnce(type.kinds, Kind::null);  // OpenAPI 3.0
}

void readLiterals(const SchemaNode& node, Type& type) {
  const JsonArray* listed = node.list("enum");
  const Json* constant = node.json.get_object().if_contains("const");
  if (!listed && !constant) return;

  JsonArray choices;
  std::vector<Kind> kinds;
  for (const Json& choice : listed ? *listed : JsonArray(1, *constant)) {
    const Kind kind = narrowestKind(choice);
    if (!allowsKind(type.kinds, kind) || (constant && !sameJson(choice, *constant))) continue;
    choices.push_back(choice);
    addKindOnce(kinds, kind);
  }
  if (choices.empty()) {
    type.never = true;
    return;
  }
  type.choices = std::move(choices);
  if (type.kinds.empty()) type.kinds = std::move(kinds);
}

/// In draft-04, `exclusive_keyword` is a boolean that makes the bound in `keyword` exclusive.
void readBound(const SchemaNode& node, std::string_view keyword, std::string_view exclusive_keyword,
               std::optional<Json>& inclusive, std::optional<Json>& exclusive) {
  inclusive = node.number(keyword);
  const Json& flag = field(node.json, exclusive_keyword);
  if (!flag.is_bool()) {
    exclusive = node.number(exclusive_keyword);
  } else if (flag.get_bool()) {
    exclusive = std::exchange(inclusive, std::nullopt);
  }
}

void readNumberRules(const SchemaNode& node, NumberRules& rules) {
  rules.wide_integers = true;
  readBound(node, "minimum", "exclusiveMinimum", rules.minimum, rules.exclusive_minimum);
  readBound(node, "maximum", "exclusiveMaximum", rules.maximum, rules.exclusive_maximum);
  rules.multiple_of = node.number("multipleOf");
  if (rules.multiple_of && compareNumbers(*rules.multiple_of, 0) <= 0) {
    node.refuse("multipleOf", "must be greater than 0");
  }
}

void readRequired(const SchemaNode& node, ObjectRules& rules) {
  const Json& given = field(node.json, "required");
  JsonArray names;
  if (given.is_array()) {
    names = given.get_array();
  } else if (!given.is_null() && !given.is_bool()) {
    node.refuse("required", "must be an array of property names");
  }
  // Draft-03 put a flag on the property, and hand-written schemas still do.
  for (const auto& property : node.map("properties")) {
    if (flagField(property.value(), "required")) names.emplace_back(property.key());
  }
  rules.required = node.names("required", names);
}

}  // namespace

void SchemaNode::refuse(std::string_view keyword, std::string_view why) const {
  throw Error(ErrorKind::usage, "the schema cannot be used: {}{}{}: {}", shorten(pointer, 200),
              keyword.empty() ? "" : "/", keyword, why);
}

const JsonArray* SchemaNode::list(std::string_view keyword) const {
  const Json* given = findField(json, keyword);
  if (given && !given->is_array()) refuse(keyword, "must be an array, got " + excerpt(*given));
  return given ? &given->get_array() : nullptr;
}

const JsonObject& SchemaNode::map(std::string_view keyword) const {
  const Json* given = findField(json, keyword);
  if (given && !given->is_object()) refuse(keyword, "must be an object, got " + excerpt(*given));
  return objectField(json, keyword);
}

std::optional<std::string_view> SchemaNode::text(std::string_view keyword) const {
  const Json* given = findField(json, keyword);
  if (!given) return std::nullopt;
  if (!given->is_string()) refuse(keyword, "must be a string, got " + excerpt(*given));
  return given->get_string();
}

std::optional<Json> SchemaNode::number(std::string_view keyword) const {
  const Json* given = findField(json, keyword);
  if (!given) return std::nullopt;
  if (!given->is_number()) refuse(keyword, "must be a number, got " + excerpt(*given));
  return *given;
}

std::optional<std::size_t> SchemaNode::count(std::string_view keyword) const {
  const auto given = number(keyword);
  if (!given) return std::nullopt;
  if (narrowestKind(*given) != Kind::integer || compareNumbers(*given, 0) < 0) {
    refuse(keyword, "must be a whole number that is not negative, got " + excerpt(*given));
  }
  return exactInteger(*given).value_or(std::numeric_limits<std::int64_t>::max());
}

std::vector<std::string> SchemaNode::names(std::string_view keyword, const Json& value) const {
  if (!value.is_array() || !std::ranges::all_of(value.get_array(), &Json::is_string)) {
    refuse(keyword, "must be an array of property names, got " + excerpt(value));
  }
  std::vector<std::string> found;
  std::set<std::string_view> seen;
  for (const Json& name : value.get_array()) {
    if (seen.insert(name.get_string()).second) found.emplace_back(name.get_string());
  }
  return found;
}

std::shared_ptr<const Pattern> SchemaNode::pattern(std::string_view keyword,
                                                   std::string_view source) const {
  try {
    return std::make_shared<const Pattern>(std::string(source));
  } catch (const Error& error) {
    refuse(keyword, error.what());
  }
}

void readAnnotations(const SchemaNode& node, Type& type) {
  type.description = textField(node.json, "description");
  type.examples = arrayField(node.json, "examples");
  if (const Json* given = node.json.get_object().if_contains("default"))
    type.default_value = *given;
}

void readAssertions(const SchemaNode& node, Type& type) {
  readKinds(node, type);
  readLiterals(node, type);
  readNumberRules(node, type.number);

  type.string.min_length = node.count("minLength");
  type.string.max_length = node.count("maxLength");
  type.string.format = node.text("format").value_or("");
  if (const auto source = node.text("pattern")) {
    type.string.pattern = node.pattern("pattern", *source);
  }

  type.array.min_items = node.count("minItems");
  type.array.max_items = node.count("maxItems");
  type.array.min_contains = node.count("minContains").value_or(1);
  type.array.max_contains = node.count("maxContains");
  type.array.unique = flagField(node.json, "uniqueItems");

  type.object.min_properties = node.count("minProperties");
  type.object.max_properties = node.count("maxProperties");
  readRequired(node, type.object);
}

}  // namespace mortise::types
