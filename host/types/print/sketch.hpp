// Imported schemas can say more than signatures. A Sketch splits a type into the part that a
// signature can print, and the rest.
#pragma once

#include "types/print/inliner.hpp"

namespace mortise::types {

struct Sketch {
  /// One of: `never`, `choices`, a `ref`, an `any_of`, or `kinds` with properties and items. It has
  /// only the constraints, default and examples that a signature would be allowed.
  Type type;

  /// What else a value must fit, if `has_rest`.
  Type rest;
  bool has_rest = false;
};

Sketch sketchOf(const Type& type, const Inliner& inliner);

}  // namespace mortise::types
