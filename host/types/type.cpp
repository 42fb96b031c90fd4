#include "types/type.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/names.hpp"
#include "types/pattern.hpp"

namespace mortise::types {
namespace {

constexpr auto kind_names =
    enumNames<Kind>("null", "boolean", "integer", "number", "string", "array", "object");

/// Copies `root` and the types that describe the same value, and lets `change` alter each copy.
const Type& rewrite(Arena& arena, const TypePtr& root, const std::function<void(Type&)>& change) {
  std::map<const Type*, Type*> copies;
  std::vector<Type*> waiting;
  const auto redirect = [&](const Type*& edge) {
    if (edge == nullptr) return;
    Type*& copy = copies[edge];
    if (copy == nullptr) copy = waiting.emplace_back(&arena.add(*edge));
    edge = copy;
  };

  const Type* result = arena.borrow(root);
  redirect(result);
  while (!waiting.empty()) {
    Type& copy = *waiting.back();
    waiting.pop_back();
    change(copy);
    for (const Type** edge : {&copy.ref, &copy.then, &copy.otherwise}) redirect(*edge);
    for (auto* branches : {&copy.any_of, &copy.one_of, &copy.all_of}) {
      std::ranges::for_each(*branches, redirect);
    }
    for (Property& dependent : copy.object.dependent) redirect(dependent.type);
  }
  return *result;
}

std::shared_ptr<const Pattern> patternForOnly(std::vector<std::string> names) {
  for (std::string& name : names) name = escapeForPattern(name);
  return std::make_shared<const Pattern>(fmt::format("^({})$", join(names, "|")));
}

}  // namespace

std::string_view nameOf(Kind kind) {
  return kind_names.of(kind);
}

bool isOnly(const Type& type, Kind kind) {
  return type.kinds.size() == 1 && type.kinds.front() == kind;
}

bool isNever(const Type* type) {
  return type != nullptr && type->never;
}

const Type& resolved(const Type& type) {
  const Type* step = &type;
  while (step->ref != nullptr && step->object.properties.empty() && step->array.items == nullptr) {
    step = step->ref;
  }
  return *step;
}

bool includesUndefined(const Type& type) {
  const Type* step = &type;
  while (!step->undefined && step->ref != nullptr) step = step->ref;
  return step->undefined.value_or(false);
}

const Json* defaultOf(const Type& type) {
  for (const Type* step = &type; step != nullptr; step = step->ref) {
    if (step->default_value) return &*step->default_value;
  }
  return nullptr;
}

const Property* findProperty(const Type& type, std::string_view name) {
  for (const Type* step = &type; step != nullptr; step = step->ref) {
    const auto found = std::ranges::find(step->object.properties, name, &Property::name);
    if (found != step->object.properties.end()) return &*found;
  }
  return nullptr;
}

std::vector<std::string> propertyNames(const Type& type) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const Type* step = &type; step != nullptr; step = step->ref) {
    for (const Property& property : step->object.properties) {
      if (seen.insert(property.name).second) names.push_back(property.name);
    }
  }
  return names;
}

bool isRequired(const Type& type, std::string_view name) {
  for (const Type* step = &type; step != nullptr; step = step->ref) {
    const auto& required = step->object.required;
    if (std::ranges::find(required, name) != required.end()) return true;
  }
  return false;
}

TypePtr withoutProperties(const TypePtr& type, const std::vector<std::string>& names) {
  if (names.empty()) return type;
  const auto hidden = [&](const std::string& name) {
    return std::ranges::find(names, name) != names.end();
  };
  const auto arena = std::make_shared<Arena>();
  const Type& narrowed = rewrite(*arena, type, [&](Type& copy) {
    std::erase_if(copy.object.properties, [&](const Property& one) { return hidden(one.name); });
    std::erase_if(copy.object.required, hidden);
    copy.default_value.reset();  // these may show the hidden properties
    copy.examples.clear();
  });

  const ObjectRules& rules = resolved(narrowed).object;
  if (isNever(rules.others) && rules.patterns.empty()) return arena->share(narrowed);

  // The object allows other properties, so the hidden names must be forbidden explicitly.
  Type& guarded = arena->add(narrowed);
  guarded.object.patterns.push_back({patternForOnly(names), &arena->add({.never = true})});
  return arena->share(guarded);
}

TypePtr opened(const TypePtr& type) {
  const auto arena = std::make_shared<Arena>();
  return arena->share(rewrite(*arena, type, [](Type& copy) {
    if (isNever(copy.object.others)) copy.object.others = nullptr;
    if (isNever(copy.object.unevaluated)) copy.object.unevaluated = nullptr;
  }));
}

}  // namespace mortise::types
