// Numbers as people write them in a text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mortise {

using Number = long double;  ///< exact for whole numbers of up to 19 digits

inline constexpr std::string_view decimal_digits = "0123456789";

/// False if `at` is outside the text.
bool digitAt(std::string_view text, std::size_t at);

/// `written` in lower case, with full-width characters made narrow and no thousands separators.
std::string plainText(std::string_view written);

/// The numbers written in digits, such as `1,200.00`, `-3` and `3/4`, in order. One that is out of
/// range is NaN.
std::vector<Number> numbersIn(std::string_view written);

/// Whole numbers must be equal, and others agree to 12 digits.
bool sameNumber(Number left, Number right);

}  // namespace mortise
