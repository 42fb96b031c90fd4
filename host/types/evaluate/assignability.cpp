#include "types/evaluate/assignability.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "types/pattern.hpp"
#include "types/values.hpp"

namespace mortise::types {
namespace {

/// Strings differ by the pattern of a template literal, or by the format of a Date.
bool holdsForStrings(const Type& source, const StringRules& target) {
  if (!target.format.empty() && source.string.format != target.format) return false;
  if (!target.pattern) return true;
  if (const Json* literal = literalIn(source)) return target.pattern->matches(toText(*literal));
  return source.string.pattern && source.string.pattern->source() == target.pattern->source();
}

}  // namespace

bool Assignability::holds(const Type& source, const Type& target) {
  if (const auto found = inferred_.find(lazy_.force(target).ref); found != inferred_.end()) {
    found->second.push_back(&source);
    return true;
  }
  const std::pair pair(&lazy_.head(source), &lazy_.head(target));
  if (assumed_.size() == max_type_nesting) {
    lazy_.fail("types are compared to a depth of {}, and these go deeper", max_type_nesting);
  }
  if (isAnything(*pair.second) || !assumed_.insert(pair).second) return true;
  const bool verdict = std::ranges::all_of(unions_.members(source), [&](const Type* one) {
    return std::ranges::any_of(unions_.members(target), [&](const Type* other) {
      return holdsForMembers(lazy_.head(*one), lazy_.head(*other));
    });
  });
  assumed_.erase(pair);
  return verdict;
}

bool Assignability::holdsForMembers(const Type& source, const Type& target) {
  lazy_.spend(1);
  if (&source == &target || isAnything(target)) return true;
  if (source.never || target.never) return source.never && target.never;  // both are `undefined`
  if (isAnything(source)) return false;
  if (target.choices) return source.choices == target.choices;

  const Kind kind = source.kinds.front();
  const ObjectRules& wanted = target.object;
  if (isOnly(target, Kind::object) && wanted.properties.empty() && !hasIndex(wanted)) {
    // `{}` takes all but null, and `object` takes arrays too.
    return wanted.others != nullptr ? kind != Kind::null
                                    : kind == Kind::object || kind == Kind::array;
  }
  if (!allowsKind(target.kinds, kind)) return false;
  if (kind == Kind::object) return holdsForObjects(source, target);
  if (kind == Kind::array) return holdsForArrays(source.array, target.array);
  return holdsForStrings(source, target.string);
}

bool Assignability::holdsForObjects(const Type& source, const Type& target) {
  lazy_.spend(source.object.properties.size() * target.object.properties.size() / 16);
  bool shares_a_property = false;
  for (const auto& [name, wanted] : target.object.properties) {
    if (isRequired(target, name) && !isRequired(source, name)) return false;
    const Property* given = findProperty(source, name);
    if (given == nullptr) continue;
    shares_a_property = true;
    const Type& value = isRequired(target, name) ? *given->type : lazy_.alias(*given->type, false);
    if (!holds(value, *wanted)) return false;
  }
  // TypeScript refuses an object that has nothing in common with one whose properties are optional.
  if (!hasIndex(target.object)) return shares_a_property || source.object.properties.empty();

  const Type& others = *target.object.others;
  return (!hasIndex(source.object) || holds(*source.object.others, others)) &&
         std::ranges::all_of(source.object.properties,
                             [&](const Property& given) { return holds(*given.type, others); });
}

bool Assignability::holdsForArrays(const ArrayRules& source, const ArrayRules& target) {
  if (!target.prefix.empty() && source.min_items < target.min_items) return false;
  for (std::size_t i = 0; i <= std::max(source.prefix.size(), target.prefix.size()); ++i) {
    if (!holds(itemAt(source, i), itemAt(target, i))) return false;
  }
  return true;
}

}  // namespace mortise::types
