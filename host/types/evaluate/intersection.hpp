// `A & B`, worked out into a type with no intersection in it. Our objects are closed, so a value
// could never fit two of them side by side.
#pragma once

#include <map>
#include <utility>

#include "types/evaluate/objects.hpp"

namespace mortise::types {

class Intersections {
 public:
  Intersections(LazyTypes& lazy, Unions& unions) : lazy_(lazy), unions_(unions) {}

  /// The same two types give the same object, so that types which use themselves come to an end.
  const Type& of(const Type& left, const Type& right);

 private:
  const Type* ofMembers(const Type& left, const Type& right);
  const Type* ofScalars(const Type& left, const Type& right);
  const Type* ofObjects(const Type& left, const Type& right);
  Type ofArrays(const ArrayRules& left, const ArrayRules& right);
  bool excludeEachOther(const Type& left, const Type& right);
  void copyConstraints(const Type& from, Type& into);

  LazyTypes& lazy_;
  Unions& unions_;
  std::map<std::pair<const Type*, const Type*>, const Type*> known_;
};

}  // namespace mortise::types
