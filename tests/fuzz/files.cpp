// The input is a file, after a line that names its format. For a format that is zipped, it is the
// XML of two parts, since changes to zipped bytes would only break a checksum.
#include <sstream>

#include <mortise/text.hpp>

#include "formats/markdown.hpp"
#include "formats/tables/values.hpp"
#include "formats/wire.hpp"
#include "formats/writing.hpp"
#include "readers/pdf/page_layout.hpp"
#include "readers/readers.hpp"
#include "support/office_files.hpp"
#include "targets.hpp"

namespace mortise::fuzz {
namespace {

/// Stands for the limit on a reader's output, since a few bytes may ask for a million rows.
struct Enough {};

std::string fileOf(std::string_view format, std::string_view content) {
  const auto [main, more] = halves(content);
  if (format == "docx") return test::docxOf(main, more);
  if (format == "xlsx") return test::xlsxOf(main, more);
  if (format == "pptx") return test::pptxOf(main, more);
  if (format == "odt") return test::odfOf("text", main, more);
  if (format == "ods") return test::odfOf("spreadsheet", main, more);
  return std::string(content);
}

void checkFile(std::string_view format, std::string_view content) {
  constexpr std::size_t most_output = 1'000'000;
  const formats::Kind kind = formats::kindOfName("." + std::string(format));
  std::string bytes = fileOf(format, content);
  if (formats::kindOfContents(bytes, kind) == formats::Kind::pdf)
    return;  // that parser is Poppler's
  formats::TextWriter writer;
  std::size_t output = 0;
  bool in_table = false;
  try {
    readers::readFile({kind, std::move(bytes)}, [&](const formats::Block& block) {
      const bool is_row = std::holds_alternative<formats::Row>(block);
      require(!is_row || in_table, "a row follows its table");
      if (!std::holds_alternative<formats::Warning>(block)) {
        in_table = is_row || std::holds_alternative<formats::Table>(block);
      }
      std::string line;
      formats::wire::appendBlock(line, block);
      const auto parsed = formats::wire::parseBlock(trim(line));
      require(parsed && parsed->index() == block.index(), "a block crosses the wire", line);
      writer.add(block);
      output += line.size();
      if (output > most_output) throw Enough();
    });
  } catch (const formats::Unreadable&) {
    return;
  } catch (const Enough&) {
    return;
  }
  require(isUtf8(std::move(writer).finish().body), "the text is UTF-8");
}

/// Each line is a word's left, top, width, height and text.
void checkLayout(std::string_view content) {
  std::vector<readers::Word> words;
  std::istringstream lines{std::string(content)};
  for (readers::Word word;
       lines >> word.box.left >> word.box.top >> word.box.right >> word.box.bottom >> word.text;) {
    word.box.right += word.box.left;
    word.box.bottom += word.box.top;
    words.push_back(word);
  }
  std::vector<bool> taken(words.size());
  for (const readers::PageTable& table : readers::findTables(words)) {
    require(!table.rows.empty(), "a table has rows");
    for (const std::size_t word : table.words) {
      require(!taken.at(word), "no word is in two cells");
      taken[word] = true;
    }
  }
}

}  // namespace

void files(std::string_view input) {
  const std::string_view format = formats::takeLine(input);
  format == "words" ? checkLayout(input) : checkFile(format, input);
  if (const auto number = formats::readNumber(input.substr(0, input.find('\n')))) {
    const std::string& plain = number->under(formats::Convention::european);
    const auto again = formats::readNumber(plain);
    require(again && again->american == plain, "a plain number reads as itself", plain);
  }
}

}  // namespace mortise::fuzz
