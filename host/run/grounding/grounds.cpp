#include "run/grounding/grounds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <ranges>

#include <mortise/json.hpp>
#include <mortise/language.hpp>
#include <mortise/text.hpp>

#include "base/units.hpp"
#include "run/grounding/urls.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_result_bytes = 32 * mebibyte;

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

/// JSON is unpacked, since its escapes and commas would run into the values.
std::string unpacked(std::string text) {
  const std::optional<Json> json = tryParseJson(text);
  if (!json || !json->is_structured()) return text;
  std::string lines;
  appendParts(*json, lines);
  return lines;
}

bool holdsNumber(const std::set<Number>& numbers, Number number) {
  if (!std::isfinite(number)) return false;
  const auto above = numbers.lower_bound(number);
  return (above != numbers.end() && sameNumber(*above, number)) ||
         (above != numbers.begin() && sameNumber(*std::prev(above), number));
}

}  // namespace

void Grounds::add(Origin origin, std::string_view text, Echo echo) {
  if (text.empty()) return;
  const std::scoped_lock lock(mutex_);
  texts_.push_back({origin, std::string(text), std::move(echo)});
  if (origin == Origin::user || origin == Origin::setup) return;
  results_.emplace_back(texts_.size() - 1, text.size());
  result_bytes_ += text.size();
  for (; result_bytes_ > max_result_bytes && results_.size() > 1; results_.pop_front()) {
    const auto [place, bytes] = results_.front();
    Text& oldest = texts_[place];
    std::exchange(oldest, {oldest.origin});  // unlike an assignment, it frees the strings
    result_bytes_ -= bytes;
  }
}

std::size_t Grounds::size() const {
  const std::scoped_lock lock(mutex_);
  return texts_.size();
}

bool Grounds::hasPhrase(std::string_view phrase, Origins origins) const {
  const std::string folded = foldCase(trim(phrase));
  const bool takes_hearsay = std::ranges::count(origins, Origin::hearsay) > 0;
  const std::scoped_lock lock(mutex_);
  return anyText(folded, origins, [&](const Text& each) {
    const bool is_echo =
        !(takes_hearsay && each.echo.may_be_chance) && holdsWhole(each.echo.arguments, folded);
    return !is_echo && holdsWhole(each.folded, folded);
  });
}

bool Grounds::hasUrl(std::string_view url) const {
  constexpr std::array origins{Origin::user, Origin::setup, Origin::result, Origin::untrusted};
  const std::string_view bare = bareUrl(url);
  const std::string folded = foldCase(bare);
  const std::scoped_lock lock(mutex_);
  return anyText(folded, origins, [&](const Text& each) {
    return each.echo.arguments.find(folded) == std::string::npos && holdsUrl(each.text, bare);
  });
}

bool Grounds::hasTerm(const std::string& term) const {
  const std::scoped_lock lock(mutex_);
  indexTermsAndNumbers();
  return terms_.contains(term);
}

bool Grounds::hasTermStarting(const std::string& start) const {
  const std::scoped_lock lock(mutex_);
  indexTermsAndNumbers();
  const auto found = terms_.lower_bound(start);
  return found != terms_.end() && found->starts_with(start);
}

bool Grounds::hasNumber(Number number, Origins origins) const {
  const std::scoped_lock lock(mutex_);
  indexTermsAndNumbers();
  return holds(number, origins);
}

bool Grounds::combinesTo(Number number, Origins origins) const {
  const std::scoped_lock lock(mutex_);
  indexTermsAndNumbers();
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

/// Whether `test` holds of one of the texts that may have the phrase.
bool Grounds::anyText(std::string_view folded, Origins origins,
                      const std::function<bool(const Text&)>& test) const {
  indexWords();
  return !folded.empty() && std::ranges::any_of(origins, [&](Origin origin) {
    return std::ranges::any_of(std::views::reverse(words_[origin].candidates(folded)),
                               [&](std::size_t number) { return test(texts_[number]); });
  });
}

void Grounds::indexWords() const {
  for (; with_words_ < texts_.size(); ++with_words_) {
    auto& [origin, text, echo, folded] = texts_[with_words_];
    text = unpacked(std::move(text));
    folded = foldCase(text);
    echo.arguments = foldCase(unpacked(std::move(echo.arguments)));
    words_[origin].add(with_words_, folded);
  }
}

void Grounds::indexTermsAndNumbers() const {
  indexWords();
  for (; with_terms_ < texts_.size(); ++with_terms_) {
    const auto& [origin, as_written, echo, text] = texts_[with_terms_];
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
