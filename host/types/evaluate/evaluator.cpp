#include "types/evaluate/evaluator.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mortise/text.hpp>

#include "types/constraints.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t max_label_bytes = 60;

/// Whether `holds` is true of `syntax`, or of any syntax inside it.
bool anyPart(const Syntax& syntax, const std::function<bool(const Syntax&)>& holds) {
  const auto within = [&](const Syntax* part) { return part != nullptr && anyPart(*part, holds); };
  return holds(syntax) || std::ranges::any_of(syntax.parts, within) ||
         std::ranges::any_of(syntax.members, [&](const Member& member) {
           return within(member.key) || within(member.type);
         });
}

bool isPlain(const Syntax& syntax) {
  return !syntax.or_undefined && syntax.notes.empty();
}

}  // namespace

const Evaluator::Binding* Evaluator::Context::find(std::string_view name) const {
  const Binding* binding = bindings;
  while (binding != nullptr && binding->name != name) binding = binding->outer;
  return binding;
}

const Evaluator::Binding* Evaluator::Context::named(const Syntax& syntax) const {
  return syntax.form == Syntax::Form::name && !syntax.or_undefined ? find(syntax.name) : nullptr;
}

Evaluator::Evaluator(const SyntaxTree& tree, const NamedTypes& known, Arena& arena)
    : tree_(tree), known_(known), arena_(arena), scope_(tree, known), operators_(arena) {
  for (const auto& [name, declaration] : tree_.types) {
    if (declaration.parameters.empty()) instance({name, &declaration}, {}, {});
  }
}

void Evaluator::finish() {
  lazy_.finish();
  tagger_.finish();
}

std::map<std::string, TypePtr, std::less<>> Evaluator::declared() {
  std::map<std::string, TypePtr, std::less<>> types;
  for (const auto& [name, declaration] : tree_.types) {
    if (!declaration.parameters.empty()) continue;
    types.emplace(name, arena_.share(*instances_.at({&declaration, {}})));
  }
  return types;
}

const Type& Evaluator::defer(const Syntax& syntax, const Context& context) {
  return lazy_.defer(context.offsetOf(syntax),
                     [this, &syntax, context](Type& into) { fill(into, syntax, context); });
}

Types Evaluator::deferAll(const std::vector<const Syntax*>& parts, const Context& context) {
  Types types;
  types.reserve(parts.size());
  for (const Syntax* part : parts) types.push_back(&defer(*part, context));
  return types;
}

Evaluator::Context Evaluator::bind(Context context, Binding binding) {
  lazy_.spend(8);
  binding.outer = context.bindings;
  context.bindings = &bindings_.emplace_back(std::move(binding));
  return context;
}

void Evaluator::fill(Type& into, const Syntax& syntax, const Context& context) {
  into = shapeOf(syntax, context);
  if (syntax.or_undefined) into.undefined = true;
  for (Notes notes : syntax.notes) {
    lazy_.spend(notes.description.size() / 32);
    for (Tag& tag : notes.tags) tag.offset = context.used_at.value_or(tag.offset);
    tagger_.apply(notes, into);
  }
}

Type Evaluator::shapeOf(const Syntax& syntax, const Context& context) {
  using enum Syntax::Form;
  const auto part = [&](std::size_t index) { return &defer(*syntax.parts[index], context); };
  switch (syntax.form) {
    case name:
      return reference(syntax, context);
    case type_of:
      return {.ref = &value(syntax.name, context, context.offsetOf(syntax))};
    case infer:
      if (const Binding* binding = context.find(syntax.name)) return {.ref = binding->type};
      lazy_.fail("infer belongs after `extends` in a conditional type");
    case literal:
      return literalsType(JsonArray(1, syntax.value));
    case template_literal:
      return templateType(deferAll(syntax.parts, context), operators_);
    case array:
      return {.kinds = {Kind::array}, .array = {.items = part(0)}};
    case Syntax::Form::tuple:
      return this->tuple(syntax, context);
    case Syntax::Form::object:
      return this->object(syntax, context);
    case any_of:
      return unite(deferAll(syntax.parts, context), lazy_,
                   [&](const Type& branch) { return tagger_.hasTags(branch); });
    case all_of: {
      const Type* all = part(0);
      for (std::size_t i = 1; i < syntax.parts.size(); ++i) {
        all = &lazy_.force(operators_.intersections.of(*all, *part(i)));
      }
      return {.ref = all};
    }
    case key_of:
      return operators_.objects.keysOf(*part(0));
    case indexed:
      return {.ref = &operators_.objects.index(*part(0), *part(1))};
    case Syntax::Form::mapped:
      return this->mapped(syntax, context);
    case Syntax::Form::conditional:
      return this->conditional(syntax, context);
  }
  return {};
}

Type Evaluator::reference(const Syntax& syntax, const Context& context) {
  if (const Binding* binding = context.find(syntax.name)) return {.ref = binding->type};
  if (const auto found = scope_.findType(syntax.name, context.space)) {
    return {.ref = &instance(*found, syntax, context)};
  }
  const auto builtin = std::ranges::find(builtins(), syntax.name, &Builtin::name);
  if (builtin == builtins().end()) {
    // A member of an enum is a type too.
    const std::string_view outer = std::string_view(syntax.name).substr(0, syntax.name.rfind('.'));
    if (outer == syntax.name || !scope_.findValue(outer, context.space)) {
      lazy_.fail("{}", scope_.describeUnknown(syntax.name));
    }
    return {.ref = &value(syntax.name, context, context.offsetOf(syntax))};
  }
  if (syntax.parts.size() != builtin->arity()) {
    if (builtin->example.empty()) lazy_.fail("{} takes no type arguments", syntax.name);
    lazy_.fail("write {0} as in {0}<{1}>", syntax.name, builtin->example);
  }
  return builtin->make(deferAll(syntax.parts, context), operators_);
}

/// The type of a constant, an enum, or a property of either.
const Type& Evaluator::value(std::string_view name, const Context& context, std::size_t offset) {
  if (const auto found = scope_.findValue(name, context.space)) {
    const Type*& type = instances_[{found->declaration, {}}];
    const Context own{found->declaration->space, nullptr,
                      found->is_known ? std::optional(offset) : std::nullopt};
    if (type == nullptr) type = &defer(*found->declaration->body, own);
    return *type;
  }
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos ||
      std::cmp_greater(std::ranges::count(name, '.'), max_type_nesting)) {
    lazy_.fail("there is no const or enum called {}; declare it here, or write the type out",
               shorten(name, 80));
  }
  const Type& key = lazy_.add(literalsType(JsonArray(1, Json(name.substr(dot + 1)))));
  return operators_.objects.index(value(name.substr(0, dot), context, offset), key);
}

/// The declared type, with these arguments if it is generic. The same arguments give the same
/// object, so a generic type may use itself.
const Type& Evaluator::instance(const Scope::Found& found, const Syntax& use,
                                const Context& context) {
  const Declaration& declaration = *found.declaration;
  const std::vector<TypeParameter>& parameters = declaration.parameters;
  const auto needed = std::ranges::count(parameters, nullptr, &TypeParameter::default_type);
  if (use.parts.size() > parameters.size() || std::ssize(use.parts) < needed) {
    lazy_.fail("{} takes {} type argument{}, and has {} here", found.name, parameters.size(),
               parameters.size() == 1 ? "" : "s", use.parts.size());
  }
  if (found.is_known && parameters.empty()) {
    return *arena_.borrow(known_.types.find(found.name)->second);
  }

  Context inner{.space = declaration.space};
  if (found.is_known) inner.used_at = context.offsetOf(use);
  Types arguments;
  std::string name(found.name);
  for (const TypeParameter& parameter : parameters) {
    const bool is_given = arguments.size() < use.parts.size();
    const Syntax* written = is_given ? use.parts[arguments.size()] : parameter.default_type;
    if (written == nullptr) lazy_.fail("{} needs a type for {}", found.name, parameter.name);
    const Context where = is_given ? context : inner;
    const Binding* passed_on = where.named(*written);
    std::string label = passed_on != nullptr ? passed_on->label : written->name;
    if (!label.empty())
      label[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(label[0])));
    if (is_given && name.size() < max_label_bytes) name += label;
    arguments.push_back(&argument(*written, where));
    inner = bind(inner, {nullptr, parameter.name, arguments.back(), label, parameter.bound});
  }
  const Type*& type = instances_[{&declaration, std::move(arguments)}];
  if (type != nullptr) return *type;
  const auto fill_body = [this, &declaration, inner](Type& into) {
    fill(into, *declaration.body, inner);
  };
  return *(type = &lazy_.defer(inner.used_at.value_or(declaration.offset), fill_body, name));
}

/// Where it can be seen that two arguments are the same type, they are the same object.
const Type& Evaluator::argument(const Syntax& syntax, const Context& context) {
  if (isPlain(syntax) &&
      (syntax.form == Syntax::Form::name || syntax.form == Syntax::Form::indexed)) {
    const bool is_builtin = syntax.form == Syntax::Form::name &&
                            context.find(syntax.name) == nullptr &&
                            !scope_.findType(syntax.name, context.space);
    if (!is_builtin) return *lazy_.force(defer(syntax, context)).ref;
  }
  const auto is_bound = [&](const Syntax& part) { return context.find(part.name) != nullptr; };
  if (anyPart(syntax, is_bound)) return defer(syntax, context);
  const Type*& constant = constant_arguments_[&syntax];
  if (constant == nullptr) constant = &defer(syntax, context);
  return *constant;
}

Type Evaluator::tuple(const Syntax& syntax, const Context& context) {
  Type list{.kinds = {Kind::array}, .array = {.items = &lazy_.add({.never = true})}};
  ArrayRules& rules = list.array;
  for (const Member& member : syntax.members) {
    const Type& item = defer(*member.type, context);
    if (!member.rest) {
      rules.prefix.push_back(&item);
      if (!member.optional) rules.min_items = rules.prefix.size();
      continue;
    }
    const Type& rest = lazy_.head(item);
    if (rest.array.items == nullptr || !rest.array.prefix.empty() || tagger_.hasTags(item) ||
        !constraintsOf(rest).empty()) {
      failAt(context.offsetOf(*member.type),
             "the rest of a tuple must be a plain array, as in ...string[]");
    }
    rules.items = &rest == &item ? rest.array.items : &lazy_.alias(*rest.array.items);
  }
  return list;
}

Type Evaluator::object(const Syntax& syntax, const Context& context) {
  Types bases;
  for (const Syntax* part : syntax.parts) bases.push_back(&base(*part, context));
  std::set<std::string_view> own;
  for (const Member& member : syntax.members) {
    if (member.key == nullptr && !bases.empty()) own.insert(member.name);
  }

  ObjectBuilder builder(lazy_, operators_.unions);
  for (const Type* inherited : bases) {
    const ObjectRules& rules = inherited->object;
    const std::set<std::string_view> required(rules.required.begin(), rules.required.end());
    lazy_.spend(8 * rules.properties.size());
    for (const auto& [name, type] : rules.properties) {
      if (!own.contains(name)) builder.add(name, *type, required.contains(name));
    }
  }
  for (const Member& member : syntax.members) {
    const Type& type = defer(*member.type, context);
    if (member.key == nullptr) {
      builder.add(member.name, type, !member.optional);
      continue;
    }
    for (const Type* key : operators_.unions.members(defer(*member.key, context))) {
      builder.add(*key, type, true);
    }
  }
  for (const Type* inherited : bases) builder.inheritIndex(inherited->object);
  Type object = std::move(builder).build();
  for (const Type* inherited : bases) addConstraints(object, *inherited);
  return object;
}

const Type& Evaluator::base(const Syntax& syntax, const Context& context) {
  const Type& named = lazy_.force(defer(syntax, context));
  if (++inheritance_depth_ > max_type_nesting ||
      (named.ref != nullptr && lazy_.isBeingFilled(*named.ref))) {
    failAt(context.offsetOf(syntax), "{} extends itself, or is more than {} interfaces deep",
           syntax.name, max_type_nesting);
  }
  const Type& head = lazy_.head(named);
  --inheritance_depth_;
  if (!isOnly(head, Kind::object)) {
    failAt(context.offsetOf(syntax), "{} is not an object type, so it cannot be extended",
           syntax.name);
  }
  return head;
}

}  // namespace mortise::types
