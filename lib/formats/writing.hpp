// From blocks to text for a model.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/blocks.hpp"

namespace mortise::formats {

/// A line of a Markdown table, such as "| Bell | 3.50 |", with at least `width` cells.
std::string tableLine(const Cells& cells, std::size_t width);

/// The header's line and the rule under it. With no header, their `width` cells are empty.
std::string tableHead(const std::vector<Column>& columns, std::size_t width);

/// What the user is told of one file, in one line of bounded length.
class Warnings {
 public:
  void add(const Warning& warning);

  /// Such as "pages 3, 7-9: it looks like a scan". Empty if there was none.
  std::string text() const;

 private:
  std::vector<std::pair<std::string, std::vector<std::size_t>>> pages_by_text_;
  std::size_t left_out_ = 0;
};

/// A whole file, as Markdown.
struct Text {
  std::string title;
  std::string body;
  std::string warnings;

  /// A paragraph to put before the body, where a limit on size cannot cut it off. It may be empty.
  std::string preface() const { return warnings.empty() ? "" : "[Warning: " + warnings + ".]\n\n"; }
};

/// Each page, slide or sheet starts with a line such as "[page 3]".
class TextWriter {
 public:
  void add(const Block& block);
  Text finish() &&;

 private:
  void addParagraph(std::string_view text);
  void addRow(const Cells& cells);

  Text text_;
  Warnings warnings_;
  bool has_begun_ = false;
  bool needs_head_ = false;  // the table has no header, so its first row sets the width
  std::size_t width_ = 0;
};

}  // namespace mortise::formats
