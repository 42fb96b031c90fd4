// The named types of one text. A name may be used before it is declared, so uses are gathered
// while parsing and linked at the end.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "types/signature/lexer.hpp"

namespace mortise::types {

/// The most that a type may nest, and the longest chain of aliases, unions or base interfaces.
inline constexpr std::size_t max_type_nesting = 64;

/// Whether the language gives `name` a meaning, so that no type may be called that.
bool isReservedName(std::string_view name);

/// Throws the SyntaxError for `name<...>`, with what to write instead.
[[noreturn]] void refuseGeneric(const Token& name);

/// Every function throws SyntaxError. The arena, the known types and the tokens must outlive it.
class Scope {
 public:
  Scope(Arena& arena, const NamedTypes& known) : arena_(arena), known_(known) {}

  void declare(const Token& name, Type& type);

  /// A type whose `ref` is set by link().
  Type& use(const Token& name);

  /// Has link() give `interface` the members of `base` that it does not have itself.
  void extend(Type& interface, const Token& base);

  void link();

  NamedTypes declared() const;

 private:
  struct Named {
    const Token* name;
    Type* type;
  };
  /// An interface that extends others. Each base is removed once its members have been copied.
  struct Derived {
    Type* type = nullptr;
    std::vector<Named> bases;
  };

  const Type& find(const Token& name);
  std::size_t aliasDepth(const Type& type, std::size_t depth, const Token& origin);
  void inherit(Derived& derived, std::size_t depth);
  void copyMembers(const Type& from, Type& into, const Token& base);

  Arena& arena_;
  const NamedTypes& known_;
  std::map<std::string_view, Named> declared_;
  std::vector<Named> uses_;
  std::map<const Type*, Derived> derived_;
  std::map<const Type*, std::size_t> alias_depths_;  ///< 0 while a type is being followed
  std::size_t inherited_ = 0;
};

}  // namespace mortise::types
