#include "cli/terminal/table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/log.hpp"

namespace mortise::cli {

void printTable(const std::vector<Row>& rows, const Console& console) {
  std::vector<std::size_t> widths(rows.front().size() - 1);  // the last column is not padded
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], countCharacters(row[column]));
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      line += fmt::format("{:{}}  ", row[column], widths[column]);
    }
    console.printLine(printable(line + row.back()),
                      &row == rows.data() ? Tone::faint : Tone::plain);
  }
}

}  // namespace mortise::cli
