#include "types/signature/scope.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

namespace mortise::types {
namespace {

constexpr std::size_t max_inherited_properties = 100'000;

constexpr auto builtin_types =
    std::to_array<std::string_view>({"string", "number", "integer", "boolean", "null", "any",
                                     "unknown", "object", "Array", "Record"});
constexpr auto other_reserved_names =
    std::to_array<std::string_view>({"void", "undefined", "never", "true", "false", "Promise",
                                     "ReadonlyArray", "readonly", "keyof", "typeof"});

/// Types of TypeScript and of other languages that JSON lacks or spells otherwise.
constexpr auto replacements = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Date", "string, with @format date-time or @format date"},
    {"URL", "string, with @format uri"},
    {"RegExp", "string"},
    {"Uint8Array", "string, and say how the bytes are encoded"},
    {"Buffer", "string, and say how the bytes are encoded"},
    {"Map", "Record<string, T>"},
    {"dict", "Record<string, T>"},
    {"Set", "T[], with @uniqueItems"},
    {"list", "T[]"},
    {"array", "T[]"},
    {"bigint", "integer, which keeps 64 bits"},
    {"long", "integer, which keeps 64 bits"},
    {"float", "number"},
    {"double", "number"},
    {"symbol", "string"},
    {"Partial", "the properties out, each with ?"},
    {"Required", "the properties out"},
    {"Readonly", "the type itself"},
    {"Pick", "the properties out"},
    {"Omit", "the properties out"},
});

void refuseUnsupportedType(const Token& name) {
  for (const auto& [foreign, ours] : replacements) {
    if (name.text == foreign) failAt(name.offset, "{} is not supported; write {}", foreign, ours);
  }
}

}  // namespace

void refuseGeneric(const Token& name) {
  refuseUnsupportedType(name);
  const auto nearest = nearestNames(name.text, {"Array", "Record", "Promise"}, 1);
  failAt(name.offset, "generics are not supported; {}",
         nearest.empty() ? "write the type out for each use"
                         : fmt::format("did you mean {}?", nearest.front()));
}

bool isReservedName(std::string_view name) {
  return std::ranges::count(builtin_types, name) + std::ranges::count(other_reserved_names, name) >
         0;
}

void Scope::declare(const Token& name, Type& type) {
  if (isReservedName(name.text)) {
    failAt(name.offset, "{} is built in; remove this declaration or rename it", name.text);
  }
  if (known_.contains(name.text) || !declared_.emplace(name.text, Named{&name, &type}).second) {
    failAt(name.offset, "the type {} is already declared; remove or rename one", name.text);
  }
  type.name = name.text;
}

Type& Scope::use(const Token& name) {
  return *uses_.emplace_back(Named{&name, &arena_.add()}).type;
}

void Scope::extend(Type& interface, const Token& base) {
  Derived& derived = derived_[&interface];
  derived.type = &interface;
  derived.bases.push_back({&base, &use(base)});
}

void Scope::link() {
  for (const auto& [name, type] : uses_) type->ref = &find(*name);
  for (const auto& [text, named] : declared_) aliasDepth(*named.type, 0, *named.name);
  for (const auto& [text, named] : declared_) {
    const auto derived = derived_.find(named.type);
    if (derived != derived_.end()) inherit(derived->second, 0);
  }
}

NamedTypes Scope::declared() const {
  NamedTypes types;
  for (const auto& [name, named] : declared_) types.emplace(name, arena_.share(*named.type));
  return types;
}

const Type& Scope::find(const Token& name) {
  if (const auto own = declared_.find(name.text); own != declared_.end()) return *own->second.type;
  if (const auto known = known_.find(name.text); known != known_.end()) {
    return *arena_.borrow(known->second);
  }
  refuseUnsupportedType(name);
  std::vector<std::string> names(builtin_types.begin(), builtin_types.end());
  for (const auto& [other, named] : declared_) names.emplace_back(other);
  for (const auto& [other, type] : known_) names.push_back(other);
  failAt(name.offset, "unknown type {}{}", shorten(name.text, 80), suggestion(name.text, names));
}

/// The length of the longest chain of aliases and unions from `type`. It refuses a cycle, which
/// would describe no value, and a chain that is too long.
std::size_t Scope::aliasDepth(const Type& type, std::size_t depth, const Token& origin) {
  const auto [entry, is_new] = alias_depths_.emplace(&type, 0);
  if (!is_new && entry->second == 0) {
    failAt(declared_.at(type.name).name->offset,
           "the type {} stands for itself; a type may use itself only inside an array or an object",
           type.name);
  }
  if (depth + entry->second > max_type_nesting) {
    failAt(origin.offset, "the type {} goes through more than {} aliases and unions", origin.text,
           max_type_nesting);
  }
  if (!is_new) return entry->second;

  std::size_t longest = type.ref == nullptr ? 0 : aliasDepth(*type.ref, depth + 1, origin);
  for (const Type* branch : type.any_of) {
    longest = std::max(longest, aliasDepth(*branch, depth + 1, origin));
  }
  entry->second = longest + 1;
  return entry->second;
}

void Scope::inherit(Derived& derived, std::size_t depth) {
  for (const auto& [name, use] : derived.bases) {
    const Type& base = resolved(*use);
    if (!isOnly(base, Kind::object)) {
      failAt(name->offset, "{} is not an object type, so it cannot be extended", name->text);
    }
    if (depth == max_type_nesting) {
      failAt(name->offset, "{} extends itself, or is more than {} interfaces deep", name->text,
             max_type_nesting);
    }
    if (const auto parent = derived_.find(&base); parent != derived_.end()) {
      inherit(parent->second, depth + 1);
    }
  }
  // Each base's properties go in front, so the last base goes first.
  for (; !derived.bases.empty(); derived.bases.pop_back()) {
    copyMembers(resolved(*derived.bases.back().type), *derived.type, *derived.bases.back().name);
  }
}

void Scope::copyMembers(const Type& from, Type& into, const Token& base) {
  ObjectRules& rules = into.object;
  inherited_ += from.object.properties.size() + rules.properties.size();
  if (inherited_ > max_inherited_properties) {
    failAt(base.offset, "the interfaces that extend others have more than {} properties in all",
           max_inherited_properties);
  }
  std::set<std::string> own;
  for (const Property& property : rules.properties) own.insert(property.name);

  std::vector<Property> properties = from.object.properties;
  std::vector<std::string> required = from.object.required;
  std::erase_if(properties, [&](const Property& property) { return own.contains(property.name); });
  std::erase_if(required, [&](const std::string& name) { return own.contains(name); });
  rules.properties.insert(rules.properties.begin(), properties.begin(), properties.end());
  rules.required.insert(rules.required.begin(), required.begin(), required.end());
  if (isNever(rules.others)) rules.others = from.object.others;
}

}  // namespace mortise::types
