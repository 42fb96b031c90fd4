// The part of the evaluator that binds names of its own: mapped and conditional types.
#include <cstddef>
#include <set>
#include <string_view>
#include <utility>

#include "types/constraints.hpp"
#include "types/evaluate/assignability.hpp"
#include "types/evaluate/evaluator.hpp"

namespace mortise::types {
namespace {

void addInferredNames(const Syntax& syntax, std::set<std::string_view>& names) {
  if (syntax.form == Syntax::Form::infer) names.insert(syntax.name);
  for (const Syntax* part : syntax.parts) addInferredNames(*part, names);
  for (const Member& member : syntax.members) addInferredNames(*member.type, names);
}

}  // namespace

/// Over `keyof T`, a mapped type keeps what is optional in T. If T is a type parameter, it maps
/// each member of a union apart, an array by its items, and leaves a scalar as it is.
Type Evaluator::mapped(const Syntax& syntax, const Context& context) {
  const Syntax* keys = syntax.parts[0];
  const Binding* key_parameter = context.named(*keys);
  if (key_parameter != nullptr && key_parameter->bound != nullptr) keys = key_parameter->bound;
  if (keys->form != Syntax::Form::key_of) return mappedObject(syntax, context, nullptr);

  const Binding* subject = key_parameter == nullptr ? context.named(*keys->parts[0]) : nullptr;
  if (subject == nullptr) {
    const Type& source = operators_.objects.common(defer(*keys->parts[0], context), "keyof");
    return mappedObject(syntax, context, &source);
  }
  return operators_.unions.map(*subject->type, [&](const Type& member) {
    const Context inner = bind(context, {.name = subject->name, .type = &member});
    const Type& head = lazy_.head(member);
    if (isOnly(head, Kind::object)) {
      const Type& source = operators_.objects.common(member, "keyof");
      Type object = mappedObject(syntax, inner, &source);
      addConstraints(object, source);
      return &lazy_.add(std::move(object));
    }
    if (!isOnly(head, Kind::array)) return &member;

    const auto item = [&](Type key) {
      return &defer(*syntax.parts[1],
                    bind(inner, {.name = syntax.name, .type = &lazy_.add(std::move(key))}));
    };
    Type list{.kinds = {Kind::array}};
    for (const Type* step = &member; step != nullptr; step = step->ref) addConstraints(list, *step);
    for (std::size_t i = 0; i < head.array.prefix.size(); ++i) {
      list.array.prefix.push_back(item(literalsType(JsonArray(1, Json(i)))));
    }
    const bool is_closed = lazy_.head(*head.array.items).never;
    list.array.items = is_closed ? head.array.items : item({.kinds = {Kind::number}});
    return &lazy_.add(std::move(list));
  });
}

/// `source` is the object whose keys are mapped, if that is known.
Type Evaluator::mappedObject(const Syntax& syntax, const Context& context, const Type* source) {
  Types keys = operators_.unions.members(defer(*syntax.parts[0], context));
  if (source != nullptr && hasIndex(source->object) &&
      syntax.parts[0]->form == Syntax::Form::key_of) {
    // `keyof` gave only `string`, but the properties are mapped as well.
    for (const Property& property : source->object.properties) {
      keys.push_back(&lazy_.add(literalsType(JsonArray(1, Json(property.name)))));
    }
  }

  ObjectBuilder builder(lazy_, operators_.unions);
  for (const Type* key : keys) {
    const Context inner = bind(context, {.name = syntax.name, .type = key});
    const Json* name = literalIn(lazy_.head(*key));
    const bool was_optional =
        source != nullptr && name != nullptr && !isRequired(*source, toText(*name));
    const bool is_required = syntax.optionality == Optionality::removed ||
                             (syntax.optionality == Optionality::kept && !was_optional);
    const Type& written = defer(*syntax.parts[1], inner);
    const Type& new_keys = syntax.parts.size() > 2 ? defer(*syntax.parts[2], inner) : *key;
    for (const Type* new_key : operators_.unions.members(new_keys)) {
      builder.add(*new_key,
                  syntax.optionality == Optionality::removed ? lazy_.alias(written, false)
                                                             : lazy_.alias(written),
                  is_required);
    }
  }
  return std::move(builder).build();
}

/// If the subject is a type parameter, each member of its union is tested apart.
Type Evaluator::conditional(const Syntax& syntax, const Context& context) {
  const Binding* subject = context.named(*syntax.parts[0]);
  if (subject == nullptr) return {.ref = &branchOf(syntax, context)};
  return operators_.unions.map(*subject->type, [&](const Type& member) {
    return &branchOf(syntax, bind(context, {nullptr, subject->name, &member, subject->label}));
  });
}

const Type& Evaluator::branchOf(const Syntax& syntax, const Context& context) {
  std::set<std::string_view> names;
  addInferredNames(*syntax.parts[1], names);
  Context asking = context;
  Assignability::Inferred wanted;
  for (const std::string_view name : names) {
    asking = bind(asking, {.name = name, .type = &lazy_.add({})});
    wanted.emplace(asking.bindings->type, Types());
  }

  Assignability assignability(lazy_, operators_.unions, std::move(wanted));
  if (!assignability.holds(defer(*syntax.parts[0], context), defer(*syntax.parts[1], asking))) {
    return defer(*syntax.parts[3], context);
  }
  Context knowing = asking;
  for (const std::string_view name : names) {
    const Types& found = assignability.inferred().at(asking.find(name)->type);
    const Type* type = found.size() == 1 ? found.front() : &lazy_.add(operators_.unions.of(found));
    if (!found.empty()) knowing = bind(knowing, {.name = name, .type = type});
  }
  return defer(*syntax.parts[2], knowing);
}

}  // namespace mortise::types
