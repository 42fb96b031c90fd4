// The grammar of types. That of declarations, in statement_parser.cpp, is built on it.
#pragma once

#include "types/signature/lexer.hpp"
#include "types/signature/syntax.hpp"

namespace mortise::types {

/// Every function reads from the next token on, and throws SyntaxError.
class TypeParser {
 public:
  TypeParser(Tokens& tokens, SyntaxTree& tree) : tokens_(tokens), tree_(tree) {}

  Syntax& type();

  /// `{ a: T; b?: T }`
  Syntax& object();

  /// `a: T, b?: T)`, as an object type.
  Syntax& parameters();

  /// `Name`, `Space.Name` or `Name<T>`.
  Syntax& reference();

  /// `Name` or `Space.Name`.
  std::string qualifiedName();

 private:
  struct Branch {
    Syntax* type = nullptr;
    Comments comments;
  };

  Syntax& unionType();
  void takeBranchComments(std::vector<Branch>& branches);
  Syntax& unite(const std::vector<Branch>& branches);
  Syntax& intersection();
  Syntax& operand();
  Syntax& primary();
  Syntax& word();
  Syntax& templateLiteral();
  Syntax& tuple();
  Member element();
  Syntax& mappedType();
  Syntax& members(std::string_view closer);
  Syntax& property(Member& member, std::set<std::string>& names, Comments& comments);
  Syntax& indexSignature(Member& member);
  Syntax& add(Syntax::Form form, std::size_t offset, std::vector<const Syntax*> parts = {});
  void enterLevel(std::size_t& level) const;

  Tokens& tokens_;
  SyntaxTree& tree_;
  std::size_t depth_ = 0;
  /// The deepest level reached in the operand being read. Each `[]` after it adds one more.
  std::size_t deepest_ = 0;
};

/// Gives `type` what the comments say.
void annotate(Syntax& type, const Comments& comments);

}  // namespace mortise::types
