#include "loader/recipe/values.hpp"

#include <mortise/text.hpp>

#include "manifest/recipe/recipe.hpp"

namespace mortise::loader {

const Json* Values::find(std::string_view name) const {
  if (const Json* of_run = of_run_.if_contains(name)) return of_run;
  const Json* value = findField(manifest::isArgument(name) ? arguments_ : fixed_, name);
  return value && !value->is_null() ? value : nullptr;
}

std::optional<std::string> Values::text(std::string_view pattern, const Encoder& encode) const {
  bool complete = true;
  std::string filled = expand(pattern, [&](std::string_view name) -> std::string {
    if (name == "$") return "$";
    const Json* value = find(name);
    complete &= value != nullptr;
    if (!value) return "";
    return encode && manifest::isArgument(name) ? encode(name, toText(*value)) : toText(*value);
  });
  if (!complete) return std::nullopt;
  return filled;
}

std::optional<Json> Values::json(const Json& pattern) const {
  if (const JsonArray* items = pattern.if_array()) {
    JsonArray filled;
    for (const Json& item : *items) {
      if (auto value = json(item)) filled.push_back(std::move(*value));
    }
    return Json(std::move(filled));
  }
  if (const JsonObject* members = pattern.if_object()) {
    JsonObject filled;
    for (const auto& member : *members) {
      if (auto value = json(member.value())) filled[member.key()] = std::move(*value);
    }
    return Json(std::move(filled));
  }
  if (!pattern.is_string()) return pattern;

  const std::string_view written = pattern.get_string();
  const auto names = manifest::placeholdersIn(written);
  if (names.size() == 1 && written == "${" + names.front() + '}') {
    const Json* value = find(names.front());
    if (value) return *value;
  }
  const auto filled = text(written);
  if (!filled) return std::nullopt;
  return Json(*filled);
}

}  // namespace mortise::loader
