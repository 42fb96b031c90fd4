// What a Word file's styles make of a paragraph: a heading, or an item with a number.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "readers/office/package.hpp"

namespace mortise::readers {

class DocxStyles {
 public:
  DocxStyles(Package& package, const Relationships& links);

  /// `properties` is a paragraph's `pPr`. Gives 0 for body text.
  std::size_t headingLevel(Node properties) const;

  /// Such as "- " or "3.2 ", or else empty. It counts the paragraph, so ask once for each, in
  /// order.
  std::string nextMarker(Node properties);

  /// Whether a run's `rPr` hides it, directly or by its style.
  bool isHidden(Node properties) const;

 private:
  static constexpr std::size_t list_levels = 9;

  struct Style {
    std::string parent;
    std::optional<std::size_t> heading;
    std::optional<std::string> list;
    std::optional<std::size_t> list_level;
    std::optional<bool> hidden;
  };
  struct Level {
    std::string format;   // such as "decimal"
    std::string pattern;  // such as "%1.%2"
    std::size_t start = 1;
    std::size_t count = 0;  // of its items so far
  };
  using Levels = std::array<Level, list_levels>;

  /// Several lists may share their levels, and so go on with each other's count.
  struct List {
    std::string levels;
    std::map<std::size_t, std::size_t> restarts;  // by level, until its first item
  };

  static Style styleOf(Node properties);
  void readStyles(Node root);
  void readNumbering(Node root);

  /// The nearest value, going from `style` up through those that it is based on.
  template <typename T>
  std::optional<T> inherited(const Style& style, std::optional<T> Style::* member) const;

  std::map<std::string, Style, std::less<>> styles_;
  std::map<std::string, Levels, std::less<>> levels_;
  std::map<std::string, List, std::less<>> lists_;
};

/// Whether a switch such as `<w:vanish/>` is there and not turned off.
bool isOn(Node element);

}  // namespace mortise::readers
