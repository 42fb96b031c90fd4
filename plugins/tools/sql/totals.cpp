#include "totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

namespace mortise::sql {
namespace {

enum class Label {
  other,
  hint,   ///< such as "Total North", which may be a name, or no label on the last row
  total,  ///< such as "Grand total"
};

Label labelIn(const std::string& text) {
  constexpr auto names = std::to_array<std::string_view>(
      {"total",         "totals", "subtotal",    "totaal", "totale", "sum",   "summe",
       "zwischensumme", "gesamt", "gesamtsumme", "summa",  "suma",   "итого", "всего",
       "合计",          "总计",   "小计",        "合計",   "總計",   "小計",  "합계"});
  std::vector<std::string> all = words(cutUtf8(text, 100));
  std::erase_if(all, [](const std::string& word) { return word == "grand" || word == "sub"; });
  const auto is_name = [&](const std::string& word) { return std::ranges::count(names, word) > 0; };
  if (std::ranges::none_of(all, is_name)) return Label::other;
  return all.size() == 1 ? Label::total : Label::hint;
}

/// A total's label is its first text.
Label labelIn(const std::vector<TypedColumn>& columns, std::size_t row) {
  bool has_lost_label = false;
  for (const TypedColumn& column : columns) {
    if (const auto* text = std::get_if<std::string>(&column.values[row])) return labelIn(*text);
    has_lost_label |= row > 0 && row + 1 == column.values.size() &&
                      std::holds_alternative<std::string>(column.values[row - 1]);
  }
  return has_lost_label ? Label::hint : Label::other;
}

/// Of each column, over some rows.
class Sums {
 public:
  explicit Sums(const std::vector<TypedColumn>& columns)
      : columns_(&columns), sums_(columns.size()) {}

  void add(std::size_t row) {
    ++rows_;
    for (std::size_t column = 0; column < sums_.size(); ++column)
      sums_[column] += amountAt(row, column);
  }

  /// The weaker the label, the less likely a match must be to come about by chance.
  bool match(std::size_t row, Label label) const {
    const double tolerance = label == Label::total ? 0.01 : 1e-9;  // the parts may be rounded
    std::size_t numbers = 0;
    std::size_t matches = 0;
    for (std::size_t column = 0; column < sums_.size(); ++column) {
      const double amount = amountAt(row, column);
      if (amount == 0) continue;
      ++numbers;
      if (std::abs(sums_[column] - amount) <= tolerance * std::abs(amount)) ++matches;
    }
    if (label == Label::total) return rows_ > 0 && matches > 0;
    return rows_ > 1 && 2 * matches > numbers && rows_ + matches > 3;
  }

 private:
  double amountAt(std::size_t row, std::size_t column) const {
    return amountOf((*columns_)[column].values[row]);
  }

  const std::vector<TypedColumn>* columns_;
  std::vector<double> sums_;
  std::size_t rows_ = 0;
};

}  // namespace

Totals findTotals(const std::vector<TypedColumn>& columns, std::size_t rows) {
  std::vector<Label> labels(rows);
  Sums of_all(columns);  // for a total that comes first
  for (std::size_t row = 0; row < rows; ++row) {
    labels[row] = labelIn(columns, row);
    if (labels[row] != Label::total) of_all.add(row);
  }
  Totals totals;
  Sums so_far(columns);
  Sums of_group(columns);  // since the last total
  for (std::size_t row = 0; row < rows; ++row) {
    const Label label = labels[row];
    const bool adds_up =
        label != Label::other && (so_far.match(row, label) || of_group.match(row, label) ||
                                  (label == Label::total && of_all.match(row, label)));
    if (adds_up) {
      totals.sure.push_back(row);
      of_group = Sums(columns);
      continue;
    }
    if (label == Label::total) totals.doubtful.push_back(row);
    so_far.add(row);
    of_group.add(row);
  }
  return totals;
}

}  // namespace mortise::sql
