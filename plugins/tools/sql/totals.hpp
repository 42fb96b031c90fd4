// Rows that only add up others. A sum that included them would be double.
#pragma once

#include <cstddef>
#include <vector>

#include "columns.hpp"

namespace mortise::sql {

/// Indexes of rows, in order.
struct Totals {
  std::vector<std::size_t> sure;
  std::vector<std::size_t> doubtful;  ///< they call themselves totals, and do not add up
};

Totals findTotals(const std::vector<TypedColumn>& columns, std::size_t rows);

}  // namespace mortise::sql
