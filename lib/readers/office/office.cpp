#include "readers/office/office.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/numerals.hpp"
#include "base/overloaded.hpp"

namespace mortise::readers {
namespace {

constexpr const char* other_format =
    "its format is not read; save it as DOCX, XLSX, PPTX, EML or PDF";

std::string joinedCells(const formats::Cells& cells, std::string_view gap) {
  std::vector<std::string> texts;
  for (const Cell& cell : cells) {
    if (!cell.text.empty() && !cell.is_copy) texts.push_back(cell.text);
  }
  return join(texts, gap);
}

/// Office keeps a file with a password in the same container as its old formats.
[[noreturn]] void refuseOtherFormat(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.find("E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e"sv) != std::string_view::npos) {
    throw Unreadable("it needs a password");
  }
  if (bytes.empty()) throw Unreadable("it is empty");
  throw Unreadable(other_format);
}

void readOpenDocument(Package& package, std::string_view type, const BlockSink& sink) {
  if (package.xml("META-INF/manifest.xml").next("encryption-data")) {
    throw Unreadable("it needs a password");
  }
  type.find(".spreadsheet") == std::string_view::npos ? readOdt(package, sink)
                                                      : readOds(package, sink);
}

void readPackage(Package& package, const BlockSink& sink) {
  if (const std::string type = package.unpack("mimetype");
      type.starts_with("application/vnd.oasis.opendocument.")) {
    readOpenDocument(package, type, sink);
    return;
  }
  const std::string main = package.relationshipsOf("").ofType("officeDocument");
  if (!main.ends_with(".xml")) throw Unreadable(other_format);
  const std::string root(package.requiredXml(main).next().name());
  if (root == "document") {
    readDocx(package, main, sink);
  } else if (root == "workbook") {
    readXlsx(package, main, sink);
  } else if (root == "presentation") {
    readPptx(package, main, sink);
  } else {
    throw Unreadable(other_format);
  }
}

}  // namespace

void readOffice(std::string_view bytes, const BlockSink& sink) {
  constexpr std::size_t few_blocks = 3;
  if (!bytes.starts_with("PK")) refuseOtherFormat(bytes);
  Package package(bytes);
  std::size_t blocks = 0;
  readPackage(package, [&](Block block) {
    if (!std::holds_alternative<Document>(block)) ++blocks;
    sink(std::move(block));
  });
  if (blocks == 0) throw Unreadable("it holds no text, and pictures are not read");
  if (blocks <= few_blocks && package.hasPictures()) {
    sink(Warning{"it has little but pictures, whose words are not read"});
  }
}

formats::TableFinder startSheet(std::string_view name, const BlockSink& sink) {
  sink(Document{.place = fmt::format("sheet={}", name)});
  sink(Heading{2, std::string(name)});
  return {sink, {.of_records = true}};
}

Warning hiddenSheet(std::string_view name) {
  return {fmt::format("the sheet {} is hidden, so it is left out", name)};
}

Prose cellNote(std::size_t row, std::string_view text) {
  return {fmt::format("Note on row {}: {}", row, text)};
}

void giveTable(std::vector<formats::Row> rows, std::size_t header_rows, const BlockSink& sink) {
  std::erase_if(rows, [](const formats::Row& row) { return row.cells.empty(); });
  const auto is_wide = [](const formats::Row& row) { return formats::filledCells(row.cells) > 1; };
  if (rows.size() < 2 || std::ranges::none_of(rows, is_wide)) {
    for (const formats::Row& row : rows) sink(Prose{joinedCells(row.cells, "\n")});
    return;
  }
  const bool is_marked = header_rows > 0 && header_rows < rows.size();
  formats::TableFinder finder(sink, {}, is_marked ? std::optional(header_rows) : std::nullopt);
  for (formats::Row& row : rows) finder.add(std::move(row));
  finder.finish();
}

std::string flattened(const std::function<void(const BlockSink&)>& read) {
  std::string text;
  const auto add = [&](std::string_view line) {
    if (!line.empty()) text.append(text.empty() ? "" : "\n").append(line);
  };
  const auto add_header = [&](const formats::Table& table) {
    formats::Cells labels;
    for (const formats::Column& column : table.columns) labels.push_back({labelOf(column)});
    add(joinedCells(labels, ", "));
  };
  read([&](const Block& block) {
    std::visit(Overloaded{add_header, [&](const Heading& heading) { add(heading.text); },
                          [&](const Prose& prose) { add(prose.text); },
                          [&](const formats::Row& row) { add(joinedCells(row.cells, ", ")); },
                          [](const auto& /*other*/) {}},
               block);
  });
  return text;
}

std::string textOfBody(Node body) {
  return flattened([&](const BlockSink& sink) {
    for (const Node node : body.children()) {
      if (node.name() != "p") continue;
      Paragraph paragraph;
      for (const Node run : node.children()) {
        const Node properties = run.child("rPr");
        const Look look{properties.count("baseline", 0) > 0,
                        properties.attribute("strike").ends_with("lStrike")};
        paragraph.add(run.name() == "br" ? "\n" : run.child("t").text(), look);
      }
      std::move(paragraph).give(0, "", sink);
    }
  });
}

void Paragraph::add(std::string_view text, Look look) {
  if (text.empty()) return;
  if (look.struck != look_.struck) text_ += "~~";
  const bool is_exponent = look.raised && !look_.raised && digitAt(text_, text_.size() - 1) &&
                           (digitAt(text, 0) || text.starts_with('-') || text.starts_with("−"));
  text_.append(is_exponent ? "^" : "").append(text);
  look_ = look;
}

void Paragraph::addNote(std::size_t number, std::string_view text) {
  text_ += fmt::format("[{}]", number);
  notes_ += fmt::format("\n[{}] {}", number, text);
}

void Paragraph::give(std::size_t level, std::string_view marker, const BlockSink& sink) && {
  const std::string text = replaceAll(text_, "\u00A0", " ") + (look_.struck ? "~~" : "");
  if (!trim(text).empty()) {
    const std::string marked = fmt::format("{}{}", marker, trim(text));
    if (level == 0) {
      sink(Prose{marked + notes_});
    } else {
      sink(Heading{std::min<std::size_t>(level, 6), replaceAll(marked, "\n", " ")});
      if (!notes_.empty()) sink(Prose{notes_.substr(1)});
    }
  }
  for (Block& block : beside_) sink(std::move(block));
}

}  // namespace mortise::readers
