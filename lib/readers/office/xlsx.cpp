#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "readers/office/number_format.hpp"
#include "readers/office/office.hpp"

namespace mortise::readers {
namespace {

/// A row from 1, and a column from 0.
using Address = std::pair<std::size_t, std::size_t>;

/// Reads "B7". A part that is missing is taken from `fallback`.
Address addressOf(std::string_view reference, Address fallback) {
  std::size_t column = 0;
  for (; !reference.empty() && reference.front() >= 'A' && reference.front() <= 'Z';
       reference.remove_prefix(1)) {
    column = std::min(column * 26 + static_cast<std::size_t>(reference.front() - 'A' + 1),
                      formats::Grid::max_columns + 1);
  }
  std::from_chars(reference.begin(), reference.end(), fallback.first);
  return {fallback.first, column > 0 ? column - 1 : fallback.second};
}

/// Characters that XML forbids are written as `_x000D_`.
std::string unescaped(std::string_view text) {
  constexpr std::size_t escape_size = 7;
  std::string plain;
  for (std::size_t at = 0; (at = text.find("_x")) != std::string_view::npos;) {
    const std::string_view escape = text.substr(at, escape_size);
    unsigned code = 0;
    const bool is_escape =
        escape.size() == escape_size && escape.back() == '_' &&
        std::from_chars(escape.begin() + 2, escape.end(), code, 16).ptr == &escape.back();
    plain += text.substr(0, is_escape ? at : at + 1);
    if (is_escape && code != '\r' && (code < 0xD800 || code > 0xDFFF)) {
      appendCharacter(plain, code < ' ' && code != '\n' ? U' ' : code);
    }
    text.remove_prefix(at + (is_escape ? escape_size : 1));
  }
  return plain.append(text);
}

/// Of an `si` or an `is`, less its phonetic guides.
std::string textOfString(Node string) {
  std::string text;
  for (const Node part : string.children()) {
    if (part.isAmong({"t", "r"})) text += (part.name() == "t" ? part : part.child("t")).text();
  }
  return std::string(trim(replaceAll(unescaped(text), "\u00A0", " ")));
}

/// They are listed after the rows, so it takes a pass of its own.
std::map<Address, formats::Span> mergesOf(XmlStream& sheet) {
  std::map<Address, formats::Span> merges;
  if (!sheet.mentions("mergeCell ")) return merges;
  while (const Node merge = sheet.next("mergeCell")) {
    const std::string_view range = merge.attribute("ref");
    const Address first = addressOf(range, {});
    const Address last = addressOf(range.substr(range.find(':') + 1), first);
    if (last.first < first.first || last.second < first.second) continue;
    merges[first] = {last.second - first.second + 1, last.first - first.first + 1};
  }
  sheet.rewind();
  return merges;
}

class XlsxReader {
 public:
  XlsxReader(Package& package, const std::string& main, const BlockSink& sink)
      : package_(package), links_(package.relationshipsOf(main)), sink_(sink) {
    XmlStream strings = package.xml(links_.ofType("sharedStrings"));
    while (strings.next("si")) strings_.push_back(textOfString(strings.expand()));
    readFormats(package.xml(links_.ofType("styles")).root());
  }

  void read(Node workbook) {
    const std::string_view from_1904 = workbook.child("workbookPr").attribute("date1904");
    counts_from_1904_ = from_1904 == "1" || from_1904 == "true";
    for (const Node sheet : workbook.child("sheets").children()) {
      if (sheet.name() != "sheet") continue;
      const std::string name = unescaped(sheet.attribute("name"));
      if (containsIgnoringCase(sheet.attribute("state"), "hidden")) {
        sink_(hiddenSheet(name));
      } else {
        readSheet(name, links_.withId(sheet.prefixedAttribute("id")));
      }
    }
  }

 private:
  void readFormats(Node styles) {
    std::map<std::size_t, std::string_view> codes;
    for (const Node format : styles.child("numFmts").children()) {
      if (format.name() == "numFmt")
        codes[format.count("numFmtId", 0)] = format.attribute("formatCode");
    }
    for (const Node style : styles.child("cellXfs").children()) {
      if (style.name() != "xf") continue;
      const std::size_t id = style.count("numFmtId", 0);
      formats_.push_back(codes.contains(id) ? NumberFormat(codes[id]) : NumberFormat::builtIn(id));
    }
  }

  void readSheet(const std::string& name, const std::string& part) {
    XmlStream sheet = package_.requiredXml(part);
    const std::map<Address, formats::Span> merges = mergesOf(sheet);
    formats::TableFinder finder = startSheet(name, sink_);
    formats::Grid grid;
    uncomputed_ = 0;
    for (std::size_t number = 0; sheet.next("row");) {
      const Node row = sheet.expand();
      number = std::max(row.count("r", 0), number + 1);
      grid.startRow(number);
      for (std::size_t column = 0; const Node cell : row.children()) {
        if (cell.name() != "c") continue;
        column = addressOf(cell.attribute("r"), {number, column}).second;
        // Some programs leave values under a merged cell, where nobody sees them.
        const auto merge = merges.find({number, column});
        if (grid.freeColumn(column) == column) {
          grid.put(column, cellOf(cell), merge == merges.end() ? formats::Span() : merge->second);
        }
        ++column;
      }
      finder.add(grid.finishRow());
    }
    finder.finish();
    readRemarks(package_.relationshipsOf(part));
    if (uncomputed_ == 0) return;
    sink_(
        Warning{fmt::format("{} of the formulas on the sheet {} were saved with no value, and are "
                            "read as empty; open the file in a spreadsheet and save it",
                            uncomputed_, name)});
  }

  /// The notes on a sheet's cells, and its text boxes.
  void readRemarks(const Relationships& links) {
    XmlStream notes = package_.xml(links.ofType("comments"));
    while (notes.next("comment")) {
      const Node note = notes.expand();
      sink_(cellNote(addressOf(note.attribute("ref"), {}).first, textOfString(note.child("text"))));
    }
    XmlStream drawing = package_.xml(links.ofType("drawing"));
    while (const Node node = drawing.next()) {
      if (node.name() == "Fallback") drawing.expand();
      if (node.name() == "txBody") sink_(Prose{textOfBody(drawing.expand())});
    }
  }

  Cell cellOf(Node cell) {
    const std::string_view type = cell.attribute("t");
    if (type == "inlineStr") return {textOfString(cell.child("is"))};
    const std::string_view value = trim(cell.child("v").text());
    if (value.empty()) {
      if (cell.child("f") && type != "str") ++uncomputed_;
      return {};
    }
    if (type == "b") return {value == "0" ? "FALSE" : "TRUE"};
    if (type == "d") return {replaceAll(replaceAll(value, "T00:00:00", ""), "T", " ")};
    double number = 0;
    const bool is_number = std::from_chars(value.begin(), value.end(), number).ptr == value.end();
    if (type == "str" || !is_number || !std::isfinite(number)) return {unescaped(value)};
    if (type == "s") {
      const bool is_known = number >= 0 && number < static_cast<double>(strings_.size());
      if (!is_known) throw Unreadable("it is damaged: a cell's text is missing");
      return {strings_[static_cast<std::size_t>(number)]};
    }
    static const NumberFormat general;
    const std::size_t style = cell.count("s", 0);
    return (style < formats_.size() ? formats_[style] : general).show(number, counts_from_1904_);
  }

  Package& package_;
  Relationships links_;
  const BlockSink& sink_;
  std::vector<std::string> strings_;
  std::vector<NumberFormat> formats_;  // by a cell's style
  bool counts_from_1904_ = false;
  std::size_t uncomputed_ = 0;  // on this sheet
};

}  // namespace

void readXlsx(Package& package, const std::string& main, const BlockSink& sink) {
  XlsxReader(package, main, sink).read(package.requiredXml(main).root());
}

}  // namespace mortise::readers
