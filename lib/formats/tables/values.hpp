// Numbers and dates as people type them into a cell.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mortise::formats {

enum class Convention {
  american,  ///< 1,209.75, or the month before the day
  european,  ///< 1.209,75, or the day before the month
};

/// A value in its plain spelling, such as "1209.75" or "2031-03-17", as each convention reads it.
/// One of the two is empty if the text makes no sense that way.
struct Readings {
  std::string american;
  std::string european;
  std::string unit;  ///< that stood beside a number, such as "€" or "kg"

  /// As "1,200" and "01/02/2031" are.
  bool isAmbiguous() const {
    return !american.empty() && !european.empty() && american != european;
  }

  /// The only reading, or else that of `convention`.
  const std::string& under(Convention convention) const;
};

/// Gives nothing unless all of `text` is one number. A code such as "00417" is none.
std::optional<Readings> readNumber(std::string_view text);

/// `text` with each of its numbers in the plain spelling.
std::string withPlainNumbers(std::string_view text, Convention convention);

/// Gives nothing unless all of `text` is a date with a year of four digits, and perhaps a time.
std::optional<Readings> readDate(std::string_view text);

/// Whether `text` is digits that would lose something as a number: "00417", "+4930123456".
bool isCode(std::string_view text);

/// Whether `text` stands for no value, as "n/a", "-" and "#DIV/0!" do.
bool isMissingValue(std::string_view text);

/// What some values show of their convention.
class Evidence {
 public:
  void add(const Readings& value);
  void add(const Evidence& other);

  /// Nothing if no value shows one, or if they disagree.
  std::optional<Convention> convention() const;

  /// The same for an ambiguous number, if need be by its file's separator. Spreadsheets separate by
  /// commas where the decimal mark is a point, but a semicolon proves nothing.
  std::optional<Convention> conventionFor(std::string_view number,
                                          std::string_view separator) const;

 private:
  bool american_ = false;
  bool european_ = false;
};

}  // namespace mortise::formats
