#include "types/signature/tags.hpp"

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "base/error.hpp"
#include "types/constraints.hpp"
#include "types/format.hpp"
#include "types/print/print.hpp"
#include "types/validate/repair.hpp"
#include "types/validate/validate.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t max_shown_value = 60;

/// A word without the punctuation that a sentence puts after it.
std::string_view bareWord(std::string_view word) {
  return word.substr(0, word.find_last_not_of(".,;") + 1);
}

[[noreturn]] void failForValue(const Tag& tag, std::string_view wanted) {
  if (tag.value.empty()) failAt(tag.offset, "@{} needs {}", tag.name, wanted);
  failAt(tag.offset, "@{} needs {}, not {}", tag.name, wanted, shorten(tag.value, max_shown_value));
}

Json numberOfTag(const Tag& tag) {
  const Json value = tryParseJson(bareWord(tag.value)).value_or(nullptr);
  if (!value.is_number()) failForValue(tag, "a number");
  if (tag.name == "multipleOf" && value.to_number<double>() <= 0) {
    failForValue(tag, "a number above 0");
  }
  return value;
}

Json countOfTag(const Tag& tag) {
  const Json value = tryParseJson(bareWord(tag.value)).value_or(nullptr);
  const bool is_count = value.is_uint64() || (value.is_int64() && value.get_int64() >= 0);
  if (!is_count) failForValue(tag, "a whole number, 0 or more");
  return value;
}

Json formatOfTag(const Tag& tag) {
  if (tag.value.empty()) failForValue(tag, "the name of a format");
  const std::string name = replaceAll(bareWord(tag.value), "\"", "");
  if (findFormat(name) != nullptr) return Json(name);
  std::vector<std::string> names;
  for (const Format& format : formats()) names.emplace_back(format.name);
  failAt(tag.offset, "unknown format {}{}", shorten(name, max_shown_value),
         suggestion(name, names));
}

Json patternOfTag(const Tag& tag) {
  const std::string& text = tag.value;
  if (text.empty()) failForValue(tag, "a regular expression");
  if (text.starts_with("/^") || text.ends_with("$/")) {
    failAt(tag.offset, "write the pattern without slashes around it");
  }
  if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"')) return Json(text);
  if (auto quoted = tryParseJson(text)) return *std::move(quoted);
  failAt(tag.offset, "a pattern in quotes must be a JSON string; remove the quotes");
}

Json argumentOf(const Tag& tag, Constraint::Takes takes) {
  if (takes == Constraint::Takes::number) return numberOfTag(tag);
  if (takes == Constraint::Takes::count) return countOfTag(tag);
  if (takes == Constraint::Takes::nothing) return tag.value != "false";
  return tag.name == "format" ? formatOfTag(tag) : patternOfTag(tag);
}

void constrain(const Tag& tag, const Constraint& constraint, Type& type) {
  Type rule;
  try {
    setConstraint(rule, tag.name, argumentOf(tag, constraint.takes));
  } catch (const Error& error) {
    failAt(tag.offset, "{}", error.what());
  }
  addConstraints(type, rule);
}

/// Refuses a bound that contradicts another, which may be on a named type that `type` uses.
void checkBounds(const Tag& tag, const Type& type) {
  Type all;
  for (const Type* step = &type; step != nullptr; step = step->ref) addConstraints(all, *step);
  const std::vector<StatedConstraint> stated = constraintsOf(all);
  for (const StatedConstraint& lower : stated) {
    for (const StatedConstraint& upper : stated) {
      const std::string_view low = lower.constraint.keyword;
      const std::string_view high = upper.constraint.keyword;
      if ((tag.name == low || tag.name == high) && boundsCross(lower, upper)) {
        failAt(tag.offset, "the bounds cross: nothing fits both @{} {} and @{} {}", low,
               writeJson(lower.value), high, writeJson(upper.value));
      }
    }
  }
}

std::optional<Json> jsonOfTag(const Tag& tag) {
  try {
    std::vector<std::string> repairs;
    return parseLooseJson(tag.value, repairs);
  } catch (const JsonError&) {
    return std::nullopt;
  }
}

}  // namespace

Json valueOfTag(const Tag& tag, const Type& type) {
  if (tag.value.empty()) failForValue(tag, "a value");
  const std::optional<Json> json = jsonOfTag(tag);
  if (json && fits(type, *json)) return *json;

  // A string may be written without quotes, but `null` more likely means "no default" than text.
  Json text(tag.value);
  const bool may_be_text = !json || json->is_number() || json->is_bool();
  if (may_be_text && fits(type, text)) return text;
  if (!json && (tag.value.starts_with('{') || tag.value.starts_with('['))) {
    failForValue(tag, "JSON, with its keys and strings in quotes");
  }
  const Faults faults = validate(type, json ? *json : text);
  failAt(tag.offset, "the {} does not fit its type: {}", tag.name, describe(faults.first.at(0)));
}

void Tagger::apply(const Notes& notes, Type& type) {
  addLine(type.description, notes.description);
  for (const Tag& tag : notes.tags) {
    if (tag.name == "param") {
      addLine(type.description, tag.value);
      continue;
    }
    if (!tagged_[&type].insert(tag.name).second && tag.name != "example") {
      failAt(tag.offset, "@{} is given twice; remove one", tag.name);
    }
    const std::optional<Constraint> constraint = findConstraint(tag.name);
    if (constraint) constrain(tag, *constraint, type);
    (constraint ? constraints_ : values_).push_back({tag, &type});
  }
}

void Tagger::finish() {
  for (const auto& [tag, type] : constraints_) {
    checkApplies(tag, *type);
    checkBounds(tag, *type);
  }
  for (const auto& [tag, type] : values_) {
    if (tag.name == "default") {
      type->default_value = valueOfTag(tag, *type);
    } else {
      type->examples.push_back(valueOfTag(tag, *type));
    }
  }
  for (const auto& [tag, type] : constraints_) {
    const Json* inherited = type->default_value ? nullptr : defaultOf(*type);
    if (inherited != nullptr && !fits(*type, *inherited)) {
      failAt(tag.offset, "the named type's default, {}, does not fit here; give a @default",
             shorten(writeJson(*inherited), max_shown_value));
    }
  }
}

Tagger::Kinds Tagger::kindsOf(const Type& type) {
  if (const auto known = kinds_.find(&type); known != kinds_.end()) return known->second;
  Kinds kinds = type.ref == nullptr ? Kinds() : kindsOf(*type.ref);
  for (const Kind kind : type.kinds) kinds.set(static_cast<std::size_t>(kind));
  for (const Type* branch : type.any_of) kinds |= kindsOf(*branch);
  if (kinds.none() && !type.never) kinds.set();
  kinds_.emplace(&type, kinds);
  return kinds;
}

void Tagger::checkApplies(const Tag& tag, const Type& type) {
  const Constraint constraint = *findConstraint(tag.name);
  const Kinds kinds = kindsOf(type);
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (kinds[i] && appliesTo(constraint, static_cast<Kind>(i))) return;
  }
  const bool is_array = kinds[static_cast<std::size_t>(Kind::array)];
  failAt(tag.offset, "@{} is for {}s, and this is {}{}", tag.name, nameOf(constraint.kind),
         summarise(type),
         is_array ? fmt::format("; for its items, write Array</** @{} ... */ T>", tag.name) : "");
}

}  // namespace mortise::types
