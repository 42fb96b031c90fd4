#include "formats/tables/table_finder.hpp"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "formats/tables/values.hpp"

namespace mortise::formats {
namespace {

constexpr std::size_t rows_ahead = 50;
constexpr std::size_t most_notes_above = 25;
constexpr std::size_t most_header_rows = 4;

using Rows = std::deque<Row>;

const Cell& cellAt(const Row& row, std::size_t column) {
  static const Cell none;
  return column < row.cells.size() ? row.cells[column] : none;
}

std::size_t widthOf(const Row& row) {
  return filledCells(row.cells);
}

bool hasValues(const Row& row) {
  return std::ranges::any_of(row.cells, holdsValue);
}

/// Whether it could be a header. A note such as "Account:, Ann Lee" has colons in only some cells.
bool isLabels(const Row& row) {
  const auto colons =
      std::ranges::count_if(row.cells, [](const Cell& cell) { return cell.text.ends_with(':'); });
  return mayBeHeader(row.cells) && (colons == 0 || std::cmp_equal(colons, widthOf(row)));
}

bool followsGap(const Rows& rows, std::size_t at) {
  return at > 0 && rows[at].number > rows[at - 1].number + 1;
}

bool precedesValues(const Rows& rows, std::size_t at) {
  return at + 1 < rows.size() && hasValues(rows[at + 1]);
}

/// Of the rows that are no mere title or note, the median.
std::size_t usualWidth(const Rows& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    if (widthOf(row) > 1) widths.push_back(widthOf(row));
  }
  if (widths.empty()) return 1;
  std::ranges::sort(widths);
  return widths[widths.size() / 2];
}

/// Of each column, whether most of its cells from the row `first` on are values.
std::vector<bool> columnsOfValues(const Rows& rows, std::size_t first) {
  std::vector<int> lead;
  for (const Row& row : rows | std::views::drop(first)) {
    lead.resize(std::max(lead.size(), row.cells.size()));
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const Cell& cell = row.cells[column];
      if (!isMissingValue(cell.text)) lead[column] += holdsValue(cell) ? 1 : -1;
    }
  }
  std::vector<bool> found(lead.size());
  for (std::size_t column = 0; column < lead.size(); ++column) found[column] = lead[column] > 0;
  return found;
}

bool isWordOverValues(const Row& row, std::size_t column, const std::vector<bool>& has_values) {
  const Cell& cell = cellAt(row, column);
  return column < has_values.size() && has_values[column] && !isMissingValue(cell.text) &&
         !holdsValue(cell);
}

std::size_t countWordsOverValues(const Row& row, const std::vector<bool>& has_values) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (isWordOverValues(row, column, has_values)) ++count;
  }
  return count;
}

/// The first row of labels that no better one follows before the data begins.
std::optional<std::size_t> findLabels(const Rows& rows, std::size_t usual) {
  std::optional<std::size_t> best;
  bool gap_since_best = false;
  bool data_began = false;
  for (std::size_t at = 0; at < std::min(rows.size(), most_notes_above); ++at) {
    const std::size_t width = widthOf(rows[at]);
    gap_since_best |= followsGap(rows, at);
    if (!isLabels(rows[at])) {
      data_began |= width >= usual && !mayBeHeader(rows[at].cells);
      if (data_began && best) break;
    } else if (width >= std::min<std::size_t>(usual, 2) && (!data_began || followsGap(rows, at))) {
      const std::size_t to_beat = best ? widthOf(rows[*best]) : 0;
      const bool stands_out = gap_since_best || precedesValues(rows, at);
      if (2 * width > 3 * to_beat || (width > to_beat && stands_out)) {
        best = at;
        gap_since_best = false;
      }
    }
  }
  return best;
}

/// A header of dates or numbers shows only in being of another kind than the cells below it.
bool differsFromNext(const Rows& rows, std::size_t at) {
  if (at + 1 == rows.size()) return false;
  for (std::size_t column = 0; column < rows[at].cells.size(); ++column) {
    const Cell& above = rows[at].cells[column];
    const Cell& below = cellAt(rows[at + 1], column);
    const bool is_number = below.number || readNumber(below.text);
    if (is_number && (readDate(above.text) || !(holdsValue(above) || isMissingValue(above.text)))) {
      return true;
    }
  }
  return false;
}

/// Whether a name comes twice, so that the names alone do not tell the columns apart.
bool hasRepeats(const Row& row) {
  std::set<std::string_view> names;
  return std::ranges::any_of(row.cells, [&](const Cell& cell) {
    return !cell.text.empty() && !names.insert(cell.text).second;
  });
}

/// Whether a name stands over more than its own column: by a merge, or by gaps after it.
bool hasSpans(const Row& row, const Row& below) {
  bool named = false;
  for (std::size_t column = 0; column < below.cells.size(); ++column) {
    const std::string& text = cellAt(row, column).text;
    const bool goes_on = text.empty() || (column > 0 && text == cellAt(row, column - 1).text);
    if (named && goes_on && !below.cells[column].text.empty()) return true;
    named |= !text.empty();
  }
  return false;
}

/// Whether the row above the names at `at` groups them. A note has its words at the left edge.
bool hasGroupRow(const Rows& rows, std::size_t at) {
  if (at == 0 || followsGap(rows, at) || !isLabels(rows[at - 1])) return false;
  const Cells& above = rows[at - 1].cells;
  const auto is_filled = [](const Cell& cell) { return !cell.text.empty(); };
  const auto edge = std::ranges::find_if(rows[at].cells, is_filled) - rows[at].cells.begin();
  const auto last = std::ssize(above) - 1;
  if (widthOf(rows[at - 1]) == 1) return last > edge && hasRepeats(rows[at]);
  return last > edge + 1 || hasRepeats(rows[at]) || hasRepeats(rows[at - 1]);
}

/// Whether the row under `at` is part of the header: it has words where later rows have values,
/// and nothing of its own elsewhere.
bool hasSecondRow(const Rows& rows, std::size_t at) {
  if (!precedesValues(rows, at + 1) || followsGap(rows, at + 1) || hasValues(rows[at + 1])) {
    return false;
  }
  const Row& second = rows[at + 1];
  const std::vector<bool> has_values = columnsOfValues(rows, at + 2);
  const std::size_t words = countWordsOverValues(second, has_values);
  if (words > 1 && hasSpans(rows[at], second)) return true;
  for (std::size_t column = 0; column < second.cells.size(); ++column) {
    const std::string& text = second.cells[column].text;
    const bool is_own = !isMissingValue(text) && text != cellAt(rows[at], column).text;
    if (is_own && !isWordOverValues(second, column, has_values)) return false;
  }
  return words > 0;
}

/// How many rows the header has from `at` on.
std::size_t headerDepth(const Rows& rows, std::size_t at) {
  if (hasSecondRow(rows, at)) return 2;
  const bool has_third = at + 2 < rows.size() && !followsGap(rows, at + 1) &&
                         isLabels(rows[at + 1]) && hasSpans(rows[at], rows[at + 1]) &&
                         hasSecondRow(rows, at + 1);
  return has_third ? 3 : 1;
}

/// In a text, a short table of two columns of words is mostly a form, with a label in each row.
bool isForm(const Rows& rows) {
  constexpr std::size_t longest_form = 15;
  const std::vector<bool> has_values = columnsOfValues(rows, 0);
  return has_values.size() == 2 && rows.size() <= longest_form && !has_values[0] && !has_values[1];
}

/// With no spans in the upper row, the lower one can only qualify its names, as units do.
std::vector<Column> columnsOf(const Row& upper, const Row& lower) {
  const bool has_groups = hasSpans(upper, lower) || widthOf(lower) > widthOf(upper);
  std::vector<Column> columns(std::max(upper.cells.size(), lower.cells.size()));
  std::string group;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const std::string& above = cellAt(upper, index).text;
    const std::string& below = cellAt(lower, index).text;
    if (!above.empty()) group = above;
    if (below.empty() || below == above) {
      columns[index].name = above;
      group.clear();
    } else {
      columns[index] =
          has_groups ? Column{.name = below, .group = group} : Column{.name = above, .unit = below};
    }
  }
  return columns;
}

}  // namespace

std::string labelOf(const Column& column) {
  std::string label = column.group.empty() ? column.name : column.group + ' ' + column.name;
  if (column.unit.empty()) return label;
  const bool has_brackets = column.unit.starts_with('(') || column.unit.starts_with('[');
  return label + ' ' + (has_brackets ? column.unit : '(' + column.unit + ')');
}

std::size_t filledCells(const Cells& cells) {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, "", &Cell::text));
}

bool holdsValue(const Cell& cell) {
  if (cell.number) return true;
  if (cell.text.empty()) return false;
  return cell.text.find_first_not_of("0123456789:") == std::string::npos || readNumber(cell.text) ||
         readDate(cell.text);
}

bool mayBeHeader(const Cells& cells) {
  return std::ranges::none_of(cells, [](const Cell& cell) {
    const bool is_year =
        cell.text.size() == 4 && (cell.text.starts_with("19") || cell.text.starts_with("20"));
    return !is_year && holdsValue(cell);
  });
}

void TableFinder::add(Row row) {
  while (!row.cells.empty() && row.cells.back().text.empty()) row.cells.pop_back();
  if (row.cells.empty()) return;
  rows_.push_back(std::move(row));
  if (rows_.size() > rows_ahead) advance();
}

void TableFinder::finish() {
  while (!rows_.empty()) advance();
}

void TableFinder::advance() {
  if (!in_table_) {
    startTable();
    return;
  }
  const bool after_gap = rows_.front().number > last_number_ + 1;
  if (after_gap && isAtNewHeader()) {
    startTable();
    return;
  }
  // Under a wide table, lone cells after a gap are footnotes if no fuller row follows.
  const auto is_lone = [](const Row& row) { return widthOf(row) == 1 && !hasValues(row); };
  if (after_gap && has_values_.size() > 2 && std::ranges::all_of(rows_, is_lone)) {
    takeNote();
    after_footnote_ = true;
    return;
  }
  // Fuller rows have come after all. The notes ended the table, so it starts again.
  if (std::exchange(after_footnote_, false)) sink_(table_);
  last_number_ = rows_.front().number;
  if (!repeatsHeader(rows_.front())) sink_(std::move(rows_.front()));
  rows_.pop_front();
}

void TableFinder::startTable() {
  if (const auto marked = std::exchange(header_rows_, std::nullopt)) {
    const std::size_t rows = std::min(*marked, rows_.size());
    const std::size_t count = std::min(rows, most_header_rows);
    takeHeader(rows - count, count);
    return;
  }
  if (!table_.of_records && isForm(rows_)) {
    takeHeader(0, 0);
    return;
  }
  const std::size_t usual = usualWidth(rows_);
  if (const auto names = findLabels(rows_, usual)) {
    const std::size_t first = hasGroupRow(rows_, *names) ? *names - 1 : *names;
    const bool is_close_call = first > 0 && !followsGap(rows_, first) &&
                               isLabels(rows_[first - 1]) && widthOf(rows_[first - 1]) > 1 &&
                               !precedesValues(rows_, *names);
    if (is_close_call) {
      warn(rows_[first],
           "is taken for the header, and the shorter row above it for a note; if that is wrong, "
           "name every column");
    }
    takeHeader(first, *names - first + headerDepth(rows_, *names));
    return;
  }
  const auto is_full = [&](const Row& row) { return 3 * widthOf(row) >= 2 * usual; };
  const auto first = static_cast<std::size_t>(std::ranges::find_if(rows_, is_full) - rows_.begin());
  const bool has_header = differsFromNext(rows_, first);
  if (!has_header) {
    warn(rows_[first],
         "looks like data, so its table is read with no header; put the columns' names above it");
  }
  takeHeader(first, has_header ? 1 : 0);
}

/// A table in a text is shown row by row, so a wrong guess at its header misleads nobody.
void TableFinder::warn(const Row& row, std::string_view doubt) const {
  if (table_.of_records) sink_(Warning{fmt::format("row {} {}", row.number, doubt)});
}

void TableFinder::takeHeader(std::size_t first, std::size_t count) {
  for (; first > 0; --first) takeNote();
  table_.columns.clear();
  if (count > 0) table_.columns = columnsOf(rows_[0], {});
  for (std::size_t lower = 1; lower < count; ++lower) {
    Row upper;
    for (const Column& column : table_.columns) upper.cells.push_back({labelOf(column)});
    table_.columns = columnsOf(upper, rows_[lower]);
  }
  has_values_ = columnsOfValues(rows_, count);
  header_.clear();
  for (; count > 0; --count, rows_.pop_front()) header_.push_back(std::move(rows_.front().cells));
  // A gap under the header starts nothing new.
  if (!rows_.empty()) last_number_ = rows_.front().number - 1;
  in_table_ = true;
  after_footnote_ = false;
  sink_(table_);
}

void TableFinder::takeNote() {
  std::vector<std::string> texts;
  for (Cell& cell : rows_.front().cells) {
    if (!cell.text.empty() && !cell.is_copy) texts.push_back(std::move(cell.text));
  }
  sink_(Prose{join(texts, " ")});
  rows_.pop_front();
}

/// As it does in files that were joined, or that were laid out for print.
bool TableFinder::repeatsHeader(const Row& row) const {
  return std::ranges::any_of(header_, [&](const Cells& header) {
    return filledCells(header) > 1 &&
           std::ranges::equal(header, row.cells, {}, &Cell::text, &Cell::text);
  });
}

/// Whether, after any titles, there are labels that this table's columns would not take.
bool TableFinder::isAtNewHeader() const {
  const auto labels = std::ranges::find_if(rows_, [](const Row& row) { return widthOf(row) > 1; });
  const auto at = static_cast<std::size_t>(labels - rows_.begin());
  if (at + 1 >= rows_.size() || !isLabels(*labels) || repeatsHeader(*labels)) return false;
  if (followsGap(rows_, at + 1)) return false;  // the file is double-spaced
  const std::size_t words = countWordsOverValues(*labels, has_values_);
  const bool has_title = at > 0;
  const bool has_other_shape = columnsOfValues(rows_, at + 1) != has_values_;
  if (words > 1 || (words == 1 && (has_title || has_other_shape))) return true;
  if (words == 1)
    warn(*labels, "is read as data; if it is the header of another table, put a title above it");
  // A table of words may be followed by one of values.
  return words == 0 && has_other_shape &&
         countWordsOverValues(*labels, columnsOfValues(rows_, at + 1)) > 0;
}

}  // namespace mortise::formats
