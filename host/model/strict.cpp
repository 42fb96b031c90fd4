#include "model/strict.hpp"

#include <algorithm>

#include "model/keywords.hpp"

namespace mortise::model {
namespace {

constexpr int max_strict_depth = 10;
constexpr std::size_t max_strict_bytes = 15'000;  // within all of OpenAI's limits on size

bool isBound(std::string_view key) {
  return isOneOf(
      key, {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems"});
}

bool isStrictKeyword(const Json& schema, std::string_view key, Vendor vendor) {
  if (key == "pattern") return isSimplePattern(textField(schema, key));
  if (key == "format") {
    return isOneOf(textField(schema, key), {"date-time", "time", "date", "duration", "email",
                                            "hostname", "ipv4", "ipv6", "uuid"});
  }
  if (key == "enum") return std::ranges::none_of(arrayField(schema, key), &Json::is_structured);
  // A type is inline unless it is recursive, which Anthropic cannot enforce.
  if (isBound(key) || key == "$ref" || key == "$defs") return vendor == Vendor::openai;
  if (key == "default") return vendor == Vendor::anthropic;
  return isOneOf(key, {"type", "description", "properties", "required", "additionalProperties",
                       "items", "anyOf"});
}

bool mayBe(const Json& schema, std::string_view kind) {
  const JsonArray& kinds = arrayField(schema, "type");
  return textField(schema, "type") == kind || std::ranges::count(kinds, Json(kind)) > 0;
}

void removeBounds(Json& schema) {
  if (!schema.is_object()) return;
  JsonObject kept;
  for (auto& member : schema.get_object()) {
    const std::string_view key = member.key();
    if (isBound(key) || key == "minLength" || key == "maxLength") continue;
    Json& value = kept[key] = std::move(member.value());
    if (key == "items") removeBounds(value);
    if (key == "anyOf") std::ranges::for_each(value.as_array(), removeBounds);
    if (key != "properties") continue;
    for (auto& property : value.as_object()) removeBounds(property.value());
  }
  schema = std::move(kept);
}

}  // namespace

bool StrictRules::admit(const Json& schema) {
  Tally tally = tally_;
  if (textField(schema, "type") != "object" || !fits(schema, 1, tally)) return false;
  if (writeJson(schema).size() > max_strict_bytes) return false;
  const bool too_much = ++tally.schemas > 20 || tally.optionals > 24 || tally.unions > 16;
  if (too_much && vendor_ == Vendor::anthropic) return false;
  tally_ = tally;
  return true;
}

bool StrictRules::fits(const Json& schema, int depth, Tally& tally) const {
  if (!schema.is_object() || depth > max_strict_depth) return false;
  const JsonObject& keywords = schema.get_object();
  const auto known = [&](const auto& each) { return isStrictKeyword(schema, each.key(), vendor_); };
  if (!std::ranges::all_of(keywords, known)) return false;
  if (keywords.contains("$ref")) return keywords.size() == 1;

  const auto part_fits = [&](const Json& part) { return fits(part, depth + 1, tally); };
  if (keywords.contains("anyOf")) {
    ++tally.unions;
    return !keywords.contains("type") &&
           std::ranges::all_of(arrayField(schema, "anyOf"), part_fits);
  }
  if (field(schema, "type").is_array()) ++tally.unions;
  if (mayBe(schema, "array") && !part_fits(field(schema, "items"))) return false;
  return mayBe(schema, "object") ? objectFits(schema, depth, tally) : keywords.contains("type");
}

bool StrictRules::objectFits(const Json& schema, int depth, Tally& tally) const {
  const auto all_fit = [&](const JsonObject& parts) {
    return std::ranges::all_of(
        parts, [&](const auto& part) { return fits(part.value(), depth + 1, tally); });
  };
  const JsonObject& properties = objectField(schema, "properties");
  const std::size_t required = arrayField(schema, "required").size();
  if (field(schema, "additionalProperties") != false || properties.empty()) return false;
  if (required > properties.size()) return false;
  if (required < properties.size() && vendor_ == Vendor::openai) return false;
  tally.optionals += properties.size() - required;
  return all_fit(properties) && all_fit(objectField(schema, "$defs"));
}

Format narrowedForAnthropic(const Format& format) {
  if (format.schema.empty()) return {};
  Json schema = parseJson(format.schema, JsonRules::lenient);
  removeBounds(schema);
  if (!StrictRules(Vendor::anthropic).admit(schema)) return {};
  return {.schema = writeJson(schema), .strict = true};
}

}  // namespace mortise::model
