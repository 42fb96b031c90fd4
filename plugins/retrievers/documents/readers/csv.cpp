// Tables as spreadsheets save them. Each row is a document of "Header: value" lines.
#include "formats/csv.hpp"

#include <algorithm>
#include <cstdint>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "readers.hpp"

namespace mortise::documents {
namespace {

constexpr std::size_t max_label_bytes = 200;

using formats::Row;

std::string describeRow(const Row& row, const Row& header) {
  std::string text;
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (row[column].empty()) continue;
    if (column < header.size() && !header[column].empty()) {
      text.append(cutUtf8(header[column], max_label_bytes)).append(": ");
    }
    text.append(row[column]).append("\n");
  }
  return text;
}

/// Past the end if there is none.
std::size_t columnNamed(const Row& header, std::string_view name) {
  const auto found = std::ranges::find(header, name, toLower);
  return found == header.end() ? SIZE_MAX : static_cast<std::size_t>(found - header.begin());
}

}  // namespace

std::string readTable(std::string_view text, const DocumentSink& sink) {
  const formats::Shape shape = formats::findShape(text);
  formats::RowReader reader(text, shape.separator);
  std::string above;
  Row header;
  std::size_t number = 1;
  for (; number <= shape.header_row; ++number) {
    above += describeRow(header, {});
    header = reader.next().value_or(Row());
  }
  const std::size_t id_column = columnNamed(header, "id");
  const std::size_t title_column =
      std::min(columnNamed(header, "title"), columnNamed(header, "name"));

  bool has_rows = false;
  for (; const auto row = reader.next(); ++number) {
    const auto cell = [&](std::size_t column) {
      return column < row->size() ? (*row)[column] : "";
    };
    has_rows = has_rows || formats::filledCells(*row) > 0;
    sink({.id = cell(id_column),
          .place = fmt::format("row={}", number),
          .title = cell(title_column),
          .text = describeRow(*row, header)});
  }
  sink({.text = has_rows ? above : above + describeRow(header, {})});
  return {};
}

}  // namespace mortise::documents
