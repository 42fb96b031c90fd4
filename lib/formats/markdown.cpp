#include "formats/markdown.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include <mortise/text.hpp>

#include "formats/tables/table_finder.hpp"

namespace mortise::formats {
namespace {

constexpr std::size_t deepest_heading = 6;

/// A line such as "## Refunds ##".
std::optional<Heading> markedHeading(std::string_view line) {
  const std::size_t level = line.find_first_not_of('#');
  if (level == 0 || level > deepest_heading) return std::nullopt;
  if (line[level] != ' ' && line[level] != '\t') return std::nullopt;
  const std::size_t last = line.find_last_not_of('#');
  const bool closed = line[last] == ' ';  // unlike "C#"
  return Heading{level, std::string(trim(line.substr(level, closed ? last - level : line.size())))};
}

/// A line that is underlined by the first of `rest`, which is then taken too.
std::optional<Heading> underlinedHeading(std::string_view line, std::string_view& rest) {
  if (line.empty() || !(rest.starts_with("==") || rest.starts_with("--"))) return std::nullopt;
  std::string_view after = rest;
  const std::string_view underline = trim(takeLine(after));
  if (underline.find_first_not_of(underline.front()) != std::string::npos) return std::nullopt;
  rest = after;
  return Heading{underline.front() == '=' ? 1U : 2U, std::string(line)};
}

/// The run of backquotes or tildes with which `line` opens or closes code, or else nothing.
std::string_view fenceOf(std::string_view line) {
  if (!line.starts_with("```") && !line.starts_with("~~~")) return {};
  const std::string_view fence = line.substr(0, line.find_first_not_of(line.front()));
  return line.find('`', fence.size()) == std::string_view::npos ? fence : "";
}

Cells cellsOfLine(std::string_view line) {
  if (line.starts_with('|')) line.remove_prefix(1);
  Cells cells(1);
  for (; !line.empty(); line.remove_prefix(1)) {
    const bool is_escaped = line.starts_with("\\|");
    if (is_escaped) line.remove_prefix(1);
    if (is_escaped || line.front() != '|') {
      cells.back().text += line.front();
    } else if (line.size() > 1) {
      cells.emplace_back();
    }
  }
  for (Cell& cell : cells) cell.text = std::string(trim(cell.text));
  return cells;
}

/// Whether `line` and the rule that starts `rest` are the head of a table.
bool startsTable(std::string_view line, std::string_view rest) {
  if (line.find('|') == std::string_view::npos) return false;
  const std::string_view rule = trim(takeLine(rest));
  return rule.find('|') != std::string_view::npos && rule.find('-') != std::string_view::npos &&
         rule.find_first_not_of("|-: \t") == std::string_view::npos;
}

/// Takes the rule and the rows off `rest`.
void takeTable(std::string_view header, std::string_view& rest, const BlockSink& sink) {
  Table table;
  if (const Cells names = cellsOfLine(header); filledCells(names) > 0) {
    for (const Cell& name : names) table.columns.push_back({name.text});
  }
  sink(std::move(table));
  takeLine(rest);
  for (std::size_t number = 2;; ++number) {
    std::string_view after = rest;
    const std::string_view line = trim(takeLine(after));
    if (line.find('|') == std::string_view::npos) return;
    sink(Row{number, cellsOfLine(line)});
    rest = after;
  }
}

}  // namespace

std::string_view takeFrontMatter(std::string_view& text) {
  std::string_view rest = text;
  if (trim(takeLine(rest)) != "---") return {};
  for (const std::string_view matter = rest; !rest.empty();) {
    const std::size_t left = rest.size();
    const std::string_view line = takeLine(rest);
    if (trim(line) == "---") {
      text = rest;
      return matter.substr(0, matter.size() - left);
    }
    const bool is_yaml = line.find(':') != std::string::npos || line.find_first_of(" \t-") == 0 ||
                         (line.starts_with('#') && left < matter.size());
    if (!is_yaml && !line.empty()) break;  // the first line was only a rule
  }
  return {};
}

void readMarkdown(std::string_view text, const BlockSink& sink) {
  std::string_view prose = text;
  const auto end_prose = [&](std::size_t left) {
    prose.remove_suffix(left);
    if (!trim(prose).empty()) sink(Prose{std::string(prose)});
  };
  std::string_view open_fence;
  bool after_gap = true;
  while (!text.empty()) {
    const std::size_t left = text.size();
    const bool is_indented = text.starts_with("    ") || text.starts_with('\t');  // so, code
    const std::string_view line = trim(takeLine(text));
    const std::string_view fence = fenceOf(line);
    const bool starts_block = std::exchange(after_gap, line.empty());
    if (!open_fence.empty() || !fence.empty()) {
      if (fence.starts_with(open_fence)) open_fence = open_fence.empty() ? fence : "";
      continue;
    }
    if (is_indented) continue;
    auto heading = markedHeading(line);
    if (!heading && starts_block) heading = underlinedHeading(line, text);
    if (!heading && !startsTable(line, text)) continue;
    end_prose(left);
    heading ? sink(std::move(*heading)) : takeTable(line, text, sink);
    prose = text;
    after_gap = true;
  }
  end_prose(0);
}

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace mortise::formats
