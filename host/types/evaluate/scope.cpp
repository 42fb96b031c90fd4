#include "types/evaluate/scope.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "types/evaluate/builtins.hpp"

namespace mortise::types {
namespace {

/// Types of TypeScript and of other languages that JSON lacks or spells otherwise.
constexpr auto replacements = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"URL", "string, with @format uri"},
    {"RegExp", "string"},
    {"Uint8Array", "string, and say how the bytes are encoded"},
    {"Buffer", "string, and say how the bytes are encoded"},
    {"Blob", "string, and say how the bytes are encoded"},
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
    {"ReturnType", "the type of the result"},
    {"Parameters", "the types of the parameters"},
    {"Uppercase", "the literals out, or string with a @pattern"},
    {"Lowercase", "the literals out, or string with a @pattern"},
    {"Capitalize", "the literals out, or string with a @pattern"},
    {"Uncapitalize", "the literals out, or string with a @pattern"},
});

}  // namespace

Scope::Scope(const SyntaxTree& own, const NamedTypes& known) : trees_{&own} {
  if (!known.syntax) return;
  trees_.push_back(known.syntax.get());
  for (const auto& [name, declaration] : own.types) {
    if (!known.syntax->types.contains(name)) continue;
    failAt(declaration.offset, "the type {} is already declared; remove or rename one", name);
  }
}

std::optional<Scope::Found> Scope::findType(std::string_view name, std::string_view space) const {
  return find(&SyntaxTree::types, name, space);
}

std::optional<Scope::Found> Scope::findValue(std::string_view name, std::string_view space) const {
  return find(&SyntaxTree::values, name, space);
}

std::optional<Scope::Found> Scope::find(SyntaxTree::Declarations SyntaxTree::* kind,
                                        std::string_view name, std::string_view space) const {
  while (true) {
    const std::string whole_name = std::string(space).append(name);
    for (const SyntaxTree* tree : trees_) {
      const auto found = (tree->*kind).find(whole_name);
      if (found != (tree->*kind).end())
        return Found{found->first, &found->second, tree != trees_.front()};
    }
    if (space.empty()) return std::nullopt;
    space.remove_suffix(1);
    space = space.substr(0, space.rfind('.') + 1);
  }
}

std::string Scope::describeUnknown(const std::string& name) const {
  for (const auto& [foreign, ours] : replacements) {
    if (name == foreign) return fmt::format("{} is not supported; write {}", foreign, ours);
  }
  std::vector<std::string> names;
  for (const Builtin& builtin : builtins()) names.emplace_back(builtin.name);
  for (const SyntaxTree* tree : trees_) {
    for (const auto& [declared, declaration] : tree->types) names.push_back(declared);
  }
  const std::string nearest = suggestion(name, names);
  return fmt::format("unknown type {}{}", shorten(name, 80),
                     nearest.empty() ? "; declare it here, since nothing is imported" : nearest);
}

}  // namespace mortise::types
