// What a file holds, whatever its format: a stream of blocks, in the order of reading.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include <boost/describe.hpp>

namespace mortise::formats {

/// Starts a part of the file that a hit can name: a page, a slide, a sheet or a record. Blocks
/// before the first belong to the file as a whole.
struct Document {
  std::string id;     ///< empty unless it has one of its own
  std::string place;  ///< as a URL's fragment: "page=3"
  std::string title;
  std::size_t page = 0;  ///< from 1, in a file whose reading can start at any page
};
BOOST_DESCRIBE_STRUCT(Document, (), (id, place, title, page))

struct Heading {
  std::size_t level = 1;
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Heading, (), (level, text))

/// One paragraph or many.
struct Prose {
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Prose, (), (text))

struct Column {
  std::string name;
  std::string group;  ///< from a row above the names, such as "Spring"
  std::string unit;   ///< from a row below them, such as "kg"

  bool operator==(const Column&) const = default;
};
BOOST_DESCRIBE_STRUCT(Column, (), (name, group, unit))

/// Starts a table, which lasts for as long as Rows or Warnings follow.
struct Table {
  std::vector<Column> columns;  ///< none if it has no header; a row may have more or fewer cells
  bool of_records = false;      ///< whether each row stands alone, as in a spreadsheet
  std::string separator;        ///< of a CSV file, which hints at how it spells numbers
};
BOOST_DESCRIBE_STRUCT(Table, (), (columns, of_records, separator))

struct Cell {
  std::string text;              ///< as it is shown
  std::optional<double> number;  ///< if the file itself stores it as a number
  bool is_copy = false;          ///< it repeats a cell that is merged over it
};
BOOST_DESCRIBE_STRUCT(Cell, (), (text, number, is_copy))

using Cells = std::vector<Cell>;

struct Row {
  std::size_t number = 0;  ///< as a spreadsheet counts them
  Cells cells;
};
BOOST_DESCRIBE_STRUCT(Row, (), (number, cells))

/// Something that was left out, or that was read on a guess. The user must hear of it.
struct Warning {
  std::string text;
  std::size_t page = 0;  ///< if it is about one
};
BOOST_DESCRIBE_STRUCT(Warning, (), (text, page))

using Block = std::variant<Document, Heading, Prose, Table, Row, Warning>;
using BlockSink = std::function<void(Block)>;

/// The fault is the file's. The message reads well after "cannot read NAME: ".
class Unreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace mortise::formats
