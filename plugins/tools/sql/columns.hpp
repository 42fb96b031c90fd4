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

/// What a query may get wrong.
struct Caveat {
  std::string text;
  std::vector<std::string> functions;  ///< if any, only a query that calls one of them may
};

struct TypedColumn {
  std::string type;  ///< such as "REAL"
  std::string unit;
  std::vector<Value> values;  ///< one for each row
  std::vector<Caveat> caveats;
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

/// 0 unless it is a number.
double amountOf(const Value& value);

}  // namespace mortise::sql
