// Giving types to the columns of a table that people typed, so that sums and comparisons are right.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formats/blocks.hpp"
#include "formats/tables/values.hpp"

namespace mortise::sql {

/// A table as it was read from a file.
struct RawTable {
  std::string name;
  formats::Table head;
  std::vector<formats::Row> rows;
};

using Value = std::variant<std::monostate, std::int64_t, double, std::string>;

struct TypedColumn {
  std::string type;  ///< such as "REAL"
  std::string unit;
  std::vector<Value> values;    ///< one for each row
  bool may_count_days = false;  ///< as a spreadsheet does for a date that has lost its format
  std::string caveat;           ///< what a query on it may get wrong, or else empty
};

/// How a file spells its numbers.
struct NumberSpelling {
  std::optional<formats::Convention> stated;  ///< by the operator
  formats::Evidence evidence;                 ///< from all its columns of numbers

  void learnFrom(const RawTable& table);
};

std::size_t widthOf(const RawTable& table);

/// Throws Unreadable for a number that could be read in two ways.
TypedColumn typeColumn(const RawTable& table, std::size_t column, const NumberSpelling& spelling);

/// The indexes of the rows that only add up others. A sum that included them would be double.
std::vector<std::size_t> findTotals(const std::vector<TypedColumn>& columns, std::size_t rows);

}  // namespace mortise::sql
