#include "zones.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include <mortise/result.hpp>
#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

namespace mortise::clock {
namespace {

constexpr std::size_t most_suggested = 3;

/// In the folder where cctz looks.
std::filesystem::path zoneListPath() {
  const char* folder = std::getenv("TZDIR");
  return std::filesystem::path(folder && *folder ? folder : "/usr/share/zoneinfo") / "tzdata.zi";
}

/// A few are zones too, but EST is not New York's time in July, which is what people mean by it.
bool isAbbreviation(std::string_view name) {
  const bool capitals = std::ranges::all_of(name, [](char c) { return c >= 'A' && c <= 'Z'; });
  return capitals && name.ends_with('T') && name != "GMT";
}

std::string cityOf(std::string_view name) {
  return std::string(split(name, '/').back());
}

std::optional<Zone> offsetZone(std::string_view name) {
  std::string offset = toLower(name);
  if (offset.starts_with("utc") || offset.starts_with("gmt")) offset.erase(0, 3);
  if (offset.size() == 2 || offset.find(':') == 2) offset.insert(1, 1, '0');

  const cctz::time_zone utc = cctz::utc_time_zone();
  cctz::time_point<cctz::seconds> midnight;  // of the first day of 1970, there
  if (!cctz::parse("%Ez", offset, utc, &midnight)) return std::nullopt;
  const cctz::time_zone rules = cctz::fixed_time_zone(-midnight.time_since_epoch());
  return Zone{cctz::format("UTC%Ez", midnight, rules), rules};
}

}  // namespace

Zones::Zones() {
  std::ifstream list(zoneListPath());
  for (std::string line; std::getline(list, line);) {
    const bool is_zone = line.starts_with("Z ");
    if (!is_zone && !line.starts_with("L ")) continue;
    const std::string_view name = split(line, ' ').at(is_zone ? 1 : 2);
    if (!isAbbreviation(name)) names_.emplace_back(name);
  }
  if (names_.empty()) {
    throw ToolError(fmt::format("{} lists no time zones; install tzdata", zoneListPath().string()));
  }
}

Zone Zones::find(std::string_view name) const {
  // Only a listed name reaches cctz, which would take any other for a path.
  const std::string wanted = replaceAll(trim(name), " ", "_");
  for (const std::string& known : names_) {
    Zone zone;
    if (!equalsIgnoringCase(known, wanted) || !cctz::load_time_zone(known, &zone.rules)) continue;
    zone.name = known;
    return zone;
  }
  if (const auto zone = offsetZone(trim(name))) return *zone;

  const std::vector<std::string> near = nearTo(wanted);
  if (!near.empty()) {
    throw ToolError(fmt::format("{} is no time zone; did you mean {}?", name, join(near, " or ")));
  }
  throw ToolError(
      fmt::format("{} is no time zone. Name a large city that has the same time, as in "
                  "America/New_York or Asia/Shanghai, or an offset such as UTC+8.",
                  name));
}

std::vector<std::string> Zones::nearTo(std::string_view name) const {
  if (isAbbreviation(name) || name.size() <= 3) return {};  // MSK is not Omsk
  std::vector<std::string> cities;
  std::ranges::transform(names_, std::back_inserter(cities), cityOf);
  const std::vector<std::string> nearest = nearestNames(cityOf(name), cities, 1);
  if (nearest.empty()) return {};

  std::vector<std::string> near;
  for (const std::string& known : names_) {
    if (cityOf(known) == nearest.front() && near.size() < most_suggested) near.push_back(known);
  }
  return near;
}

}  // namespace mortise::clock
