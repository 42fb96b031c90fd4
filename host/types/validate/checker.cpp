#include "types/validate/checker.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "types/validate/wording.hpp"
#include "types/values.hpp"

namespace mortise::types {
namespace {

const Type* unevaluatedRule(const Type& type, const Json& value) {
  if (value.is_object()) return type.object.unevaluated;
  return value.is_array() ? type.array.unevaluated : nullptr;
}

bool wantsInt64(const Type& type) {
  return !type.number.wide_integers && !allowsKind(type.kinds, Kind::number);
}

}  // namespace

Path Trail::path() const {
  Path steps;
  for (const Trail* at = this; at->parent; at = at->parent) {
    if (const auto* name = std::get_if<std::string_view>(&at->step)) {
      steps.emplace_back(std::string(*name));
    } else {
      steps.emplace_back(std::get<std::size_t>(at->step));
    }
  }
  std::ranges::reverse(steps);
  return steps;
}

void Positions::add(std::size_t position) {
  if (position < first_.size()) {
    first_.set(position);
    return;
  }
  if (position >= rest_.size()) rest_.resize(position + 1);
  rest_[position] = true;
}

void Positions::add(const Positions& others) {
  first_ |= others.first_;
  for (std::size_t position = 0; position < others.rest_.size(); ++position) {
    if (others.rest_[position]) add(position);
  }
}

bool Positions::contains(std::size_t position) const {
  if (position < first_.size()) return first_.test(position);
  return position < rest_.size() && rest_[position];
}

bool Checker::fits(const Type& type, const Json& value) {
  verdicts_.clear();  // the caller may have changed the value
  return check(type, {value});
}

void Checker::findFaults(const Type& type, const Json& value, const Audience& audience,
                         Faults& faults) {
  constexpr std::size_t faults_kept = 100;
  verdicts_.clear();
  Report report{faults, audience, faults_kept};
  check(type, {.value = value, .report = &report});
}

const Type* Checker::consequence(const Type& type, const Json& value) {
  if (!type.condition) return nullptr;
  return fits(*type.condition, value) ? type.then : type.otherwise;
}

bool Checker::check(const Type& type, const Subject& subject) {
  const Effort::Level level(effort_);
  if (!checkKindAndChoices(type, subject)) return false;
  const Type* rest = unevaluatedRule(type, subject.value);
  return rest ? checkUnevaluated(type, *rest, subject) : checkRules(type, subject);
}

/// Checks without reporting faults. It adds to `evaluated` only if the value fits.
bool Checker::passes(const Type& type, const Json& value, Positions* evaluated) {
  if (evaluated) {
    Positions own;
    const bool fit = check(type, {.value = value, .evaluated = &own});
    if (fit) evaluated->add(own);
    return fit;
  }

  constexpr std::size_t steps_worth_caching = 200;
  const auto known = verdicts_.find({&type, &value});
  if (known != verdicts_.end()) return known->second;
  const std::size_t before = effort_.spent();
  const bool fit = check(type, {value});
  // The cache is keyed by address, which only arrays and objects are sure to keep: a property's
  // name is checked as a temporary string.
  if (value.is_structured() && effort_.spent() - before > steps_worth_caching)
    verdicts_[{&type, &value}] = fit;
  return fit;
}

/// Runs first, since the other faults of a value of the wrong kind are not worth reporting.
bool Checker::checkKindAndChoices(const Type& type, const Subject& subject) {
  const Json& value = subject.value;
  if (type.never)
    return subject.fail([&] { return "is not allowed, got " + subject.quoted(value); });

  const Kind kind = narrowestKind(value);
  if (!allowsKind(type.kinds, kind)) return mismatch(type, subject);
  if (type.choices) {
    effort_.spend(type.choices->size() / 4);
    return containsJson(*type.choices, value) || mismatch(type, subject);
  }
  if (kind == Kind::integer && !value.is_int64() && wantsInt64(type) && !exactInteger(value)) {
    return subject.fail([&] { return wording::inexactInteger(value, subject.quoted(value)); });
  }
  return true;
}

bool Checker::mismatch(const Type& type, const Subject& subject) {
  return subject.fail([&] {
    return wording::mismatch(type, listedValues(type, effort_), subject.value, subject.concealed(),
                             subject.report->audience);
  });
}

bool Checker::checkRules(const Type& type, const Subject& subject) {
  bool fit = true;
  if (type.ref && !subject.goesOn(fit, check(*type.ref, subject))) return false;
  if (!subject.goesOn(fit, checkOwnKind(type, subject))) return false;
  for (const Type* part : type.all_of) {
    if (!subject.goesOn(fit, check(*part, subject))) return false;
  }
  if (!type.any_of.empty() && !subject.goesOn(fit, checkAnyOf(type, subject))) return false;
  if (!type.one_of.empty() && !subject.goesOn(fit, checkOneOf(type, subject))) return false;
  return checkNotAndIf(type, subject) && fit;
}

bool Checker::checkAnyOf(const Type& type, const Subject& subject) {
  bool fit = false;
  for (const Type* branch : type.any_of) {
    fit = passes(*branch, subject.value, subject.evaluated) || fit;
    if (fit && !subject.evaluated) break;
  }
  return fit || explainUnion(type, type.any_of, subject);
}

bool Checker::checkOneOf(const Type& type, const Subject& subject) {
  const auto count = std::ranges::count_if(type.one_of, [&](const Type* branch) {
    return passes(*branch, subject.value, subject.evaluated);
  });
  if (count == 0) return explainUnion(type, type.one_of, subject);
  return count == 1 || subject.fail([&] {
    return fmt::format("must fit exactly one alternative, got {}, which fits {}",
                       subject.quoted(subject.value), count);
  });
}

bool Checker::checkNotAndIf(const Type& type, const Subject& subject) {
  if (type.negated && passes(*type.negated, subject.value)) {
    return subject.fail([&] {
      return fmt::format("must not fit {}, got {}", wording::asSchema(*type.negated),
                         subject.quoted(subject.value));
    });
  }
  if (!type.condition) return true;
  const bool holds = passes(*type.condition, subject.value, subject.evaluated);
  const Type* next = holds ? type.then : type.otherwise;
  return !next || check(*next, subject);
}

bool Checker::checkUnevaluated(const Type& type, const Type& rest, const Subject& subject) {
  Positions evaluated;
  if (!checkRules(type, {subject.value, subject.trail, subject.report, &evaluated})) return false;

  const JsonArray* items = subject.value.if_array();
  const std::size_t size = items ? items->size() : subject.value.get_object().size();
  effort_.spend(size);
  bool fit = true;
  for (std::size_t i = 0; i < size; ++i) {
    subject.markEvaluated(i);
    if (evaluated.contains(i)) continue;
    const bool passed =
        items ? check(rest, subject.part((*items)[i], i)) : checkMember(type, rest, i, subject);
    if (!subject.goesOn(fit, passed)) break;
  }
  return fit;
}

/// Reports on a value that fits no branch: the faults of the branch that was meant. Always false.
bool Checker::explainUnion(const Type& type, const Branches& branches, const Subject& subject) {
  if (!subject.wantsMessage()) return mismatch(type, subject);
  const Json& value = subject.value;
  const Kind kind = narrowestKind(value);
  if (!admitsUnlisted(type, kind, effort_)) return mismatch(type, subject);

  const BranchChoice choice =
      intendedBranches(branchesOfKind(branches, kind, effort_), value, effort_);
  if (choice.branches.empty() && !choice.allowed.empty()) {
    const Type allowed{.choices = choice.allowed};
    const Json* given = value.get_object().if_contains(choice.discriminator);
    const Subject member = subject.part(given ? *given : value, choice.discriminator);
    if (given) return mismatch(allowed, member);
    return member.fail([&] { return wording::missing(&allowed, subject.report->audience); });
  }
  return explainTie(choice.branches, subject) && mismatch(type, subject);
}

/// Reports the faults of the branch that has the fewest, or one fault from each if several tie.
/// Returns true if it found nothing to report.
bool Checker::explainTie(const Branches& branches, const Subject& subject) {
  if (branches.empty()) return true;
  if (branches.size() == 1 || subject.report->trial) return check(*branches.front(), subject);

  const Type* best = nullptr;
  std::size_t fewest = 0;
  std::vector<Fault> rivals;
  for (const Type* branch : branches) {
    Faults faults;
    Report trial{.faults = faults, .audience = subject.report->audience, .room = 1, .trial = true};
    if (check(*branch, {subject.value, subject.trail, &trial})) continue;
    if (!best || faults.count < fewest) {
      best = branch;
      fewest = faults.count;
      rivals.clear();
    }
    Fault& fault = faults.first.front();
    const bool is_new = rivals.empty() || describe(fault) != describe(rivals.back());
    if (faults.count == fewest && is_new) rivals.push_back(std::move(fault));
  }
  if (rivals.size() < 2) return !best || check(*best, subject);
  return subject.fail([&] { return wording::alternatives(rivals, subject.trail.path().size()); });
}

}  // namespace mortise::types
