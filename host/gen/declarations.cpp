#include "gen/declarations.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "gen/spelling.hpp"
#include "types/print/print.hpp"

namespace mortise::gen {
namespace {

using types::isNever;
using types::isOnly;
using types::Kind;
using types::Type;

/// Counted through named types too, so it is more than any one signature may nest.
constexpr std::size_t max_nesting = 500;

constexpr std::string_view any_json = "mortise::Json";

bool isStruct(const Type& type) {
  return isOnly(type, Kind::object) && isNever(type.object.others);
}

bool isEnum(const Type& type) {
  return isOnly(type, Kind::string) && type.choices;
}

std::vector<std::string> stringChoices(const Type& type) {
  std::vector<std::string> literals;
  for (const Json& choice : *type.choices) {
    if (choice.is_string()) literals.emplace_back(choice.get_string());
  }
  return literals;
}

void addOnce(std::vector<std::string>& list, std::string item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(std::move(item));
}

/// The types that `type` is made of, by the edges that a signature can have.
std::vector<const Type*> partsOf(const Type& type) {
  std::vector<const Type*> parts = {type.ref, type.array.items, type.object.others};
  parts.insert(parts.end(), type.any_of.begin(), type.any_of.end());
  parts.insert(parts.end(), type.array.prefix.begin(), type.array.prefix.end());
  for (const types::Property& property : type.object.properties) parts.push_back(property.type);
  std::erase(parts, nullptr);
  return parts;
}

/// The types that `roots` are or reach, the nearest first.
std::vector<const Type*> typesFrom(const std::vector<const Type*>& roots) {
  std::vector<const Type*> found;
  std::set<const Type*> seen;
  const auto add_new = [&](const std::vector<const Type*>& more) {
    std::ranges::copy_if(more, std::back_inserter(found),
                         [&](const Type* type) { return seen.insert(type).second; });
  };
  add_new(roots);
  std::size_t next = 0;
  while (next < found.size()) add_new(partsOf(*found[next++]));
  return found;
}

/// The type that `type` is another place of, as far as that has no name.
const Type& unaliased(const Type& type) {
  const Type* step = &type;
  while (step->name.empty() && step->ref != nullptr) step = step->ref;
  return *step;
}

/// A suffix for the name of a union's alternative: `{ kind: "post", ... }` gives "Post".
std::string labelOf(const Type& alternative) {
  for (const types::Property& property : alternative.object.properties) {
    const Type& type = types::resolved(*property.type);
    if (isEnum(type) && type.choices->size() == 1) return typeName(toText(type.choices->front()));
  }
  return {};
}

/// A constant std::string_view. A bare literal would end at a NUL.
std::string viewLiteral(std::string_view text) {
  if (text.find('\0') == std::string_view::npos) return stringLiteral(text);
  return fmt::format("std::string_view({}, {})", stringLiteral(text), text.size());
}

std::string integerLiteral(const Json& number) {
  boost::system::error_code too_large;
  const auto value = number.to_number<std::int64_t>(too_large);
  // C++ has no literal for the least int64: it would negate a number that is too large.
  return value == std::numeric_limits<std::int64_t>::min() ? "INT64_MIN" : std::to_string(value);
}

/// The " = VALUE" of a scalar member: its default, or else its first literal, or else zero.
std::string initialiser(const Type& member, const std::string& spelling) {
  const Type& type = types::resolved(member);
  const Json* start = types::defaultOf(member);
  if (!start && type.choices && !type.choices->empty()) start = &type.choices->front();

  if (isEnum(type)) {
    const std::vector<std::string> literals = stringChoices(type);
    const auto index = std::ranges::find(literals, toText(*start)) - literals.begin();
    return fmt::format(" = {}::{}", spelling, memberNames(literals).at(index));
  }
  if (isOnly(type, Kind::boolean)) return " = " + (start ? writeJson(*start) : "false");
  if (isOnly(type, Kind::integer)) return " = " + (start ? integerLiteral(*start) : "0");
  if (isOnly(type, Kind::number)) {
    return start ? fmt::format(" = {:#}", start->to_number<double>()) : " = 0";
  }
  if (isOnly(type, Kind::string) && start) {
    return fmt::format(" = std::string({})", viewLiteral(toText(*start)));
  }
  return {};
}

/// The last argument of detail::member, for literals that no enum stands for.
std::string choicesArgument(const Type& member) {
  const Type& type = types::resolved(member);
  if (!type.choices || isEnum(type)) return {};
  return ", " + stringLiteral(writeJson(*type.choices));
}

std::string shapeOf(const std::string& name, const std::vector<std::string>& constants) {
  return fmt::format(
      "template <>\nstruct mortise::detail::Shape<::{}> {{\n  static constexpr {};\n}};\n\n", name,
      join(constants, ";\n  static constexpr "));
}

}  // namespace

Declarations::Declarations(const std::vector<const Type*>& roots, std::set<std::string> reserved)
    : taken_(std::move(reserved)) {
  std::vector<const Type*> found = typesFrom(roots);
  for (const Type* type : found) {
    if (type->ref != nullptr && type->ref->name.empty()) shared_[type->ref];
  }
  std::erase_if(found, [](const Type* type) { return type->name.empty(); });
  for (const Type* type : found) noteOwners(*type, typeName(type->name));
  std::map<std::string_view, int> name_counts;
  for (const Type* type : found) ++name_counts[type->name];
  for (const Type* type : found) {
    // Hashing walks all that the type reaches, so do it only to tell apart types of one name.
    Named& named = named_[{type->name, name_counts[type->name] > 1 ? types::shapeHash(*type) : ""}];
    if (named.name.empty()) named.name = claimName(taken_, typeName(type->name));
    named_by_type_[type] = &named;
  }
}

/// A shared type is named after the place where it was written, whichever use comes first.
void Declarations::noteOwners(const Type& type, const std::string& hint) {
  const auto shared = shared_.find(&type);
  if (shared != shared_.end() && shared->second.empty()) shared->second = hint;
  for (const auto& [key, property] : type.object.properties)
    noteOwners(*property, hint + typeName(key));
}

std::string Declarations::claim(const std::string& wanted, const std::string& suffix) {
  return claimName(taken_, taken_.contains(wanted) ? wanted + suffix : wanted);
}

void Declarations::declare(const Type& type, const std::string& name) {
  if (type.name.empty()) {
    define(type, {.name = name});
  } else {
    const std::string spelling = spell(type, name);
    definitions_ += fmt::format("using {} = {};\n\n", name, spelling);
  }
}

std::string Declarations::spell(const Type& type, const std::string& hint, Use use) {
  if (++depth_ > max_nesting) {
    throw Error(ErrorKind::manifest, "types are nested more than {} deep, at {}", max_nesting,
                shorten(hint, 60));
  }
  std::string spelling =
      named_by_type_.contains(&type) ? spellNamed(type, use) : spellUnnamed(type, hint, use);
  --depth_;
  return spelling;
}

/// A type with several places, such as a property that `Pick` took, is spelt once for them all.
std::string Declarations::spellUnnamed(const Type& type, const std::string& place, Use use) {
  if (!shared_.contains(&type)) return spellUnion(type, place, use);
  const std::string hint = shared_.at(&type).empty() ? place : shared_.at(&type);
  const auto [known, is_new] = spellings_.try_emplace({&type, use});
  if (is_new) known->second = spellUnion(type, hint, use);
  if (!known->second.empty()) return known->second;

  // It is used inside itself, which C++ can say only by a name.
  const std::string name = claimName(taken_, hint);
  named_by_type_[&type] = &(named_[{name, "unnamed"}] = {name});
  return spellNamed(type, use);
}

std::string Declarations::spellNamed(const Type& type, Use use) {
  Named& named = *named_by_type_.at(&type);
  if (named.state == Named::State::unseen) {
    named.state = Named::State::open;
    define(type, named);
    named.state = Named::State::defined;
  }
  if (named.state == Named::State::defined) return "::" + named.name;

  // The type is used inside its own definition, so it needs a forward declaration.
  if (!std::exchange(named.recursive, true)) forward_ += fmt::format("struct {};\n\n", named.name);
  return use == Use::contained ? "::" + named.name : fmt::format("mortise::Box<::{}>", named.name);
}

/// Spells any unnamed type, by treating it as a union that usually has just one alternative.
std::string Declarations::spellUnion(const Type& type, const std::string& hint, Use use) {
  if (&types::resolved(type) != &type) return spell(*type.ref, hint, use);

  Alternatives alternatives;
  addAlternatives(type, hint, alternatives);
  auto& [spellings, literals, nullable] = alternatives;
  if (!literals.empty()) {
    const std::string name = claim(hint, "Value");
    defineEnum(literals, name);
    spellings.insert(spellings.begin(), "::" + name);
  }

  if (std::ranges::find(spellings, any_json) != spellings.end()) return std::string(any_json);
  if (spellings.empty()) return "std::monostate";
  const std::string some = spellings.size() == 1
                               ? spellings.front()
                               : fmt::format("std::variant<{}>", join(spellings, ", "));
  return nullable ? fmt::format("std::optional<{}>", some) : some;
}

void Declarations::addAlternatives(const Type& type, const std::string& hint,
                                   Alternatives& alternatives) {
  for (const Type* branch : type.any_of) {
    const Type& plain = unaliased(*branch);
    if (plain.name.empty() && (&plain == branch || partsOf(plain).empty())) {
      addAlternatives(plain, hint + labelOf(plain), alternatives);
    } else {
      addOnce(alternatives.spellings,
              spell(*branch, plain.name.empty() ? hint + labelOf(plain) : hint));
    }
  }
  if (!type.any_of.empty()) return;

  if (type.kinds.empty()) addOnce(alternatives.spellings, std::string(any_json));
  for (const Kind kind : type.kinds) {
    if (kind == Kind::null) {
      alternatives.nullable = true;
    } else if (kind == Kind::string && type.choices) {
      for (std::string& text : stringChoices(type)) addOnce(alternatives.literals, std::move(text));
    } else {
      addOnce(alternatives.spellings, spellKind(type, kind, hint));
    }
  }
}

std::string Declarations::spellKind(const Type& type, Kind kind, const std::string& hint) {
  switch (kind) {
    case Kind::null:
      return "std::monostate";
    case Kind::boolean:
      return "bool";
    case Kind::integer:
      return "std::int64_t";
    case Kind::number:
      return "double";
    case Kind::string:
      return "std::string";
    case Kind::array:
      return spellArray(type.array, hint);
    case Kind::object:
      return spellObject(type, hint);
  }
  return std::string(any_json);
}

std::string Declarations::spellArray(const types::ArrayRules& rules, const std::string& hint) {
  if (isNever(rules.items) && rules.min_items.value_or(0) == rules.prefix.size()) {
    std::vector<std::string> items;
    items.reserve(rules.prefix.size());
    for (const Type* item : rules.prefix) {
      items.push_back(spell(*item, fmt::format("{}Item{}", hint, items.size() + 1)));
    }
    return fmt::format("std::tuple<{}>", join(items, ", "));
  }
  if (!rules.items || !rules.prefix.empty()) return fmt::format("std::vector<{}>", any_json);
  return fmt::format("std::vector<{}>", spell(*rules.items, hint + "Item", Use::contained));
}

std::string Declarations::spellObject(const Type& type, const std::string& hint) {
  if (isNever(type.object.others)) {
    const std::string name = claimName(taken_, hint);
    defineStruct(type, name);
    return "::" + name;
  }
  if (type.object.others && type.object.properties.empty()) {
    const std::string value = spell(*type.object.others, hint + "Value", Use::contained);
    if (value != any_json) return fmt::format("std::map<std::string, {}>", value);
  }
  return "mortise::JsonObject";
}

void Declarations::define(const Type& type, const Named& named) {
  const std::string& name = named.name;
  // What an operator made of other types takes the name that was declared for it.
  const Type& made =
      type.ref != nullptr && unaliased(*type.ref).name.empty() ? unaliased(*type.ref) : type;
  if (isStruct(made)) {
    defineStruct(made, name);
  } else if (isEnum(made)) {
    defineEnum(stringChoices(made), name);
  } else if (const std::string spelling = spellUnion(type, name, Use::value); named.recursive) {
    // A C++ alias cannot refer to itself, so a recursive type is wrapped in a struct.
    definitions_ += fmt::format("struct {} {{\n  {} value;\n}};\n", name, spelling);
    definitions_ += shapeOf(name, {fmt::format("auto wrapped = &::{}::value", name)});
  } else {
    definitions_ += fmt::format("using {} = {};\n\n", name, spelling);
  }
}

void Declarations::defineStruct(const Type& type, const std::string& name) {
  const std::vector<std::string> identifiers = memberNames(types::propertyNames(type));
  const std::set<std::string> required(type.object.required.begin(), type.object.required.end());
  std::string members;
  std::vector<std::string> described;
  for (const auto& [key, property] : type.object.properties) {
    const std::string& identifier = identifiers.at(described.size());
    const std::string spelling = spell(*property, name + typeName(key));
    const bool optional = !required.contains(key) && !types::defaultOf(*property);
    members += comment(property->description, "  ");
    members += optional ? fmt::format("  std::optional<{}> {};\n", spelling, identifier)
                        : fmt::format("  {} {}{};\n", spelling, identifier,
                                      initialiser(*property, spelling));

    const std::string_view if_not_required = optional ? "optional" : "defaulted";
    described.push_back(fmt::format("\n      member<Presence::{}>({}, &::{}::{}{})",
                                    required.contains(key) ? "required" : if_not_required,
                                    viewLiteral(key), name, identifier,
                                    choicesArgument(*property)));
  }
  definitions_ += fmt::format("{}struct {} {{\n{}}};\n", comment(type.description), name, members);
  std::vector<std::string> shape = {
      fmt::format("auto members = std::tuple({})", join(described, ","))};
  if (!type.name.empty()) {
    shape.push_back("const char* text = " + stringLiteral(types::printType(type)));
  }
  definitions_ += shapeOf(name, shape);
}

void Declarations::defineEnum(const std::vector<std::string>& literals, const std::string& name) {
  std::vector<std::string> texts;
  std::ranges::transform(literals, std::back_inserter(texts), viewLiteral);
  definitions_ += fmt::format("enum class {} {{ {} }};\n", name, join(memberNames(literals), ", "));
  definitions_ += shapeOf(name, {fmt::format("std::array<std::string_view, {}> names = {{{}}}",
                                             texts.size(), join(texts, ", "))});
  definitions_ += fmt::format(
      "inline std::string to_string({} value) {{\n"
      "  return std::string(mortise::detail::literalOf(value));\n}}\n\n",
      name);
}

}  // namespace mortise::gen
