#include "readers/office/number_format.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <mortise/text.hpp>

namespace mortise::readers {
namespace {

constexpr std::int64_t seconds_per_day = 86'400;
constexpr double last_day = 2'958'465;  // of the year 9999
constexpr std::size_t max_code_bytes = 255;

/// A spreadsheet shows 15 digits, which hides the error of binary fractions.
std::string generalText(double value) {
  return fmt::format("{:.15g}", value);
}

std::string_view takeUpTo(std::string_view& code, char end) {
  const std::string_view text = code.substr(0, code.find(end));
  code.remove_prefix(std::min(text.size() + 1, code.size()));
  return text;
}

}  // namespace

std::string clockText(std::int64_t seconds) {
  const std::string text = fmt::format("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
  return seconds % 60 == 0 ? text : fmt::format("{}:{:02}", text, seconds % 60);
}

NumberFormat::NumberFormat(std::string_view code) {
  code = cutUtf8(code, max_code_bytes);
  for (sections_.emplace_back(code); !code.empty() && sections_.size() < 3;) {
    code.remove_prefix(1);
    sections_.emplace_back(code);
  }
}

formats::Cell NumberFormat::show(double value, bool counts_from_1904) const {
  const auto shown = [&](const FormatSection& section, double number) {
    formats::Cell cell = section.show(number, counts_from_1904);
    if (cell.number) cell.number = value;
    return cell;
  };
  const FormatSection& first = sections_.front();
  if (first.appliesTo(value).has_value()) {
    const auto applies = [&](const FormatSection& section) {
      return section.appliesTo(value).value_or(true);
    };
    const auto found = std::ranges::find_if(sections_, applies);
    return shown(found == sections_.end() ? first : *found, value);
  }
  // Another section matters only if it has words of its own, such as "DR" or "No".
  const std::size_t own = value == 0 ? 2 : 1;
  const bool differs = value <= 0 && own < sections_.size() && !sections_[own].words().empty() &&
                       sections_[own].words() != first.words();
  return differs ? shown(sections_[own], std::abs(value)) : shown(first, value);
}

std::optional<bool> FormatSection::appliesTo(double value) const {
  const std::size_t start = condition_.find_first_not_of("<>=");
  if (start == std::string::npos) return std::nullopt;
  double bound = 0;
  std::from_chars(condition_.data() + start, condition_.data() + condition_.size(), bound);
  char relation = '=';
  if (value != bound) relation = value < bound ? '<' : '>';
  return condition_.find(relation) < start;
}

std::string FormatSection::words() const {
  std::string text = before_ + after_;
  std::erase_if(text, [](char c) { return c == '-' || c == '(' || c == ')' || c == ' '; });
  return text;
}

FormatSection::FormatSection(std::string_view& code) {
  while (!code.empty() && code.front() != ';') {
    if (equalsIgnoringCase(code.substr(0, 7), "general")) {
      general_ = true;
      addSymbol('#');
      code.remove_prefix(7);
      continue;
    }
    const char symbol = code.front();
    code.remove_prefix(1);
    if (symbol == '"') {
      addLiteral(takeUpTo(code, '"'));
    } else if (symbol == '[') {
      addBracket(takeUpTo(code, ']'));
    } else if ((symbol == '\\' || symbol == '_' || symbol == '*') && !code.empty()) {
      const std::size_t size = firstCharacter(code).size;
      if (symbol == '\\') addLiteral(code.substr(0, size));  // the other two only pad
      code.remove_prefix(size);
    } else {
      addSymbol(symbol);
    }
  }
}

NumberFormat NumberFormat::builtIn(std::size_t id) {
  const auto within = [&](std::size_t first, std::size_t last) {
    return id >= first && id <= last;
  };
  if (id == 1 || id == 3 || within(5, 6) || within(37, 38) || within(41, 42))
    return NumberFormat("0");
  if (id == 2 || id == 4 || within(7, 8) || within(39, 44)) return NumberFormat("0.00");
  if (within(9, 10)) return NumberFormat(id == 9 ? "0%" : "0.00%");
  if (within(18, 21) || within(32, 33) || id == 45 || id == 47) return NumberFormat("h");
  if (within(14, 17) || within(27, 36) || within(50, 58)) return NumberFormat("d");
  if (id == 22) return NumberFormat("dh");
  return NumberFormat(id == 46 ? "[h]" : "");
}

void FormatSection::addLiteral(std::string_view text) {
  (digits_.empty() ? before_ : after_) += text;
}

/// A currency, as in `[$€-407]`, a condition, or elapsed time. Colours make no difference.
void FormatSection::addBracket(std::string_view inside) {
  if (inside.starts_with('$')) {
    addLiteral(inside.substr(1, inside.find('-') - 1));
  } else if (inside.find_first_of("<>=") == 0) {
    condition_ = inside;
  } else if (!inside.empty() && inside.find_first_not_of("hHmMsS") == std::string_view::npos) {
    time_ = elapsed_ = true;
  }
}

void FormatSection::addSymbol(char symbol) {
  const auto is = [&](std::string_view symbols) {
    return symbols.find(symbol) != std::string_view::npos;
  };
  if (is("0#?")) {
    digits_.append(std::exchange(after_, {})).append("#");
    if (symbol == '0') ++(has_point_ ? least_decimals_ : least_whole_digits_);
    if (has_point_) ++most_decimals_;
  } else if (symbol == '.') {
    has_point_ = true;
  } else if (symbol == ',') {
    after_ += digits_.empty() ? "" : ",";
  } else if (is("eE/@")) {
    general_ = true;
  } else if (is("yYdDmMhHsS")) {
    date_ |= is("yYdD");
    month_or_minute_ |= is("mM");
    time_ |= is("hHsS");
  } else {
    percent_ |= symbol == '%';
    addLiteral({&symbol, 1});
  }
}

formats::Cell FormatSection::show(double value, bool counts_from_1904) const {
  if (date_ || time_ || month_or_minute_) return showMoment(value, counts_from_1904);
  if (digits_.empty() && !general_ && !words().empty()) return {std::string(trim(before_)), value};
  // Commas after the digits scale them, which the plain number says better.
  if (digits_.empty() || after_.starts_with(',') || (general_ && digits_.size() > 1)) {
    return {generalText(value), value};
  }
  const std::string digits = showDigits(std::abs(percent_ ? value * 100 : value));
  const bool is_zero = digits.find_first_of("123456789") == std::string::npos;
  const std::string text =
      fmt::format("{}{}{}{}", value < 0 && !is_zero ? "-" : "", before_, digits, after_);
  const bool is_pattern = digits.find_first_not_of("0123456789.e+") != std::string::npos;
  return {std::string(trim(text)), is_pattern ? std::nullopt : std::optional(value)};
}

std::string FormatSection::showDigits(double value) const {
  if (general_ || value >= 1e15) return generalText(value);
  // A spreadsheet rounds a half up, as its decimal digits would have it.
  std::string text =
      fmt::format("{:.{}f}", value * (1 + 4e-16), std::min<std::size_t>(most_decimals_, 15));
  const std::size_t whole = std::min(text.find('.'), text.size());
  while (text.size() > whole + 1 + least_decimals_ && text.back() == '0') text.pop_back();
  if (text.back() == '.') text.pop_back();
  text.insert(0, least_whole_digits_ - std::min(least_whole_digits_, whole), '0');

  // Text between the digits makes a pattern, as of a telephone number. It fills from the right.
  std::string pattern = replaceAll(digits_, ",", "");
  if (has_point_ || pattern.find_first_not_of('#') == std::string::npos) return text;
  for (std::size_t at = pattern.size(); at-- > 0;) {
    if (pattern[at] != '#') continue;
    pattern.replace(at, 1, text.empty() ? 0 : 1, text.empty() ? ' ' : text.back());
    if (!text.empty()) text.pop_back();
  }
  return text + pattern;
}

formats::Cell FormatSection::showMoment(double value, bool counts_from_1904) const {
  using namespace std::chrono;
  if (value < 0 || value > last_day) return {generalText(value), value};
  const std::int64_t total = std::llround(value * seconds_per_day);
  if (time_ && !date_ && most_decimals_ > 0) {
    const std::int64_t thousandths = std::llround(value * seconds_per_day * 1000);
    return {fmt::format("{}:{:02}.{:03}", clockText(thousandths / 60'000 * 60),
                        thousandths / 1000 % 60, thousandths % 1000)};
  }
  if (time_ && !date_) return {clockText(elapsed_ ? total : total % seconds_per_day)};

  // The first spreadsheets took 1900 for a leap year, so counts before its March are one less.
  const days count(total / seconds_per_day);
  const sys_days origin = counts_from_1904 ? sys_days(1904y / 1 / 1)
                                           : sys_days(1899y / 12 / (count < days(61) ? 31 : 30));
  const year_month_day date = origin + count;
  const std::string text = fmt::format("{:04}-{:02}-{:02}", int{date.year()},
                                       unsigned{date.month()}, unsigned{date.day()});
  return {time_ ? fmt::format("{} {}", text, clockText(total % seconds_per_day)) : text};
}

}  // namespace mortise::readers
