#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "readers/office/office.hpp"

namespace mortise::readers {
namespace {

/// Such as "title" or "body", or empty for a shape that fills no place of the layout.
std::string_view placeholderOf(Node shape) {
  return shape.child("nvSpPr").child("nvPr").child("ph").attribute("type");
}

bool isTitleShape(Node shape) {
  return placeholderOf(shape) == "title" || placeholderOf(shape) == "ctrTitle";
}

bool isSet(std::string_view flag) {
  return flag == "1" || flag == "true";
}

bool isHiddenShape(Node shape) {
  return std::ranges::any_of(shape.children(), [](Node child) {
    return child.name().starts_with("nv") && isSet(child.child("cNvPr").attribute("hidden"));
  });
}

void readSlideTable(Node table, const BlockSink& sink) {
  formats::Grid grid;
  std::vector<formats::Row> rows;
  for (const Node row : table.children()) {
    if (row.name() != "tr") continue;
    grid.startRow(rows.size() + 1);
    for (std::size_t column = 0; const Node cell : row.children()) {
      if (cell.name() != "tc") continue;
      if (!isSet(cell.attribute("hMerge")) && !isSet(cell.attribute("vMerge"))) {
        grid.put(column, {textOfBody(cell.child("txBody"))},
                 {cell.count("gridSpan", 1), cell.count("rowSpan", 1)});
      }
      ++column;
    }
    rows.push_back(grid.finishRow());
  }
  giveTable(std::move(rows), 0, sink);
}

class SlideReader {
 public:
  SlideReader(Package& package, const std::string& part, const BlockSink& sink)
      : package_(package), part_(part), links_(package.relationshipsOf(part)), sink_(sink) {}

  void read() {
    XmlStream slide = package_.requiredXml(part_);
    const Node root = slide.root();
    if (root.attribute("show") == "0" || root.attribute("show") == "false") {
      sink_(Warning{"its hidden slides are left out"});
      return;
    }
    const Node shapes = root.descendant("spTree");
    for (const Node shape : shapes.children()) {
      const std::string title = isTitleShape(shape) ? textOfBody(shape.child("txBody")) : "";
      if (!title.empty()) sink_(Heading{1, replaceAll(title, "\n", " ")});
    }
    for (const Node shape : shapes.children()) {
      if (!isTitleShape(shape)) readShape(shape);
    }
    readSpeakerNotes();
  }

 private:
  void giveText(std::string_view label, const std::string& text) const {
    if (!text.empty()) sink_(Prose{std::string(label) + text});
  }

  void readShape(Node node) {
    if (node.name() == "Fallback" || isHiddenShape(node) || placeholderOf(node) == "sldNum") return;
    if (node.name() == "txBody") {
      giveText("", textOfBody(node));
    } else if (node.name() == "tbl") {
      readSlideTable(node, sink_);
    } else if (node.name() == "relIds") {
      readDiagram(links_.withId(node.attribute("dm")));
    } else {
      for (const Node child : node.children()) readShape(child);
    }
  }

  /// SmartArt keeps its words in a part of its own.
  void readDiagram(const std::string& part) {
    XmlStream diagram = package_.xml(part);
    while (diagram.next("pt")) giveText("", textOfBody(diagram.expand().child("t")));
  }

  void readSpeakerNotes() {
    XmlStream notes = package_.xml(links_.ofType("notesSlide"));
    while (notes.next("sp")) {
      const Node shape = notes.expand();
      const std::string_view role = placeholderOf(shape);
      if (role == "body" || role.empty()) giveText("Notes: ", textOfBody(shape.child("txBody")));
    }
  }

  Package& package_;
  const std::string& part_;
  Relationships links_;
  const BlockSink& sink_;
};

}  // namespace

void readPptx(Package& package, const std::string& main, const BlockSink& sink) {
  const Relationships links = package.relationshipsOf(main);
  XmlStream presentation = package.requiredXml(main);
  for (std::size_t number = 0;
       const Node slide : presentation.root().child("sldIdLst").children()) {
    if (slide.name() != "sldId") continue;
    sink(Document{.place = fmt::format("slide={}", ++number)});
    const std::string part = links.withId(slide.prefixedAttribute("id"));
    SlideReader(package, part, sink).read();
  }
}

}  // namespace mortise::readers
