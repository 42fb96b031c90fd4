// The readers of each office format, and what they share.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/tables/grid.hpp"
#include "formats/tables/table_finder.hpp"
#include "readers/office/package.hpp"
#include "readers/readers.hpp"

namespace mortise::readers {

// `main` is the part that the package itself links to.
void readDocx(Package& package, const std::string& main, const BlockSink& sink);
void readXlsx(Package& package, const std::string& main, const BlockSink& sink);
void readPptx(Package& package, const std::string& main, const BlockSink& sink);

void readOdt(Package& package, const BlockSink& sink);
void readOds(Package& package, const BlockSink& sink);

/// Starts a sheet, and gives the finder for its rows.
formats::TableFinder startSheet(std::string_view name, const BlockSink& sink);

Warning hiddenSheet(std::string_view name);
Prose cellNote(std::size_t row, std::string_view text);

/// Gives a table of a text or a slide to the sink. One with a single row or column only frames its
/// text, and is given as that.
void giveTable(std::vector<formats::Row> rows, std::size_t header_rows, const BlockSink& sink);

/// The text of whatever `read` gives to the sink, a line for each block. It is for what stands in a
/// cell or a note.
std::string flattened(const std::function<void(const BlockSink&)>& read);

/// The paragraphs of a shape's `txBody`, a line each.
std::string textOfBody(Node body);

/// What of a run's look changes its meaning.
struct Look {
  bool raised = false;
  bool struck = false;
};

/// A paragraph, as it is put together from its runs.
class Paragraph {
 public:
  /// A raised number after a digit is marked, or else 10² would read as 102. Struck text is
  /// marked as in Markdown.
  void add(std::string_view text, Look look = {});

  /// It is cited here as "[3]", and follows the paragraph.
  void addNote(std::size_t number, std::string_view text);

  /// Such as a text box's, which follows the paragraph too.
  BlockSink sideSink() {
    return [this](Block block) { beside_.push_back(std::move(block)); };
  }

  /// `level` is 0 unless it is a heading. `marker` is such as "- " or "2. ".
  void give(std::size_t level, std::string_view marker, const BlockSink& sink) &&;

 private:
  std::string text_;
  std::string notes_;
  std::vector<Block> beside_;
  Look look_;  // of the last run
};

}  // namespace mortise::readers
