// The grammar of types. Declarations and functions, in parse.cpp, are built on it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "types/signature/scope.hpp"
#include "types/signature/tags.hpp"

namespace mortise::types {

/// Every function reads from the next token on, and throws SyntaxError.
class TypeParser {
 public:
  TypeParser(Tokens& tokens, Arena& arena, Scope& scope, Tagger& tagger);

  Type& type();

  /// Null for `void`.
  Type* result();

  /// `{ a: T; b?: T }`
  Type& object();

  /// `a: T, b?: T)`, as an object type.
  Type& parameters();

 private:
  /// A type that may have had `| undefined` or `| void` in it.
  struct MaybeAbsent {
    Type* type = nullptr;  ///< null if there was nothing else
    const Token* absent = nullptr;
  };
  struct Branch {
    Type* type = nullptr;
    Comments comments;
  };

  MaybeAbsent unionType();
  void takeBranchComments(std::vector<Branch>& branches);
  Type& unite(const std::vector<Branch>& branches);
  Type& uniteLiterals(const std::vector<Type*>& literals);
  MaybeAbsent operand();
  MaybeAbsent primary();
  MaybeAbsent word();
  Type& literal(Json value);
  Type& record();
  Type& tuple();
  void element(ArrayRules& rules);
  Type& members(std::string_view closer);
  Type& property(ObjectRules& rules, std::set<std::string>& names, Comments& comments);
  Type& indexSignature(ObjectRules& rules);
  void enterLevel(std::size_t& level) const;

  static Type& requirePresent(const MaybeAbsent& parsed);

  Tokens& tokens_;
  Arena& arena_;
  Scope& scope_;
  Tagger& tagger_;
  const Type& never_;
  std::size_t depth_ = 0;
  /// The deepest level reached in the operand being read. Each `[]` after it adds one more.
  std::size_t deepest_ = 0;
};

}  // namespace mortise::types
