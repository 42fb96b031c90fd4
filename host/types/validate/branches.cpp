#include "types/validate/branches.hpp"

#include <algorithm>
#include <limits>

#include "types/values.hpp"

namespace mortise::types {
namespace {

void addConjuncts(const Type& type, Branches& out, Effort& effort) {
  const Effort::Level level(effort);
  out.push_back(&type);
  if (type.ref) addConjuncts(*type.ref, out, effort);
  for (const Type* part : type.all_of) addConjuncts(*part, out, effort);
}

/// Whether `allows` holds for `type`, its `ref`, all of its `all_of`, and at least one branch of
/// each of its unions, at any depth.
template <typename Allows>
bool someBranchAllows(const Type& type, const Allows& allows, Effort& effort) {
  const Effort::Level level(effort);
  const auto allowed = [&](const Type* next) { return someBranchAllows(*next, allows, effort); };
  const auto any_allowed = [&](const Branches& all) {
    return all.empty() || std::ranges::any_of(all, allowed);
  };
  return !type.never && allows(type) && (!type.ref || allowed(type.ref)) &&
         std::ranges::all_of(type.all_of, allowed) && any_allowed(type.any_of) &&
         any_allowed(type.one_of);
}

void addListedValues(const Type& type, JsonArray& out, Effort& effort) {
  const Effort::Level level(effort);
  if (type.choices) {
    for (const Json& choice : *type.choices) {
      effort.spendOnCopy(weightOf(choice));
      out.push_back(choice);
    }
    return;
  }
  if (type.ref) addListedValues(*type.ref, out, effort);
  for (const Branches* group : {&type.all_of, &type.any_of, &type.one_of}) {
    for (const Type* part : *group) addListedValues(*part, out, effort);
  }
}

void addBranchesOfKind(const Branches& branches, Kind kind, Branches& out, Effort& effort) {
  const Effort::Level level(effort);
  for (const Type* branch : branches) {
    if (!admitsKind(*branch, kind, effort)) continue;
    const Type& inner = resolved(*branch);
    const Branches& nested = inner.any_of.empty() ? inner.one_of : inner.any_of;
    if (nested.empty() || !inner.object.properties.empty()) {
      out.push_back(branch);
    } else {
      addBranchesOfKind(nested, kind, out, effort);
    }
  }
}

/// If `name` is a discriminator in every branch, keeps only the branches that accept the object's
/// value for it.
void narrowBy(std::string_view name, const JsonObject& object, BranchChoice& choice,
              Effort& effort) {
  const Json* given = object.if_contains(name);
  Branches matching;
  JsonArray allowed;
  for (const Type* branch : choice.branches) {
    const auto own = discriminators(*branch, effort);
    const auto found = std::ranges::find(own, name, &Discriminator::name);
    if (found == own.end()) return;
    const JsonArray listed = listedValues(*found->type, effort);
    if (given ? containsJson(listed, *given) : !found->required) matching.push_back(branch);
    for (const Json& value : listed) {
      effort.spend(allowed.size());
      if (!containsJson(allowed, value)) allowed.push_back(value);
    }
  }
  choice = {std::move(matching), name, std::move(allowed)};
}

int similarityOfPart(const Type& type, const Json& part, Effort& effort) {
  if (containsJson(listedValues(type, effort), part)) return 4;
  return admitsUnlisted(type, narrowestKind(part), effort) ? 3 : 2;
}

/// Each declared property that `object` has scores 2 to 4, and each missing required one -1.
int similarity(const Type& branch, const JsonObject& object, Effort& effort) {
  int score = 0;
  for (const Type* part : conjuncts(branch, effort)) {
    const ObjectRules& rules = part->object;
    effort.spend(rules.properties.size() + rules.required.size());
    for (const Property& property : rules.properties) {
      if (const Json* member = object.if_contains(property.name)) {
        score += similarityOfPart(*property.type, *member, effort);
      }
    }
    for (const std::string& name : rules.required) score -= object.contains(name) ? 0 : 1;
  }
  return score;
}

Branches mostSimilar(const Branches& branches, const JsonObject& object, Effort& effort) {
  Branches best;
  int best_score = std::numeric_limits<int>::min();
  for (const Type* branch : branches) {
    const int score = similarity(*branch, object, effort);
    if (score > best_score) best.clear();
    if (score >= best_score) best.push_back(branch);
    best_score = std::max(best_score, score);
  }
  return best;
}

}  // namespace

Branches conjuncts(const Type& type, Effort& effort) {
  Branches parts;
  addConjuncts(type, parts, effort);
  return parts;
}

bool admitsKind(const Type& type, Kind kind, Effort& effort) {
  return someBranchAllows(
      type, [&](const Type& step) { return allowsKind(step.kinds, kind); }, effort);
}

bool admitsUnlisted(const Type& type, Kind kind, Effort& effort) {
  const auto allows = [&](const Type& step) {
    return !step.choices && allowsKind(step.kinds, kind);
  };
  return someBranchAllows(type, allows, effort);
}

JsonArray listedValues(const Type& type, Effort& effort) {
  JsonArray values;
  addListedValues(type, values, effort);
  return values;
}

Branches branchesOfKind(const Branches& branches, Kind kind, Effort& effort) {
  Branches found;
  addBranchesOfKind(branches, kind, found, effort);
  return found;
}

std::vector<Discriminator> discriminators(const Type& branch, Effort& effort) {
  std::vector<Discriminator> found;
  const auto unlisted = [](const Type& step) { return !step.choices; };
  for (const Type* part : conjuncts(branch, effort)) {
    for (const Property& property : part->object.properties) {
      if (property.type->never || someBranchAllows(*property.type, unlisted, effort)) continue;
      effort.spend(part->object.required.size());
      const bool required = std::ranges::count(part->object.required, property.name) > 0;
      found.push_back({property.name, property.type, required});
    }
  }
  return found;
}

BranchChoice intendedBranches(Branches branches, const Json& value, Effort& effort) {
  BranchChoice choice{.branches = std::move(branches)};
  if (!value.is_object() || choice.branches.size() < 2) return choice;
  for (const Discriminator& candidate : discriminators(*choice.branches.front(), effort)) {
    narrowBy(candidate.name, value.get_object(), choice, effort);
    if (choice.branches.size() < 2) return choice;
  }
  choice.branches = mostSimilar(choice.branches, value.get_object(), effort);
  return choice;
}

}  // namespace mortise::types
