#include "types/evaluate/objects.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "types/constraints.hpp"
#include "types/pattern.hpp"
#include "types/values.hpp"

namespace mortise::types {
namespace {

/// The `others` of a closed object. An index signature of `never` is the same to a value.
const Type& noValue() {
  static const Type& never = *new Type{.never = true};
  return never;
}

bool isNumeric(const Type& head) {
  return isOnly(head, Kind::number) || isOnly(head, Kind::integer);
}

}  // namespace

const Type& itemAt(const ArrayRules& rules, std::size_t position) {
  return position < rules.prefix.size() ? *rules.prefix[position] : *rules.items;
}

bool hasIndex(const ObjectRules& rules) {
  return rules.others != nullptr && rules.others != &noValue();
}

ObjectBuilder::ObjectBuilder(LazyTypes& lazy, Unions& unions) : lazy_(lazy), unions_(unions) {
  object_.object.others = &noValue();
}

void ObjectBuilder::add(const std::string& name, const Type& type, bool required) {
  lazy_.spend(1);
  if (!names_.insert(name).second) return;
  object_.object.properties.push_back({name, &type});
  if (required) object_.object.required.push_back(name);
}

void ObjectBuilder::add(const Type& key, const Type& type, bool required) {
  const Type& head = lazy_.head(key);
  if (const Json* name = literalIn(head)) {
    add(toText(*name), type, required);
    return;
  }
  const Type* names = nullptr;
  if (isNumeric(head)) {
    const auto digits = std::make_shared<const Pattern>(R"(^-?[0-9]+(\.[0-9]+)?$)");
    names = &lazy_.add({.kinds = {Kind::string}, .string = {.pattern = digits}});
  } else if (!isOnly(head, Kind::string) && !isAnything(head)) {
    lazy_.fail("the keys of an object must be string, number or literals of those");
  }
  for (const Type* step = &key; step != nullptr && !isNumeric(head); step = step->ref) {
    if (!constraintsOf(*step).empty()) names = &key;
  }

  ObjectRules& rules = object_.object;
  if (hasIndex(rules) && names != nullptr) {
    names = rules.names == nullptr ? nullptr : &lazy_.add(unions_.of({rules.names, names}));
  }
  rules.names = names;
  rules.others = &type;
}

void ObjectBuilder::inheritIndex(const ObjectRules& from) {
  if (hasIndex(object_.object)) return;
  object_.object.others = hasIndex(from) ? &lazy_.alias(*from.others) : from.others;
  object_.object.names = from.names;
}

const Type& Objects::common(const Type& type, std::string_view what) {
  if (const auto known = common_.find(&type); known != common_.end()) return *known->second;
  Types members = unions_.members(type);
  std::erase_if(members, [&](const Type* member) { return lazy_.head(*member).never; });
  const auto is_object = [&](const Type* one) { return isOnly(lazy_.head(*one), Kind::object); };
  if (members.empty() || !std::ranges::all_of(members, is_object)) {
    lazy_.fail("{} needs an object type; if this one may be null, put it in NonNullable<>", what);
  }
  return *(common_[&type] = &lazy_.add(commonOf(members)));
}

Type Objects::commonOf(const Types& members) {
  const Type& first = lazy_.head(*members.front());
  if (members.size() == 1) {
    Type object{.kinds = first.kinds, .object = first.object};
    for (const Type* step = members.front(); step != &first; step = step->ref) {
      addConstraints(object, *step);
    }
    lazy_.spend(first.object.properties.size());
    return object;
  }
  ObjectBuilder builder(lazy_, unions_);
  for (const Property& property : first.object.properties) {
    Types values;
    bool required = true;
    for (const Type* member : members) {
      const Type& head = lazy_.head(*member);
      lazy_.spend(head.object.properties.size());
      if (const Property* same = findProperty(head, property.name)) values.push_back(same->type);
      required &= isRequired(head, property.name);
    }
    if (values.size() < members.size()) continue;
    builder.add(property.name,
                lazy_.defer([this, values](Type& into) { into = unions_.of(values); }), required);
  }
  return std::move(builder).build();
}

Type Objects::keysOf(const Type& type) {
  if (isAnything(lazy_.head(type))) return {.kinds = {Kind::string}};
  const Type& object = common(type, "keyof");
  if (hasIndex(object.object)) return {.kinds = {Kind::string}};
  return literalsType(toJsonArray(propertyNames(object)));
}

const Type& Objects::index(const Type& type, const Type& keys) {
  const Type& key_head = lazy_.head(keys);
  const Json* literal = literalIn(key_head);
  const Type* unkept = nullptr;
  const Type*& result =
      literal != nullptr ? indexed_[{&lazy_.head(type), writeJson(*literal)}] : unkept;
  if (result != nullptr) return *result;

  Types values;
  for (const Type* member : unions_.members(type)) {
    const Type& head = lazy_.head(*member);
    if (head.never) continue;
    for (const Type* key : unions_.members(keys))
      values.push_back(&valueAt(head, lazy_.head(*key)));
  }
  return *(result = values.size() == 1 ? values.front() : &lazy_.add(unions_.of(values)));
}

// Types live in an arena, so none that is given is a temporary.
// NOLINTBEGIN(bugprone-return-const-ref-from-parameter)

const Type& Objects::valueAt(const Type& head, const Type& key) {
  if (isAnything(head)) return head;
  const Json* literal = literalIn(key);
  if (isOnly(head, Kind::array) && isNumeric(key)) {
    if (literal != nullptr) return itemAt(head.array, exactInteger(*literal).value_or(0));
    Types items = head.array.prefix;
    items.push_back(head.array.items);
    return items.size() == 1 ? *items.front() : lazy_.add(unions_.of(items));
  }
  if (!isOnly(head, Kind::object)) {
    lazy_.fail(
        "only an object or an array has parts to name in brackets; an array is T[], and "
        "takes its size from @minItems and @maxItems");
  }
  const std::string name = literal != nullptr ? toText(*literal) : "[key: string]";
  lazy_.spend(head.object.properties.size() / 16);
  if (const Property* property = findProperty(head, name)) {
    return isRequired(head, name) ? *property->type : lazy_.alias(*property->type, true);
  }
  if (!hasIndex(head.object)) refuseKey(head, name);
  return *head.object.others;
}

// NOLINTEND(bugprone-return-const-ref-from-parameter)

Type Objects::reshape(const Type& object, Optionality optionality,
                      const std::function<bool(const std::string&)>& keep) {
  const std::set<std::string_view> required(object.object.required.begin(),
                                            object.object.required.end());
  const bool all_required = optionality == Optionality::removed;
  ObjectBuilder builder(lazy_, unions_);
  for (const auto& [name, type] : object.object.properties) {
    if (!keep(name)) continue;
    builder.add(name, all_required ? lazy_.alias(*type, false) : lazy_.alias(*type),
                all_required || (optionality == Optionality::kept && required.contains(name)));
  }
  builder.inheritIndex(object.object);
  Type copy = std::move(builder).build();
  addConstraints(copy, object);
  return copy;
}

Type Objects::pick(const Type& object, const Type& keys) {
  ObjectBuilder builder(lazy_, unions_);
  for (const Type* key : unions_.members(keys)) {
    const Type& plain_key = lazy_.head(*key);
    const Json* name = literalIn(plain_key);
    const bool required = name != nullptr && (isRequired(object, toText(*name)) ||
                                              findProperty(object, toText(*name)) == nullptr);
    builder.add(*key, lazy_.alias(valueAt(object, plain_key)), required);
  }
  return std::move(builder).build();
}

void Objects::refuseKey(const Type& object, const std::string& name) const {
  lazy_.fail("{} has no property {}{}", object.name.empty() ? "the type" : object.name,
             shorten(name, 80), suggestion(name, propertyNames(object)));
}

}  // namespace mortise::types
