#include <algorithm>

#include "types/validate/checker.hpp"
#include "types/validate/parts.hpp"
#include "types/validate/validate.hpp"
#include "types/values.hpp"

namespace mortise::types {
namespace {

/// Whether a default that fits its own property might still break another rule of `type`.
bool hasInteractingRules(const Type& type) {
  const ObjectRules& object = type.object;
  const ArrayRules& array = type.array;
  const bool has_parts =
      !object.properties.empty() || object.others || !array.prefix.empty() || array.items;
  const int sources = int{has_parts} + int{type.ref != nullptr} + int{!type.any_of.empty()};
  return sources > 1 || !type.all_of.empty() || !type.one_of.empty() || type.negated ||
         type.condition || type.choices || object.max_properties || object.names ||
         object.unevaluated || !object.patterns.empty() || !object.dependent.empty() ||
         array.unique || array.contains || array.unevaluated;
}

class DefaultFiller {
 public:
  void fill(const Type& type, Json& value) {
    if (!value.is_structured() && !value.is_double()) return;
    const Effort::Level level(checker_.effort());
    if (value.is_double() && !allowsKind(type.kinds, Kind::number)) {
      if (const auto integer = exactInteger(value)) value = *integer;
    } else if (adding_ && value.is_structured() && hasInteractingRules(type)) {
      fillIfHarmless(type, value);
    } else {
      fillInside(type, value);
    }
  }

 private:
  /// Fills a copy, and keeps it only if it still fits. Otherwise it adds no defaults to `value`.
  void fillIfHarmless(const Type& type, Json& value) {
    checker_.effort().spendOnCopy(weightOf(value));
    Json filled = value;
    fillInside(type, filled);
    if (checker_.fits(type, filled)) {
      value = std::move(filled);
      return;
    }
    adding_ = false;
    fillInside(type, value);
    adding_ = true;
  }

  void fillInside(const Type& type, Json& value) {
    // Choose the branches first, before any default changes the value.
    const Type* any = firstFitting(type.any_of, value);
    const Type* one = firstFitting(type.one_of, value);
    const Type* consequence = checker_.consequence(type, value);

    forEachTypedPart(type, value, checker_,
                     [&](const Type& inner, Json& part, auto /*step*/) { fill(inner, part); });
    if (adding_ && value.is_object()) {
      for (const Property& property : type.object.properties) add(property, value.get_object());
    }
    for (const Type* next : {type.ref, any, one, consequence}) {
      if (next) fill(*next, value);
    }
    for (const Type* part : type.all_of) fill(*part, value);
  }

  const Type* firstFitting(const Branches& branches, const Json& value) {
    const auto found = std::ranges::find_if(
        branches, [&](const Type* branch) { return checker_.fits(*branch, value); });
    return found == branches.end() ? nullptr : *found;
  }

  void add(const Property& property, JsonObject& object) {
    const Json* given = defaultOf(*property.type);
    if (!given || object.contains(property.name) || std::ranges::count(open_, given) > 0) return;
    if (!checker_.fits(*property.type, *given)) return;

    checker_.effort().spendOnCopy(weightOf(*given));
    Json value = *given;
    const bool has_inside = value.is_structured();
    if (has_inside) open_.push_back(given);
    fill(*property.type, value);
    if (has_inside) open_.pop_back();
    object.emplace(property.name, std::move(value));
  }

  Checker checker_;
  bool adding_ = true;             // if false, only 2.0 is turned into 2
  std::vector<const Json*> open_;  // defaults being filled, which must not go inside themselves
};

}  // namespace

void fillDefaults(const Type& type, Json& value) {
  try {
    DefaultFiller().fill(type, value);
  } catch (const TooMuchEffortError&) {
    return;  // every step leaves a value that fits, so the rest is merely not filled in
  }
}

}  // namespace mortise::types
