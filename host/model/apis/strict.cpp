#include "model/apis/strict.hpp"

#include <algorithm>
#include <array>

namespace mortise::model {
namespace {

constexpr int max_strict_depth = 10;
constexpr std::size_t max_strict_bytes = 15'000;  // within all of OpenAI's limits on size

/// Vendors would enforce more than these, but the rest constrain values, which is the gate's job.
bool isStrictKeyword(std::string_view key, Vendor vendor) {
  // A type is inline unless it is recursive, which Anthropic cannot enforce.
  if (key == "$ref" || key == "$defs") return vendor == Vendor::openai;
  if (key == "default") return vendor == Vendor::anthropic;
  constexpr auto of_shape = std::to_array<std::string_view>(
      {"type", "description", "properties", "required", "additionalProperties", "items", "anyOf"});
  return std::ranges::count(of_shape, key) > 0;
}

bool mayBe(const Json& schema, std::string_view kind) {
  const JsonArray& kinds = arrayField(schema, "type");
  return textField(schema, "type") == kind || std::ranges::count(kinds, Json(kind)) > 0;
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
  const auto known = [&](const auto& each) { return isStrictKeyword(each.key(), vendor_); };
  if (!std::ranges::all_of(keywords, known) || mayBe(schema, "integer")) return false;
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

}  // namespace mortise::model
