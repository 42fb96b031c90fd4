#include "run/grounding/plausibility.hpp"

#include <algorithm>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

#include "base/words.hpp"

namespace mortise::run {
namespace {

/// A value of so many words was written, not picked.
constexpr std::size_t least_prose_words = 6;

/// Parameters whose values a model is meant to compose.
constexpr std::string_view composed_names =
    "answer body caption code command comment content description expression fact line message "
    "note pattern prompt query question reason reply script sql subject summary task text title";

constexpr std::string_view url_names =
    "domain endpoint host hostname href link site uri url website";

constexpr std::string_view words_of_time =
    "ago afternoon day evening hour last midnight minute month morning next night noon now today "
    "tomorrow tonight week weekend year yesterday monday tuesday wednesday thursday friday "
    "saturday sunday january february march april may june july august september october november "
    "december am pm o'clock";

bool hasDigit(std::string_view text) {
  return text.find_first_of(decimal_digits) != std::string_view::npos;
}

std::string lastWordOf(std::string_view name) {
  const std::vector<std::string> parts = wordsOfName(name);
  return parts.empty() ? "" : parts.back();
}

bool isWorkedOut(const Grounds& grounds, Number number) {
  // A sign, percentages and cents, and the prefixes of units.
  constexpr std::array<Number, 8> factors{-1, 100, 0.01L, 1e3L, 1e-3L, 1e-6L, 1e-9L, 1e6L};
  const auto gives = [&](Number factor) { return grounds.hasNumber(number * factor, users_words); };
  return grounds.hasNumber(number, all_origins) || std::ranges::any_of(factors, gives) ||
         grounds.combinesTo(number, all_origins);
}

/// A date or a time of day, in digits.
bool looksLikeTime(std::string_view text) {
  return digitAt(text, 0) && text.find_first_of("-/:") != std::string_view::npos &&
         text.find_first_not_of("0123456789-/:.+ TZAPMapm") == std::string_view::npos;
}

bool speaksOfTime(const Grounds& grounds, std::string_view time) {
  const auto is_known = [&](const std::string& term) { return grounds.hasTerm(term); };
  const auto is_given = [&](Number number) { return grounds.hasNumber(number, all_origins); };
  return std::ranges::any_of(terms(words_of_time), is_known) ||
         std::ranges::any_of(numbersIn(time), is_given);
}

}  // namespace

bool stands(const Grounds& grounds, const Json& scalar, Origins origins) {
  return scalar.is_string() ? grounds.hasPhrase(scalar.get_string(), origins)
                            : grounds.hasNumber(scalar.to_number<Number>(), origins);
}

bool restsOnWords(const Grounds& grounds, std::string_view name, std::string_view text) {
  const std::vector<std::string> own = terms(join(wordsOfName(name), " "));
  std::size_t known = 0;
  std::size_t unknown = 0;
  for (const std::string& term : terms(text)) {
    if (std::ranges::count(own, term) > 0) continue;
    const auto is_given = [&](Number number) { return grounds.hasNumber(number, all_origins); };
    if (grounds.hasTerm(term) ||
        (hasDigit(term) && std::ranges::all_of(numbersIn(term), is_given))) {
      ++known;
    } else if (hasDigit(term)) {
      return false;
    } else {
      ++unknown;
    }
  }
  return known > 0 && known >= unknown;
}

bool namesIdentifier(std::string_view name) {
  const std::string last = lastWordOf(name);
  return last == "id" || last == "ids";
}

bool namesUrl(std::string_view name) {
  std::string last = lastWordOf(name);
  if (last.ends_with('s')) last.pop_back();
  return std::ranges::count(split(url_names, ' '), last) > 0;
}

bool isKnownIdentifier(const Grounds& grounds, std::string_view name, std::string_view description,
                       const Json& scalar) {
  const std::string text = toText(scalar);
  // One with digits is only an example there.
  const bool described =
      !hasDigit(text) && std::ranges::count(words(description), foldCase(text)) > 0;
  return described || stands(grounds, scalar, all_origins) || restsOnWords(grounds, name, text);
}

bool isPlausible(const Grounds& grounds, std::string_view name, const types::Type& type,
                 const Json& scalar) {
  if (type.choices) return true;
  if (scalar.is_number()) {
    const auto number = scalar.to_number<Number>();
    return number == 0 || number == 1 || isWorkedOut(grounds, number);  // as in "a ticket"
  }
  const std::string_view text = scalar.get_string();
  if (stands(grounds, scalar, all_origins) || restsOnWords(grounds, name, text)) return true;
  if (looksLikeTime(text)) return speaksOfTime(grounds, text);

  const bool abbreviation =
      !text.empty() && text.size() <= 4 && std::ranges::all_of(text, isCapital);
  const std::vector<std::string_view> composed = split(composed_names, ' ');
  const bool prose =
      words(text).size() >= least_prose_words || std::ranges::count(composed, lastWordOf(name)) > 0;
  return abbreviation || prose;
}

bool isCalledFor(const Grounds& grounds, std::string_view name, const types::Type& type,
                 const Json& scalar) {
  const std::string text = foldCase(toText(scalar));
  const std::string description = foldCase(type.description);
  // Imported schemas often state a default only in words.
  const std::size_t about_default = description.find("default");
  if (text.empty() || description.find(text, about_default) != std::string::npos) return true;
  if (!type.choices) return isPlausible(grounds, name, type, scalar);
  return stands(grounds, scalar, all_origins) || restsOnWords(grounds, name, text) ||
         grounds.hasTermStarting(text);
}

const Json* choicePassedOver(const Grounds& grounds, const types::Type& type, const Json& chosen) {
  if (!type.choices || !chosen.is_string()) return nullptr;
  if (stands(grounds, chosen, std::array{Origin::user, Origin::offer})) {
    return nullptr;
  }
  const auto* named = std::ranges::find_if(*type.choices, [&](const Json& choice) {
    const std::string text = foldCase(toText(choice));
    const bool telling = choice.is_string() && text.size() > 2 && !isStopWord(text);
    return telling && stands(grounds, choice, users_words);
  });
  return named != type.choices->end() ? named : nullptr;
}

}  // namespace mortise::run
