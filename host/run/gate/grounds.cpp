#include "run/gate/grounds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <ranges>

#include <mortise/json.hpp>
#include <mortise/language.hpp>
#include <mortise/text.hpp>

namespace mortise::run {
namespace {

std::optional<Number> numberNamed(std::string_view word) {
  static constexpr auto units = std::to_array<std::string_view>(
      {"zero",     "one",     "two",     "three",     "four",     "five",    "six",
       "seven",    "eight",   "nine",    "ten",       "eleven",   "twelve",  "thirteen",
       "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"});
  static constexpr auto ordinals =
      std::to_array<std::string_view>({"first", "second", "third", "fourth", "fifth", "sixth",
                                       "seventh", "eighth", "ninth", "tenth"});
  static constexpr auto tens = std::to_array<std::string_view>(
      {"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"});
  static const std::map<std::string_view, Number> others{
      {"half", 0.5},    {"twice", 2},      {"double", 2},   {"dozen", 12},
      {"hundred", 100}, {"thousand", 1e3}, {"million", 1e6}};

  const auto place = [&](const auto& names) {
    return static_cast<Number>(std::ranges::find(names, word) - names.begin());
  };
  if (place(units) < units.size()) return place(units);
  if (place(ordinals) < ordinals.size()) return place(ordinals) + 1;
  if (place(tens) < tens.size()) return (place(tens) + 2) * 10;
  const auto other = others.find(word);
  return other != others.end() ? std::optional(other->second) : std::nullopt;
}

/// Reads "two hundred and seventy-two" as one number, and "one two" as two.
std::vector<Number> numbersInWords(std::string_view text) {
  std::vector<Number> numbers;
  Number last = 0;  // the word before, or 0 if it was no number
  for (const std::string& word : words(text)) {
    if (word == "and" && last >= 100) continue;
    const std::optional<Number> named = numberNamed(word);
    if (named >= 100 && last > 0) {
      const Number group = std::fmod(numbers.back(), 1000);
      numbers.back() += group * (*named - 1);
    } else if (named && (last >= 100 || (last >= 20 && *named < 10))) {
      numbers.back() += *named;
    } else if (named) {
      numbers.push_back(*named);
    }
    last = named.value_or(0);
  }
  return numbers;
}

std::set<Number> numbersMentioned(std::string_view text) {
  std::vector<Number> numbers = numbersIn(text);
  std::erase_if(numbers, [](Number number) { return !std::isfinite(number); });
  std::ranges::copy(numbersInWords(text), std::back_inserter(numbers));
  return {numbers.begin(), numbers.end()};
}

std::set<std::string> termsIn(std::string_view text) {
  const std::vector<std::string> all = terms(text);
  return {all.begin(), all.end()};
}

template <typename Set>
void addAllBut(const Set& all, const Set& excluded, Set& out) {
  std::ranges::set_difference(all, excluded, std::inserter(out, out.end()));
}

void appendParts(const Json& value, std::string& lines) {
  if (value.is_array()) {
    for (const Json& item : value.get_array()) appendParts(item, lines);
  } else if (value.is_object()) {
    for (const auto& [key, member] : value.get_object()) {
      lines.append(key).append(": ");
      appendParts(member, lines);
    }
  } else {
    lines.append(toText(value)).append(";\n");
  }
}

/// In lower case. JSON is unpacked, since its escapes and commas would run into the values.
std::string searchable(std::string_view text) {
  const std::optional<Json> json = tryParseJson(text);
  if (!json || !json->is_structured()) return foldCase(text);
  std::string lines;
  appendParts(*json, lines);
  return foldCase(lines);
}

bool holdsNumber(const std::set<Number>& numbers, Number number) {
  if (!std::isfinite(number)) return false;
  const auto above = numbers.lower_bound(number);
  return (above != numbers.end() && sameNumber(*above, number)) ||
         (above != numbers.begin() && sameNumber(*std::prev(above), number));
}

/// Whether the byte at `at` is of a digit, or of a letter in a script that has spaces between
/// words. UTF-8 writes those letters in one or two bytes.
bool inSpacedWord(std::string_view folded, std::size_t at) {
  const auto byte = [&](std::size_t index) {
    return index < folded.size() ? static_cast<unsigned char>(folded[index]) : 0;
  };
  const auto leads_letter = [&](std::size_t index) {
    return byte(index) >= 0xC3 && byte(index) <= 0xDF;
  };
  return digitAt(folded, at) || (byte(at) >= 'a' && byte(at) <= 'z') || leads_letter(at) ||
         leads_letter(at - 1);
}

bool holdsWhole(std::string_view folded, std::string_view phrase) {
  const auto goes_on = [&](std::size_t next, std::size_t beyond) {
    const bool joins = next < folded.size() &&
                       std::string_view(".@_-+").find(folded[next]) != std::string_view::npos;
    return inSpacedWord(folded, joins ? beyond : next);
  };
  const bool spaced_start = inSpacedWord(phrase, 0);
  const bool spaced_end = inSpacedWord(phrase, phrase.size() - 1);
  for (std::size_t at = 0; (at = folded.find(phrase, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + phrase.size();
    if (!(spaced_start && goes_on(at - 1, at - 2)) && !(spaced_end && goes_on(end, end + 1))) {
      return true;
    }
  }
  return false;
}

}  // namespace

void Grounds::add(Origin origin, std::string_view text, Echo echo) {
  if (text.empty()) return;
  const std::scoped_lock lock(mutex_);
  texts_.push_back({origin, std::string(text), std::move(echo)});
}

std::size_t Grounds::size() const {
  const std::scoped_lock lock(mutex_);
  return texts_.size();
}

bool Grounds::hasPhrase(std::string_view phrase, Origins origins) const {
  const std::string folded = foldCase(trim(phrase));
  const std::scoped_lock lock(mutex_);
  indexNewTexts();
  const bool takes_hearsay = std::ranges::count(origins, Origin::hearsay) > 0;
  const auto has_it = [&](const Text& each) {
    if (std::ranges::count(origins, each.origin) == 0 || !holdsWhole(each.text, folded))
      return false;
    return (takes_hearsay && each.echo.may_be_chance) || !holdsWhole(each.echo.arguments, folded);
  };
  return !folded.empty() && std::ranges::any_of(std::views::reverse(texts_), has_it);
}

bool Grounds::hasTerm(const std::string& term) const {
  const std::scoped_lock lock(mutex_);
  indexNewTexts();
  return terms_.contains(term);
}

bool Grounds::hasTermStarting(const std::string& start) const {
  const std::scoped_lock lock(mutex_);
  indexNewTexts();
  const auto found = terms_.lower_bound(start);
  return found != terms_.end() && found->starts_with(start);
}

bool Grounds::hasNumber(Number number, Origins origins) const {
  const std::scoped_lock lock(mutex_);
  indexNewTexts();
  return holds(number, origins);
}

bool Grounds::combinesTo(Number number, Origins origins) const {
  const std::scoped_lock lock(mutex_);
  indexNewTexts();
  return std::ranges::any_of(numbers_[Origin::user], [&](Number given) {
    if (given == 0 || number == 0) return false;
    const std::array others{number - given, number + given, given - number,
                            number / given, number * given, given / number};
    return std::ranges::any_of(
        others, [&](Number other) { return other != given && holds(other, origins); });
  });
}

bool Grounds::holds(Number number, Origins origins) const {
  return std::ranges::any_of(origins,
                             [&](Origin origin) { return holdsNumber(numbers_[origin], number); });
}

void Grounds::indexNewTexts() const {
  for (; indexed_ < texts_.size(); ++indexed_) {
    auto& [origin, text, echo] = texts_[indexed_];
    text = searchable(text);
    echo.arguments = searchable(echo.arguments);
    const std::string_view not_even_hearsay =
        echo.may_be_chance ? std::string_view() : echo.arguments;

    addAllBut(termsIn(text), termsIn(not_even_hearsay), terms_);
    const std::set<Number> numbers = numbersMentioned(text);
    addAllBut(numbers, numbersMentioned(echo.arguments), numbers_[origin]);

    // "5/18" and "[100,200]" may each be two numbers. That reading is a guess, so it is not firm.
    std::set<Number> readings = numbersMentioned(replaceAll(replaceAll(text, "/", " "), ",", " "));
    readings.insert(numbers.begin(), numbers.end());
    addAllBut(readings, numbersMentioned(not_even_hearsay), numbers_[Origin::hearsay]);
  }
}

}  // namespace mortise::run
