// The operators that look at the properties of a type.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "types/evaluate/unions.hpp"
#include "types/signature/syntax.hpp"

namespace mortise::types {

/// Builds an object type, one key at a time.
class ObjectBuilder {
 public:
  ObjectBuilder(LazyTypes& lazy, Unions& unions);

  /// A property that is there already stays as it is.
  void add(const std::string& name, const Type& type, bool required);

  /// One member of a type of keys. A literal is a property, and any other an index signature.
  void add(const Type& key, const Type& type, bool required);

  /// Takes the index signature of `from`, unless it has one.
  void inheritIndex(const ObjectRules& from);

  Type build() && { return std::move(object_); }

 private:
  LazyTypes& lazy_;
  Unions& unions_;
  Type object_{.kinds = {Kind::object}};
  std::set<std::string> names_;
};

class Objects {
 public:
  Objects(LazyTypes& lazy, Unions& unions) : lazy_(lazy), unions_(unions) {}

  /// One object with the constraints of `type`. Of a union, it has the properties that all members
  /// have. `what` names the operator, for the error if `type` has no properties.
  const Type& common(const Type& type, std::string_view what);

  /// `keyof type`
  Type keysOf(const Type& type);

  /// `type[keys]`. The same question gets the same object, by which a generic type that uses
  /// itself is seen to have come round.
  const Type& index(const Type& type, const Type& keys);

  /// A copy of an object, with the properties that `keep` accepts.
  Type reshape(const Type& object, Optionality optionality,
               const std::function<bool(const std::string&)>& keep);

  /// The properties that `keys` names, or an error if `object` lacks one.
  Type pick(const Type& object, const Type& keys);

 private:
  Type commonOf(const Types& members);
  const Type& valueAt(const Type& head, const Type& key);
  [[noreturn]] void refuseKey(const Type& object, const std::string& name) const;

  LazyTypes& lazy_;
  Unions& unions_;
  std::map<const Type*, const Type*> common_;
  std::map<std::pair<const Type*, std::string>, const Type*> indexed_;
};

/// The type of the item at `position`, which is `never` past the end of a tuple.
const Type& itemAt(const ArrayRules& rules, std::size_t position);

/// Whether an object has an index signature.
bool hasIndex(const ObjectRules& rules);

}  // namespace mortise::types
