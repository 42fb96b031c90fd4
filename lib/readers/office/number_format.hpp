// A workbook stores every number, date and time as a bare number. Only its format tells which.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "formats/blocks.hpp"

namespace mortise::readers {

/// One of the parts of a format that semicolons separate.
class FormatSection {
 public:
  /// Takes it off the start of `code`.
  explicit FormatSection(std::string_view& code);

  /// Nothing if it has no condition, such as `[<=9999999]`.
  std::optional<bool> appliesTo(double value) const;

  /// Its words, without those that only mark a number as negative.
  std::string words() const;

  formats::Cell show(double value, bool counts_from_1904) const;

 private:
  void addLiteral(std::string_view text);
  void addBracket(std::string_view inside);
  void addSymbol(char symbol);
  formats::Cell showMoment(double value, bool counts_from_1904) const;
  std::string showDigits(double value) const;

  std::string condition_;
  std::string before_;  // literal text
  std::string digits_;  // "#", "0" and ".", with any literal text between them
  std::string after_;
  std::size_t least_whole_digits_ = 0;
  std::size_t least_decimals_ = 0;
  std::size_t most_decimals_ = 0;
  bool has_point_ = false;
  bool percent_ = false;
  bool general_ = false;  // or something that is shown as if it were, such as a fraction
  bool date_ = false;
  bool month_or_minute_ = false;
  bool time_ = false;
  bool elapsed_ = false;  // its hours go past 24
};

/// Shows a number much as a spreadsheet does, but in one spelling for every locale: with a decimal
/// point, no groups of thousands, and dates as 2031-03-17.
class NumberFormat {
 public:
  /// `code` is such as `#,##0.00 "kg"`.
  explicit NumberFormat(std::string_view code = {});

  /// One of those that a file names by a number alone.
  static NumberFormat builtIn(std::size_t id);

  formats::Cell show(double value, bool counts_from_1904) const;

 private:
  std::vector<FormatSection> sections_;  // for positive numbers, negative ones and zero
};

/// "09:45", or "09:45:30" if there are seconds.
std::string clockText(std::int64_t seconds);

}  // namespace mortise::readers
