// Putting unions together, and taking them apart. Most operators work on each member in turn.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include <mortise/text.hpp>

#include "types/evaluate/lazy_types.hpp"

namespace mortise::types {

using Types = std::vector<const Type*>;

/// The type that only these values fit.
Type literalsType(JsonArray choices);

/// Whether every value fits `head`, as for `any` and `unknown`.
bool isAnything(const Type& head);

/// The value of `head`, if it is one literal.
const Json* literalIn(const Type& head);

/// The union of `branches`, which become its parts. Plain literals are merged into one list of
/// choices, in the place of the first.
Type unite(const Types& branches, LazyTypes& lazy,
           const std::function<bool(const Type&)>& is_tagged);

class Unions {
 public:
  explicit Unions(LazyTypes& lazy) : lazy_(lazy) {}

  /// The types that `type` is the union of: none for `never`, one for each literal, and one for
  /// `undefined`. Each keeps the constraints of the unions that it stood in.
  const Types& members(const Type& type);

  /// The union of types that may have other places too.
  Type of(const Types& members);

  /// The union of what `change` makes of each member. Null leaves the member out.
  Type map(const Type& type, const std::function<const Type*(const Type&)>& change);

 private:
  Types split(const Type& head);

  LazyTypes& lazy_;
  std::map<const Type*, Types> members_;
};

}  // namespace mortise::types
