#include "types/evaluate/intersection.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "types/constraints.hpp"
#include "types/values.hpp"

namespace mortise::types {

const Type& Intersections::of(const Type& left, const Type& right) {
  const Type*& known = known_[{&left, &right}];
  if (known != nullptr) return *known;
  known = &lazy_.defer([this, &left, &right](Type& into) {
    Types both;
    for (const Type* one : unions_.members(left)) {
      for (const Type* other : unions_.members(right)) {
        lazy_.spend(1);
        if (const Type* meeting = ofMembers(*one, *other)) both.push_back(meeting);
      }
    }
    into = unions_.of(both);
    if (left.name.empty() && right.name.empty()) {
      into.description = right.description.empty() ? left.description : right.description;
    }
  });
  return *known;
}

/// Null if no value fits both.
const Type* Intersections::ofMembers(const Type& left, const Type& right) {
  const Type& left_head = lazy_.head(left);
  const Type& right_head = lazy_.head(right);
  if (left_head.never || right_head.never) {
    if (isAnything(left_head) || (left_head.never && right_head.never)) return &right;
    return isAnything(right_head) ? &left : nullptr;
  }
  if (&left == &right) return &left;
  const bool left_is_object = isOnly(left_head, Kind::object);
  const bool right_is_object = isOnly(right_head, Kind::object);
  if (left_is_object && right_is_object) return ofObjects(left, right);
  if (isOnly(left_head, Kind::array) && isOnly(right_head, Kind::array)) {
    Type both = ofArrays(left_head.array, right_head.array);
    copyConstraints(left, both);
    copyConstraints(right, both);
    return &lazy_.add(std::move(both));
  }
  if (isAnything(left_head) || isAnything(right_head) || left_is_object == right_is_object) {
    return ofScalars(left, right);
  }
  // `string & {}` and `string & { brand: "Id" }` are a string to JSON.
  const Type& other = left_is_object ? right : left;
  return isOnly(lazy_.head(other), Kind::null) ? nullptr : &other;
}

/// The narrower of the two, with the constraints of the wider.
const Type* Intersections::ofScalars(const Type& left, const Type& right) {
  const auto is_within = [&](const Type& narrow, const Type& wide) {
    const Type& inner = lazy_.head(narrow);
    const Type& outer = lazy_.head(wide);
    if (outer.choices) return inner.choices == outer.choices;
    return isAnything(outer) ||
           (!isAnything(inner) && allowsKind(outer.kinds, inner.kinds.front()));
  };
  const bool left_is_narrower = is_within(left, right);
  if (!left_is_narrower && !is_within(right, left)) return nullptr;
  Type both{.ref = left_is_narrower ? &left : &right};
  copyConstraints(left_is_narrower ? right : left, both);
  return constraintsOf(both).empty() ? both.ref : &lazy_.add(std::move(both));
}

const Type* Intersections::ofObjects(const Type& left, const Type& right) {
  const Type& left_head = lazy_.head(left);
  const Type& right_head = lazy_.head(right);
  ObjectBuilder builder(lazy_, unions_);
  for (const auto& [own, other] : {std::pair(&left_head, &right_head), {&right_head, &left_head}}) {
    lazy_.spend(own->object.properties.size() * other->object.properties.size() / 16);
    for (const auto& [name, type] : own->object.properties) {
      const Property* same = findProperty(*other, name);
      if (same != nullptr && own == &right_head && own != other) continue;
      const bool required = isRequired(*own, name) || isRequired(*other, name);
      if (same != nullptr && required && excludeEachOther(*type, *same->type)) return nullptr;
      builder.add(name, lazy_.alias(same != nullptr ? of(*type, *same->type) : *type), required);
    }
  }

  // `object` says nothing of the properties, so the other side decides.
  ObjectRules index =
      hasIndex(right_head.object) || left_head.object.others == nullptr
          ? ObjectRules{.others = right_head.object.others, .names = right_head.object.names}
          : ObjectRules{.others = left_head.object.others, .names = left_head.object.names};
  if (hasIndex(left_head.object) && hasIndex(right_head.object)) {
    index.others = &of(*left_head.object.others, *right_head.object.others);
  }
  builder.inheritIndex(index);
  Type both = std::move(builder).build();
  copyConstraints(left, both);
  copyConstraints(right, both);
  return &lazy_.add(std::move(both));
}

/// Whether two properties are different literals, as those of two members of a tagged union are.
bool Intersections::excludeEachOther(const Type& left, const Type& right) {
  if (lazy_.isBeingFilled(left) || lazy_.isBeingFilled(right)) return false;
  const Json* one = literalIn(lazy_.force(left));
  const Json* other = literalIn(lazy_.force(right));
  return one != nullptr && other != nullptr && !sameJson(*one, *other);
}

Type Intersections::ofArrays(const ArrayRules& left, const ArrayRules& right) {
  Type both{.kinds = {Kind::array}};
  for (std::size_t i = 0; i < std::max(left.prefix.size(), right.prefix.size()); ++i) {
    both.array.prefix.push_back(&lazy_.alias(of(itemAt(left, i), itemAt(right, i))));
  }
  both.array.items = &lazy_.alias(of(*left.items, *right.items));
  return both;
}

void Intersections::copyConstraints(const Type& from, Type& into) {
  for (const Type* step = &from; step != nullptr; step = step->ref) {
    if (!addConstraints(into, *step)) {
      lazy_.fail("both sides of & have a @pattern, a @format or a @multipleOf; keep one");
    }
  }
}

}  // namespace mortise::types
