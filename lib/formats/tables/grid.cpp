#include "formats/tables/grid.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <utility>

namespace mortise::formats {

void Grid::startRow(std::size_t number) {
  number_ = number;
  filled_ = 0;
  std::erase_if(origins_, [&](const auto& entry) { return entry.second.last_row + 1 < number; });
}

void Grid::put(std::size_t column, Cell cell, Span span) {
  constexpr std::size_t max_rows = 1U << 24U;
  if (column >= max_columns) return;
  const std::size_t across = std::clamp<std::size_t>(span.across, 1, max_columns - column);
  const std::size_t last_row = number_ + std::clamp<std::size_t>(span.down, 1, max_rows) - 1;
  if (last_row > number_) {
    covered_to_.resize(std::max(covered_to_.size(), column + across));
    std::fill_n(covered_to_.begin() + static_cast<std::ptrdiff_t>(column), across, last_row);
  }
  if (cell.text.empty()) return;
  ++filled_;
  origins_[column] = {std::move(cell), across, number_, last_row};
}

void Grid::extendDown(std::size_t column, std::size_t across) {
  const auto origin = origins_.find(column);
  if (origin != origins_.end() && origin->second.across == across)
    origin->second.last_row = number_;
}

std::size_t Grid::freeColumn(std::size_t column) const {
  while (column < covered_to_.size() && covered_to_[column] >= number_) ++column;
  return column;
}

Row Grid::finishRow() {
  Row row{.number = number_};
  if (filled_ == 0) return row;
  const auto reaches = [&](const auto& entry) { return entry.second.last_row >= number_; };
  const bool is_alone = std::ranges::count_if(origins_, reaches) == 1;
  for (const auto& [column, origin] : origins_ | std::views::filter(reaches)) {
    row.cells.resize(column);
    row.cells.resize(column + (is_alone ? 1 : origin.across),
                     {origin.cell.text, origin.cell.number, true});
    row.cells[column].is_copy = origin.first_row != number_;
  }
  return row;
}

}  // namespace mortise::formats
