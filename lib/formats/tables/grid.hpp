#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "formats/blocks.hpp"

namespace mortise::formats {

/// How many columns and rows a cell covers.
struct Span {
  std::size_t across = 1;
  std::size_t down = 1;
};

/// Builds rows from cells that may be merged. A merged cell belongs to each row and column that it
/// covers, unless it is all that its row has, as a title is.
class Grid {
 public:
  /// As in the widest spreadsheets. Cells past it are dropped.
  static constexpr std::size_t max_columns = 16'384;

  /// `number` is greater than the last.
  void startRow(std::size_t number);

  /// `column` counts from 0.
  void put(std::size_t column, Cell cell, Span span = {});

  /// The cell of the row above covers this row too.
  void extendDown(std::size_t column, std::size_t across);

  /// The first from `column` on that no cell of an earlier row covers.
  std::size_t freeColumn(std::size_t column) const;

  Row finishRow();

 private:
  /// The latest cell that began in a column.
  struct Origin {
    Cell cell;
    std::size_t across = 1;
    std::size_t first_row = 0;
    std::size_t last_row = 0;
  };

  std::size_t number_ = 0;
  std::size_t filled_ = 0;                 // cells with text that began in this row
  std::map<std::size_t, Origin> origins_;  // by column
  std::vector<std::size_t> covered_to_;    // of each column, the last row that is taken
};

}  // namespace mortise::formats
