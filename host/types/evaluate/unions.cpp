#include "types/evaluate/unions.hpp"

#include <functional>
#include <set>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "types/constraints.hpp"
#include "types/print/print.hpp"
#include "types/signature/comments.hpp"

namespace mortise::types {
namespace {

Kind kindOfLiteral(const Json& value) {
  if (value.is_string()) return Kind::string;
  if (value.is_bool()) return Kind::boolean;
  return value.is_double() ? Kind::number : Kind::integer;
}

Type mergeLiterals(const Types& literals) {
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
  Type merged = literalsType(std::move(choices));
  merged.description = std::move(remarks);
  return merged;
}

bool hasConstraints(const Type& type) {
  return !constraintsOf(type).empty();
}

}  // namespace

Type literalsType(JsonArray choices) {
  if (choices.empty()) return {.never = true};
  std::set<Kind> kinds;
  for (const Json& choice : choices) kinds.insert(kindOfLiteral(choice));
  if (kinds.contains(Kind::number)) kinds.erase(Kind::integer);
  return {.kinds = {kinds.begin(), kinds.end()}, .choices = std::move(choices)};
}

bool isAnything(const Type& head) {
  return !head.never && head.kinds.empty() && head.any_of.empty();
}

const Json* literalIn(const Type& head) {
  return head.choices && head.choices->size() == 1 ? &head.choices->front() : nullptr;
}

Type unite(const Types& branches, LazyTypes& lazy,
           const std::function<bool(const Type&)>& is_tagged) {
  Types others;
  Types literals;
  std::ptrdiff_t literals_at = 0;
  bool undefined = false;
  for (const Type* branch : branches) {
    const bool is_never = lazy.head(*branch).never;
    undefined |= includesUndefined(*branch);
    if (branch->choices && !is_tagged(*branch)) {
      if (literals.empty()) literals_at = std::ssize(others);
      literals.push_back(branch);
      lazy.spend(branch->choices->size());
    } else if (!is_never) {
      others.push_back(branch);
    }
  }

  Type whole;
  if (others.empty()) {
    whole = mergeLiterals(literals);
  } else if (others.size() == 1 && literals.empty()) {
    whole.ref = others.front();
  } else {
    if (!literals.empty()) {
      others.insert(others.begin() + literals_at,
                    literals.size() == 1 ? literals.front() : &lazy.add(mergeLiterals(literals)));
    }
    whole.any_of = std::move(others);
  }
  whole.undefined = undefined;
  return whole;
}

const Types& Unions::members(const Type& type) {
  if (const auto known = members_.find(&type); known != members_.end()) return known->second;
  const Type& head = lazy_.head(type);
  const bool undefined = includesUndefined(type);
  Types all = split(head);
  if (all.size() == 1 && all.front() == &head) {
    all = {undefined ? &lazy_.alias(type, false) : &type};
  } else {
    for (const Type* step = &type; step != nullptr; step = step->ref) {
      if (!hasConstraints(*step)) continue;
      for (const Type*& member : all) {
        Type constrained{.ref = member};
        addConstraints(constrained, *step);
        member = &lazy_.add(std::move(constrained));
      }
    }
  }
  if (undefined) all.push_back(&lazy_.add({.never = true, .undefined = true}));
  lazy_.spend(all.size());
  return members_[&type] = std::move(all);
}

Types Unions::split(const Type& head) {
  Types parts;
  if (!head.any_of.empty()) {
    for (const Type* branch : head.any_of) {
      std::ranges::copy_if(members(*branch), std::back_inserter(parts),
                           [&](const Type* member) { return !lazy_.head(*member).never; });
    }
  } else if (literalIn(head) == nullptr && (head.choices || isOnly(head, Kind::boolean))) {
    for (const Json& choice : head.choices.value_or(JsonArray{true, false})) {
      parts.push_back(&lazy_.add(literalsType(JsonArray(1, choice))));
    }
  } else if (!head.never) {
    parts.push_back(&head);
  }
  return parts;
}

Type Unions::of(const Types& members) {
  Types branches;
  std::set<const Type*> seen;
  for (const Type* member : members) {
    if (!seen.insert(member).second) continue;
    const bool is_literal = lazy_.force(*member).choices && member->name.empty();
    branches.push_back(is_literal && members.size() > 1 && !hasConstraints(*member)
                           ? member
                           : &lazy_.add({.ref = member}));
  }
  Type whole = unite(branches, lazy_, [](const Type& /*literal*/) { return false; });
  if (whole.choices == JsonArray{true, false}) whole.choices.reset();
  return whole;
}

Type Unions::map(const Type& type, const std::function<const Type*(const Type&)>& change) {
  Types changed;
  for (const Type* member : members(type)) {
    if (const Type* result = change(*member)) changed.push_back(result);
  }
  return of(changed);
}

}  // namespace mortise::types
