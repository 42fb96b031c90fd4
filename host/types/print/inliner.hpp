// Which named types a rendering writes in place, and which it declares and refers to.
#pragma once

#include <deque>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "types/type.hpp"

namespace mortise::types {

/// The types that `type` points at, but for its `ref`.
std::vector<const Type*> partsOf(const Type& type);

/// Named types are written in place, unless they are recursive or that would make the text too
/// long or too deep. So a rendering is never much larger than what it was read from.
class Inliner {
 public:
  /// Call this before rendering `roots`, of which any may be null. Names given so far are kept.
  void plan(std::initializer_list<const Type*> roots);

  /// `type` merged with the named type that it uses. If that cannot or must not be done, its `ref`
  /// is still set.
  Type expand(const Type& type) const { return merge(type, false); }

  /// The same, even if the named type is declared as well.
  Type expandRoot(const Type& type) const { return merge(type, true); }

  /// A unique ASCII identifier for the target of a `ref`, which then has to be declared.
  const std::string& refer(const Type& target);

  /// The next type that was referred to and is still to be declared, or null.
  const Type* nextToDeclare();

 private:
  bool measure(const Type& type, std::size_t depth);
  Type merge(const Type& type, bool always) const;

  std::set<const Type*> open_;  ///< the named types that `measure` is inside
  std::set<const Type*> recursive_;
  std::size_t inlined_bytes_ = 0;
  bool declare_all_ = false;

  std::map<const Type*, std::string> names_;
  std::set<std::string> taken_;
  std::deque<const Type*> undeclared_;
};

}  // namespace mortise::types
