#include "base/units.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <ranges>
#include <span>

#include <fmt/format.h>

#include <mortise/text.hpp>

namespace mortise {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

constexpr double day = 86'400'000;
constexpr std::array<Unit, 5> time_units{
    {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", day}}};
constexpr std::array<Unit, 5> size_units{
    {{"B", 1}, {"KiB", kibibyte}, {"MiB", mebibyte}, {"KB", 1e3}, {"MB", 1e6}}};

std::optional<long long> parseAmount(std::string_view text, std::span<const Unit> units,
                                     double most) {
  text = trim(text);
  double count = 0;
  const char* first = text.data();
  const char* last = first + text.size();
  const auto [end, error] = std::from_chars(first, last, count, std::chars_format::fixed);
  if (error != std::errc()) return std::nullopt;
  for (const Unit& unit : units) {
    const double amount = count * unit.size;
    if (equalsIgnoringCase(trim({end, last}), unit.name) && amount >= 0 && amount <= most) {
      return std::llround(amount);
    }
  }
  return std::nullopt;
}

std::string formatAmount(double amount, std::span<const Unit> rising_units) {
  Unit best = rising_units.front();
  for (const Unit& unit : rising_units) {
    if (amount >= unit.size) best = unit;
  }
  return fmt::format("{}{}", std::round(amount / best.size * 10) / 10, best.name);
}

}  // namespace

std::optional<Duration> parseDuration(std::string_view text) {
  const auto amount = parseAmount(text, time_units, 36'500 * day);
  if (!amount) return std::nullopt;
  return Duration(*amount);
}

std::optional<std::size_t> parseSize(std::string_view text) {
  return parseAmount(text, size_units, 0x1p40);
}

std::string formatDuration(Duration duration) {
  return formatAmount(static_cast<double>(duration.count()), time_units);
}

std::string formatSize(std::size_t bytes) {
  return formatAmount(static_cast<double>(bytes), std::span(size_units).first(3));
}

Duration since(Clock::time_point start) {
  return std::chrono::duration_cast<Duration>(Clock::now() - start);
}

}  // namespace mortise
