#include "readers/html_layout.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mortise/text.hpp>

#include "formats/tables/table_finder.hpp"
#include "formats/writing.hpp"

namespace mortise::readers {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

bool startsNumber(std::string_view text) {
  return text.find_first_of("0123456789+-") == 0 || text.starts_with("−");
}

}  // namespace

void Layout::addVerbatim(std::string_view text) {
  if (!text_.empty() && breaks_ > 0) text_.append(breaks_, '\n');
  if (!text_.empty() && breaks_ == 0 && space_) text_ += ' ';
  const bool after_digit = !text_.empty() && text_.back() >= '0' && text_.back() <= '9';
  if (raised_ && after_digit && startsNumber(text)) text_ += '^';
  text_.append(mark_).append(text);
  raised_ = false;
  breaks_ = 0;
  space_ = false;
  mark_.clear();
}

void Layout::add(std::string_view source) {
  const std::string spaced = replaceAll(source, no_break_space, " ");
  for (std::string_view text = spaced; !text.empty();) {
    const std::size_t size = std::min(text.find_first_of(" \t\n\r\f"), text.size());
    if (size > 0) addVerbatim(text.substr(0, size));
    space_ = space_ || size < text.size();
    text.remove_prefix(std::min(size + 1, text.size()));
  }
}

void TableLayout::startCell(bool is_header, formats::Span span) {
  if (rows_.empty()) startRow(false);
  rows_.back().cells.push_back({layout_->text().size(), span, is_header});
}

void TableLayout::finish() {
  std::erase_if(rows_, [](const PlacedRow& row) { return row.cells.empty(); });
  const auto is_wide = [](const PlacedRow& row) { return row.cells.size() > 1; };
  if (std::ranges::none_of(rows_, is_wide)) return;
  // With no header, a few rows of long texts are the parts of a page.
  constexpr std::size_t longest_few_rows = 500;
  const std::size_t start = rows_.front().cells.front().start;
  const bool is_prose = rows_.size() <= 3 && layout_->text().size() - start > longest_few_rows;
  if ((arranges_ || is_prose) && !headerRows()) return;
  const std::string table = asMarkdown();
  layout_->truncate(start);
  if (table.empty()) return;
  layout_->breakLines(2);
  layout_->mark("");
  layout_->addVerbatim(table);
}

/// Nothing if it has no <th> or <thead>, and 0 if only its rows have headers. An empty corner above
/// those is often a <td>.
std::optional<std::size_t> TableLayout::headerRows() const {
  const auto is_data = [](const PlacedRow& row) {
    const auto named = row.cells | std::views::drop(row.cells.size() > 1 ? 1 : 0);
    return !row.in_head && !std::ranges::all_of(named, &PlacedCell::is_header);
  };
  const auto data = std::ranges::find_if(rows_, is_data);
  if (data == rows_.end() || (data == rows_.begin() && !data->cells.front().is_header))
    return std::nullopt;
  return data - rows_.begin();
}

std::string TableLayout::asMarkdown() const {
  std::vector<std::size_t> ends;
  for (const PlacedRow& row : rows_) {
    for (const PlacedCell& cell : row.cells) ends.push_back(cell.start);
  }
  ends.push_back(layout_->text().size());

  formats::TextWriter writer;
  const formats::BlockSink sink = [&](const formats::Block& block) { writer.add(block); };
  formats::TableFinder finder(sink, {}, headerRows());
  formats::Grid grid;
  for (std::size_t number = 0, next = 0; const PlacedRow& row : rows_) {
    grid.startRow(++number);
    for (std::size_t column = 0; const PlacedCell& cell : row.cells) {
      const std::string text = layout_->text().substr(cell.start, ends[++next] - cell.start);
      column = grid.freeColumn(column);
      grid.put(column, {replaceAll(trim(text), "\n\n", "\n")}, cell.span);
      column += cell.span.across;
    }
    finder.add(grid.finishRow());
  }
  finder.finish();
  return std::move(writer).finish().body;
}

}  // namespace mortise::readers
