// OpenDocument: texts, slides and sheets have the same paragraphs and tables.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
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

constexpr std::size_t max_sheet_rows = 1U << 24U;

bool isUnseenInOdf(Node node) {
  return node.isAmong({"tracked-changes", "annotation", "ruby-text", "hidden-text", "desc", "title",
                       "binary-data", "page-number", "forms"}) ||
         node.attribute("display") == "none";
}

/// Reads "PT09H45M00S".
std::string clockOf(std::string_view period) {
  double seconds = 0;
  for (std::size_t at = 0; (at = period.find_first_of("0123456789")) != std::string_view::npos;) {
    double count = 0;
    const char* unit = std::from_chars(period.begin() + at, period.end(), count).ptr;
    if (unit == period.end()) break;
    seconds +=
        count * std::map<char, double>{{'D', 86'400}, {'H', 3600}, {'M', 60}, {'S', 1}}[*unit];
    period = {unit + 1, period.end()};
  }
  return clockText(std::llround(std::min(seconds, 1e12)));
}

/// The styles that change what is read, by their names.
struct OdfStyles {
  std::set<std::string, std::less<>> hidden;
  std::set<std::string, std::less<>> raised;
  std::set<std::string, std::less<>> struck;
  std::set<std::string, std::less<>> titles{"Title"};
  std::set<std::string, std::less<>> numbered_lists;

  void add(Node style) {
    const std::string name(style.attribute("name"));
    const Node text = style.child("text-properties");
    const std::string_view position = text.attribute("text-position");
    if (text.attribute("display") == "none" ||
        style.child("table-properties").attribute("display") == "false") {
      hidden.insert(name);
    }
    if (position.starts_with("super") || position.find_first_of("123456789") == 0)
      raised.insert(name);
    if (text.attribute("text-line-through-style") == "solid") struck.insert(name);
    if (titles.contains(style.attribute("parent-style-name"))) titles.insert(name);
    if (!style.child("list-level-style-number").attribute("num-format").empty()) {
      numbered_lists.insert(name);
    }
  }
};

class OdfReader {
 public:
  explicit OdfReader(Package& package) : package_(package) {}

  void readText(const BlockSink& sink) {
    XmlStream styles = package_.xml("styles.xml");
    const Node root = styles.root();
    for (const Node style : root.child("styles").children()) styles_.add(style);

    XmlStream content = package_.requiredXml("content.xml");
    readStyles(content);
    content.next();  // the element for the kind of document
    for (std::size_t slides = 0; const Node node = content.next();) {
      if (node.name() == "page") sink(Document{.place = fmt::format("slide={}", ++slides)});
      readBlock(content.expand(), sink);
    }
    readMargins(root.child("master-styles"), sink);
  }

  void readSheets(const BlockSink& sink) {
    in_sheets_ = true;
    XmlStream content = package_.requiredXml("content.xml");
    readStyles(content);
    std::optional<formats::TableFinder> finder;
    formats::Grid grid;
    std::size_t number = 0;
    const auto finish_sheet = [&] {
      if (finder) finder->finish();
      finder.reset();
      for (Prose& remark : std::exchange(remarks_, {})) sink(std::move(remark));
    };
    while (const Node node = content.next()) {
      if (node.name() == "table") {
        finish_sheet();
        grid = {};
        number = 0;
        // One with no name holds the values behind a link to another program.
        if (styles_.hidden.contains(node.attribute("style-name"))) {
          sink(hiddenSheet(node.attribute("name")));
        } else if (!node.attribute("name").empty()) {
          finder.emplace(startSheet(node.attribute("name"), sink));
        }
      } else if (node.name() == "table-row" && finder) {
        const Node row = content.expand();
        noteRemarks(row, number + 1);
        readRow(row, grid, number, [&](formats::Row read) { finder->add(std::move(read)); });
      } else if (node.name() == "shapes" || isUnseenInOdf(node)) {
        const Node whole = content.expand();
        if (finder) remarks_.push_back({textOf(whole)});
      }
    }
    finish_sheet();
  }

 private:
  /// Up to the start of the body.
  void readStyles(XmlStream& content) {
    for (Node node = content.next(); node && node.name() != "body"; node = content.next()) {
      if (node.isAmong({"style", "list-style"})) styles_.add(content.expand());
    }
  }

  /// The notes on a sheet's cells, and the text boxes that are fixed to them.
  void noteRemarks(Node row, std::size_t number) {
    for (const Node cell : row.children()) {
      for (const Node part : cell.children()) {
        if (part.name() == "annotation") {
          remarks_.push_back(cellNote(number, textOfParagraphs(part)));
        } else if (!part.name().empty() && part.name() != "p") {
          remarks_.push_back({textOf(part)});
        }
      }
    }
  }

  std::string textOfParagraphs(Node node) {
    return flattened([&](const BlockSink& sink) {
      for (const Node child : node.children()) {
        if (child.name() == "p") readBlock(child, sink);
      }
    });
  }

  void readMargins(Node masters, const BlockSink& sink) {
    std::set<std::string> seen;
    for (const Node master : masters.children()) {
      for (const Node margin : master.children()) {
        if (!margin.name().starts_with("header") && !margin.name().starts_with("footer")) continue;
        const std::string text = textOf(margin);
        if (!text.empty() && seen.insert(text).second) sink(Prose{text});
      }
    }
  }

  std::string textOf(Node node) {
    return flattened([&](const BlockSink& sink) { readBlock(node, sink); });
  }

  bool isHidden(Node node) const {
    return isUnseenInOdf(node) || styles_.hidden.contains(node.attribute("style-name"));
  }

  void readBlock(Node node, const BlockSink& sink) {
    if (isHidden(node)) return;
    if (node.isAmong({"p", "h"})) {
      const std::size_t as_title = styles_.titles.contains(node.attribute("style-name")) ? 1 : 0;
      const std::string marker = std::exchange(marker_, {});
      Paragraph paragraph;
      readInline(node, paragraph, {});
      const std::size_t level = node.name() == "h" ? node.count("outline-level", 1) : as_title;
      std::move(paragraph).give(level, level > 0 ? "" : marker, sink);
    } else if (node.name() == "list") {
      readList(node, sink);
    } else if (node.name() == "table" && !node.descendant("table")) {
      readTable(node, sink);
    } else if (node.name() == "frame" && node.attribute("class") == "title") {
      const std::string title = textOf(node.child("text-box"));
      if (!title.empty()) sink(Heading{1, replaceAll(title, "\n", " ")});
    } else {
      for (const Node child : node.children()) readBlock(child, sink);
    }
  }

  void readList(Node list, const BlockSink& sink) {
    const std::string style(list.attribute("style-name"));
    const bool goes_on =
        list.attribute("continue-numbering") == "true" || !list.attribute("continue-list").empty();
    std::size_t& count = items_by_style_[style];
    if (!goes_on) count = 0;
    for (const Node item : list.children()) {
      if (item.name() == "list-item" && item.child("p")) {
        count = item.count("start-value", count + 1);
        marker_ = styles_.numbered_lists.contains(style) ? fmt::format("{}. ", count) : "- ";
      }
      readBlock(item, sink);
    }
    marker_.clear();
  }

  void readInline(Node node, Paragraph& paragraph, Look look) {
    for (const Node child : node.children()) {
      if (child.name().empty()) {
        std::string text(child.text());
        std::ranges::replace(text, '\n', ' ');  // as in HTML, only an element breaks a line
        paragraph.add(text, look);
      } else if (child.isAmong({"s", "tab"})) {
        paragraph.add(child.name() == "s" ? " " : "\t");
      } else if (child.name() == "line-break") {
        paragraph.add("\n");
      } else if (child.name() == "note") {
        const std::size_t number = ++notes_cited_;
        paragraph.addNote(number, textOf(child.child("note-body")));
      } else if (child.child("p") || child.isAmong({"frame", "g"})) {  // a shape, with its own text
        readBlock(child, paragraph.sideSink());
      } else if (!isHidden(child)) {
        const std::string_view style = child.attribute("style-name");
        readInline(child, paragraph,
                   {look.raised || styles_.raised.contains(style),
                    look.struck || styles_.struck.contains(style)});
      }
    }
  }

  void readTable(Node table, const BlockSink& sink) {
    formats::Grid grid;
    std::vector<formats::Row> rows;
    std::size_t number = 0;
    std::size_t header_rows = 0;
    const std::function<void(Node)> read_rows = [&](Node group) {
      for (const Node node : group.children()) {
        if (node.name() == "table-row") {
          readRow(node, grid, number, [&](formats::Row row) { rows.push_back(std::move(row)); });
        } else {
          read_rows(node);
        }
        if (node.name() == "table-header-rows") header_rows = rows.size();
      }
    };
    read_rows(table);
    giveTable(std::move(rows), header_rows, sink);
  }

  /// A sheet may end in a million empty rows that are written as one, so those are only counted.
  void readRow(Node row, formats::Grid& grid, std::size_t& number,
               const std::function<void(formats::Row)>& take) {
    const std::size_t last =
        number + std::min(row.count("number-rows-repeated", 1), max_sheet_rows);
    while (number < last) {
      grid.startRow(++number);
      readCells(row, grid);
      formats::Row read = grid.finishRow();
      if (read.cells.empty()) break;
      take(std::move(read));
    }
    number = last;
  }

  void readCells(Node row, formats::Grid& grid) {
    for (std::size_t column = 0; const Node node : row.children()) {
      if (!node.isAmong({"table-cell", "covered-table-cell"})) continue;
      const std::size_t end = column + std::min(node.count("number-columns-repeated", 1),
                                                formats::Grid::max_columns - column);
      const Cell cell = node.name() == "table-cell" ? cellOf(node) : Cell();
      for (; column < end && !cell.text.empty(); ++column) {
        grid.put(column, cell,
                 {node.count("number-columns-spanned", 1), node.count("number-rows-spanned", 1)});
      }
      column = end;
    }
  }

  /// Dates and times take one spelling. A number keeps the text that the file shows for it.
  Cell cellOf(Node node) {
    const std::string_view type = node.attribute("value-type");
    if (type == "date") {
      return {replaceAll(replaceAll(node.attribute("date-value"), "T00:00:00", ""), "T", " ")};
    }
    if (type == "time") return {clockOf(node.attribute("time-value"))};
    if (type == "boolean") return {node.attribute("boolean-value") == "true" ? "TRUE" : "FALSE"};
    Cell cell{in_sheets_ ? textOfParagraphs(node) : textOf(node)};
    const std::string_view value = node.attribute("value");
    double number = 0;
    if (type != "string" && std::from_chars(value.begin(), value.end(), number).ec == std::errc() &&
        std::isfinite(number)) {
      cell.number = number;
    }
    if (cell.text.empty()) cell.text = cell.number ? value : node.attribute("string-value");
    return cell;
  }

  Package& package_;
  OdfStyles styles_;
  bool in_sheets_ = false;
  std::vector<Prose> remarks_;  // that follow the sheet at hand
  std::string marker_;          // for the next paragraph, which starts an item of a list
  std::map<std::string, std::size_t> items_by_style_;
  std::size_t notes_cited_ = 0;
};

}  // namespace

void readOdt(Package& package, const BlockSink& sink) {
  OdfReader(package).readText(sink);
}

void readOds(Package& package, const BlockSink& sink) {
  OdfReader(package).readSheets(sink);
}

}  // namespace mortise::readers
