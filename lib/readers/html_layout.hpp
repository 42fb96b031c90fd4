// The text of a page as it is laid out, in Markdown.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/tables/grid.hpp"

namespace mortise::readers {

/// Joins text as a browser does. Gaps and marks are written only once text follows them.
class Layout {
 public:
  void breakLines(std::size_t count) { breaks_ = std::max(breaks_, count); }

  /// `mark` goes before the next text, in place of any earlier one.
  void mark(std::string mark) { mark_ = std::move(mark); }

  /// Whether the next text is a superscript. An exponent must not read as more digits.
  void raise(bool raised) { raised_ = raised; }

  void addVerbatim(std::string_view text);
  void add(std::string_view source);

  /// Drops the text from `size` on.
  void truncate(std::size_t size) { text_.resize(size); }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string mark_;
  std::size_t breaks_ = 0;
  bool space_ = false;
  bool raised_ = false;
};

/// Notes where the cells of a <table> are in the text. If it turns out to hold data, and not to
/// arrange the page, their text is replaced by a Markdown table.
class TableLayout {
 public:
  explicit TableLayout(Layout& layout) : layout_(&layout) {}

  void startRow(bool in_head) { rows_.push_back({.in_head = in_head}); }
  void startCell(bool is_header, formats::Span span);

  /// It holds a heading or another table.
  void markAsArrangement() { arranges_ = true; }

  void finish();

 private:
  /// It lasts until the next starts.
  struct PlacedCell {
    std::size_t start = 0;
    formats::Span span;
    bool is_header = false;
  };
  struct PlacedRow {
    std::vector<PlacedCell> cells;
    bool in_head = false;
  };

  std::optional<std::size_t> headerRows() const;
  std::string asMarkdown() const;

  Layout* layout_;
  std::vector<PlacedRow> rows_;
  bool arranges_ = false;
};

}  // namespace mortise::readers
