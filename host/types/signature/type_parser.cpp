#include "types/signature/type_parser.hpp"

#include <algorithm>
#include <utility>

#include <mortise/text.hpp>

#include "types/print/print.hpp"

namespace mortise::types {
namespace {

Kind kindOfLiteral(const Json& value) {
  if (value.is_string()) return Kind::string;
  if (value.is_bool()) return Kind::boolean;
  return value.is_double() ? Kind::number : Kind::integer;
}

Type literalsType(JsonArray choices) {
  std::set<Kind> kinds;
  for (const Json& choice : choices) kinds.insert(kindOfLiteral(choice));
  if (kinds.contains(Kind::number)) kinds.erase(Kind::integer);
  return {.kinds = {kinds.begin(), kinds.end()}, .choices = std::move(choices)};
}

bool isAbsence(const Token& token) {
  return token.text == "undefined" || token.text == "void";
}

bool mayBeName(const Token& token) {
  return token.kind != Token::Kind::symbol && token.kind != Token::Kind::end;
}

/// Explains TypeScript that may follow a type, and that signatures do not have.
void refuseOperator(const Token& token) {
  if (token.text == "&") {
    failAt(token.offset, "intersections are not supported; write interface C extends A, B {{}}");
  }
  if (token.text == "extends" && !token.starts_line) {
    failAt(token.offset, "conditional types are not supported; write a union");
  }
  if (token.text == ".") {
    failAt(token.offset, "qualified names are not supported; declare the type here");
  }
}

}  // namespace

TypeParser::TypeParser(Tokens& tokens, Arena& arena, Scope& scope, Tagger& tagger)
    : tokens_(tokens),
      arena_(arena),
      scope_(scope),
      tagger_(tagger),
      never_(arena.add({.never = true})) {}

Type& TypeParser::type() {
  return requirePresent(unionType());
}

Type* TypeParser::result() {
  const MaybeAbsent parsed = unionType();
  if (parsed.type == nullptr || parsed.absent == nullptr) return parsed.type;
  return &arena_.add({.any_of = {parsed.type, &arena_.add({.kinds = {Kind::null}})}});
}

Type& TypeParser::object() {
  tokens_.expect("{", "to open the properties");
  return members("}");
}

Type& TypeParser::parameters() {
  return members(")");
}

Type& TypeParser::requirePresent(const MaybeAbsent& parsed) {
  if (parsed.absent != nullptr) {
    failAt(parsed.absent->offset, "JSON has no {}; write null, or make a property optional with ?",
           parsed.absent->text);
  }
  return *parsed.type;
}

void TypeParser::enterLevel(std::size_t& level) const {
  if (++level > max_type_nesting) {
    failAt(tokens_.peek().offset, "the type is nested more than {} deep", max_type_nesting);
  }
}

TypeParser::MaybeAbsent TypeParser::unionType() {
  MaybeAbsent whole;
  std::vector<Branch> branches;
  Comments comments;
  tokens_.takeLeading(comments);
  tokens_.accept("|");
  while (true) {
    tokens_.takeLeading(comments);
    const MaybeAbsent one = operand();
    if (one.absent != nullptr) whole.absent = one.absent;
    if (one.type != nullptr) branches.push_back({one.type, std::exchange(comments, {})});
    takeBranchComments(branches);
    if (!tokens_.at("|")) break;
    tokens_.takeLeading(comments);
    tokens_.next();
    if (!branches.empty()) tokens_.takeTrailing(branches.back().comments);
  }
  refuseOperator(tokens_.peek());
  if (!branches.empty()) whole.type = &unite(branches);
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

/// Builds a union. Its untagged literals become one list of choices, in the place of the first.
Type& TypeParser::unite(const std::vector<Branch>& branches) {
  Notes shared;  // a default is the union's, whichever branch it stands by
  std::vector<const Type*> others;
  std::vector<Type*> literals;
  std::ptrdiff_t literals_at = 0;
  for (const auto& [branch, comments] : branches) {
    Notes notes = readNotes(comments);
    const auto is_default = [](const Tag& tag) { return tag.name == "default"; };
    std::ranges::copy_if(notes.tags, std::back_inserter(shared.tags), is_default);
    std::erase_if(notes.tags, is_default);
    tagger_.apply(notes, *branch);

    if (branch->choices && !tagger_.hasTags(*branch)) {
      if (literals.empty()) literals_at = std::ssize(others);
      literals.push_back(branch);
    } else {
      others.push_back(branch);
    }
  }

  Type* whole = literals.empty() ? branches.front().type : &uniteLiterals(literals);
  if (!literals.empty()) others.insert(others.begin() + literals_at, whole);
  if (others.size() > 1) whole = &arena_.add({.any_of = std::move(others)});
  tagger_.apply(shared, *whole);
  return *whole;
}

Type& TypeParser::uniteLiterals(const std::vector<Type*>& literals) {
  if (literals.size() == 1) return *literals.front();
  JsonArray choices;
  std::set<std::string> seen;
  std::string remarks;
  for (const Type* literal : literals) {
    for (const Json& choice : *literal->choices) {
      if (seen.insert(writeJson(choice)).second) choices.push_back(choice);
    }
    if (!literal->description.empty()) {
      addLine(remarks, fmt::format("{}: {}", summarise(*literal), literal->description));
    }
  }
  Type& united = arena_.add(literalsType(std::move(choices)));
  united.description = std::move(remarks);
  return united;
}

TypeParser::MaybeAbsent TypeParser::operand() {
  enterLevel(depth_);
  const std::size_t deepest_before = std::exchange(deepest_, depth_);
  tokens_.accept("readonly");
  MaybeAbsent parsed = primary();
  // On a new line, `[` starts the next member: an index signature.
  while (tokens_.at("[") && !tokens_.peek().starts_line) {
    enterLevel(deepest_);
    tokens_.next();
    if (!tokens_.accept("]")) {
      tokens_.unexpected("`]` (an array is T[], and takes its size from @minItems and @maxItems)");
    }
    parsed = {&arena_.add({.kinds = {Kind::array}, .array = {.items = &requirePresent(parsed)}})};
  }
  deepest_ = std::max(deepest_, deepest_before);
  --depth_;
  return parsed;
}

TypeParser::MaybeAbsent TypeParser::primary() {
  const Token& token = tokens_.peek();
  if (token.kind == Token::Kind::word) return word();
  if (mayBeName(token)) return {&literal(literalOf(tokens_.next()))};
  if (tokens_.at("{")) return {&object()};
  if (tokens_.accept("[")) return {&tuple()};
  if (!tokens_.accept("(")) tokens_.unexpected("a type");

  if (tokens_.at(")") || tokens_.at(":", 1) || tokens_.at("?", 1)) {
    failAt(token.offset, "a function cannot be a value; write a type that JSON can hold");
  }
  const MaybeAbsent inner = unionType();
  tokens_.expect(")", "to close the type");
  return inner;
}

Type& TypeParser::literal(Json value) {
  JsonArray choices;
  choices.push_back(std::move(value));
  return arena_.add(literalsType(std::move(choices)));
}

TypeParser::MaybeAbsent TypeParser::word() {
  const Token& token = tokens_.next();
  const std::string_view name = token.text;
  for (const Kind kind :
       {Kind::string, Kind::number, Kind::integer, Kind::boolean, Kind::null, Kind::object}) {
    if (name == nameOf(kind)) return {&arena_.add({.kinds = {kind}})};
  }
  if (name == "any" || name == "unknown") return {&arena_.add()};
  if (name == "never") return {&arena_.add({.never = true})};
  if (name == "true" || name == "false") return {&literal(name == "true")};
  if (isAbsence(token)) return {.absent = &token};
  if (name == "keyof" || name == "typeof") {
    failAt(token.offset, "{} is not supported; write the type out, such as \"a\" | \"b\"", name);
  }
  if (name == "Record") return {&record()};
  if (name != "Array" && name != "ReadonlyArray" && name != "Promise") {
    if (tokens_.at("<")) refuseGeneric(token);
    return {&scope_.use(token)};
  }

  tokens_.expect("<", fmt::format("as in {}<string>", name));
  const MaybeAbsent inner = unionType();
  tokens_.expect(">", fmt::format("to close {}<", name));
  if (name == "Promise") return inner;
  return {&arena_.add({.kinds = {Kind::array}, .array = {.items = &requirePresent(inner)}})};
}

Type& TypeParser::record() {
  tokens_.expect("<", "as in Record<string, number>");
  if (!tokens_.at("string") || tokens_.at("|", 1)) {
    tokens_.unexpected("`string` as the type of the keys (for fixed keys, write { a: T, b: T })");
  }
  tokens_.next();
  tokens_.expect(",", "and the type of the values");
  const Type& values = type();
  tokens_.expect(">", "to close Record<");
  return arena_.add({.kinds = {Kind::object}, .object = {.others = &values}});
}

Type& TypeParser::tuple() {
  Type& list = arena_.add({.kinds = {Kind::array}, .array = {.items = &never_}});
  while (!tokens_.at("]") && !tokens_.at("...")) element(list.array);
  if (tokens_.accept("...")) {
    const std::size_t offset = tokens_.peek().offset;
    const Type& rest = type();
    if (rest.array.items == nullptr || !rest.array.prefix.empty() || tagger_.hasTags(rest)) {
      failAt(offset, "the rest of a tuple must be a plain array, as in ...string[]");
    }
    list.array.items = rest.array.items;
    tokens_.accept(",");
  }
  tokens_.expect("]", "to close the tuple");
  return list;
}

void TypeParser::element(ArrayRules& rules) {
  const std::size_t offset = tokens_.peek().offset;
  Comments comments;
  std::string_view label;
  bool optional = false;
  if (tokens_.at(":", 1) || (tokens_.at("?", 1) && tokens_.at(":", 2))) {
    tokens_.takeLeading(comments);
    label = tokens_.next().text;
    optional = tokens_.accept("?");
    tokens_.next();
  }
  Type& item = type();
  optional = tokens_.accept("?") || optional;
  tokens_.takeTrailing(comments);
  if (!tokens_.at("]")) tokens_.expect(",", "or `]` after an item of the tuple");
  tokens_.takeTrailing(comments);
  addLine(item.description, label);
  tagger_.apply(readNotes(comments), item);

  if (!optional && rules.min_items.value_or(0) < rules.prefix.size()) {
    failAt(offset, "a required item cannot follow an optional one; add ?");
  }
  rules.prefix.push_back(&item);
  if (!optional) rules.min_items = rules.prefix.size();
}

Type& TypeParser::members(std::string_view closer) {
  Type& object = arena_.add({.kinds = {Kind::object}, .object = {.others = &never_}});
  Comments heading;
  tokens_.takeTrailing(heading);
  tagger_.apply(readNotes(heading), object);

  std::set<std::string> names;
  while (!tokens_.accept(closer)) {
    Comments comments;
    tokens_.takeLeading(comments);
    if (tokens_.at("readonly") && (mayBeName(tokens_.peek(1)) || tokens_.at("[", 1)))
      tokens_.next();
    if (!tokens_.at("[") && !mayBeName(tokens_.peek())) {
      tokens_.unexpected(fmt::format("a name or `{}`", closer));
    }
    Type& member =
        tokens_.at("[") ? indexSignature(object.object) : property(object.object, names, comments);
    tokens_.takeTrailing(comments);
    const bool separated = tokens_.accept(",") || tokens_.accept(";") || tokens_.peek().starts_line;
    if (!separated && !tokens_.at(closer)) tokens_.unexpected(fmt::format("`,` or `{}`", closer));
    tokens_.takeTrailing(comments);
    tagger_.apply(readNotes(comments), member);
  }
  return object;
}

Type& TypeParser::property(ObjectRules& rules, std::set<std::string>& names, Comments& comments) {
  const Token& token = tokens_.next();
  std::string name = nameIn(token);
  if (!names.insert(name).second) {
    failAt(token.offset, "the property {} is repeated; remove or rename one", shorten(name, 80));
  }
  const bool optional = tokens_.accept("?");
  if (tokens_.at("(")) failAt(token.offset, "methods are not supported; make it a tool of its own");
  tokens_.expect(":", tokens_.at("-") || tokens_.at(".") ? "(put a name like this in quotes)"
                                                         : "and a type after the name");
  tokens_.takeTrailing(comments);

  const MaybeAbsent parsed = unionType();
  Type& value = parsed.type != nullptr ? *parsed.type : requirePresent(parsed);
  if (tokens_.at("=")) {
    failAt(tokens_.peek().offset, "write a default as `{}?: T, // default: VALUE`", token.text);
  }
  if (!optional && parsed.absent == nullptr) rules.required.push_back(name);
  rules.properties.push_back({std::move(name), &value});
  return value;
}

Type& TypeParser::indexSignature(ObjectRules& rules) {
  const std::size_t offset = tokens_.next().offset;
  if (rules.others != &never_) failAt(offset, "there are two index signatures; remove one");
  if (tokens_.at("in", 1)) failAt(offset, "mapped types are not supported; list the properties");
  if (tokens_.next().kind != Token::Kind::word || !tokens_.accept(":") ||
      !tokens_.accept("string") || !tokens_.accept("]")) {
    failAt(offset, "write an index signature as [key: string]: T");
  }
  tokens_.expect(":", "and the type of the values");
  const MaybeAbsent parsed = unionType();
  Type& values = parsed.type != nullptr ? *parsed.type : requirePresent(parsed);
  rules.others = &values;
  return values;
}

}  // namespace mortise::types
