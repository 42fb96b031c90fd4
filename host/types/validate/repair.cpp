#include "types/validate/repair.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "types/validate/checker.hpp"
#include "types/validate/parts.hpp"
#include "types/values.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t max_repair_notes = 20;

/// A repaired value, with a note on each change.
struct Repaired {
  Json value;
  std::vector<std::string> notes;
};

std::string significantDigits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

/// The boolean, number, array or object that `text` spells out in full.
std::optional<Repaired> decodeString(std::string_view text) {
  text = trim(text);
  if (equalsIgnoringCase(text, "true")) return Repaired{true};
  if (equalsIgnoringCase(text, "false")) return Repaired{false};
  if (text.find_first_of("[{") == std::string_view::npos) {
    const auto number = tryParseJson(text);
    if (!number || !number->is_number()) return std::nullopt;
    // Refuse a number that lost digits when it was parsed.
    if (significantDigits(text) != significantDigits(writeJson(*number))) return std::nullopt;
    return Repaired{*number};
  }
  try {
    Repaired decoded;
    decoded.value = parseLooseJson(text, decoded.notes);
    if (!decoded.value.is_structured()) return std::nullopt;
    return decoded;
  } catch (const JsonError&) {
    return std::nullopt;
  }
}

std::size_t nestingOf(const Json& value) {
  std::size_t inside = 0;
  if (const JsonArray* items = value.if_array()) {
    for (const Json& item : *items) inside = std::max(inside, nestingOf(item));
  } else if (const JsonObject* members = value.if_object()) {
    for (const auto& member : *members) inside = std::max(inside, nestingOf(member.value()));
  }
  return value.is_structured() ? inside + 1 : 0;
}

/// Changes only parts that do not fit. What it cannot repair it leaves for the validator to
/// explain.
class Repairer {
 public:
  Repairer(Checker& checker, std::vector<std::string>& notes) : checker_(checker), notes_(notes) {}

  void repair(const Type& type, Json& value, const Trail& trail) {
    const Effort::Level level(effort());
    if (checker_.fits(type, value)) return;
    if (value.is_string()) repairString(type, value, trail);
    if (!value.is_structured()) return;

    const Branches parts = conjuncts(type, effort());
    if (value.is_object()) dropNulls(parts, value.get_object(), trail);
    for (const Type* part : parts) {
      forEachTypedPart(*part, value, checker_, [&](const Type& wanted, Json& inner, auto step) {
        repair(wanted, inner, {&trail, step});
      });
      repairUnion(part->any_of, value, trail);
      repairUnion(part->one_of, value, trail);
      if (const Type* next = checker_.consequence(*part, value)) repair(*next, value, trail);
    }
  }

 private:
  Effort& effort() { return checker_.effort(); }

  void keep(const std::vector<std::string>& notes) {
    for (const std::string& words : notes) {
      if (notes_.size() < max_repair_notes) notes_.push_back(words);
    }
  }

  void note(const Trail& trail, std::string words) {
    if (notes_.size() < max_repair_notes) {
      notes_.push_back(describe(Fault{trail.path(), std::move(words)}));
    }
  }

  void repairString(const Type& type, Json& value, const Trail& trail) {
    // If the type takes free text, the model may have meant a string, so do not reinterpret it.
    if (admitsUnlisted(type, Kind::string, effort())) return;
    const std::string_view text = value.get_string();
    constexpr std::size_t steps_to_parse = 100;
    effort().spend(steps_to_parse + text.size());

    JsonArray meanings;
    for (const Json& listed : listedValues(type, effort())) {
      const bool alike = listed.is_string() && equalsIgnoringCase(listed.get_string(), text);
      if (alike && !containsJson(meanings, listed)) meanings.push_back(listed);
    }
    auto decoded = decodeString(text);
    if (decoded && !mayReplace(type, decoded->value, trail)) decoded.reset();
    // Repair only if the string has exactly one other meaning.
    if (meanings.size() + (decoded ? 1 : 0) != 1) return;

    Json& meaning = decoded ? decoded->value : meanings.front();
    if (sameJson(meaning, value)) return;
    if (decoded) keep(decoded->notes);
    note(trail, meaning.is_structured()
                    ? "read the JSON inside a string"
                    : fmt::format("read {} as {}", excerpt(value), excerpt(meaning)));
    value = std::move(meaning);
  }

  bool mayReplace(const Type& type, const Json& value, const Trail& trail) {
    if (value.is_structured() && trail.path().size() + nestingOf(value) > max_json_depth) {
      return false;
    }
    return admitsKind(type, narrowestKind(value), effort());
  }

  void dropNulls(const Branches& parts, JsonObject& object, const Trail& trail) {
    const auto is_required = [&](const std::string& name) {
      return std::ranges::any_of(parts, [&](const Type* part) {
        effort().spend(part->object.required.size());
        return std::ranges::count(part->object.required, name) > 0;
      });
    };
    for (const Type* part : parts) {
      for (const auto& [name, type] : part->object.properties) {
        const Json* member = object.if_contains(name);
        if (!member || !member->is_null() || type->never) continue;
        if (is_required(name) || checker_.fits(*type, *member)) continue;
        note({&trail, std::string_view(name)}, "left out a null");
        effort().spend(object.size());
        object.stable_erase(name);
      }
    }
  }

  /// Tries a repair for each branch that is still possible, and takes the result if all that
  /// succeed agree.
  void repairUnion(const Branches& all, Json& value, const Trail& trail) {
    const auto fit = [&](const Type* branch) { return checker_.fits(*branch, value); };
    if (all.empty() || std::ranges::any_of(all, fit)) return;
    Branches branches = branchesOfKind(all, narrowestKind(value), effort());
    std::erase_if(branches, [&](const Type* branch) { return isRuledOut(*branch, value); });
    if (branches.size() > 1 && value.is_object()) {
      std::erase_if(branches, [&](const Type* branch) { return lacksRequired(*branch, value); });
    }
    if (branches.size() == 1) {
      repair(*branches.front(), value, trail);
      return;
    }

    std::optional<Repaired> only;
    for (const Type* branch : branches) {
      auto repaired = repairedToFit(*branch, value, trail);
      if (!repaired) continue;
      if (only && !sameJson(only->value, repaired->value)) return;
      only = std::move(repaired);
    }
    if (!only) return;
    value = std::move(only->value);
    keep(only->notes);
  }

  bool isRuledOut(const Type& branch, const Json& value) {
    return std::ranges::any_of(discriminators(branch, effort()), [&](const Discriminator& tag) {
      const Json* given = findField(value, tag.name);
      return given && !repairedToFit(*tag.type, *given, {});
    });
  }

  bool lacksRequired(const Type& branch, const Json& value) {
    const std::vector<std::string>& required = resolved(branch).object.required;
    effort().spend(required.size());
    return !std::ranges::all_of(
        required, [&](const std::string& name) { return value.get_object().contains(name); });
  }

  std::optional<Repaired> repairedToFit(const Type& type, const Json& value, const Trail& trail) {
    effort().spendOnCopy(weightOf(value));
    Repaired trial{value};
    Repairer(checker_, trial.notes).repair(type, trial.value, trail);
    if (!checker_.fits(type, trial.value)) return std::nullopt;
    return trial;
  }

  Checker& checker_;
  std::vector<std::string>& notes_;
};

/// Returns false if that took too much effort.
bool repairReading(const Type& type, Reading& reading) {
  try {
    Checker checker;
    if (reading.value.is_null() && admitsKind(type, Kind::object, checker.effort())) {
      reading.value = JsonObject();
      reading.repairs.emplace_back("read null as {}");
    }
    Repairer(checker, reading.repairs).repair(type, reading.value, {});
    return true;
  } catch (const TooMuchEffortError&) {
    return false;
  }
}

Json parseForRepair(const Type& type, std::string_view text, std::vector<std::string>& repairs) {
  const auto wants_object = [&] {
    return std::ranges::count(resolved(type).kinds, Kind::object) > 0 || fits(type, JsonObject());
  };
  if (!trim(text).empty() || !wants_object()) return parseLooseJson(text, repairs);
  repairs.emplace_back("read an empty text as {}");
  return JsonObject();
}

}  // namespace

Reading readValue(const Type& type, std::string_view text, Repair repair) {
  Reading reading;
  try {
    reading.value =
        repair == Repair::on ? parseForRepair(type, text, reading.repairs) : parseJson(text);
  } catch (const JsonError& error) {
    const std::string cause = trim(text).empty() ? "it is empty" : error.what();
    reading.faults = {{{.message = "not valid JSON: " + cause}}, 1};
    return reading;
  }

  reading.faults = validate(type, reading.value);
  if (reading.faults.empty() || repair == Repair::off) return reading;
  Reading repaired{reading.value, reading.repairs};
  if (!repairReading(type, repaired)) return reading;
  repaired.faults = validate(type, repaired.value);
  return repaired;
}

}  // namespace mortise::types
