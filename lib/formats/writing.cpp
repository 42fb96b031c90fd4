#include "formats/writing.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/overloaded.hpp"
#include "formats/tables/table_finder.hpp"

namespace mortise::formats {
namespace {

constexpr std::size_t max_warnings = 10;
constexpr std::size_t max_warning_bytes = 1000;

/// "page 3", or "pages 3, 7-9"
std::string namePages(const std::vector<std::size_t>& pages) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < pages.size(); first = ++last) {
    while (last + 1 < pages.size() && pages[last + 1] == pages[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(pages[first])
                                 : fmt::format("{}-{}", pages[first], pages[last]));
  }
  return (pages.size() == 1 ? "page " : "pages ") + shorten(join(runs, ", "), max_warning_bytes);
}

}  // namespace

std::string tableLine(const Cells& cells, std::size_t width) {
  std::string line = "|";
  for (const Cell& cell : cells) {
    line += fmt::format(" {} |", replaceAll(replaceAll(cell.text, "|", "\\|"), "\n", "; "));
  }
  for (std::size_t column = cells.size(); column < width; ++column) line += "  |";
  return line;
}

std::string tableHead(const std::vector<Column>& columns, std::size_t width) {
  Cells labels;
  for (const Column& column : columns) labels.push_back({labelOf(column)});
  std::string head = tableLine(labels, width) + "\n|";
  for (std::size_t column = 0; column < std::max(width, labels.size()); ++column) head += "---|";
  return head;
}

void Warnings::add(const Warning& warning) {
  const std::string text = shorten(warning.text, max_warning_bytes);
  auto known = std::ranges::find_if(pages_by_text_, [&](auto& one) { return one.first == text; });
  if (known == pages_by_text_.end()) {
    if (pages_by_text_.size() == max_warnings) {
      ++left_out_;
      return;
    }
    known = pages_by_text_.insert(known, {text, {}});
  }
  if (warning.page > 0) known->second.push_back(warning.page);
}

std::string Warnings::text() const {
  std::vector<std::string> parts;
  parts.reserve(pages_by_text_.size() + 1);
  for (const auto& [text, pages] : pages_by_text_) {
    parts.push_back(pages.empty() ? text : fmt::format("{}: {}", namePages(pages), text));
  }
  if (left_out_ > 0) parts.push_back(fmt::format("and {} more", left_out_));
  return join(parts, ". ");
}

void TextWriter::add(const Block& block) {
  const auto add_document = [&](const Document& document) {
    if (!std::exchange(has_begun_, true)) text_.title = document.title;
    if (document.place.empty()) return;
    std::string place = document.place;
    if (const std::size_t at = place.rfind('='); at != std::string::npos) place[at] = ' ';
    addParagraph(fmt::format("[{}]", place));
  };
  const auto add_table = [&](const Table& table) {
    width_ = table.columns.size();
    needs_head_ = table.columns.empty();
    if (!needs_head_) addParagraph(tableHead(table.columns, width_));
  };
  std::visit(Overloaded{add_document, add_table,
                        [&](const Heading& heading) {
                          addParagraph(std::string(heading.level, '#') + ' ' + heading.text);
                        },
                        [&](const Prose& prose) { addParagraph(prose.text); },
                        [&](const Row& row) { addRow(row.cells); },
                        [&](const Warning& warning) { warnings_.add(warning); }},
             block);
}

Text TextWriter::finish() && {
  text_.warnings = warnings_.text();
  return std::move(text_);
}

void TextWriter::addParagraph(std::string_view text) {
  text = trim(text);
  if (!text.empty()) text_.body.append(text_.body.empty() ? "" : "\n\n").append(text);
}

void TextWriter::addRow(const Cells& cells) {
  if (std::exchange(needs_head_, false)) addParagraph(tableHead({}, width_ = cells.size()));
  text_.body.append("\n").append(tableLine(cells, width_));
}

}  // namespace mortise::formats
