// A PDF has no tables, only words at places. This finds the tables from those places.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/blocks.hpp"

namespace mortise::readers {

/// In points, from the top left of its page.
struct Box {
  double left = 0;
  double right = 0;
  double top = 0;
  double bottom = 0;

  double width() const { return right - left; }
  double height() const { return bottom - top; }
  double middle() const { return (top + bottom) / 2; }
};

/// From side to side.
inline bool overlap(const Box& one, const Box& other) {
  return one.left < other.right && other.left < one.right;
}

struct Word {
  std::string text;
  Box box;
  bool upright = true;
  bool space_after = false;  ///< if not, its line ends, or the next word is joined to it
};

struct PageTable {
  std::vector<Box> columns;
  std::vector<formats::Cells> rows;
  std::vector<std::size_t> words;  ///< the indexes of those in it
};

/// A table is some lines whose phrases stand in the same columns, with a column of short ones.
std::vector<PageTable> findTables(const std::vector<Word>& words);

}  // namespace mortise::readers
