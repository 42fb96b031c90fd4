#include "types/evaluate/builtins.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "types/evaluate/assignability.hpp"
#include "types/pattern.hpp"

namespace mortise::types {
namespace {

template <Kind Only>
Type ofKind(const Types& /*arguments*/, Operators& /*operators*/) {
  return {.kinds = {Only}};
}

Type anything(const Types& /*arguments*/, Operators& /*operators*/) {
  return {};
}

Type nothing(const Types& /*arguments*/, Operators& /*operators*/) {
  return {.never = true};
}

Type date(const Types& /*arguments*/, Operators& /*operators*/) {
  return {.kinds = {Kind::string}, .string = {.format = "date-time"}};
}

Type same(const Types& arguments, Operators& /*operators*/) {
  return {.ref = arguments[0]};
}

Type arrayOf(const Types& arguments, Operators& /*operators*/) {
  return {.kinds = {Kind::array}, .array = {.items = arguments[0]}};
}

Type recordOf(const Types& arguments, Operators& operators) {
  ObjectBuilder builder(operators.lazy, operators.unions);
  const Types& keys = operators.unions.members(*arguments[0]);
  for (const Type* key : keys) {
    builder.add(*key, keys.size() == 1 ? *arguments[1] : operators.lazy.alias(*arguments[1]), true);
  }
  return std::move(builder).build();
}

/// Changes each object of a union, and leaves its other members as they are.
template <Optionality Change>
Type withOptionality(const Types& arguments, Operators& operators) {
  return operators.unions.map(*arguments[0], [&](const Type& member) {
    if (!isOnly(operators.lazy.head(member), Kind::object)) return &member;
    const auto all = [](const std::string& /*name*/) { return true; };
    const Type& object = operators.objects.common(member, "Partial");
    return &operators.lazy.add(operators.objects.reshape(object, Change, all));
  });
}

Type pick(const Types& arguments, Operators& operators) {
  return operators.objects.pick(operators.objects.common(*arguments[0], "Pick"), *arguments[1]);
}

Type omit(const Types& arguments, Operators& operators) {
  const Type& object = operators.objects.common(*arguments[0], "Omit");
  Assignability is_named(operators.lazy, operators.unions);
  return operators.objects.reshape(object, Optionality::kept, [&](const std::string& name) {
    return !is_named.holds(operators.lazy.add(literalsType(JsonArray(1, Json(name)))),
                           *arguments[1]);
  });
}

/// The members of a union that are assignable to a type, or those that are not.
template <bool Assignable>
Type filtered(const Types& arguments, Operators& operators) {
  Assignability assignability(operators.lazy, operators.unions);
  return operators.unions.map(*arguments[0], [&](const Type& member) {
    return assignability.holds(member, *arguments[1]) == Assignable ? &member : nullptr;
  });
}

Type nonNullable(const Types& arguments, Operators& operators) {
  const Type& absent = operators.lazy.add({.kinds = {Kind::null}, .undefined = true});
  return filtered<false>({arguments[0], &absent}, operators);
}

constexpr auto all_builtins = std::to_array<Builtin>({
    {"string", "", ofKind<Kind::string>},
    {"number", "", ofKind<Kind::number>},
    {"integer", "", ofKind<Kind::integer>},
    {"boolean", "", ofKind<Kind::boolean>},
    {"null", "", ofKind<Kind::null>},
    {"object", "", ofKind<Kind::object>},
    {"any", "", anything},
    {"unknown", "", anything},
    {"never", "", nothing},
    {"Date", "", date},
    {"Array", "string", arrayOf},
    {"ReadonlyArray", "string", arrayOf},
    {"Record", "string, number", recordOf},
    {"Readonly", "User", same},
    {"Awaited", "User", same},
    {"Partial", "User", withOptionality<Optionality::added>},
    {"Required", "User", withOptionality<Optionality::removed>},
    {"Pick", R"(User, "id")", pick},
    {"Omit", R"(User, "id")", omit},
    {"Extract", R"(Status, "open")", filtered<true>},
    {"Exclude", R"(Status, "open")", filtered<false>},
    {"NonNullable", "Name", nonNullable},
});

/// The source of a pattern for one member of a template's part.
std::string patternOfPart(const Type& head, LazyTypes& lazy) {
  if (const Json* literal = literalIn(head)) return escapeForPattern(toText(*literal));
  for (const StatedConstraint& stated : constraintsOf(head)) {
    if (stated.constraint.keyword == "pattern") continue;
    lazy.fail("a part of a template literal cannot have @{}; give the whole a @pattern",
              stated.constraint.keyword);
  }
  if (isOnly(head, Kind::integer)) return "-?[0-9]+";
  if (isOnly(head, Kind::number)) return R"(-?[0-9]+(?:\.[0-9]+)?)";
  if (!isOnly(head, Kind::string)) {
    lazy.fail("a part of a template literal must be string, number or literals of those");
  }
  if (!head.string.pattern) return R"([\s\S]*)";
  const std::string& source = head.string.pattern->source();
  if (!source.starts_with('^') || !source.ends_with('$')) {
    lazy.fail("a @pattern in a template literal must start with ^ and end with $");
  }
  return source.substr(1, source.size() - 2);
}

}  // namespace

std::size_t Builtin::arity() const {
  return example.empty() ? 0 : 1 + std::ranges::count(example, ',');
}

std::span<const Builtin> builtins() {
  return all_builtins;
}

Type templateType(const Types& parts, Operators& operators) {
  LazyTypes& lazy = operators.lazy;
  std::vector<std::string> texts{""};
  std::string pattern;
  for (const Type* part : parts) {
    std::vector<std::string> alternatives;
    std::vector<std::string> longer;
    bool is_literal = true;
    for (const Type* member : operators.unions.members(*part)) {
      const Json* literal = literalIn(lazy.head(*member));
      lazy.spend(alternatives.emplace_back(patternOfPart(lazy.head(*member), lazy)).size());
      is_literal &= literal != nullptr;
      for (std::size_t i = 0; is_literal && i < texts.size(); ++i) {
        lazy.spend(longer.emplace_back(texts[i] + toText(*literal)).size() + 16);
      }
    }
    const bool is_plain = is_literal && alternatives.size() == 1;
    pattern += is_plain ? alternatives.front() : fmt::format("(?:{})", join(alternatives, "|"));
    texts = is_literal ? std::move(longer) : std::vector<std::string>();
  }
  if (!texts.empty()) return literalsType(toJsonArray(texts));
  try {
    return {.kinds = {Kind::string},
            .string = {.pattern = std::make_shared<const Pattern>('^' + pattern + '$')}};
  } catch (const Error& error) {
    lazy.fail("{}", error.what());
  }
}

}  // namespace mortise::types
