// The walk of a value against a type. checker.cpp has what applies to any value, and
// checker_kinds.cpp the rules for each kind.
#pragma once

#include <bitset>
#include <map>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "types/validate/branches.hpp"
#include "types/validate/effort.hpp"
#include "types/validate/validate.hpp"
#include "types/values.hpp"

namespace mortise::types {

/// A Path that lives on the stack, so that it costs nothing until a fault needs it.
struct Trail {
  const Trail* parent = nullptr;  ///< null at the value itself, which has no step
  std::variant<std::string_view, std::size_t> step;

  Path path() const;
};

/// A set of positions among the items of an array or the members of an object.
class Positions {
 public:
  void add(std::size_t position);
  void add(const Positions& others);
  bool contains(std::size_t position) const;

 private:
  std::bitset<64> first_;  // spares most values an allocation
  std::vector<bool> rest_;
};

/// For one thread and one value. Its functions throw TooMuchEffortError.
class Checker {
 public:
  bool fits(const Type& type, const Json& value);
  void findFaults(const Type& type, const Json& value, const Audience& audience, Faults& faults);

  /// The `then` or the `otherwise` of `type` that holds for `value`, or null.
  const Type* consequence(const Type& type, const Json& value);

  bool matches(const Pattern& pattern, std::string_view text);

  Effort& effort() { return effort_; }

 private:
  /// Where faults go.
  struct Report {
    Faults& faults;
    const Audience& audience;
    std::size_t room = 0;  ///< past this many, faults are only counted
    bool trial = false;    ///< it serves only to compare the branches of a union
  };

  /// A value that is being checked.
  struct Subject {
    const Json& value;
    Trail trail;
    Report* report = nullptr;        ///< with none, the first fault ends the check
    Positions* evaluated = nullptr;  ///< set only if an `unevaluated` rule needs to know

    Subject part(const Json& inner, decltype(Trail::step) step) const {
      return {inner, {&trail, step}, report};
    }

    void markEvaluated(std::size_t position) const {
      if (evaluated) evaluated->add(position);
    }

    /// Clears `fit` unless `passed`. Returns whether to go on: after a fault, only to report more.
    bool goesOn(bool& fit, bool passed) const {
      fit = fit && passed;
      return fit || report;
    }

    bool wantsMessage() const { return report && report->faults.first.size() < report->room; }

    /// The text to show in place of a value that must not be quoted. It needs a `report`.
    std::optional<std::string> concealed() const {
      return report->audience.conceal ? report->audience.conceal(trail.path()) : std::nullopt;
    }
    std::string quoted(const Json& part) const { return concealed().value_or(excerpt(part)); }

    /// Records a fault, and returns false. `words` builds the message, and is called only if that
    /// will be kept.
    template <typename Words>
    bool fail(const Words& words, bool unknown_property = false) const {
      if (wantsMessage()) report->faults.first.push_back({trail.path(), words(), unknown_property});
      if (report) ++report->faults.count;
      return false;
    }
  };

  bool check(const Type& type, const Subject& subject);
  bool passes(const Type& type, const Json& value, Positions* evaluated = nullptr);
  bool checkKindAndChoices(const Type& type, const Subject& subject);
  bool checkRules(const Type& type, const Subject& subject);
  bool checkAnyOf(const Type& type, const Subject& subject);
  bool checkOneOf(const Type& type, const Subject& subject);
  bool checkNotAndIf(const Type& type, const Subject& subject);
  bool checkUnevaluated(const Type& type, const Type& rest, const Subject& subject);
  bool mismatch(const Type& type, const Subject& subject);
  bool explainUnion(const Type& type, const Branches& branches, const Subject& subject);
  bool explainTie(const Branches& branches, const Subject& subject);

  bool checkOwnKind(const Type& type, const Subject& subject);
  static bool checkCount(std::size_t count, std::optional<std::size_t> least,
                         std::optional<std::size_t> most, std::string_view noun,
                         const Subject& subject);
  static bool checkNumber(const NumberRules& rules, const Subject& subject);
  bool checkString(const StringRules& rules, const Subject& subject);
  bool checkArray(const ArrayRules& rules, const Subject& subject);
  bool checkUnique(const Subject& subject);
  bool checkContains(const ArrayRules& rules, const Subject& subject);
  bool checkObject(const Type& type, const Subject& subject);
  bool checkMembers(const Type& type, const Subject& subject);
  bool checkMember(const Type& type, const Type& wanted, std::size_t position,
                   const Subject& subject);
  static bool checkRequired(const ObjectRules& rules, const Subject& subject);
  bool checkNames(const Type& names, const Subject& subject);

  Effort effort_;

  /// Caches the results of costly checks. Without it, a recursive union could take exponential
  /// time.
  std::map<std::pair<const Type*, const Json*>, bool> verdicts_;
};

}  // namespace mortise::types
