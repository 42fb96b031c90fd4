#include "readers/pdf/page_layout.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mortise/text.hpp>

#include "base/numerals.hpp"
#include "formats/tables/table_finder.hpp"

namespace mortise::readers {
namespace {

// Distances, in heights of a line.
constexpr double least_prose_width = 12;
constexpr double most_row_gap = 2.5;
constexpr double most_padding_gap = 1.2;
constexpr double most_wrap_gap = 0.5;

/// Words on one line with no wide gap between them.
struct Phrase {
  std::string text;
  Box box;
  std::vector<std::size_t> words;

  bool isLong() const { return box.width() > least_prose_width * box.height(); }
};

using Line = std::vector<Phrase>;

/// What starts an item of a list, such as "•" or "2.", or else every list would be a table.
bool isListMarker(std::string_view text) {
  const char32_t first = firstCharacter(text).code;
  const bool is_symbol = (first >= U'‐' && first < U'⺀') || (first >= 0xE000 && first < 0xF900);
  if (countCharacters(text) == 1) return is_symbol || text == "-" || text == "*" || text == "·";
  const bool is_counter = text.size() == 2 || digitAt(text, 0) || text.starts_with('(');
  return is_counter && text.size() <= 4 && (text.ends_with('.') || text.ends_with(')'));
}

/// A space is a quarter of a line's height, but in a typewriter's font as wide as a letter.
double leastCellGap(const Word& word, double height) {
  const double letter = word.box.width() / static_cast<double>(countCharacters(word.text));
  return std::clamp(1.5 * letter, 0.6 * height, 1.3 * height);
}

/// `extent` is the top and the bottom of the whole line.
Line phrasesOf(const std::vector<Word>& words, std::vector<std::size_t> indexes,
               const Box& extent) {
  std::ranges::sort(indexes, {}, [&](std::size_t at) { return words[at].box.left; });
  Line line;
  for (const std::size_t at : indexes) {
    const Word& word = words[at];
    const double gap = line.empty() ? 0 : word.box.left - line.back().box.right;

    if (line.empty() || gap > leastCellGap(word, extent.height())) {
      line.push_back({word.text, {word.box.left, word.box.right, extent.top, extent.bottom}, {at}});
      continue;
    }
    Phrase& phrase = line.back();
    // The mark of a footnote must not read as one more digit.
    const bool is_raised = extent.bottom - word.box.bottom > extent.height() / 4;
    if (is_raised && digitAt(word.text, 0) && digitAt(phrase.text, phrase.text.size() - 1)) {
      phrase.text += '^';
    } else if (gap > extent.height() / 10) {
      phrase.text += ' ';
    }
    phrase.text += word.text;
    phrase.box.right = std::max(phrase.box.right, word.box.right);
    phrase.words.push_back(at);
  }
  if (line.size() == 2 && isListMarker(line.front().text)) {
    line.front().text += ' ' + line.back().text;
    line.front().box.right = line.back().box.right;
    std::ranges::copy(line.back().words, std::back_inserter(line.front().words));
    line.pop_back();
  }
  return line;
}

/// From the top down, across the whole page.
std::vector<Line> linesOf(const std::vector<Word>& words) {
  std::vector<std::size_t> order;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const Word& word = words[at];
    const bool has_size =
        word.box.height() > 0 && std::isfinite(word.box.height() + word.box.width());
    if (word.upright && has_size && !word.text.empty()) order.push_back(at);
  }
  std::ranges::sort(order, {}, [&](std::size_t at) { return words[at].box.middle(); });
  std::vector<Line> lines;
  for (auto first = order.begin(); first != order.end();) {
    // The tallest word stands for the line, so that raised and lowered ones stay in it.
    Box tallest = words[*first].box;
    auto end = first + 1;
    for (; end != order.end(); ++end) {
      const Box& box = words[*end].box;
      if (tallest.bottom - box.top < 0.45 * std::min(box.height(), tallest.height())) break;
      if (box.height() > tallest.height()) tallest = box;
    }
    lines.push_back(phrasesOf(words, {first, end}, tallest));
    first = end;
  }
  return lines;
}

/// On a page with columns of prose, a table in one of them shares its lines with the other.
void dropColumnsOfProse(std::vector<Line>& lines) {
  constexpr int least_lines = 3;
  const auto edge_of = [](const Phrase& phrase) { return std::round(phrase.box.left / 4); };
  std::map<double, int> lines_by_edge;
  for (const Line& line : lines) {
    if (line.size() < 2 || !std::ranges::all_of(line, &Phrase::isLong)) continue;
    for (const Phrase& phrase : line) ++lines_by_edge[edge_of(phrase)];
  }
  for (Line& line : lines) {
    std::erase_if(line, [&](const Phrase& phrase) {
      return phrase.isLong() && lines_by_edge[edge_of(phrase)] >= least_lines;
    });
  }
  std::erase_if(lines, [](const Line& line) { return line.empty(); });
}

/// Lines that follow one another and agree on their columns.
class Stack {
 public:
  /// Returns false, and changes nothing, if the line does not go on with these.
  bool add(const Line& line) {
    if (lines_.empty() ? line.size() < 2 : !follows(line)) return false;
    std::vector<Box> columns = columns_;
    std::set<double> used;
    for (const Phrase& phrase : line) {
      const auto meets = [&](const Box& column) { return overlap(column, phrase.box); };
      if (std::ranges::count_if(columns, meets) > 1) return false;
      auto column = std::ranges::find_if(columns, meets);
      if (column == columns.end()) column = columns.insert(column, phrase.box);
      if (used.contains(column->left)) return false;
      column->left = std::min(column->left, phrase.box.left);
      column->right = std::max(column->right, phrase.box.right);
      used.insert(column->left);
    }
    std::ranges::sort(columns, {}, &Box::left);
    columns_ = std::move(columns);
    lines_.push_back(&line);
    return true;
  }

  std::size_t size() const { return lines_.size(); }

  bool isTable() const {
    std::size_t rows = 0;
    std::size_t cells = 0;
    for (const Line* line : lines_) {
      if (line->size() < 2) continue;
      ++rows;
      cells += line->size();
    }
    // Formulas and code line up now and then by chance, but leave many gaps.
    const std::size_t places = rows * columns_.size();
    if (rows < 2 || places < 6 || (rows == 2 ? cells < places : 2 * cells <= places)) return false;
    std::vector<std::size_t> short_phrases(columns_.size());
    for (const Line* line : lines_) {
      for (const Phrase& phrase : *line) short_phrases[columnOf(phrase)] += phrase.isLong() ? 0 : 1;
    }
    return std::ranges::max(short_phrases) >= std::max<std::size_t>(2, rows * 3 / 4);
  }

  PageTable table() const {
    PageTable table{.columns = columns_};
    const std::optional<double> wrap_gap = widestWrapGap();
    for (std::size_t at = 0; at < lines_.size(); ++at) {
      if (at == 0 || !isWrapped(at, table.rows.back(), wrap_gap))
        table.rows.emplace_back(columns_.size());
      for (const Phrase& phrase : *lines_[at]) {
        std::string& text = table.rows.back()[columnOf(phrase)].text;
        text.append(text.empty() ? "" : " ").append(phrase.text);
        table.words.insert(table.words.end(), phrase.words.begin(), phrase.words.end());
      }
    }
    return table;
  }

 private:
  bool follows(const Line& line) const {
    const Box& above = lines_.back()->front().box;
    const double gap = (line.front().box.top - above.bottom) / above.height();
    if (line.size() > 1) return gap < most_row_gap;
    const auto meets = [&](const Box& column) { return overlap(column, line.front().box); };
    // Unless cells are aligned at the top, a row may start with a line of one of its later cells.
    const bool may_start_row = !meets(columns_.front()) && gap < most_padding_gap;
    return (gap < most_wrap_gap || may_start_row) && std::ranges::any_of(columns_, meets);
  }

  std::size_t columnOf(const Phrase& phrase) const {
    const auto after = std::ranges::upper_bound(columns_, phrase.box.left, {}, &Box::left);
    return static_cast<std::size_t>(after - columns_.begin()) - 1;
  }

  /// Above a line, in heights of a line.
  double gapAt(std::size_t at) const {
    const Box& above = lines_[at - 1]->front().box;
    return (lines_[at]->front().box.top - above.bottom) / above.height();
  }

  /// Rows have padding between them, and the lines of a cell have none. Nothing if all gaps are
  /// alike.
  std::optional<double> widestWrapGap() const {
    std::vector<double> gaps;
    for (std::size_t at = 1; at < lines_.size(); ++at) gaps.push_back(std::max(gapAt(at), 0.0));
    const auto [least, most] = std::ranges::minmax(gaps);
    if (least > most_wrap_gap || most - least < 0.2) return std::nullopt;
    return least + std::min((most - least) / 2, 0.35);
  }

  /// Whether a line holds more of the cells of `row`, which is above it.
  bool isWrapped(std::size_t at, const formats::Cells& row, std::optional<double> wrap_gap) const {
    const Line& line = *lines_[at];
    const auto is_value = [](const Phrase& phrase) { return formats::holdsValue({phrase.text}); };
    const bool has_values = std::ranges::any_of(line, is_value);
    if (has_values && line.size() > 1 && std::ranges::any_of(row, formats::holdsValue))
      return false;
    if (!wrap_gap) return line.size() == 1 && columnOf(line.front()) > 0 && !has_values;
    const bool are_whole =
        line.size() == columns_.size() && formats::filledCells(row) == columns_.size();
    return gapAt(at) < *wrap_gap && !are_whole;
  }

  std::vector<const Line*> lines_;
  std::vector<Box> columns_;  // from left to right, with gaps between them
};

/// A header at the left of a wide column does not overlap the numbers at its right.
void joinHeadersToCells(PageTable& table) {
  std::vector<formats::Cells>& rows = table.rows;
  const auto has_cells = [&](std::size_t column) {
    return std::ranges::any_of(rows | std::views::drop(1), [&](const formats::Cells& row) {
      return !row[column].text.empty();
    });
  };
  formats::Cells& header = rows.front();
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (header[column].text.empty() || has_cells(column)) continue;
    for (const std::size_t beside : {column + 1, column - 1}) {
      if (beside >= header.size() || !header[beside].text.empty()) continue;
      header[beside] = header[column];
      for (formats::Cells& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
      table.columns.erase(table.columns.begin() + static_cast<std::ptrdiff_t>(column));
      --column;
      break;
    }
  }
}

}  // namespace

std::vector<PageTable> findTables(const std::vector<Word>& words) {
  std::vector<Line> lines = linesOf(words);
  dropColumnsOfProse(lines);
  std::vector<PageTable> tables;
  for (std::size_t at = 0; at < lines.size();) {
    Stack stack;
    while (at + stack.size() < lines.size() && stack.add(lines[at + stack.size()])) continue;
    at += std::max<std::size_t>(stack.size(), 1);
    if (!stack.isTable()) continue;
    tables.push_back(stack.table());
    joinHeadersToCells(tables.back());
  }
  return tables;
}

}  // namespace mortise::readers
