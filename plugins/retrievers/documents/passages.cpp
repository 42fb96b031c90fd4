#include "passages.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

#include "base/overloaded.hpp"
#include "formats/tables/table_finder.hpp"
#include "formats/writing.hpp"

namespace mortise::documents {
namespace {

constexpr std::size_t max_passage_bytes = 1500;
constexpr std::size_t max_heading_bytes = 200;
constexpr std::size_t max_id_bytes = 1000;

/// How much of `text` makes its first passage.
std::size_t firstPassageSize(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text.size();
  // The last two passages share what is left, so that the last is no scrap.
  const bool last_but_one = text.size() < max_bytes * 3 / 2;
  const std::string_view most = cutUtf8(text, last_but_one ? text.size() * 2 / 3 : max_bytes);
  const auto is_good = [&](std::size_t size) {
    return size > most.size() / 3 && size < most.size();
  };

  if (const std::size_t gap = most.rfind("\n\n"); is_good(gap)) return gap;
  const auto last_sentence = static_cast<std::size_t>(sentences(most).back().data() - most.data());
  if (is_good(last_sentence)) return last_sentence;
  for (const char space : {'\n', ' '}) {
    if (const std::size_t gap = most.rfind(space); is_good(gap)) return gap;
  }
  return most.size();
}

/// A row as lines of "Header: value". If they need several passages, each starts with the first
/// line, which says whose row it is.
std::vector<std::string> describeRow(const formats::Cells& cells,
                                     const std::vector<formats::Column>& columns) {
  std::vector<std::string> passages;
  std::string label;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    std::string header = column < columns.size() ? labelOf(columns[column]) : "";
    if (!header.empty()) header = fmt::format("{}: ", cutUtf8(header, max_heading_bytes));
    const std::size_t room = max_passage_bytes - header.size() - (max_heading_bytes + 4);
    for (std::string_view rest = cells[column].text; !rest.empty();) {
      const std::size_t size = firstPassageSize(rest, room);
      const std::string line = header + std::string(trim(rest.substr(0, size)));
      rest = trim(rest.substr(size));
      if (passages.empty()) {
        passages.push_back(line);
        label = shorten(line, max_heading_bytes);
      } else if (passages.back().size() + line.size() < max_passage_bytes) {
        passages.back().append("\n").append(line);
      } else {
        passages.push_back(fmt::format("{}\n{}", label, line));
      }
    }
  }
  return passages;
}

std::string_view cellUnder(std::string_view name, const formats::Cells& cells,
                           const std::vector<formats::Column>& columns) {
  for (std::size_t column = 0; column < std::min(cells.size(), columns.size()); ++column) {
    if (equalsIgnoringCase(columns[column].name, name)) return cells[column].text;
  }
  return {};
}

}  // namespace

void PassageCutter::add(formats::Block block) {
  using namespace formats;
  if (std::holds_alternative<Warning>(block)) return;
  if (!std::holds_alternative<Row>(block)) endTable();
  std::visit(Overloaded{[&](const Document& document) { startDocument(document); },
                        [&](const Heading& heading) { addHeading(heading); },
                        [&](Prose& prose) { addProse(std::move(prose.text)); },
                        [&](Table& table) { startTable(std::move(table)); },
                        [&](const Row& row) { table_.of_records ? addRecord(row) : addRow(row); },
                        [](const Warning& /*warning*/) {}},
             block);
}

void PassageCutter::finish() {
  endTable();
  endHeadings(0);
  if (!named_ && document_.page == 0) give(document_.title);
}

void PassageCutter::startDocument(const formats::Document& document) {
  finish();
  document_ = {.id = std::string(cutUtf8(document.id, max_id_bytes)),
               .place = std::string(cutUtf8(document.place, max_id_bytes)),
               .title = std::string(cutUtf8(trim(document.title), max_heading_bytes)),
               .page = document.page};
  named_ = false;
}

void PassageCutter::addHeading(const formats::Heading& heading) {
  endHeadings(heading.level);
  headings_.push_back({heading.level, std::string(cutUtf8(heading.text, max_heading_bytes))});
  if (document_.title.empty() && heading.level == 1) document_.title = headings_.back().text;
  bare_heading_ = heading.text;
  if (heading.text.size() <= max_heading_bytes) return;
  pending_ = heading.text;
  flush();
}

void PassageCutter::addProse(std::string text) {
  if (trim(text).empty()) return;
  if (pending_has_rows_ && pending_.size() + text.size() + 2 > max_passage_bytes) flush();
  if (pending_.empty()) {
    pending_ = std::move(text);
  } else {
    pending_.resize(pending_.find_last_not_of(" \t\n") + 1);
    pending_.append("\n\n").append(trim(text));
  }
}

void PassageCutter::startTable(formats::Table table) {
  table_ = std::move(table);
  table_head_ = table_.columns.empty() ? "" : formats::tableHead(table_.columns, 0) + '\n';
  table_is_bare_ = true;
  // The words just before a table often say what it is of.
  flush(table_.of_records ? 0 : max_passage_bytes / 2);
}

void PassageCutter::addRow(const formats::Row& row) {
  table_is_bare_ = false;
  const std::string line = formats::tableLine(row.cells, table_.columns.size());
  const std::size_t needed = (in_table_ ? 0 : table_head_.size()) + line.size() + 2;
  if (pending_.size() + needed > max_passage_bytes) flush();
  if (table_head_.size() + line.size() > max_passage_bytes) {
    for (const std::string& text : describeRow(row.cells, table_.columns)) give(text);
    return;
  }
  if (!pending_.empty()) pending_ += in_table_ ? "\n" : "\n\n";
  pending_.append(in_table_ ? "" : table_head_).append(line);
  in_table_ = pending_has_rows_ = true;
}

void PassageCutter::addRecord(const formats::Row& row) {
  table_is_bare_ = false;
  bare_heading_.clear();
  std::string_view name = cellUnder("title", row.cells, table_.columns);
  if (name.empty()) name = cellUnder("name", row.cells, table_.columns);
  Passage passage{
      .id = std::string(cutUtf8(cellUnder("id", row.cells, table_.columns), max_id_bytes)),
      .place = fmt::format("{}{}row={}", document_.place, document_.place.empty() ? "" : "&",
                           row.number),
      .name = std::string(cutUtf8(name, max_heading_bytes))};
  const std::string& owner = document_.title.empty() ? file_title_ : document_.title;
  passage.title = wholeTitle(name.empty() ? owner : passage.name);
  for (std::string& text : describeRow(row.cells, table_.columns)) {
    passage.text = std::move(text);
    sink_(passage);
    passage.name.clear();
  }
}

/// A header with no rows is text, so that it can be found.
void PassageCutter::endTable() {
  in_table_ = false;
  if (!std::exchange(table_is_bare_, false)) return;
  std::string labels;
  for (const formats::Column& column : table_.columns) labels += labelOf(column) + '\n';
  addProse(std::move(labels));
}

/// A heading with nothing under it is a passage itself, for the same reason.
void PassageCutter::endHeadings(std::size_t level) {
  flush();
  if (!headings_.empty() && headings_.back().level >= level) give(bare_heading_);
  std::erase_if(headings_, [&](const formats::Heading& above) { return above.level >= level; });
}

void PassageCutter::flush(std::size_t kept_bytes) {
  std::string_view text = trim(pending_);
  while (text.size() > kept_bytes) {
    const std::size_t size = firstPassageSize(text, max_passage_bytes);
    give(text.substr(0, size));
    text = trim(text.substr(size));
  }
  pending_ = std::string(text);
  pending_has_rows_ &= !pending_.empty();
  in_table_ = false;
}

void PassageCutter::give(std::string_view text) {
  if (trim(text).empty()) return;
  const std::string title = wholeTitle(document_.title);
  sink_({.id = document_.id,
         .place = document_.place,
         .title = title.empty() ? file_title_ : title,
         .text = std::string(trim(text)),
         .name = std::exchange(named_, true) ? "" : document_.title});
  bare_heading_.clear();
}

std::string PassageCutter::wholeTitle(std::string_view start) const {
  std::string title(start);
  for (const formats::Heading& above : headings_) {
    if (above.text != start) title.append(title.empty() ? "" : " > ").append(above.text);
  }
  return title;
}

}  // namespace mortise::documents
