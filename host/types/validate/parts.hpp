#pragma once

#include <string_view>

#include "types/validate/checker.hpp"

namespace mortise::types {

/// Calls `visit(type, part, step)` for each item or member of `value`, with each type that the
/// array or object rules of `type` itself give it. `visit` may change the part.
template <typename Visit>
void forEachTypedPart(const Type& type, Json& value, Checker& checker, const Visit& visit) {
  if (JsonArray* items = value.if_array()) {
    const ArrayRules& rules = type.array;
    for (std::size_t i = 0; i < items->size() && (rules.items || i < rules.prefix.size()); ++i) {
      visit(i < rules.prefix.size() ? *rules.prefix[i] : *rules.items, (*items)[i], i);
    }
  }
  if (!value.is_object()) return;

  const ObjectRules& rules = type.object;
  JsonObject& object = value.get_object();
  checker.effort().spend(rules.properties.size() + object.size());
  Positions declared;
  for (const Property& property : rules.properties) {
    auto* member = object.find(property.name);
    if (member == object.end()) continue;
    declared.add(static_cast<std::size_t>(member - object.begin()));
    visit(*property.type, member->value(), std::string_view(property.name));
  }
  for (auto& member : object) {
    const std::string_view name = member.key();
    bool known = declared.contains(static_cast<std::size_t>(&member - object.begin()));
    for (const PatternProperty& patterned : rules.patterns) {
      if (!checker.matches(*patterned.pattern, name)) continue;
      known = true;
      visit(*patterned.type, member.value(), name);
    }
    if (!known && rules.others) visit(*rules.others, member.value(), name);
  }
}

}  // namespace mortise::types
