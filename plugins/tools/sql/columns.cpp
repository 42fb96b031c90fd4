#include "columns.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

namespace mortise::sql {
namespace {

using formats::Cell;
using formats::Convention;
using formats::Readings;

constexpr std::size_t max_quoted_bytes = 40;

enum class Content { text, number, date, flag };

const Cell& cellOf(const formats::Row& row, std::size_t column) {
  static const Cell none;
  return column < row.cells.size() ? row.cells[column] : none;
}

std::optional<bool> flagOf(std::string_view text) {
  if (equalsIgnoringCase(text, "true")) return true;
  return equalsIgnoringCase(text, "false") ? std::optional(false) : std::nullopt;
}

/// What a first pass finds in a column.
struct Survey {
  Content content = Content::text;
  std::string unit;  // the commonest among its numbers
  formats::Evidence numbers;
  formats::Evidence dates;
};

/// A column is of the kind that most of its cells are, unless one is a code.
Survey surveyColumn(const RawTable& table, std::size_t column) {
  Survey survey;
  std::map<Content, std::size_t> counts;
  std::map<std::string, std::size_t> units;
  std::size_t filled = 0;
  for (const formats::Row& row : table.rows) {
    const Cell& cell = cellOf(row, column);
    if (formats::isCode(cell.text)) return {};
    if (!cell.number && formats::isMissingValue(cell.text)) continue;
    ++filled;
    if (cell.number) {
      ++counts[Content::number];
    } else if (const auto number = formats::readNumber(cell.text)) {
      ++counts[Content::number];
      if (!number->unit.empty()) ++units[number->unit];
      survey.numbers.add(*number);
    } else if (const auto date = formats::readDate(cell.text)) {
      ++counts[Content::date];
      survey.dates.add(*date);
    } else if (flagOf(cell.text)) {
      ++counts[Content::flag];
    }
  }
  for (const auto& [content, count] : counts) {
    if (2 * count > filled) survey.content = content;
  }
  const auto commonest =
      std::ranges::max_element(units, {}, [](auto& unit) { return unit.second; });
  // A word beside only some numbers, as in "10 Mio", sets those apart.
  const bool is_of_all =
      commonest != units.end() &&
      (commonest->first.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos ||
       5 * commonest->second >= 4 * counts[Content::number]);
  if (is_of_all) survey.unit = commonest->first;
  return survey;
}

Value numberValue(double number) {
  constexpr double exact_below = 9e15;
  if (number != std::floor(number) || std::abs(number) > exact_below) return number;
  return static_cast<std::int64_t>(number);
}

/// Nothing if it is out of range.
std::optional<Value> numberValue(std::string_view plain) {
  std::int64_t whole = 0;
  if (std::from_chars(plain.begin(), plain.end(), whole).ptr == plain.end()) return whole;
  double real = 0;
  if (std::from_chars(plain.begin(), plain.end(), real).ec != std::errc()) return std::nullopt;
  return numberValue(real);
}

/// From 1954 to 2119, or else no value.
bool isDayCount(const Value& value) {
  return value.index() == 0 || (amountOf(value) > 20'000 && amountOf(value) < 80'000);
}

bool isClock(const Cell& cell) {
  return cell.text.find(':') != std::string::npos &&
         cell.text.find_first_not_of("0123456789:.") == std::string::npos;
}

class ColumnTyper {
 public:
  ColumnTyper(const RawTable& table, std::size_t column, const NumberSpelling& spelling)
      : table_(table), column_(column), spelling_(spelling), survey_(surveyColumn(table, column)) {}

  TypedColumn type() {
    TypedColumn typed{.unit = survey_.content == Content::number ? survey_.unit : ""};
    typed.values.reserve(table_.rows.size());
    for (const formats::Row& row : table_.rows) typed.values.push_back(valueOf(row));
    const auto is_real = [](const Value& value) { return std::holds_alternative<double>(value); };
    const std::map<Content, const char*> types{
        {Content::text, "TEXT"},
        {Content::number, std::ranges::any_of(typed.values, is_real) ? "REAL" : "INTEGER"},
        {Content::date, "DATE"},
        {Content::flag, "BOOLEAN"}};
    typed.type = types.at(survey_.content);
    typed.caveats = caveatsOf(typed.values);
    return typed;
  }

 private:
  std::vector<Caveat> caveatsOf(const std::vector<Value>& values) const {
    const std::vector<std::string> adding{"sum", "total", "avg"};
    const auto any_cell = [&](const auto& test) {
      return std::ranges::any_of(
          table_.rows, [&](const formats::Row& row) { return test(cellOf(row, column_)); });
    };
    std::vector<Caveat> caveats;
    if (misfits_ > 0) {
      caveats.push_back(
          {fmt::format("{} of its cells {} left as text, which sums and comparisons get wrong; {}",
                       misfits_, misfits_ == 1 ? "is" : "are", first_misfit_)});
    }
    if (!guess_.empty()) caveats.push_back({guess_});
    if (survey_.content == Content::text && any_cell(isClock)) {
      caveats.push_back(
          {"it holds times as text, so add up the parts before and after each colon", adding});
    }
    if (survey_.content != Content::number) return caveats;
    if (any_cell(std::mem_fn(&Cell::is_copy))) {
      caveats.push_back(
          {"a merged cell's number stands in each row and column that it covers, so a sum counts "
           "it more than once",
           adding});
    }
    if (std::ranges::all_of(values, isDayCount)) {
      caveats.push_back(
          {"if its numbers are a spreadsheet's dates, use date('1899-12-30', N || ' days')",
           {"date", "datetime", "strftime"}});
    }
    return caveats;
  }

  Value valueOf(const formats::Row& row) {
    const Cell& cell = cellOf(row, column_);
    if (survey_.content == Content::text) return cell.text.empty() ? Value() : cell.text;
    if (!cell.number && formats::isMissingValue(cell.text)) return {};
    std::string_view why;
    if (survey_.content == Content::number) {
      if (auto number = numberIn(cell, row.number)) return std::move(*number);
    } else if (survey_.content == Content::flag) {
      if (const auto flag = flagOf(cell.text)) return std::int64_t{*flag};
    } else if (const auto date = formats::readDate(cell.text)) {
      const auto convention = survey_.dates.convention();
      if (convention || !date->isAmbiguous()) return date->under(convention.value_or(Convention()));
      why = ", and no date shows whether the day or the month comes first";
    }
    if (misfits_++ == 0) {
      first_misfit_ =
          fmt::format("row {} has {:?}{}", row.number, shorten(cell.text, max_quoted_bytes), why);
    }
    return cell.text;
  }

  std::optional<Value> numberIn(const Cell& cell, std::size_t row) {
    if (cell.number) return numberValue(*cell.number);
    const auto number = formats::readNumber(cell.text);
    if (!number || (!number->unit.empty() && number->unit != survey_.unit)) return std::nullopt;
    return numberValue(
        number->under(number->isAmbiguous() ? conventionOf(cell, *number, row) : Convention()));
  }

  Convention conventionOf(const Cell& cell, const Readings& number, std::size_t row) {
    auto convention = spelling_.stated;
    if (!convention) convention = survey_.numbers.convention();
    if (!convention)
      convention = spelling_.evidence.conventionFor(cell.text, table_.head.separator);
    const bool is_guess =
        !spelling_.stated && !spelling_.evidence.convention() && table_.head.separator != ",";
    if (convention && is_guess && !survey_.numbers.convention() && guess_.empty()) {
      guess_ = fmt::format("{} is read as {}; if it means {}, set `decimal` to \",\"", cell.text,
                           number.american, number.european);
    }
    if (convention) return *convention;
    throw formats::Unreadable(fmt::format(
        "in row {} of {}, {} may mean {} or {}, and the other numbers do not show which; "
        "set `decimal` to \".\" or \",\"",
        row, table_.name, cell.text, number.american, number.european));
  }

  const RawTable& table_;
  std::size_t column_;
  const NumberSpelling& spelling_;
  Survey survey_;
  std::size_t misfits_ = 0;
  std::string first_misfit_;
  std::string guess_;  // at the first number that nothing but the separator spoke for
};

}  // namespace

void NumberSpelling::learnFrom(const RawTable& table) {
  for (std::size_t column = 0, width = widthOf(table); column < width; ++column) {
    const Survey survey = surveyColumn(table, column);
    if (survey.content == Content::number) evidence.add(survey.numbers);
  }
}

std::size_t widthOf(const RawTable& table) {
  std::size_t width = table.head.columns.size();
  for (const formats::Row& row : table.rows) width = std::max(width, row.cells.size());
  return width;
}

TypedColumn typeColumn(const RawTable& table, std::size_t column, const NumberSpelling& spelling) {
  return ColumnTyper(table, column, spelling).type();
}

double amountOf(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&value);
  return real ? *real : 0;
}

}  // namespace mortise::sql
