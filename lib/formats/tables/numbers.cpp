#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

#include "base/numerals.hpp"
#include "formats/tables/values.hpp"

namespace mortise::formats {
namespace {

constexpr std::size_t max_number_bytes = 64;
constexpr std::size_t max_unit_bytes = 8;
constexpr std::size_t most_exact_digits = 18;

constexpr auto currencies =
    std::to_array<std::string_view>({"$", "€", "£", "¥", "￥", "₹", "₩", "₽", "us$", "r$", "eur",
                                     "usd", "gbp", "chf", "jpy", "cny"});

bool isDigits(std::string_view text) {
  return text.find_first_not_of(decimal_digits) == std::string_view::npos;
}

/// Such as 192.168.100.200, which would read as a number with points between its thousands.
bool isNetworkAddress(std::string_view text) {
  return std::ranges::count(text, '.') == 3 && std::ranges::all_of(split(text, '.'), [](auto part) {
           return !part.empty() && isDigits(part) &&
                  (part.size() < 3 || (part.size() == 3 && part <= "255"));
         });
}

std::string withPlainSigns(std::string_view text) {
  std::string plain = foldCase(trim(text));
  for (const auto& [odd, usual] :
       {std::pair{"−", "-"}, {"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "}, {"’", "'"}}) {
    if (plain.find(odd) != std::string::npos) plain = replaceAll(plain, odd, usual);
  }
  return plain;
}

/// The digits of a whole number. Groups have three digits, or in India two before the last.
std::optional<std::string> ungrouped(std::string_view whole) {
  if (whole.size() > 1 && whole.front() == '0') return std::nullopt;
  const std::size_t gap = whole.find_first_not_of(decimal_digits);
  if (gap == std::string_view::npos) return std::string(whole);
  if (gap == 0 || gap > 3) return std::nullopt;
  const std::vector<std::string_view> groups = split(whole.substr(gap + 1), whole[gap]);
  std::string digits(whole.substr(0, gap));
  for (const std::string_view& group : groups) {
    const bool is_indian = group.size() == 2 && whole[gap] == ',' && &group != &groups.back();
    if (!isDigits(group) || (group.size() != 3 && !is_indian)) return std::nullopt;
    digits += group;
  }
  return digits;
}

/// Empty if `digits` is no number with this decimal mark.
std::string plainDigits(std::string_view digits, char mark) {
  const std::size_t at = std::min(digits.find(mark), digits.size());
  const auto whole = ungrouped(digits.substr(0, at));
  if (!whole || whole->size() > most_exact_digits) return {};
  if (at == digits.size()) return *whole;
  const std::string_view fraction = digits.substr(at + 1);
  if (fraction.empty() || !isDigits(fraction)) return {};
  return fmt::format("{}.{}", whole->empty() ? "0" : *whole, fraction);
}

/// Takes a number apart from left to right.
class NumberScanner {
 public:
  explicit NumberScanner(std::string_view text) : rest_(text) {}

  std::optional<Readings> scan() {
    if (rest_.starts_with('(') && rest_.ends_with(')')) {  // as accountants write a loss
      negative_ = true;
      rest_ = trim(rest_.substr(1, rest_.size() - 2));
    }
    takeSign();
    takeCurrency();
    takeSign();
    const std::string_view digits = takeDigits();
    const std::string_view exponent = takeExponent();
    if (!negative_) negative_ = take("-");
    if (!takeUnit()) return std::nullopt;

    const auto spelt = [&](char mark) {
      const std::string plain = plainDigits(digits, mark);
      return plain.empty() ? plain : fmt::format("{}{}{}", negative_ ? "-" : "", plain, exponent);
    };
    Readings readings{spelt('.'), spelt(','), std::string(unit_)};
    if (readings.american.empty() && readings.european.empty()) return std::nullopt;
    // Nobody groups the thousands before an exponent.
    if (!exponent.empty() && readings.isAmbiguous()) {
      (digits.find('.') == std::string_view::npos ? readings.american : readings.european).clear();
    }
    return readings;
  }

 private:
  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_ = trim(rest_.substr(start.size()));
    return true;
  }

  void takeSign() {
    if (!negative_ && !take("+")) negative_ = take("-");
  }

  void takeCurrency() {
    for (const std::string_view currency : currencies) {
      if (unit_.empty() && take(currency)) unit_ = currency;
    }
  }

  std::string_view takeDigits() {
    std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789.,' "));
    digits = digits.substr(0, digits.find_last_not_of(' ') + 1);
    rest_.remove_prefix(digits.size());
    return digits;
  }

  /// It needs a sign, or else a code such as "12e4" would be a number.
  std::string_view takeExponent() {
    const bool is_signed = rest_.starts_with("e+") || rest_.starts_with("e-");
    if (!is_signed || !digitAt(rest_, 2)) return {};
    const std::string_view exponent = rest_.substr(0, rest_.find_first_not_of(decimal_digits, 2));
    rest_.remove_prefix(exponent.size());
    return exponent;
  }

  /// A word needs a space before it, or else "12A" would be a number.
  bool takeUnit() {
    if (rest_.empty()) return true;
    if (!unit_.empty()) return false;
    unit_ = trim(rest_);
    const bool is_symbol = unit_ == "%" || std::ranges::count(currencies, unit_) > 0;
    return is_symbol || (rest_.starts_with(' ') && unit_.size() <= max_unit_bytes &&
                         unit_.find_first_of("0123456789 -") == std::string_view::npos);
  }

  std::string_view rest_;
  std::string_view unit_;
  bool negative_ = false;
};

}  // namespace

const std::string& Readings::under(Convention convention) const {
  if (american.empty() || european.empty()) return american.empty() ? european : american;
  return convention == Convention::american ? american : european;
}

std::optional<Readings> readNumber(std::string_view text) {
  // A wide digit starts with the byte EF.
  const bool may_have_digit = text.find_first_of("0123456789\xEF") != std::string_view::npos;
  if (text.size() > max_number_bytes || !may_have_digit || isCode(text)) return std::nullopt;
  return NumberScanner(withPlainSigns(text)).scan();
}

std::string withPlainNumbers(std::string_view text, Convention convention) {
  const std::string spaced = replaceAll(replaceAll(text, "\u00A0", " "), "\u202F", " ");
  std::string plain;
  text = spaced;
  for (std::size_t at = 0; (at = text.find_first_of(decimal_digits)) != std::string_view::npos;) {
    const auto goes_on = [&](std::size_t end) {
      if (text[end] != ' ') return (text[end] == '.' || text[end] == ',') && digitAt(text, end + 1);
      return text.size() > end + 3 && isDigits(text.substr(end + 1, 3)) && !digitAt(text, end + 4);
    };
    std::size_t end = at;
    while (end < text.size() && (digitAt(text, end) || goes_on(end))) ++end;
    const std::string_view written = text.substr(at, end - at);
    const auto number = readNumber(written);
    plain.append(text.substr(0, at))
        .append(number ? std::string_view(number->under(convention)) : written);
    text.remove_prefix(end);
  }
  return plain.append(text);
}

bool isCode(std::string_view text) {
  if (isNetworkAddress(text)) return true;
  constexpr std::size_t shortest_telephone = 9;
  if (text.starts_with('+')) {
    return text.size() >= shortest_telephone &&
           text.find_first_not_of("0123456789 ", 1) == std::string_view::npos;
  }
  return text.size() > 1 && isDigits(text) &&
         (text.front() == '0' || text.size() > most_exact_digits);
}

bool isMissingValue(std::string_view text) {
  constexpr auto markers =
      std::to_array<std::string_view>({"", "-", "--", "–", "—", "n/a", "n.a.", "na", "nan", "null",
                                       "none", "tba", "tbc", "tbd", "?", "#n/a", "#name?"});
  return (text.starts_with('#') && text.ends_with('!')) ||
         std::ranges::any_of(markers,
                             [&](auto marker) { return equalsIgnoringCase(text, marker); });
}

void Evidence::add(const Readings& value) {
  american_ |= value.european.empty();
  european_ |= value.american.empty();
}

void Evidence::add(const Evidence& other) {
  american_ |= other.american_;
  european_ |= other.european_;
}

std::optional<Convention> Evidence::convention() const {
  if (american_ == european_) return std::nullopt;
  return american_ ? Convention::american : Convention::european;
}

std::optional<Convention> Evidence::conventionFor(std::string_view number,
                                                  std::string_view separator) const {
  if (american_ || european_) return convention();
  const bool has_point = number.find('.') != std::string_view::npos;
  if (separator == "," || (has_point && separator != ";")) return Convention::american;
  return std::nullopt;
}

}  // namespace mortise::formats
