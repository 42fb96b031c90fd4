// `A extends B`, as conditional types, `Exclude` and `Extract` ask it.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "types/evaluate/objects.hpp"

namespace mortise::types {

/// One question. As in TypeScript, an object may have more properties than its target.
class Assignability {
 public:
  /// For each type that stands for an `infer`, the types that were found in its place.
  using Inferred = std::map<const Type*, Types>;

  Assignability(LazyTypes& lazy, Unions& unions, Inferred inferred = {})
      : lazy_(lazy), unions_(unions), inferred_(std::move(inferred)) {}

  bool holds(const Type& source, const Type& target);
  const Inferred& inferred() const { return inferred_; }

 private:
  bool holdsForMembers(const Type& source, const Type& target);
  bool holdsForObjects(const Type& source, const Type& target);
  bool holdsForArrays(const ArrayRules& source, const ArrayRules& target);

  LazyTypes& lazy_;
  Unions& unions_;
  Inferred inferred_;
  std::set<std::pair<const Type*, const Type*>> assumed_;  ///< the pairs that are being compared
};

}  // namespace mortise::types
