#include "formats/tables/csv.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mortise/text.hpp>

#include "formats/tables/table_finder.hpp"
#include "formats/tables/values.hpp"

namespace mortise::formats {
namespace {

constexpr std::size_t sample_rows = 50;
constexpr std::size_t sample_text_bytes = 4096;
constexpr std::size_t max_columns = 20'000;

/// A spreadsheet saves one column with no quotes, so its "12,50" would pass for two cells.
bool isColumnOfNumbers(std::string_view text) {
  std::vector<std::string_view> lines = split(text.substr(0, sample_text_bytes), '\n');
  if (text.size() > sample_text_bytes) lines.pop_back();
  std::erase_if(lines, [](std::string_view line) { return trim(line).empty(); });
  return lines.size() > 1 && lines.front().find(',') == std::string_view::npos &&
         std::all_of(lines.begin() + 1, lines.end(),
                     [](std::string_view line) { return readNumber(line).has_value(); });
}

}  // namespace

CsvReader::CsvReader(std::string_view text) : CsvReader(text, ',') {
  // A table that was copied from a chat keeps its fence.
  if (text_.starts_with("```") && trim(text_).ends_with("\n```")) {
    text_ = text_.substr(0, text_.rfind("\n```") + 1);
    text_.remove_prefix(text_.find('\n') + 1);
    ++next_line_;
  }
  if (text_.starts_with("sep=") && text_.find('\n') == 5) {  // as Excel writes
    ends_.front() = text_[4];
    text_.remove_prefix(6);
    ++next_line_;
  } else {
    ends_.front() = likeliestSeparator(text_);
  }
}

/// The one under which the most rows have the same number of cells.
char CsvReader::likeliestSeparator(std::string_view text) {
  if (isColumnOfNumbers(text)) return ';';
  char best = ',';
  std::size_t most_alike = 1;
  for (const char separator : {',', '|', ';', '\t'}) {  // the later is less likely to be mere text
    std::map<std::size_t, std::size_t> rows_by_width;
    CsvReader reader(text, separator);
    for (auto row = reader.next(); row && row->number <= sample_rows; row = reader.next()) {
      if (filledCells(row->cells) < 2 || ++rows_by_width[row->cells.size()] < most_alike) continue;
      most_alike = rows_by_width[row->cells.size()];
      best = separator;
    }
  }
  return best;
}

std::optional<Row> CsvReader::next() {
  if (text_.empty()) return std::nullopt;
  line_ = next_line_++;
  Row row{.number = ++rows_};
  for (bool more = true; more;) {
    const std::string cell = takeCell();
    next_line_ += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    if (row.cells.size() < max_columns) row.cells.emplace_back();
    std::string& text = row.cells.back().text;
    text.append(text.empty() ? "" : " ").append(trim(cell));
    more = text_.starts_with(ends_.front());
    if (!text_.empty()) text_.remove_prefix(1);
  }
  return row;
}

std::string CsvReader::takeCell() {
  while (text_.starts_with(' ')) text_.remove_prefix(1);
  if (auto cell = takeQuoted()) return std::move(*cell);
  const std::string_view cell = text_.substr(0, text_.find_first_of(ends_));
  text_.remove_prefix(cell.size());
  return std::string(cell);
}

/// Unless a quote closes at the end of a cell, the one that opens is only a character.
std::optional<std::string> CsvReader::takeQuoted() {
  if (!text_.starts_with('"')) return std::nullopt;
  std::size_t close = text_.find('"', 1);
  while (close != std::string_view::npos && text_.substr(close, 2) == "\"\"") {
    close = text_.find('"', close + 2);
  }
  if (close == std::string_view::npos) return std::nullopt;
  const std::size_t end = std::min(text_.find_first_not_of(' ', close + 1), text_.size());
  if (end < text_.size() && ends_.find(text_[end]) == std::string::npos) return std::nullopt;
  std::string cell = replaceAll(text_.substr(1, close - 1), "\"\"", "\"");
  text_.remove_prefix(end);
  return cell;
}

void readCsv(std::string_view text, const BlockSink& sink) {
  CsvReader reader(text);
  TableFinder finder(sink, {.of_records = true, .separator = reader.separator()});
  while (auto row = reader.next()) finder.add(std::move(*row));
  finder.finish();
}

}  // namespace mortise::formats
