#include "check/compatibility.hpp"

#include <algorithm>
#include <map>

#include <mortise/text.hpp>

#include "types/constraints.hpp"
#include "types/print/print.hpp"
#include "types/validate/validate.hpp"
#include "types/values.hpp"

namespace mortise::check {
namespace {

using types::Kind;
using types::Type;
using Changes = std::vector<std::string>;

/// The named type at the end of the chain of `ref`s, with the constraints of each step added.
Type flattened(const Type& type) {
  if (!type.ref) return type;
  Type flat = flattened(*type.ref);
  if (types::addConstraints(flat, type)) return flat;
  // A Type holds only one pattern, format or multipleOf, so the outer type's replaces the other.
  for (const auto& [constraint, value] : types::constraintsOf(type)) {
    types::setConstraint(flat, constraint.keyword, value);
  }
  return flat;
}

/// Whether every value that satisfies `narrow` also satisfies `wide`.
bool constraintImplies(const types::StatedConstraint& narrow, const types::StatedConstraint& wide) {
  using Bounds = types::Constraint::Bounds;
  if (narrow.constraint.keyword != wide.constraint.keyword) return false;
  if (wide.constraint.bounds == Bounds::neither) return sameJson(narrow.value, wide.value);
  const std::partial_ordering order = types::compareNumbers(narrow.value, wide.value);
  return wide.constraint.bounds == Bounds::below ? std::is_gteq(order) : std::is_lteq(order);
}

/// The tags of `wide` that a value of `narrow` might break.
Changes stricterTags(const Type& wide, const Type& narrow) {
  const std::vector<types::StatedConstraint> kept = types::constraintsOf(narrow);
  Changes tags;
  for (const types::StatedConstraint& stated : types::constraintsOf(wide)) {
    const auto implies = [&](const auto& own) { return constraintImplies(own, stated); };
    if (std::ranges::none_of(kept, implies)) {
      tags.push_back(fmt::format("@{}", stated.constraint.keyword));
    }
  }
  return tags;
}

bool allowsKinds(const Type& wide, const Type& narrow) {
  if (wide.never || wide.choices) return false;
  if (narrow.kinds.empty()) return wide.kinds.empty();
  return std::ranges::all_of(narrow.kinds,
                             [&](Kind kind) { return types::allowsKind(wide.kinds, kind); });
}

/// Whether `narrow` allows only booleans and null, and each of those values fits `wide`.
bool allowsEachValue(const Type& wide, const Type& narrow) {
  return !narrow.kinds.empty() && std::ranges::all_of(narrow.kinds, [&](Kind kind) {
    if (kind == Kind::null) return types::fits(wide, Json());
    return kind == Kind::boolean && types::fits(wide, Json(true)) && types::fits(wide, Json(false));
  });
}

/// Finds where a value of the type `narrow` may not fit the type `wide`. An input may only widen,
/// so there `wide` is the new type. A result may only narrow, so there `wide` is the old one.
class Comparison {
 public:
  enum class Of { input, result };

  static Changes between(const Type& old, const Type& now, Of of, const std::string& path) {
    Comparison comparison(of == Of::input);
    return of == Of::input ? comparison.compare(&now, &old, path)
                           : comparison.compare(&old, &now, path);
  }

 private:
  explicit Comparison(bool of_input) : of_input_(of_input) {}

  /// Null is `any`. Each pair is compared once, which also ends the recursion of a recursive type.
  Changes compare(const Type* wide, const Type* narrow, const std::string& path) {
    static const Type any;
    if (!wide) return {};
    const std::pair pair(wide, narrow ? narrow : &any);
    if (const auto [known, is_new] = seen_.try_emplace(pair); !is_new) return known->second;
    return seen_[pair] = compareUncached(*pair.first, *pair.second, path);
  }

  Changes compareUncached(const Type& wide_type, const Type& narrow_type, const std::string& path) {
    const Type wide = flattened(wide_type);
    const Type narrow = flattened(narrow_type);
    if (narrow.never || allowsEachValue(wide_type, narrow)) return {};
    if (narrow.choices) return compareChoices(wide_type, *narrow.choices, path);
    Changes changes;
    for (const Type* branch : narrow.any_of) {
      const Changes found = compare(&wide_type, branch, path);
      // If a whole branch fits nowhere in `wide`, name the union in the message, not the branch.
      if (found == mismatch(wide, flattened(*branch), path)) return mismatch(wide, narrow, path);
      add(changes, found);
    }
    if (!narrow.any_of.empty()) return changes;

    const auto covers = [&](const Type* branch) {
      return compare(branch, &narrow_type, path).empty();
    };
    if (wide.any_of.empty() ? !allowsKinds(wide, narrow)
                            : std::ranges::none_of(wide.any_of, covers)) {
      return mismatch(wide, narrow, path);
    }
    for (const std::string& tag : stricterTags(wide, narrow)) {
      changes.push_back(
          fmt::format("{} has a {} {}", path, of_input_ ? "stricter" : "looser", tag));
    }
    add(changes, compareItems(wide.array, narrow.array, path));
    add(changes, compareProperties(wide, narrow, path));
    return changes;
  }

  Changes mismatch(const Type& wide, const Type& narrow, const std::string& path) const {
    return {fmt::format("{} was {}, and is now {}", path, shown(of_input_ ? narrow : wide),
                        shown(of_input_ ? wide : narrow))};
  }

  Changes compareChoices(const Type& wide, const JsonArray& choices,
                         const std::string& path) const {
    Changes changes;
    for (const Json& choice : choices) {
      if (types::fits(wide, choice)) continue;
      changes.push_back(fmt::format("{} {} be {}", path, of_input_ ? "can no longer" : "may now",
                                    writeJson(choice)));
    }
    return changes;
  }

  Changes compareItems(const types::ArrayRules& wide, const types::ArrayRules& narrow,
                       const std::string& path) {
    const auto item = [](const types::ArrayRules& rules, std::size_t index) {
      return index < rules.prefix.size() ? rules.prefix[index] : rules.items;
    };
    Changes changes = compare(wide.items, narrow.items, path + "[]");
    for (std::size_t index = 0; index < std::max(wide.prefix.size(), narrow.prefix.size());
         ++index) {
      add(changes,
          compare(item(wide, index), item(narrow, index), fmt::format("{}[{}]", path, index)));
    }
    return changes;
  }

  Changes compareProperties(const Type& wide, const Type& narrow, const std::string& path) {
    const bool closed = types::isNever(wide.object.others);
    Changes changes;
    for (const auto& [name, type] : wide.object.properties) {
      const std::string inner = fmt::format("{}.{}", path, name);
      if (!of_input_ && !types::findProperty(narrow, name)) {
        changes.push_back(inner + " is gone");
      } else if (types::isRequired(wide, name) && !types::isRequired(narrow, name)) {
        changes.push_back(inner + (of_input_ ? " is now required" : " may now be absent"));
      }
    }
    for (const auto& [name, type] : narrow.object.properties) {
      const std::string inner = fmt::format("{}.{}", path, name);
      if (const types::Property* other = types::findProperty(wide, name)) {
        add(changes, compare(other->type, type, inner));
        if (of_input_) add(changes, compareDefaults(*type, *other->type, inner));
      } else if (!closed) {
        add(changes, compare(wide.object.others, type, inner));
      } else if (of_input_) {
        changes.push_back(inner + " is gone");
      }
    }
    if (of_input_ || !closed) {
      add(changes, compare(wide.object.others, narrow.object.others, path + ".*"));
    }
    return changes;
  }

  static Changes compareDefaults(const Type& old, const Type& now, const std::string& path) {
    const Json* before = types::defaultOf(old);
    const Json* after = types::defaultOf(now);
    if (!before || (after && sameJson(*before, *after))) return {};
    return {fmt::format("{} had the default {}, and now has {}", path, writeJson(*before),
                        after ? writeJson(*after) : "none")};
  }

  static std::string shown(const Type& type) {
    return shorten(types::printType(type, types::Style::compact), 200);
  }

  static void add(Changes& changes, const Changes& more) {
    constexpr std::size_t most_changes = 100;
    for (const std::string& change : more) {
      if (changes.size() < most_changes) changes.push_back(change);
    }
  }

  bool of_input_;
  std::map<std::pair<const Type*, const Type*>, Changes> seen_;
};

Changes toolChanges(const manifest::ToolDeclaration& old, const manifest::ToolDeclaration& now) {
  const std::string& name = now.signature.name;
  Changes changes = Comparison::between(*old.signature.parameters, *now.signature.parameters,
                                        Comparison::Of::input, name);
  if (old.signature.result && now.signature.result) {
    std::ranges::move(Comparison::between(*old.signature.result, *now.signature.result,
                                          Comparison::Of::result, name + "'s result"),
                      std::back_inserter(changes));
  } else if (old.signature.result) {
    changes.push_back(name + " no longer has a result");
  }
  // In either direction: a tool that is no longer dangerous loses the approval that agents rely on.
  if (now.effect > old.effect ||
      (old.effect == manifest::Effect::dangerous && now.effect != old.effect)) {
    changes.push_back(fmt::format("{} had the effect {}, and now has {}", name, nameOf(old.effect),
                                  nameOf(now.effect)));
  }
  if (old.idempotent && !now.idempotent && now.effect != manifest::Effect::read) {
    changes.push_back(name + " is no longer idempotent");
  }
  if (now.external && !old.external)
    changes.push_back(name + " is now external, so runs will pause");
  return changes;
}

Changes pluginChanges(const manifest::PluginManifest& old, const manifest::PluginManifest& now) {
  Changes changes = Comparison::between(*old.config, *now.config, Comparison::Of::input, "config");
  if (old.name != now.name) changes.push_back("the plugin was called " + old.name);
  if (old.retriever && !now.retriever) {
    changes.emplace_back("the retriever is gone");
  } else if (old.retriever && !old.retriever->description.empty() &&
             now.retriever->description.empty()) {
    changes.emplace_back("the retriever has no description, so it is no longer a tool");
  }
  if (old.policy && !now.policy) changes.emplace_back("the policy is gone");
  if (old.strategy && now.strategy) {
    std::ranges::move(Comparison::between(*old.strategy->options, *now.strategy->options,
                                          Comparison::Of::input, "options"),
                      std::back_inserter(changes));
  } else if (old.strategy) {
    changes.emplace_back("the strategy is gone");
  }
  return changes;
}

}  // namespace

std::vector<Diagnostic> breakingChanges(const manifest::PluginManifest& old,
                                        const manifest::PluginManifest& now) {
  Diagnostics found;
  for (const std::string& change : pluginChanges(old, now)) found.add(now.place, "{}", change);
  for (const manifest::ToolDeclaration& before : old.tools) {
    const auto after = std::ranges::find(now.tools, before.signature.name,
                                         [](const auto& tool) { return tool.signature.name; });
    if (after == now.tools.end()) {
      found.add(now.place, "the tool {} is gone", before.signature.name);
      continue;
    }
    for (const std::string& change : toolChanges(before, *after))
      found.add(after->place, "{}", change);
  }
  return found.sorted();
}

}  // namespace mortise::check
