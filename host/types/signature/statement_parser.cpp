#include "types/signature/statement_parser.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "types/values.hpp"

namespace mortise::types {
namespace {

constexpr auto reserved_names = std::to_array<std::string_view>(
    {"string", "number",  "integer",       "boolean",  "null",      "any",   "unknown",
     "object", "Array",   "Record",        "void",     "undefined", "never", "true",
     "false",  "Promise", "ReadonlyArray", "readonly", "keyof",     "typeof"});

constexpr auto statement_words =
    std::to_array<std::string_view>({"export", "declare", "type", "interface", "function", "enum",
                                     "const", "namespace", "module", "import"});

}  // namespace

bool isReservedName(std::string_view name) {
  return std::ranges::count(reserved_names, name) > 0;
}

void StatementParser::declarations() {
  while (!tokens_.atEnd()) statement();
  refuseLooseTags();
}

const Syntax& StatementParser::type() {
  while (atStatement()) statement();
  Comments comments;
  tokens_.takeLeading(comments);
  Syntax& whole = types_.type();
  endStatement(comments);
  annotate(whole, comments);
  if (!tokens_.atEnd()) tokens_.unexpected("nothing more after the type");
  refuseLooseTags();
  return whole;
}

FunctionSyntax StatementParser::function() {
  wants_function_ = true;
  declarations();
  if (!function_) tokens_.unexpected(fmt::format("a function, such as `{}`", function_form));
  return *std::move(function_);
}

/// A type may itself be named `type`, so a keyword starts a statement only if a word follows.
bool StatementParser::atStatement() const {
  const bool goes_on = tokens_.peek(1).kind == Token::Kind::word || tokens_.at("{", 1);
  return goes_on && std::ranges::count(statement_words, tokens_.peek().text) > 0;
}

void StatementParser::statement() {
  Comments comments;
  tokens_.takeLeading(comments);
  if (skipImport()) return;
  for (const char* modifier : {"export", "default", "declare", "async"}) tokens_.accept(modifier);
  if (tokens_.at("enum", 1)) tokens_.accept("const");
  if (tokens_.accept("enum")) {
    enumeration(comments);
  } else if (tokens_.accept("namespace") || tokens_.accept("module")) {
    space();
  } else if (tokens_.accept("const")) {
    constant();
  } else if (tokens_.at("type") || tokens_.at("interface") || tokens_.at("function")) {
    typeOrFunction(comments);
  } else if (tokens_.at("class")) {
    failAt(tokens_.peek().offset, "a class is not data; write an interface with its properties");
  } else {
    tokens_.unexpected(wants_function_ ? fmt::format("a declaration such as `{}`", function_form)
                                       : "`type`, `interface` or `enum`");
  }
}

/// Passes over `import ...` and `export { ... }`, which a pasted file has. They declare nothing.
bool StatementParser::skipImport() {
  const std::size_t list_at = tokens_.at("type", 1) ? 2 : 1;
  const bool lists = tokens_.at("{", list_at) || tokens_.at("*", list_at);
  if (!tokens_.at("import") && !(tokens_.at("export") && lists)) return false;
  bool in_braces = false;
  do {
    const std::string_view text = tokens_.next().text;
    in_braces = text == "{" || (in_braces && text != "}");
  } while (!tokens_.atEnd() && (in_braces || !(tokens_.accept(";") || tokens_.peek().starts_line)));
  return true;
}

void StatementParser::space() {
  if (++space_depth_ > max_type_nesting) {
    failAt(tokens_.peek().offset, "namespaces are nested more than {} deep", max_type_nesting);
  }
  const std::string outer = space_;
  if (tokens_.peek().kind == Token::Kind::string) {
    tokens_.next();  // `declare module "x"` adds nothing to the names inside
  } else {
    space_ += types_.qualifiedName() + '.';
  }
  tokens_.expect("{", "to open the namespace");
  while (!tokens_.accept("}")) statement();
  tokens_.accept(";");
  space_ = outer;
  --space_depth_;
}

void StatementParser::typeOrFunction(Comments& comments) {
  const std::string_view keyword = tokens_.next().text;
  const Token& name = declaredName();
  std::vector<TypeParameter> parameters = typeParameters();
  if (keyword == "type") tokens_.expect("=", "after the name");
  tokens_.takeTrailing(comments);

  const bool at_parameters =
      tokens_.at("(") && (tokens_.at(")", 1) || tokens_.at(":", 2) || tokens_.at("?", 2));
  if (keyword == "function" || (keyword == "type" && at_parameters)) {
    if (!parameters.empty()) failAt(name.offset, "a tool cannot be generic; write its types out");
    readFunction(name, keyword == "function" ? ":" : "=>", comments);
    return;
  }
  Syntax& body = keyword == "interface" ? interface() : types_.type();
  declare(tree_.types, name, body, parameters);
  endStatement(comments);
  annotate(body, comments);
}

/// An enum is two things: the union of its values, and for `typeof`, an object that holds them.
void StatementParser::enumeration(Comments& comments) {
  const Token& name = declaredName();
  Syntax& values = tree_.add({Syntax::Form::any_of, name.offset});
  Syntax& holder = tree_.add({Syntax::Form::object, name.offset});
  tokens_.expect("{", "to open the enum");
  while (!tokens_.accept("}")) {
    Comments remarks;
    tokens_.takeLeading(remarks);
    const Token& member = declaredName();
    const Syntax* previous = values.parts.empty() ? nullptr : values.parts.back();
    Syntax& value = tree_.add({Syntax::Form::literal, member.offset, "", enumValue(previous)});
    tokens_.takeTrailing(remarks);
    if (!tokens_.at("}"))
      tokens_.expect(",", "after a member, whose value is a string or a number");
    tokens_.takeTrailing(remarks);
    // A number says nothing to a model without its name.
    if (value.value.is_number()) value.notes.push_back({nameIn(member)});
    value.notes.push_back({readNotes(remarks).description});
    values.parts.push_back(&value);
    holder.members.push_back({.name = nameIn(member), .type = &value});
  }
  declare(tree_.types, name, values);
  declare(tree_.values, name, holder);
  endStatement(comments);
  annotate(values, comments);
}

Json StatementParser::enumValue(const Syntax* previous) {
  constexpr std::int64_t largest = std::numeric_limits<std::int32_t>::max();
  if (!tokens_.accept("=")) {
    if (previous == nullptr) return 0;
    const std::int64_t before = exactInteger(previous->value).value_or(largest);
    if (before >= largest) tokens_.unexpected("`=` and a value");
    return before + 1;
  }
  const auto literal = [&] {
    const Token::Kind kind = tokens_.peek().kind;
    if (kind != Token::Kind::string && kind != Token::Kind::number) {
      tokens_.unexpected("a string or a number as the member's value");
    }
    return literalOf(tokens_.next());
  };
  const std::size_t offset = tokens_.peek().offset;
  Json value = literal();
  if (!tokens_.accept("<")) return value;
  tokens_.expect("<", "as in 1 << 3");
  const std::int64_t shift = exactInteger(literal()).value_or(-1);
  if (value != 1 || shift < 0 || shift > 30) failAt(offset, "write this value as a plain number");
  return std::int64_t{1} << shift;
}

/// A value with `as const` is written just as its type is, so it is read as one.
void StatementParser::constant() {
  const Token& name = declaredName();
  const bool has_type = tokens_.accept(":");
  if (!has_type) tokens_.expect("=", "after the name");
  const Syntax& value = types_.type();
  if (has_type && tokens_.accept("=")) types_.type();
  const bool is_exact = tokens_.accept("as") && tokens_.accept("const");
  if (!has_type && !is_exact && value.form != Syntax::Form::literal) {
    tokens_.unexpected("`as const` after a constant that is no string or number");
  }
  declare(tree_.values, name, value);
  tokens_.accept(";");
}

Syntax& StatementParser::interface() {
  std::vector<const Syntax*> bases;
  for (bool more = tokens_.accept("extends"); more; more = tokens_.accept(",")) {
    bases.push_back(&types_.reference());
  }
  Syntax& object = types_.object();
  object.parts = std::move(bases);
  return object;
}

std::vector<TypeParameter> StatementParser::typeParameters() {
  std::vector<TypeParameter> parameters;
  if (!tokens_.accept("<")) return parameters;
  while (!tokens_.accept(">")) {
    if (parameters.size() == max_type_nesting) {
      failAt(tokens_.peek().offset, "a type has at most {} parameters", max_type_nesting);
    }
    TypeParameter& parameter = parameters.emplace_back(types_.qualifiedName());
    if (tokens_.accept("extends")) parameter.bound = &types_.type();
    if (tokens_.accept("=")) parameter.default_type = &types_.type();
    if (!tokens_.at(">")) tokens_.expect(",", "or `>` after a type parameter");
  }
  return parameters;
}

void StatementParser::readFunction(const Token& name, std::string_view arrow, Comments& comments) {
  if (!wants_function_) failAt(name.offset, "a function cannot be declared here, only types");
  if (function_ || !space_.empty()) {
    failAt(name.offset,
           "a signature has one function, outside any namespace; give {} a tool of its own",
           name.text);
  }
  tokens_.expect("(", "to open the parameters");
  FunctionSyntax parsed{.name = nameIn(name), .parameters = &types_.parameters()};
  tokens_.expect(arrow, "and the type of the result, which may be void");
  parsed.result = &types_.type();
  endStatement(comments);
  parsed.notes = readNotes(comments);
  function_ = std::move(parsed);
}

const Token& StatementParser::declaredName() {
  const Token& name = tokens_.peek();
  if (name.kind != Token::Kind::word && name.kind != Token::Kind::string) {
    tokens_.unexpected("a name");
  }
  tokens_.next();
  if (tokens_.at("-")) failAt(name.offset, "put a name with a hyphen in quotes");
  return name;
}

void StatementParser::declare(SyntaxTree::Declarations& into, const Token& name, const Syntax& body,
                              const std::vector<TypeParameter>& parameters) {
  if (name.kind != Token::Kind::word) failAt(name.offset, "a type's name cannot be in quotes");
  const std::string whole_name = space_ + std::string(name.text);
  if (isReservedName(whole_name)) {
    failAt(name.offset, "{} is built in; remove this declaration or rename it", name.text);
  }
  if (!into.try_emplace(whole_name, space_, name.offset, parameters, &body).second) {
    failAt(name.offset, "the type {} is already declared; remove or rename one", name.text);
  }
}

void StatementParser::endStatement(Comments& comments) {
  tokens_.takeTrailing(comments);
  while (tokens_.accept(";")) tokens_.takeTrailing(comments);
}

void StatementParser::refuseLooseTags() const {
  for (const Comment& comment : tokens_.untaken()) {
    for (const Tag& tag : readNotes({comment}).tags) {
      failAt(tag.offset, "@{} belongs to nothing here; put it before a property", tag.name);
    }
  }
}

}  // namespace mortise::types
