#include "types/print/sketch.hpp"

#include <algorithm>
#include <utility>

#include "types/constraints.hpp"
#include "types/format.hpp"
#include "types/signature/comments.hpp"
#include "types/validate/validate.hpp"

namespace mortise::types {
namespace {

/// Merges one part of an allOf into `into`, if it only adds properties and constraints.
bool absorb(const Type& part, Type& into) {
  const ObjectRules& rules = part.object;
  const auto is_known = [&](const Property& property) {
    return std::ranges::count(into.object.properties, property.name, &Property::name) > 0;
  };
  if (part.never || part.choices || part.ref != nullptr ||
      partsOf(part).size() != rules.properties.size() ||
      std::ranges::any_of(rules.properties, is_known) || !addConstraints(into, part)) {
    return false;
  }
  if (into.kinds.empty()) into.kinds = part.kinds;
  addLine(into.description, part.description);
  std::ranges::copy(rules.properties, std::back_inserter(into.object.properties));
  std::ranges::copy(rules.required, std::back_inserter(into.object.required));
  return true;
}

/// A schema with rules for objects and no `type` is meant for objects.
void inferKinds(Type& type) {
  if (!type.kinds.empty()) return;
  const ObjectRules& object = type.object;
  if (!object.properties.empty() || !object.required.empty() || object.others != nullptr) {
    type.kinds.push_back(Kind::object);
  }
  if (type.array.items != nullptr || !type.array.prefix.empty()) type.kinds.push_back(Kind::array);
}

/// Picks one form to print: the structure of `type`, or else its `ref`, or else its union. The
/// forms that lose move to `rest`.
void chooseForm(Type& type, Type& rest) {
  const bool bare_object = isOnly(type, Kind::object) && type.object.properties.empty();
  const bool has_structure = type.choices || !(type.kinds.empty() || bare_object);
  if (has_structure) rest.ref = std::exchange(type.ref, nullptr);
  if (has_structure || type.ref != nullptr) {
    std::swap(rest.any_of, type.any_of);
  } else if (type.any_of.empty()) {
    std::swap(type.any_of, type.one_of);
  }
}

void moveUnprintable(Type& type, Type& rest) {
  std::swap(rest.one_of, type.one_of);
  std::swap(rest.negated, type.negated);
  std::swap(rest.condition, type.condition);
  std::swap(rest.then, type.then);
  std::swap(rest.otherwise, type.otherwise);
  std::swap(rest.array.contains, type.array.contains);
  std::swap(rest.array.min_contains, type.array.min_contains);
  std::swap(rest.array.max_contains, type.array.max_contains);
  std::swap(rest.object.patterns, type.object.patterns);
  std::swap(rest.object.names, type.object.names);
  std::swap(rest.object.dependent, type.object.dependent);
  if (type.array.items == nullptr) type.array.items = type.array.unevaluated;
  if (type.object.others == nullptr) type.object.others = type.object.unevaluated;
}

/// Drops what the signature parser would refuse: an unknown format, rules for kinds that the type
/// does not allow, and defaults and examples that do not fit.
void dropInapplicable(Type& type) {
  const auto lacks = [&](Kind kind) {
    return !type.kinds.empty() && std::ranges::count(type.kinds, kind) == 0;
  };
  if (!type.string.format.empty() && findFormat(type.string.format) == nullptr) {
    addLine(type.description, fmt::format("Format: {}.", std::exchange(type.string.format, {})));
  }
  if (lacks(Kind::number) && lacks(Kind::integer)) type.number = {};
  if (lacks(Kind::string)) type.string = {};
  if (lacks(Kind::array)) type.array = {};
  if (lacks(Kind::object)) type.object = {};

  if (type.default_value && !fits(type, *type.default_value)) type.default_value.reset();
  for (const Json& example : std::exchange(type.examples, {})) {
    if (fits(type, example)) type.examples.push_back(example);
  }
}

}  // namespace

Sketch sketchOf(const Type& type, const Inliner& inliner) {
  Sketch sketch{.type = inliner.expand(type)};
  for (const Type* part : std::exchange(sketch.type.all_of, {})) {
    if (!absorb(inliner.expand(*part), sketch.type)) sketch.rest.all_of.push_back(part);
  }
  inferKinds(sketch.type);
  dropInapplicable(sketch.type);
  chooseForm(sketch.type, sketch.rest);
  moveUnprintable(sketch.type, sketch.rest);
  sketch.has_rest = sketch.rest.ref != nullptr || !partsOf(sketch.rest).empty();
  return sketch;
}

}  // namespace mortise::types
