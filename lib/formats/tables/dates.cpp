#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/numerals.hpp"
#include "formats/tables/values.hpp"

namespace mortise::formats {
namespace {

constexpr std::size_t max_date_bytes = 40;

constexpr auto month_names =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});

/// One of the three parts of a date.
struct DatePart {
  unsigned value = 0;
  bool is_year = false;
  bool is_month_name = false;
};

std::optional<unsigned> takeUnsigned(std::string_view& text, std::size_t most_digits) {
  const std::size_t size = std::min(text.find_first_not_of(decimal_digits), text.size());
  if (size == 0 || size > most_digits) return std::nullopt;
  unsigned value = 0;
  std::from_chars(text.begin(), text.begin() + size, value);
  text.remove_prefix(size);
  return value;
}

std::optional<DatePart> takeDatePart(std::string_view& text) {
  const std::size_t before = text.size();
  if (const auto value = takeUnsigned(text, 4)) {
    return DatePart{.value = *value, .is_year = before - text.size() == 4};
  }
  const std::string_view word = text.substr(0, text.find_first_of(" .,/-"));
  for (unsigned month = 1; const std::string_view name : month_names) {
    if (word.size() >= 3 && name.starts_with(word)) {
      text.remove_prefix(word.size());
      return DatePart{.value = month, .is_month_name = true};
    }
    ++month;
  }
  return std::nullopt;
}

/// What follows a date, as " 15:04:05" or as nothing. Gives nothing if it is no time of day.
std::optional<std::string> plainTime(std::string_view text) {
  if (text.empty()) return "";
  text.remove_prefix(std::min(text.find_first_not_of(", t"), text.size()));
  std::array<unsigned, 3> parts{};
  std::size_t count = 0;
  do {
    const auto part = takeUnsigned(text, 2);
    if (!part) return std::nullopt;
    parts.at(count++) = *part;
    if (!text.starts_with(':')) break;
    text.remove_prefix(1);
  } while (count < parts.size());
  text = trim(text);
  if (text == "am" || text == "pm") {
    parts[0] = parts[0] % 12 + (text == "pm" ? 12 : 0);
  } else if (!text.empty()) {
    return std::nullopt;
  }
  if (count < 2 || parts[0] > 23 || parts[1] > 59 || parts[2] > 59) return std::nullopt;
  return fmt::format(" {:02}:{:02}:{:02}", parts[0], parts[1], parts[2]);
}

/// Empty if there is no such day.
std::string plainDate(DatePart year, DatePart month, DatePart day, std::string_view time) {
  if (!year.is_year || day.is_month_name || month.value > 12 || day.value > 31) return {};
  const auto date = std::chrono::year(static_cast<int>(year.value)) /
                    std::chrono::month(month.value) / std::chrono::day(day.value);
  if (!date.ok()) return {};
  return fmt::format("{:04}-{:02}-{:02}{}", year.value, month.value, day.value, time);
}

}  // namespace

std::optional<Readings> readDate(std::string_view text) {
  if (text.size() > max_date_bytes) return std::nullopt;
  const std::string lowered = toLower(text);
  std::string_view rest = lowered;
  std::array<DatePart, 3> parts;
  for (DatePart& part : parts) {
    if (&part != parts.data()) {
      rest.remove_prefix(std::min(rest.find_first_not_of(" .,/-"), rest.size()));
    }
    const auto taken = takeDatePart(rest);
    if (!taken) return std::nullopt;
    part = *taken;
  }
  const auto time = plainTime(rest);
  if (!time) return std::nullopt;

  const auto& [first, second, third] = parts;
  Readings readings{plainDate(third, first, second, *time), plainDate(third, second, first, *time)};
  if (first.is_year) {
    readings.american = readings.european = plainDate(first, second, third, *time);
  } else if (first.is_month_name || second.is_month_name) {  // which is evidence for neither
    readings.american = readings.european = readings.under(Convention::american);
  } else if (text.find('.') != std::string_view::npos && !readings.european.empty()) {
    readings.american.clear();  // those who write points put the day first
  }
  if (readings.american.empty() && readings.european.empty()) return std::nullopt;
  return readings;
}

}  // namespace mortise::formats
