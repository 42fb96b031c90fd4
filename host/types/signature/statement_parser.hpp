// The grammar of declarations: types, interfaces, enums, constants, namespaces and one function.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/signature/type_parser.hpp"

namespace mortise::types {

inline constexpr std::string_view function_form = "type name = (_: { ... }) => string;";

struct FunctionSyntax {
  std::string name;
  Notes notes;
  const Syntax* parameters = nullptr;
  const Syntax* result = nullptr;
};

/// Whether the language gives `name` a meaning, so that no type may be called that.
bool isReservedName(std::string_view name);

/// Reads a whole text into `tree`. The text must outlive it. Every function throws SyntaxError.
class StatementParser {
 public:
  StatementParser(std::string_view text, SyntaxTree& tree)
      : tokens_(text), tree_(tree), types_(tokens_, tree) {}

  void declarations();

  /// One type, after any declarations.
  const Syntax& type();

  /// One function, among any declarations.
  FunctionSyntax function();

 private:
  bool atStatement() const;
  void statement();
  bool skipImport();
  void space();
  void typeOrFunction(Comments& comments);
  void enumeration(Comments& comments);
  Json enumValue(const Syntax* previous);
  void constant();
  Syntax& interface();
  std::vector<TypeParameter> typeParameters();
  void readFunction(const Token& name, std::string_view arrow, Comments& comments);
  const Token& declaredName();
  void declare(SyntaxTree::Declarations& into, const Token& name, const Syntax& body,
               const std::vector<TypeParameter>& parameters = {});
  void endStatement(Comments& comments);
  void refuseLooseTags() const;

  Tokens tokens_;
  SyntaxTree& tree_;
  TypeParser types_;
  std::string space_;
  std::size_t space_depth_ = 0;
  bool wants_function_ = false;
  std::optional<FunctionSyntax> function_;
};

}  // namespace mortise::types
