#include "types/signature/parse.hpp"

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "types/constraints.hpp"
#include "types/evaluate/evaluator.hpp"
#include "types/signature/statement_parser.hpp"

namespace mortise::types {
namespace {

/// Splits JSDoc's `{type} [name=default] - text` into the name and the text.
std::pair<std::string_view, std::string_view> splitParamTag(std::string_view value) {
  const auto cut = [&](std::size_t size) {
    const std::string_view start = value.substr(0, size);
    value = trim(value.substr(start.size()));
    return start;
  };
  if (value.starts_with('{')) cut(value.find("} ") + 1);
  std::string_view name = cut(value.find_first_of(" \t\n"));
  if (name.starts_with('[')) name.remove_prefix(1);
  if (name.starts_with("_.")) name.remove_prefix(2);
  if (value.starts_with("- ")) cut(1);
  return {name.substr(0, name.find_first_of("=]:")), value};
}

/// What the @param tags say, by parameter. What they say of `a.b` goes to `a`.
std::map<std::string, std::string> paramTexts(const std::vector<Tag>& tags,
                                              const Type& parameters) {
  std::map<std::string, std::string> texts;
  for (const Tag& tag : tags) {
    const auto [name, text] = splitParamTag(tag.value);
    if (tag.name != "param" || name == "_") continue;
    const std::string_view outermost = name.substr(0, name.find_first_of(".["));
    if (findProperty(parameters, name) != nullptr) {
      addLine(texts[std::string(name)], text);
    } else if (findProperty(parameters, outermost) != nullptr) {
      addLine(texts[std::string(outermost)], fmt::format("{}: {}", name, text));
    } else {
      failAt(tag.offset, "@param {} names no parameter{}", shorten(name, 80),
             suggestion(name, propertyNames(parameters)));
    }
  }
  return texts;
}

// Types live in an arena, so none that is given is a temporary.
// NOLINTBEGIN(bugprone-return-const-ref-from-parameter)

/// The parameters as they are listed, or the object that a lone `_` stands for.
const Type& parametersOf(const Type& listed, std::size_t offset) {
  const std::vector<Property>& properties = listed.object.properties;
  if (properties.size() != 1 || properties.front().name != "_") return listed;
  const Type& written = *properties.front().type;
  if (!isOnly(resolved(written), Kind::object)) {
    failAt(offset, "_ must be one object type, as in `{}`", function_form);
  }
  for (const Type* step = &written; step->ref != nullptr; step = step->ref) {
    if (!constraintsOf(*step).empty()) return written;
  }
  return resolved(written);
}

/// Adds the text of each @param to its property's description. It works on a copy, since
/// `parameters` may be a named type that others use.
const Type& withParamTexts(const Type& parameters, const std::vector<Tag>& tags, Arena& arena) {
  std::map<std::string, std::string> texts = paramTexts(tags, parameters);
  if (texts.empty()) return parameters;
  Type& copy = arena.add(resolved(parameters));
  copy.name.clear();
  for (const Type* step = &parameters; step->ref != nullptr; step = step->ref) {
    addConstraints(copy, *step);
  }
  for (Property& property : copy.object.properties) {
    Type& type = arena.add(*property.type);
    addLine(type.description, texts[property.name]);
    property.type = &type;
  }
  return copy;
}

// NOLINTEND(bugprone-return-const-ref-from-parameter)

/// Null for `void`. JSON has no `undefined`, so in a result it stands for `null`.
TypePtr resultOf(const Type& written, Arena& arena) {
  if (!includesUndefined(written)) return arena.share(written);
  if (resolved(written).never) return nullptr;
  return arena.share(arena.add({.any_of = {&written, &arena.add({.kinds = {Kind::null}})}}));
}

void addExamples(const std::vector<Tag>& tags, Signature& signature) {
  for (const Tag& tag : tags) {
    if (tag.name == "param") continue;
    if (tag.name != "example") {
      failAt(tag.offset, "@{} is not for a function; put it before a parameter", tag.name);
    }
    if (tag.value.starts_with('{')) {
      signature.examples.push_back(valueOfTag(tag, *signature.parameters));
    } else {
      addLine(signature.description, "Example: " + tag.value);
    }
  }
}

}  // namespace

NamedTypes parseDeclarations(std::string_view text) {
  const auto tree = std::make_shared<SyntaxTree>();
  StatementParser(text, *tree).declarations();
  const NamedTypes none;
  const auto arena = std::make_shared<Arena>();
  Evaluator evaluator(*tree, none, *arena);
  evaluator.finish();
  return {evaluator.declared(), tree};
}

TypePtr parseType(std::string_view text, const NamedTypes& known) {
  SyntaxTree tree;
  const Syntax& written = StatementParser(text, tree).type();
  const auto arena = std::make_shared<Arena>();
  Evaluator evaluator(tree, known, *arena);
  const Type& type = evaluator.evaluate(written);
  evaluator.finish();
  return arena->share(type);
}

Signature parseSignature(std::string_view text, const NamedTypes& known) {
  SyntaxTree tree;
  const FunctionSyntax function = StatementParser(text, tree).function();
  const auto arena = std::make_shared<Arena>();
  Evaluator evaluator(tree, known, *arena);
  const Type& listed = evaluator.evaluate(*function.parameters);
  const Type& result = evaluator.evaluate(*function.result);
  evaluator.finish();

  const Type& parameters = parametersOf(listed, function.parameters->offset);
  Signature signature{
      .name = function.name,
      .description = function.notes.description,
      .parameters = arena->share(withParamTexts(parameters, function.notes.tags, *arena)),
      .result = resultOf(result, *arena)};
  addExamples(function.notes.tags, signature);
  return signature;
}

}  // namespace mortise::types
