// From rows of cells, in any format, to tables with headers.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "formats/blocks.hpp"

namespace mortise::formats {

/// "Spring Price (EUR)"
std::string labelOf(const Column& column);

std::size_t filledCells(const Cells& cells);

/// Whether a cell holds a number, a code, a date or a time, as a header's cell seldom does.
bool holdsValue(const Cell& cell);

/// Whether none of them holds a value, but for years, which often head columns.
bool mayBeHeader(const Cells& cells);

/// Finds the header among the first rows, and gives a Table and its Rows to the sink. Titles and
/// notes above or below become Prose. After an empty row, a second table may start. It keeps only
/// a few rows at a time.
class TableFinder {
 public:
  /// Each Table is a copy of `pattern`, with its columns. `header_rows` is how many rows the format
  /// itself marks as the header, if it says.
  TableFinder(const BlockSink& sink, Table pattern, std::optional<std::size_t> header_rows = {})
      : sink_(sink), table_(std::move(pattern)), header_rows_(header_rows) {}

  /// Rows come in order. One that is empty need not be added.
  void add(Row row);

  void finish();

 private:
  void advance();
  void startTable();
  void takeHeader(std::size_t first, std::size_t count);
  void takeNote();
  void warn(const Row& row, std::string_view doubt) const;
  bool repeatsHeader(const Row& row) const;
  bool isAtNewHeader() const;

  const BlockSink& sink_;
  Table table_;
  std::optional<std::size_t> header_rows_;
  std::deque<Row> rows_;  // that wait to be judged, none of them empty
  bool in_table_ = false;
  bool after_footnote_ = false;
  std::size_t last_number_ = 0;  // of the last row that belonged to the table
  std::vector<Cells> header_;
  std::vector<bool> has_values_;  // of each column of the table, in its first rows
};

}  // namespace mortise::formats
