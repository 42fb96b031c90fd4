#include <charconv>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mortise/text.hpp>

#include "readers/office/docx_styles.hpp"
#include "readers/office/office.hpp"

namespace mortise::readers {
namespace {

/// Tracked changes that take text away, what stood before a change, and the second copy of a shape
/// that is saved for older programs.
bool isUnseenInWord(Node node) {
  return node.isAmong({"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"});
}

/// The elements of this name under `node`, through wrappers such as content controls.
std::vector<Node> membersOf(Node node, std::string_view name) {
  std::vector<Node> members;
  for (const Node child : node.children()) {
    if (child.name() == name) {
      members.push_back(child);
    } else if (child.isAmong({"sdt", "sdtContent", "customXml", "ins", "moveTo"})) {
      std::ranges::copy(membersOf(child, name), std::back_inserter(members));
    }
  }
  return members;
}

Look lookOf(Node properties) {
  return {properties.child("vertAlign").attribute("val") == "superscript",
          isOn(properties.child("strike")) || isOn(properties.child("dstrike"))};
}

/// A character of the font Symbol or Wingdings, or U+FFFD for one that is seldom used.
std::string symbolOf(Node symbol) {
  constexpr std::u32string_view capitals = U"ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ";
  constexpr std::u32string_view small = U"αβχδεφγηιϕκλμνοπθρστυϖωξψζ";
  static const std::map<unsigned, char32_t> signs{
      {0x2D, U'−'}, {0xA3, U'≤'}, {0xA5, U'∞'}, {0xAE, U'→'}, {0xB0, U'°'},
      {0xB1, U'±'}, {0xB3, U'≥'}, {0xB4, U'×'}, {0xB7, U'•'}, {0xB8, U'÷'},
      {0xB9, U'≠'}, {0xBB, U'≈'}, {0xD6, U'√'}};
  static const std::map<unsigned, char32_t> dingbats{{0x6F, U'☐'}, {0xA8, U'☐'}, {0xE0, U'→'},
                                                     {0xFB, U'✗'}, {0xFC, U'✓'}, {0xFD, U'☒'},
                                                     {0xFE, U'☑'}};
  const std::string_view digits = symbol.attribute("char");
  unsigned code = 0;
  std::from_chars(digits.begin(), digits.end(), code, 16);
  code &= 0xFFU;

  char32_t character = U'\uFFFD';
  const std::string_view font = symbol.attribute("font");
  if (font == "Wingdings" && dingbats.contains(code)) character = dingbats.at(code);
  if (font == "Symbol") {
    if (signs.contains(code)) character = signs.at(code);
    if (code - 'A' < capitals.size()) character = capitals[code - 'A'];
    if (code - 'a' < small.size()) character = small[code - 'a'];
  }
  std::string text;
  appendCharacter(text, character);
  return text;
}

class DocxReader {
 public:
  DocxReader(Package& package, const std::string& main)
      : package_(package), links_(package.relationshipsOf(main)), styles_(package, links_) {
    readNotes("footnote");
    readNotes("endnote");
  }

  void read(const std::string& main, const BlockSink& sink) {
    XmlStream stream = package_.requiredXml(main);
    while (const Node node = stream.next()) {
      if (node.isAmong({"p", "tbl"}) || isUnseenInWord(node))
        readBlock(stream.expand(), sink);
      else if (node.name() == "altChunk")
        sink(Warning{"a file that is embedded in it is not read; save it again in Word"});
    }
    readMargins(sink);
  }

 private:
  void readNotes(const std::string& kind) {
    XmlStream stream = package_.xml(links_.ofType(kind + 's'));
    while (stream.next(kind)) {
      const Node note = stream.expand();
      notes_[kind + "Reference" + std::string(note.attribute("id"))] = textOf(note);
    }
  }

  /// Each text of the headers and footers once, since every section may have its own copy.
  void readMargins(const BlockSink& sink) {
    std::set<std::string> seen;
    for (const Relationship& link : links_.all()) {
      if (link.type != "header" && link.type != "footer") continue;
      const std::string text = textOf(package_.xml(link.target).root());
      const bool is_page_number = text.find_first_not_of("0123456789 -/\n") == std::string::npos;
      if (!is_page_number && seen.insert(text).second) sink(Prose{text});
    }
  }

  std::string textOf(Node node) {
    return flattened([&](const BlockSink& sink) { readBlock(node, sink); });
  }

  void readBlock(Node node, const BlockSink& sink) {
    if (node.name() == "p") {
      readParagraph(node, sink);
    } else if (node.name() == "tbl") {
      readTable(node, sink);
    } else if (!isUnseenInWord(node)) {
      for (const Node child : node.children()) readBlock(child, sink);
    }
  }

  void readParagraph(Node node, const BlockSink& sink) {
    const Node properties = node.child("pPr");
    const bool is_deleted = static_cast<bool>(properties.child("rPr").child("del"));
    const std::string marker = is_deleted ? "" : styles_.nextMarker(properties);
    Paragraph paragraph;
    readInline(node, paragraph, {});
    std::move(paragraph).give(styles_.headingLevel(properties), marker, sink);
  }

  void readInline(Node node, Paragraph& paragraph, Look look) {
    for (const Node child : node.children()) {
      const std::string_view name = child.name();
      if (name == "t") {
        paragraph.add(child.text(), look);
      } else if (name == "sym") {
        paragraph.add(symbolOf(child), look);
      } else if (child.isAmong({"num", "den", "sup", "sub", "rad"})) {
        readOperand(child, paragraph);
      } else if (child.isAmong({"tab", "ptab", "br", "cr"})) {
        paragraph.add(name.ends_with("tab") ? "\t" : "\n");
      } else if (name == "noBreakHyphen") {
        paragraph.add("-");
      } else if (child.isAmong({"footnoteReference", "endnoteReference"})) {
        const auto note = notes_.find(std::string(name).append(child.attribute("id")));
        if (note != notes_.end()) paragraph.addNote(++notes_cited_, note->second);
      } else if (name == "txbxContent") {
        readBlock(child, paragraph.sideSink());
      } else if (name == "r") {
        const Node properties = child.child("rPr");
        if (!styles_.isHidden(properties)) readInline(child, paragraph, lookOf(properties));
      } else if (!isUnseenInWord(child)) {
        readInline(child, paragraph, look);
      }
    }
  }

  /// Part of an equation, as it would be typed on one line.
  void readOperand(Node node, Paragraph& paragraph) {
    static const std::map<std::string_view, std::string_view> openings{
        {"num", "("}, {"den", "/("}, {"sup", "^("}, {"sub", "_("}, {"rad", "√("}};
    if (!node.descendant("t")) return;
    paragraph.add(openings.at(node.name()));
    readInline(node, paragraph, {});
    paragraph.add(")");
  }

  void readTable(Node table, const BlockSink& sink) {
    std::vector<Node> rows = membersOf(table, "tr");
    std::erase_if(rows, [](Node row) { return static_cast<bool>(row.child("trPr").child("del")); });
    // A table of one or two rows around other tables arranges the page.
    if (rows.size() <= 2 && table.descendant("tbl")) {
      for (const Node row : rows) readBlock(row, sink);
      return;
    }
    formats::Grid grid;
    std::vector<formats::Row> read;
    std::size_t header_rows = 0;
    for (const Node row : rows) {
      if (header_rows == read.size() && isOn(row.child("trPr").child("tblHeader"))) ++header_rows;
      grid.startRow(read.size() + 1);
      readCells(row, grid);
      read.push_back(grid.finishRow());
    }
    giveTable(std::move(read), header_rows, sink);
  }

  void readCells(Node row, formats::Grid& grid) {
    std::size_t column = row.child("trPr").child("gridBefore").count("val", 0);
    for (const Node cell : membersOf(row, "tc")) {
      const Node properties = cell.child("tcPr");
      const std::size_t across = properties.child("gridSpan").count("val", 1);
      const Node merge = properties.child("vMerge");
      if (merge && merge.attribute("val") != "restart") {
        grid.extendDown(column, across);
      } else {
        grid.put(column, {textOf(cell)}, {.across = across});
      }
      column += across;
    }
  }

  Package& package_;
  Relationships links_;
  DocxStyles styles_;
  std::map<std::string, std::string> notes_;  // by the name of their reference and their id
  std::size_t notes_cited_ = 0;
};

}  // namespace

void readDocx(Package& package, const std::string& main, const BlockSink& sink) {
  DocxReader(package, main).read(main, sink);
}

}  // namespace mortise::readers
