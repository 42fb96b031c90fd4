// The types that need no declaration: `string`, `Date`, `Array`, `Partial` and the like.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "types/evaluate/intersection.hpp"

namespace mortise::types {

/// All that works out the types of one text.
struct Operators {
  explicit Operators(Arena& arena) : lazy(arena) {}

  LazyTypes lazy;
  Unions unions{lazy};
  Objects objects{lazy, unions};
  Intersections intersections{lazy, unions};
};

struct Builtin {
  std::string_view name;
  std::string_view example;  ///< its arguments, for a message; empty if it takes none
  Type (*make)(const Types& arguments, Operators& operators);

  std::size_t arity() const;
};

std::span<const Builtin> builtins();

/// `a${T}b`: literals if all of `parts` are, and otherwise a string with a pattern.
Type templateType(const Types& parts, Operators& operators);

}  // namespace mortise::types
