#include "types/signature/type_parser.hpp"

#include <iterator>

namespace mortise::types {
namespace {

using Form = Syntax::Form;

bool mayBeName(const Token& token) {
  using enum Token::Kind;
  return token.kind == word || token.kind == string || token.kind == number;
}

bool isBareUndefined(const Syntax& type) {
  return type.or_undefined && type.form == Form::name && type.name == "never";
}

}  // namespace

void annotate(Syntax& type, const Comments& comments) {
  if (!comments.empty()) type.notes.push_back(readNotes(comments));
}

Syntax& TypeParser::type() {
  Syntax& subject = unionType();
  if (tokens_.peek().starts_line || !tokens_.accept("extends")) return subject;

  enterLevel(depth_);
  Syntax& conditional = add(Form::conditional, subject.offset, {&subject, &unionType()});
  tokens_.expect("?", "as in A extends B ? X : Y");
  conditional.parts.push_back(&type());
  tokens_.expect(":", "as in A extends B ? X : Y");
  conditional.parts.push_back(&type());
  --depth_;
  return conditional;
}

Syntax& TypeParser::object() {
  tokens_.expect("{", "to open the properties");
  return members("}");
}

Syntax& TypeParser::parameters() {
  return members(")");
}

std::string TypeParser::qualifiedName() {
  std::string name;
  for (bool more = true; more; more = tokens_.accept(".")) {
    if (tokens_.peek().kind != Token::Kind::word) tokens_.unexpected("a name");
    name.append(name.empty() ? "" : ".").append(tokens_.next().text);
  }
  return name;
}

Syntax& TypeParser::reference() {
  Syntax& named = add(Form::name, tokens_.peek().offset);
  named.name = qualifiedName();
  if (!tokens_.accept("<")) return named;
  while (!tokens_.accept(">")) {
    named.parts.push_back(&type());
    if (!tokens_.at(">") && !tokens_.accept(",")) {
      tokens_.unexpected(fmt::format("`>` to close {}<", named.name));
    }
  }
  return named;
}

Syntax& TypeParser::add(Form form, std::size_t offset, std::vector<const Syntax*> parts) {
  return tree_.add({.form = form, .offset = offset, .parts = std::move(parts)});
}

void TypeParser::enterLevel(std::size_t& level) const {
  if (++level > max_type_nesting) {
    failAt(tokens_.peek().offset, "the type is nested more than {} deep", max_type_nesting);
  }
}

Syntax& TypeParser::unionType() {
  Syntax* undefined = nullptr;
  std::vector<Branch> branches;
  Comments comments;
  tokens_.takeLeading(comments);
  tokens_.accept("|");
  while (true) {
    tokens_.takeLeading(comments);
    if (Syntax& one = intersection(); isBareUndefined(one)) {
      undefined = &one;
    } else {
      branches.push_back({&one, std::exchange(comments, {})});
    }
    takeBranchComments(branches);
    if (!tokens_.at("|")) break;
    tokens_.takeLeading(comments);
    tokens_.next();
    if (!branches.empty()) tokens_.takeTrailing(branches.back().comments);
  }
  Syntax& whole = branches.empty() ? *undefined : unite(branches);
  whole.or_undefined |= undefined != nullptr;
  return whole;
}

/// Gives a trailing comment to the branch just read. After the last branch it is left for the whole
/// union, unless it has no tags and the first branch has a trailing comment too.
void TypeParser::takeBranchComments(std::vector<Branch>& branches) {
  if (branches.empty()) return;
  const Comments& first = branches.front().comments;
  const bool listed = !first.empty() && first.back().trailing;
  if (tokens_.at("|") || (listed && readNotes(tokens_.trailing()).tags.empty())) {
    tokens_.takeTrailing(branches.back().comments);
  }
}

Syntax& TypeParser::unite(const std::vector<Branch>& branches) {
  if (branches.size() == 1) {
    annotate(*branches.front().type, branches.front().comments);
    return *branches.front().type;
  }
  Syntax& whole = add(Form::any_of, branches.front().type->offset);
  Notes shared;  // a default is the union's, whichever branch it stands by
  for (const auto& [branch, comments] : branches) {
    whole.parts.push_back(branch);
    if (comments.empty()) continue;
    Notes& notes = branch->notes.emplace_back(readNotes(comments));
    const auto is_default = [](const Tag& tag) { return tag.name == "default"; };
    std::ranges::copy_if(notes.tags, std::back_inserter(shared.tags), is_default);
    std::erase_if(notes.tags, is_default);
  }
  if (!shared.tags.empty()) whole.notes.push_back(std::move(shared));
  return whole;
}

Syntax& TypeParser::intersection() {
  tokens_.accept("&");
  Syntax& first = operand();
  if (!tokens_.at("&")) return first;
  Syntax& all = add(Form::all_of, tokens_.peek().offset, {&first});
  while (tokens_.accept("&")) all.parts.push_back(&operand());
  return all;
}

Syntax& TypeParser::operand() {
  enterLevel(depth_);
  const std::size_t deepest_before = std::exchange(deepest_, depth_);
  tokens_.accept("readonly");
  Syntax* parsed = &primary();
  // On a new line, `[` starts the next member: an index signature.
  while (tokens_.at("[") && !tokens_.peek().starts_line) {
    enterLevel(deepest_);
    tokens_.next();
    const std::size_t offset = tokens_.peek().offset;
    parsed = tokens_.at("]") ? &add(Form::array, parsed->offset, {parsed})
                             : &add(Form::indexed, offset, {parsed, &type()});
    tokens_.expect("]", "to close the brackets");
  }
  deepest_ = std::max(deepest_, deepest_before);
  --depth_;
  return *parsed;
}

Syntax& TypeParser::primary() {
  const Token& token = tokens_.peek();
  if (token.kind == Token::Kind::word) return word();
  if (token.text.starts_with('`')) return templateLiteral();
  if (mayBeName(token)) {
    return tree_.add({Form::literal, token.offset, "", literalOf(tokens_.next())});
  }
  if (tokens_.at("{")) {
    std::size_t ahead = 1;
    if (tokens_.at("+", ahead) || tokens_.at("-", ahead)) ++ahead;
    if (tokens_.at("readonly", ahead)) ++ahead;
    return tokens_.at("[", ahead) && tokens_.at("in", ahead + 2) ? mappedType() : object();
  }
  if (tokens_.at("[")) return tuple();
  if (!tokens_.accept("(")) tokens_.unexpected("a type");

  if (tokens_.at(")") || tokens_.at("...") || tokens_.at(":", 1) || tokens_.at("?", 1)) {
    failAt(token.offset, "a function cannot be a value; write a type that JSON can hold");
  }
  Syntax& inner = type();
  tokens_.expect(")", "to close the type");
  return inner;
}

Syntax& TypeParser::word() {
  const std::size_t offset = tokens_.peek().offset;
  if (tokens_.at("true") || tokens_.at("false")) {
    return tree_.add({Form::literal, offset, "", tokens_.next().text == "true"});
  }
  if (tokens_.accept("undefined") || tokens_.accept("void")) {
    return tree_.add({.offset = offset, .name = "never", .or_undefined = true});
  }
  if (tokens_.accept("keyof")) return add(Form::key_of, offset, {&operand()});
  if (tokens_.accept("typeof")) return tree_.add({Form::type_of, offset, qualifiedName()});
  if (tokens_.peek(1).kind == Token::Kind::word && !tokens_.peek(1).starts_line &&
      tokens_.accept("infer")) {
    return tree_.add({Form::infer, offset, qualifiedName()});
  }
  if (!tokens_.accept("Promise")) return reference();

  tokens_.expect("<", "as in Promise<string>");
  Syntax& inner = type();
  tokens_.expect(">", "to close Promise<");
  return inner;
}

Syntax& TypeParser::templateLiteral() {
  Syntax& whole = add(Form::template_literal, tokens_.peek().offset);
  while (true) {
    if (tokens_.peek().kind != Token::Kind::template_text) tokens_.unexpected("`}`");
    const Token& text = tokens_.next();
    whole.parts.push_back(&tree_.add({Form::literal, text.offset, "", literalOf(text)}));
    if (!text.text.ends_with("${")) return whole;
    whole.parts.push_back(&type());
  }
}

Syntax& TypeParser::tuple() {
  Syntax& list = add(Form::tuple, tokens_.next().offset);
  while (!tokens_.at("]") && !tokens_.at("...")) {
    const std::size_t offset = tokens_.peek().offset;
    const bool after_optional = !list.members.empty() && list.members.back().optional;
    if (!list.members.emplace_back(element()).optional && after_optional) {
      failAt(offset, "a required item cannot follow an optional one; add ?");
    }
  }
  if (tokens_.accept("...")) list.members.emplace_back(element()).rest = true;
  tokens_.expect("]", "to close the tuple");
  return list;
}

Member TypeParser::element() {
  Member member;
  Comments comments;
  if (tokens_.at(":", 1) || (tokens_.at("?", 1) && tokens_.at(":", 2))) {
    tokens_.takeLeading(comments);
    member.name = tokens_.next().text;
    member.optional = tokens_.accept("?");
    tokens_.next();
  }
  Syntax& item = type();
  member.type = &item;
  member.optional |= tokens_.accept("?");
  tokens_.takeTrailing(comments);
  if (!tokens_.at("]")) tokens_.expect(",", "or `]` after an item of the tuple");
  tokens_.takeTrailing(comments);
  item.notes.push_back({member.name});
  annotate(item, comments);
  return member;
}

Syntax& TypeParser::mappedType() {
  constexpr std::string_view form = "as in { [K in Keys]: T }";
  Syntax& mapped = add(Form::mapped, tokens_.peek().offset);
  while (!tokens_.accept("[")) tokens_.next();
  mapped.name = qualifiedName();
  tokens_.expect("in", form);
  const Syntax* keys = &type();
  const Syntax* renaming = tokens_.accept("as") ? &type() : nullptr;
  tokens_.expect("]", form);
  const bool removes = !tokens_.accept("+") && tokens_.accept("-");
  if (tokens_.accept("?")) mapped.optionality = removes ? Optionality::removed : Optionality::added;
  tokens_.expect(":", form);
  mapped.parts = {keys, &type()};
  if (renaming != nullptr) mapped.parts.push_back(renaming);
  if (!tokens_.accept(";")) tokens_.accept(",");
  tokens_.expect("}", "to close the mapped type, which can have no other members");
  return mapped;
}

Syntax& TypeParser::members(std::string_view closer) {
  Syntax& object = add(Form::object, tokens_.peek().offset);
  Comments heading;
  tokens_.takeTrailing(heading);
  annotate(object, heading);

  std::set<std::string> names;
  bool has_index = false;
  while (!tokens_.accept(closer)) {
    Comments comments;
    tokens_.takeLeading(comments);
    if (tokens_.at("readonly") && (mayBeName(tokens_.peek(1)) || tokens_.at("[", 1)))
      tokens_.next();
    if (!tokens_.at("[") && !mayBeName(tokens_.peek())) {
      tokens_.unexpected(fmt::format("a name or `{}`", closer));
    }
    if (tokens_.at("[") && std::exchange(has_index, true)) {
      failAt(tokens_.peek().offset, "there are two index signatures; remove one");
    }
    Member member;
    Syntax& value = tokens_.at("[") ? indexSignature(member) : property(member, names, comments);
    member.type = &value;
    object.members.push_back(std::move(member));
    tokens_.takeTrailing(comments);
    const bool separated = tokens_.accept(",") || tokens_.accept(";") || tokens_.peek().starts_line;
    if (!separated && !tokens_.at(closer)) tokens_.unexpected(fmt::format("`,` or `{}`", closer));
    tokens_.takeTrailing(comments);
    annotate(value, comments);
  }
  return object;
}

Syntax& TypeParser::property(Member& member, std::set<std::string>& names, Comments& comments) {
  const Token& token = tokens_.next();
  member.name = nameIn(token);
  if (!names.insert(member.name).second) {
    failAt(token.offset, "the property {} is repeated; remove or rename one",
           shorten(member.name, 80));
  }
  member.optional = tokens_.accept("?");
  if (tokens_.at("(")) failAt(token.offset, "methods are not supported; make it a tool of its own");
  tokens_.expect(":", tokens_.at("-") || tokens_.at(".") ? "(put a name like this in quotes)"
                                                         : "and a type after the name");
  tokens_.takeTrailing(comments);

  Syntax& value = type();
  if (tokens_.at("=")) {
    failAt(tokens_.peek().offset, "write a default as `{}?: T, // default: VALUE`", token.text);
  }
  return value;
}

Syntax& TypeParser::indexSignature(Member& member) {
  const std::size_t offset = tokens_.next().offset;
  if (tokens_.next().kind != Token::Kind::word || !tokens_.accept(":")) {
    failAt(offset, "write an index signature as [key: string]: T");
  }
  member.key = &type();
  tokens_.expect("]", "after the type of the keys");
  tokens_.expect(":", "and the type of the values");
  return type();
}

}  // namespace mortise::types
