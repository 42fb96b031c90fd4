#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "types/format.hpp"
#include "types/pattern.hpp"
#include "types/validate/checker.hpp"
#include "types/validate/wording.hpp"
#include "types/values.hpp"

namespace mortise::types {

bool Checker::matches(const Pattern& pattern, std::string_view text) {
  const Pattern::Search search = pattern.search(text);
  effort_.spend(search.steps / 2 + text.size() / 64);
  // "No match" would let the value through a `not`, or past the type of a pattern's properties.
  if (search.gave_up)
    throw TooMuchEffortError(
        "is too hard to match against its pattern; make it shorter or simpler");
  return search.found;
}

bool Checker::checkOwnKind(const Type& type, const Subject& subject) {
  const Json& value = subject.value;
  if (value.is_string()) return checkString(type.string, subject);
  if (value.is_number()) return checkNumber(type.number, subject);
  if (value.is_object()) return checkObject(type, subject);
  return !value.is_array() || checkArray(type.array, subject);
}

bool Checker::checkCount(std::size_t count, std::optional<std::size_t> least,
                         std::optional<std::size_t> most, std::string_view noun,
                         const Subject& subject) {
  const bool too_few = least && count < *least;
  if (!too_few && (!most || count <= *most)) return true;
  return subject.fail([&] {
    if (least == most) return wording::wrongCount("exactly", *least, noun, count);
    return too_few ? wording::wrongCount("at least", *least, noun, count)
                   : wording::wrongCount("at most", *most, noun, count);
  });
}

bool Checker::checkNumber(const NumberRules& rules, const Subject& subject) {
  const Json& number = subject.value;
  const auto fail = [&](std::string_view relation, const Json& bound) {
    return subject.fail([&] {
      return fmt::format("must be {} {}, got {}", relation, writeJson(bound),
                         subject.quoted(number));
    });
  };
  if (const auto& bound = rules.minimum; bound && compareNumbers(number, *bound) < 0) {
    return fail("at least", *bound);
  }
  if (const auto& bound = rules.maximum; bound && compareNumbers(number, *bound) > 0) {
    return fail("at most", *bound);
  }
  if (const auto& bound = rules.exclusive_minimum; bound && compareNumbers(number, *bound) <= 0) {
    return fail("greater than", *bound);
  }
  if (const auto& bound = rules.exclusive_maximum; bound && compareNumbers(number, *bound) >= 0) {
    return fail("less than", *bound);
  }
  const auto& divisor = rules.multiple_of;
  return !divisor || isMultipleOf(number, *divisor) || fail("a multiple of", *divisor);
}

bool Checker::checkString(const StringRules& rules, const Subject& subject) {
  const std::string_view text = subject.value.get_string();
  if (rules.min_length || rules.max_length) {
    effort_.spend(text.size() / 8);
    const std::size_t length = countCharacters(text);
    if (!checkCount(length, rules.min_length, rules.max_length, "character", subject)) return false;
  }
  if (const Format* format = rules.format.empty() ? nullptr : findFormat(rules.format)) {
    effort_.spend(text.size() / 8);
    if (!format->accepts(text)) {
      return subject.fail([&] {
        return fmt::format("must be a valid {} ({}), got {}", format->name, format->form,
                           subject.quoted(subject.value));
      });
    }
  }
  return !rules.pattern || matches(*rules.pattern, text) || subject.fail([&] {
    return fmt::format("must match the pattern {}, got {}", shorten(rules.pattern->source(), 120),
                       subject.quoted(subject.value));
  });
}

bool Checker::checkArray(const ArrayRules& rules, const Subject& subject) {
  const JsonArray& items = subject.value.get_array();
  std::optional<std::size_t> most = rules.max_items;
  const bool closed = isNever(rules.items);
  if (closed) most = std::min(most.value_or(rules.prefix.size()), rules.prefix.size());

  bool fit = true;
  if (!subject.goesOn(fit, checkCount(items.size(), rules.min_items, most, "item", subject))) {
    return false;
  }
  const std::size_t typed = rules.items && !closed ? items.size() : rules.prefix.size();
  for (std::size_t i = 0; i < std::min(typed, items.size()); ++i) {
    const Type& type = i < rules.prefix.size() ? *rules.prefix[i] : *rules.items;
    subject.markEvaluated(i);
    if (!subject.goesOn(fit, check(type, subject.part(items[i], i)))) return false;
  }
  if (rules.unique && !subject.goesOn(fit, checkUnique(subject))) return false;
  return (!rules.contains || checkContains(rules, subject)) && fit;
}

bool Checker::checkUnique(const Subject& subject) {
  const JsonArray& items = subject.value.get_array();
  effort_.spend(4 * weightOf(subject.value));
  const auto equal = findEqualItems(items);
  return !equal || subject.fail([&] {
    return fmt::format("items must be unique, got {} at both [{}] and [{}]",
                       subject.quoted(items[equal->first]), equal->first, equal->second);
  });
}

bool Checker::checkContains(const ArrayRules& rules, const Subject& subject) {
  const JsonArray& items = subject.value.get_array();
  std::size_t count = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!passes(*rules.contains, items[i])) continue;
    subject.markEvaluated(i);
    ++count;
  }
  const bool too_few = count < rules.min_contains;
  if (!too_few && count <= rules.max_contains.value_or(count)) return true;
  return subject.fail([&] {
    return fmt::format("{} {} of its items must fit {}; the count is {}",
                       too_few ? "at least" : "at most",
                       too_few ? rules.min_contains : *rules.max_contains,
                       wording::asSchema(*rules.contains), count);
  });
}

bool Checker::checkObject(const Type& type, const Subject& subject) {
  const ObjectRules& rules = type.object;
  const JsonObject& object = subject.value.get_object();
  effort_.spend(rules.properties.size() + rules.required.size() + rules.dependent.size() +
                rules.withheld.size());

  bool fit = true;
  const bool went_on = subject.goesOn(fit, checkRequired(rules, subject)) &&
                       subject.goesOn(fit, checkMembers(type, subject)) &&
                       subject.goesOn(fit, !rules.names || checkNames(*rules.names, subject)) &&
                       subject.goesOn(fit, checkCount(object.size(), rules.min_properties,
                                                      rules.max_properties, "property", subject));
  if (!went_on) return false;
  for (const Property& trigger : rules.dependent) {
    if (!object.contains(trigger.name)) continue;
    if (!subject.goesOn(fit, check(*trigger.type, subject))) return false;
  }
  return fit;
}

bool Checker::checkRequired(const ObjectRules& rules, const Subject& subject) {
  bool fit = true;
  for (const std::string& name : rules.required) {
    if (subject.value.get_object().contains(name)) continue;
    const auto words = [&] {
      const auto found = std::ranges::find(rules.properties, name, &Property::name);
      return wording::missing(found == rules.properties.end() ? nullptr : found->type,
                              subject.report->audience);
    };
    if (!subject.goesOn(fit, subject.part(subject.value, name).fail(words))) break;
  }
  return fit;
}

bool Checker::checkMembers(const Type& type, const Subject& subject) {
  const ObjectRules& rules = type.object;
  const JsonObject& object = subject.value.get_object();
  bool fit = true;
  const auto goes_on = [&](const Type& wanted, std::size_t position) {
    return subject.goesOn(fit, checkMember(type, wanted, position, subject));
  };

  Positions declared;
  const auto goes_on_after = [&](const std::string& name, const Type& wanted) {
    const auto* member = object.find(name);
    if (member == object.end()) return true;
    const auto position = static_cast<std::size_t>(member - object.begin());
    declared.add(position);
    return goes_on(wanted, position);
  };
  for (const Property& property : rules.properties) {
    if (!goes_on_after(property.name, *property.type)) return false;
  }
  for (const std::string& name : rules.withheld) {
    static const Type& nothing =
        *new Type{.never = true};  // never destroyed: runs may outlive main
    if (!goes_on_after(name, nothing)) return false;
  }
  if (!rules.others && rules.patterns.empty()) return fit;

  for (std::size_t position = 0; position < object.size(); ++position) {
    bool known = declared.contains(position);
    for (const PatternProperty& patterned : rules.patterns) {
      if (!matches(*patterned.pattern, object.begin()[position].key())) continue;
      known = true;
      if (!goes_on(*patterned.type, position)) return false;
    }
    if (!known && rules.others && !goes_on(*rules.others, position)) return false;
  }
  return fit;
}

bool Checker::checkMember(const Type& type, const Type& wanted, std::size_t position,
                          const Subject& subject) {
  const JsonObject& object = subject.value.get_object();
  const auto& member = object.begin()[position];
  const Subject inner = subject.part(member.value(), std::string_view(member.key()));
  subject.markEvaluated(position);
  if (!wanted.never) return check(wanted, inner);

  effort_.spend(1);
  const auto words = [&] {
    return wording::unknownProperty(member.key(), conjuncts(type, effort_), object,
                                    subject.report->audience);
  };
  return inner.fail(words, true);
}

bool Checker::checkNames(const Type& names, const Subject& subject) {
  bool fit = true;
  for (const auto& member : subject.value.get_object()) {
    const Json name(member.key());
    Faults faults;
    static const Audience default_audience;
    Report report{
        .faults = faults, .audience = default_audience, .room = subject.wantsMessage() ? 1U : 0U};
    const bool passed = check(names, {.value = name, .report = &report}) ||
                        subject.part(name, std::string_view(member.key())).fail([&] {
                          return "as a property name: " + faults.first.front().message;
                        });
    if (!subject.goesOn(fit, passed)) break;
  }
  return fit;
}

}  // namespace mortise::types
