// What the checker and the engine of graphs both know about `${...}`.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include <mortise/json.hpp>
#include <mortise/text.hpp>

namespace mortise::detail {

inline constexpr std::string_view input_reference = "input";
inline constexpr std::string_view item_reference = "item";
inline constexpr std::string_view dollar_reference = "$";

/// The id in a reference such as "order.total".
inline std::string_view idIn(std::string_view reference) {
  return trim(reference.substr(0, reference.find('.')));
}

/// The reference, if `text` is one and nothing else.
inline std::optional<std::string_view> loneReference(std::string_view text) {
  if (text.rfind("${") != 0 || text.find('}') != text.size() - 1) return std::nullopt;
  return text.substr(2, text.size() - 3);
}

/// Adds every reference in the strings of `value`.
inline void addReferences(const Json& value, std::set<std::string, std::less<>>& references) {
  if (value.is_string()) {
    expand(value.get_string(), [&](std::string_view reference) {
      references.emplace(reference);
      return std::nullopt;
    });
  } else if (value.is_array()) {
    for (const Json& item : value.get_array()) addReferences(item, references);
  } else if (value.is_object()) {
    for (const auto& member : value.get_object()) addReferences(member.value(), references);
  }
}

}  // namespace mortise::detail
