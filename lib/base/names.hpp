#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace mortise {

/// The names of an enum's values, which must count up from 0, in their order.
template <typename Enum, std::size_t Count>
struct EnumNames {
  std::array<std::string_view, Count> names;

  constexpr std::string_view of(Enum value) const {
    return names.at(static_cast<std::size_t>(value));
  }

  constexpr std::optional<Enum> find(std::string_view name) const {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) return std::nullopt;
    return static_cast<Enum>(found - names.begin());
  }
};

template <typename Enum, typename... Names>
constexpr EnumNames<Enum, sizeof...(Names)> enumNames(const Names&... names) {
  return {{names...}};
}

/// An enum whose names are stored or shown. A function `namesOf` beside it gives its EnumNames.
template <typename Enum>
concept Named = requires(Enum value) { namesOf(value); };

template <Named Enum>
constexpr std::string_view nameOf(Enum value) {
  return namesOf(value).of(value);
}

template <Named Enum>
constexpr std::optional<Enum> enumNamed(std::string_view name) {
  return namesOf(Enum()).find(name);
}

}  // namespace mortise
