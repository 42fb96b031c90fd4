// Tables as spreadsheets save them. The text is UTF-8, with LF line ends.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "formats/blocks.hpp"

namespace mortise::formats {

/// Cuts a text into rows, at the separator that its first rows make likeliest.
class CsvReader {
 public:
  explicit CsvReader(std::string_view text);

  /// Its cells are trimmed. Past the limit on columns, the last cell has the rest of the row.
  std::optional<Row> next();

  /// The line on which the last row began. It is past the row's number once a cell has had breaks.
  std::size_t line() const { return line_; }

  std::string separator() const { return ends_.substr(0, 1); }

 private:
  CsvReader(std::string_view text, char separator) : text_(text), ends_{separator, '\n'} {}

  static char likeliestSeparator(std::string_view text);
  std::string takeCell();
  std::optional<std::string> takeQuoted();

  std::string_view text_;
  std::string ends_;  // of a cell
  std::size_t rows_ = 0;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
};

void readCsv(std::string_view text, const BlockSink& sink);

}  // namespace mortise::formats
