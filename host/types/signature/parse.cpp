#include "types/signature/parse.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "types/constraints.hpp"
#include "types/signature/type_parser.hpp"

namespace mortise::types {
namespace {

constexpr std::string_view function_form = "type name = (_: { ... }) => string;";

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

/// One text: its declarations, and the function or the type that they serve.
class SourceParser {
 public:
  SourceParser(std::string_view text, const NamedTypes& known)
      : tokens_(text), scope_(*arena_, known), types_(tokens_, *arena_, scope_, tagger_) {}

  NamedTypes declarations() {
    while (!tokens_.atEnd()) statement(false);
    finish();
    return scope_.declared();
  }

  TypePtr type() {
    while (atStatement()) statement(false);
    Comments comments;
    tokens_.takeLeading(comments);
    Type& whole = types_.type();
    endStatement(comments);
    tagger_.apply(readNotes(comments), whole);
    if (!tokens_.atEnd()) tokens_.unexpected("nothing more after the type");
    finish();
    return arena_->share(whole);
  }

  Signature signature() {
    while (!tokens_.atEnd()) statement(true);
    if (!function_) tokens_.unexpected(fmt::format("a function, such as `{}`", function_form));
    finish();

    Signature signature{.name = function_->name, .description = function_->notes.description};
    signature.parameters = withParamTexts(parametersOf(*function_), function_->notes.tags);
    for (const Tag& tag : function_->notes.tags) {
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
    if (function_->result != nullptr) signature.result = arena_->share(*function_->result);
    return signature;
  }

 private:
  struct Function {
    std::string name;
    Notes notes;
    const Type* parameters = nullptr;
    std::size_t parameters_offset = 0;
    const Type* result = nullptr;
  };

  /// A type may itself be named `type`, so a keyword starts a statement only if a word follows.
  bool atStatement() const {
    const bool named = tokens_.peek(1).kind == Token::Kind::word;
    return named && std::ranges::any_of(
                        std::array{"export", "declare", "type", "interface", "function", "enum"},
                        [&](std::string_view word) { return tokens_.at(word); });
  }

  bool atParameters() const {
    return tokens_.at("(") && (tokens_.at(")", 1) || tokens_.at(":", 2) || tokens_.at("?", 2));
  }

  void statement(bool may_be_function) {
    Comments comments;
    tokens_.takeLeading(comments);
    for (const char* modifier : {"export", "default", "declare", "async"}) tokens_.accept(modifier);
    if (tokens_.at("enum") || (tokens_.at("const") && tokens_.at("enum", 1))) {
      failAt(tokens_.peek().offset, R"(enum is not supported; write type Name = "a" | "b";)");
    }
    if (!tokens_.at("type") && !tokens_.at("interface") && !tokens_.at("function")) {
      tokens_.unexpected(may_be_function ? fmt::format("a declaration such as `{}`", function_form)
                                         : "`type` or `interface`");
    }
    const std::string_view keyword = tokens_.next().text;
    const Token& name = declaredName();
    if (keyword == "type") tokens_.expect("=", "after the name");
    tokens_.takeTrailing(comments);

    if (keyword == "function" || (keyword == "type" && atParameters())) {
      if (!may_be_function) failAt(name.offset, "a function cannot be declared here, only types");
      function(name, keyword == "function" ? ":" : "=>", comments);
      return;
    }
    if (name.kind != Token::Kind::word) failAt(name.offset, "a type's name cannot be in quotes");
    Type& declared = keyword == "interface" ? interface() : types_.type();
    scope_.declare(name, declared);
    endStatement(comments);
    tagger_.apply(readNotes(comments), declared);
  }

  const Token& declaredName() {
    const Token& name = tokens_.peek();
    if (name.kind != Token::Kind::word && name.kind != Token::Kind::string) {
      tokens_.unexpected("a name");
    }
    tokens_.next();
    if (tokens_.at("<")) refuseGeneric(name);
    if (tokens_.at("-")) failAt(name.offset, "put a name with a hyphen in quotes");
    return name;
  }

  void endStatement(Comments& comments) {
    tokens_.takeTrailing(comments);
    while (tokens_.accept(";")) tokens_.takeTrailing(comments);
  }

  Type& interface() {
    std::vector<const Token*> bases;
    for (bool more = tokens_.accept("extends"); more; more = tokens_.accept(",")) {
      if (tokens_.peek().kind != Token::Kind::word) tokens_.unexpected("the name of an interface");
      bases.push_back(&tokens_.next());
      if (tokens_.at("<")) refuseGeneric(*bases.back());
    }
    Type& object = types_.object();
    for (const Token* base : bases) scope_.extend(object, *base);
    return object;
  }

  void function(const Token& name, std::string_view arrow, Comments& comments) {
    if (function_) {
      failAt(name.offset, "a signature has one function; give {} a tool of its own", name.text);
    }
    tokens_.expect("(", "to open the parameters");
    Function parsed{.name = nameIn(name), .parameters_offset = tokens_.peek().offset};
    parsed.parameters = &types_.parameters();
    tokens_.expect(arrow, "and the type of the result, which may be void");
    parsed.result = types_.result();
    endStatement(comments);
    parsed.notes = readNotes(comments);
    function_ = std::move(parsed);
  }

  void finish() {
    for (const Comment& comment : tokens_.untaken()) {
      for (const Tag& tag : readNotes({comment}).tags) {
        failAt(tag.offset, "@{} belongs to nothing here; put it before a property", tag.name);
      }
    }
    scope_.link();
    tagger_.finish();
  }

  /// The parameters as they are listed, or the object that a lone `_` stands for.
  static const Type& parametersOf(const Function& function) {
    const std::vector<Property>& listed = function.parameters->object.properties;
    if (listed.size() != 1 || listed.front().name != "_") return *function.parameters;
    const Type& written = *listed.front().type;
    if (!isOnly(resolved(written), Kind::object)) {
      failAt(function.parameters_offset, "_ must be one object type, as in `{}`", function_form);
    }
    return constraintsOf(written).empty() ? resolved(written) : written;
  }

  /// Adds the text of each @param to its property's description. It works on a copy, since
  /// `parameters` may be a named type that others use.
  TypePtr withParamTexts(const Type& parameters, const std::vector<Tag>& tags) {
    std::map<std::string, std::string> texts = paramTexts(tags, parameters);
    if (texts.empty()) return arena_->share(parameters);
    Type& copy = arena_->add(resolved(parameters));
    copy.name.clear();
    addConstraints(copy, parameters);
    for (Property& property : copy.object.properties) {
      Type& type = arena_->add(*property.type);
      addLine(type.description, texts[property.name]);
      property.type = &type;
    }
    return arena_->share(copy);
  }

  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
  Tokens tokens_;
  Scope scope_;
  Tagger tagger_;
  TypeParser types_;
  std::optional<Function> function_;
};

}  // namespace

NamedTypes parseDeclarations(std::string_view text) {
  const NamedTypes none;
  return SourceParser(text, none).declarations();
}

TypePtr parseType(std::string_view text, const NamedTypes& known) {
  return SourceParser(text, known).type();
}

Signature parseSignature(std::string_view text, const NamedTypes& known) {
  return SourceParser(text, known).signature();
}

}  // namespace mortise::types
