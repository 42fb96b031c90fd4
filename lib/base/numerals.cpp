#include "base/numerals.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

namespace mortise {
namespace {

Number takeUnsigned(std::string_view text, std::size_t& at) {
  Number value = NAN;  // stays if it is out of range
  const char* end = std::from_chars(text.data() + at, text.data() + text.size(), value).ptr;
  at = static_cast<std::size_t>(end - text.data());
  return value;
}

}  // namespace

bool digitAt(std::string_view text, std::size_t at) {
  return at < text.size() && decimal_digits.find(text[at]) != std::string_view::npos;
}

std::string plainText(std::string_view written) {
  const std::string text = replaceAll(foldCase(written), "−", "-");
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool separates = text[at] == ',' && at > 0 && digitAt(text, at - 1) &&
                           digitAt(text, at + 1) && digitAt(text, at + 2) &&
                           digitAt(text, at + 3) && !digitAt(text, at + 4);
    if (!separates) plain += text[at];
  }
  return plain;
}

std::vector<Number> numbersIn(std::string_view written) {
  const std::string text = replaceAll(plainText(written), "$", "");
  const auto in_word = [&](std::size_t at) {
    return at < text.size() && (digitAt(text, at) || (text[at] >= 'a' && text[at] <= 'z'));
  };
  std::vector<Number> numbers;
  for (std::size_t at = 0; (at = text.find_first_of(decimal_digits, at)) != std::string::npos;) {
    if (at > 0 && text[at - 1] == '.' && !in_word(at - 2)) --at;
    const bool negative = at > 0 && text[at - 1] == '-' && !in_word(at - 2);
    Number value = takeUnsigned(text, at);
    if (digitAt(text, at + 1) && text[at] == '/') value /= takeUnsigned(text, ++at);
    numbers.push_back(negative ? -value : value);
  }
  return numbers;
}

bool sameNumber(Number left, Number right) {
  if (std::isinf(left) || std::isinf(right)) return false;  // 1/0 would be near every number
  if (left == std::floor(left) && right == std::floor(right)) return left == right;
  return std::abs(left - right) <= 1e-12 * std::max(std::abs(left), std::abs(right));
}

}  // namespace mortise
