#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

namespace mortise {
namespace {

constexpr std::size_t max_name_bytes = 80;  // bounds the quadratic work below

std::string folded(std::string_view name) {
  std::string letters = toLower(cutUtf8(name, max_name_bytes));
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '.'; });
  return letters;
}

/// Insertions, deletions, changes and swaps of neighbours.
std::size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> old(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(old.begin(), old.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t change = from[i - 1] == to[j - 1] ? 0 : 1;
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + change});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    std::swap(older, old);
    std::swap(old, row);
  }
  return old.back();
}

/// How far apart two folded names are, if they are close at all.
std::optional<std::size_t> nearness(std::string_view wrong, std::string_view known) {
  const std::size_t distance = editDistance(wrong, known);
  const auto [shorter, longer] = std::ranges::minmax({wrong, known}, {}, &std::string_view::size);
  const bool misspelt = distance <= std::max<std::size_t>(1, longer.size() / 3);
  const bool part = shorter.size() >= 3 && longer.find(shorter) != std::string_view::npos;
  if ((misspelt && distance < longer.size()) || part) return distance;
  return std::nullopt;
}

}  // namespace

std::vector<std::string> nearestNames(std::string_view wrong, const std::vector<std::string>& known,
                                      std::size_t most) {
  const std::string target = folded(wrong);
  std::multimap<std::size_t, std::string_view> by_distance;
  for (const std::string& name : known) {
    if (const auto distance = nearness(target, folded(name))) by_distance.emplace(*distance, name);
  }
  std::vector<std::string> nearest;
  for (const auto& [distance, name] : by_distance) {
    if (nearest.size() < most) nearest.emplace_back(name);
  }
  return nearest;
}

std::string suggestion(std::string_view wrong, const std::vector<std::string>& known) {
  if (known.empty()) return {};
  const auto nearest = nearestNames(wrong, known, 1);
  if (nearest.empty()) return "; expected one of: " + listNames(known);
  return "; did you mean " + shorten(nearest.front(), max_name_bytes) + "?";
}

std::string listNames(const std::vector<std::string>& names, std::size_t most) {
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    if (shown.size() < most) shown.push_back(shorten(name, max_name_bytes));
  }
  if (shown.size() == names.size()) return join(shown, ", ");
  return join(shown, ", ") + " and " + std::to_string(names.size() - shown.size()) + " more";
}

}  // namespace mortise
