#include "readers/office/docx_styles.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <mortise/text.hpp>

namespace mortise::readers {
namespace {

constexpr std::size_t body_outline_level = 9;

/// By a style's name, or by its id in a file that does not define it.
std::optional<std::size_t> headingNamed(std::string_view name) {
  const std::string plain = replaceAll(toLower(name), " ", "");
  if (plain == "title") return 1;
  if (plain.size() != 8 || !plain.starts_with("heading")) return std::nullopt;
  if (plain.back() < '1' || plain.back() > '9') return std::nullopt;
  return plain.back() - '0';
}

std::string romanOf(std::size_t number) {
  constexpr auto numerals = std::to_array<std::pair<std::size_t, std::string_view>>({{100, "c"},
                                                                                     {90, "xc"},
                                                                                     {50, "l"},
                                                                                     {40, "xl"},
                                                                                     {10, "x"},
                                                                                     {9, "ix"},
                                                                                     {5, "v"},
                                                                                     {4, "iv"},
                                                                                     {1, "i"}});
  std::string text;
  for (const auto& [value, letters] : numerals) {
    for (; number >= value; number -= value) text += letters;
  }
  return text;
}

std::string spelledAs(std::string_view format, std::size_t number) {
  constexpr std::size_t letters = 26;
  const bool is_letter = format.ends_with("Letter");
  if (number == 0 || number >= 400 || !(is_letter || format.ends_with("Roman"))) {
    return std::to_string(number);
  }
  std::string text = is_letter ? std::string((number - 1) / letters + 1,
                                             static_cast<char>('a' + (number - 1) % letters))
                               : romanOf(number);
  if (format.starts_with("upper")) {
    for (char& letter : text) letter = static_cast<char>(letter - 'a' + 'A');
  }
  return text;
}

}  // namespace

bool isOn(Node element) {
  const std::string_view value = element.attribute("val");
  return element && value != "0" && value != "false" && value != "off";
}

DocxStyles::DocxStyles(Package& package, const Relationships& links) {
  readStyles(package.xml(links.ofType("styles")).root());
  readNumbering(package.xml(links.ofType("numbering")).root());
}

DocxStyles::Style DocxStyles::styleOf(Node properties) {
  Style style{.parent = std::string(properties.child("pStyle").attribute("val"))};
  if (const Node outline = properties.child("outlineLvl")) {
    const std::size_t level = outline.count("val", body_outline_level);
    style.heading = level < body_outline_level ? level + 1 : 0;
  }
  const Node numbering = properties.child("numPr");
  if (const Node list = numbering.child("numId")) style.list = list.attribute("val");
  if (const Node level = numbering.child("ilvl")) style.list_level = level.count("val", 0);
  return style;
}

void DocxStyles::readStyles(Node root) {
  for (const Node node : root.children()) {
    if (node.name() != "style") continue;
    Style style = styleOf(node.child("pPr"));
    style.parent = node.child("basedOn").attribute("val");
    if (!style.heading) style.heading = headingNamed(node.child("name").attribute("val"));
    if (const Node vanish = node.child("rPr").child("vanish")) style.hidden = isOn(vanish);
    styles_.emplace(node.attribute("styleId"), std::move(style));
  }
}

void DocxStyles::readNumbering(Node root) {
  for (const Node node : root.children()) {
    for (const Node part : node.children()) {
      const std::size_t index = part.count("ilvl", list_levels);
      if (part.name() == "abstractNumId") {
        lists_[std::string(node.attribute("numId"))].levels = part.attribute("val");
      } else if (part.name() == "lvl" && index < list_levels) {
        levels_[std::string(node.attribute("abstractNumId"))].at(index) = {
            std::string(part.child("numFmt").attribute("val")),
            std::string(cutUtf8(part.child("lvlText").attribute("val"), 100)),
            part.child("start").count("val", 1)};
      } else if (const Node start = part.child("startOverride")) {
        lists_[std::string(node.attribute("numId"))].restarts[index] = start.count("val", 1);
      }
    }
  }
}

template <typename T>
std::optional<T> DocxStyles::inherited(const Style& style, std::optional<T> Style::* member) const {
  constexpr int deepest = 20;  // styles may be based on each other in a ring
  const Style* current = &style;
  for (int depth = 0; !(current->*member) && depth < deepest; ++depth) {
    const auto parent = styles_.find(current->parent);
    if (parent == styles_.end()) break;
    current = &parent->second;
  }
  return current->*member;
}

std::size_t DocxStyles::headingLevel(Node properties) const {
  const Style style = styleOf(properties);
  return inherited(style, &Style::heading).value_or(headingNamed(style.parent).value_or(0));
}

bool DocxStyles::isHidden(Node properties) const {
  if (const Node vanish = properties.child("vanish")) return isOn(vanish);
  const Style style{.parent = std::string(properties.child("rStyle").attribute("val"))};
  return inherited(style, &Style::hidden).value_or(false);
}

std::string DocxStyles::nextMarker(Node properties) {
  const Style style = styleOf(properties);
  const auto list = lists_.find(inherited(style, &Style::list).value_or(""));
  const std::size_t depth = inherited(style, &Style::list_level).value_or(0);
  if (list == lists_.end() || depth >= list_levels) return {};
  Levels& levels = levels_[list->second.levels];
  Level& level = levels.at(depth);
  if (level.format == "bullet") return "- ";

  if (const auto restart = list->second.restarts.extract(depth)) {
    level.start = restart.mapped();
    level.count = 0;
  }
  ++level.count;
  for (Level& deeper : levels | std::views::drop(depth + 1)) deeper.count = 0;
  std::string marker = level.pattern;
  for (std::size_t index = 0; index <= depth; ++index) {
    const Level& above = levels.at(index);
    const std::size_t number = above.start + std::max<std::size_t>(above.count, 1) - 1;
    marker = replaceAll(marker, fmt::format("%{}", index + 1),
                        above.format == "none" ? "" : spelledAs(above.format, number));
  }
  return marker.empty() ? marker : marker + ' ';
}

}  // namespace mortise::readers
