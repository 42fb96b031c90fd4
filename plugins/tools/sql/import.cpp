#include "import.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <sqlite3.h>

#include <mortise/text.hpp>

#include "base/overloaded.hpp"
#include "columns.hpp"
#include "common/root.hpp"
#include "common/sqlite.hpp"
#include "formats/tables/table_finder.hpp"
#include "totals.hpp"

namespace mortise::sql {
namespace {

constexpr std::size_t max_cells = 5'000'000;
constexpr std::size_t max_table_columns = 2000;  // SQLite's own limit
constexpr std::size_t max_tables = 1000;
constexpr std::size_t max_name_bytes = 200;
constexpr std::size_t max_notes_bytes = 1000;

/// Names that differ only in letter case are one to SQLite.
class UniqueNames {
 public:
  std::string add(std::string_view wanted) {
    std::string stem = replaceAll(cutUtf8(wanted, max_name_bytes), "\n", " ");
    if (toLower(stem).starts_with("sqlite_")) stem.insert(0, "_");
    std::string name = stem;
    for (int& count = counts_[toLower(stem)]; !taken_.insert(toLower(name)).second;) {
      name = fmt::format("{}_{}", stem, ++count + 1);
    }
    return name;
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> counts_;
};

std::string quotedName(std::string_view name) {
  return fmt::format("\"{}\"", replaceAll(name, "\"", "\"\""));
}

/// SQLite keeps a table's comments, so describeDatabase shows them.
std::string asComment(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\0'; }, ' ');
  return text.empty() ? text : " -- " + text;
}

/// Gathers the tables of a file, with the text that stands around them.
class Gatherer {
 public:
  explicit Gatherer(std::string name) : sheet_(std::move(name)) {}

  void add(formats::Block block) {
    using namespace formats;
    std::visit(Overloaded{[&](Heading& heading) { sheet_ = std::move(heading.text); },
                          [&](Table& table) { addTable(std::move(table)); },
                          [&](Row& row) { addRow(std::move(row)); },
                          [&](const Prose& prose) { addNote(prose.text); },
                          [&](const Warning& warning) { warnings.add(warning); },
                          [](const Document& /*document*/) {}},
               block);
  }

  std::vector<RawTable> tables;
  std::map<std::string, std::string> notes_by_sheet;
  formats::Warnings warnings;

 private:
  void addTable(formats::Table head) {
    if (tables.size() == max_tables) {
      throw formats::Unreadable(fmt::format("it has over {} tables; split it", max_tables));
    }
    width_ = head.columns.size();
    tables.push_back({sheet_, std::move(head)});
    earlier_cells_ = cells_;
  }

  /// Every row is stored as wide as the widest.
  void addRow(formats::Row row) {
    if (tables.empty()) return;
    width_ = std::max(width_, row.cells.size());
    tables.back().rows.push_back(std::move(row));
    cells_ = earlier_cells_ + width_ * tables.back().rows.size();
    if (cells_ > max_cells || width_ > max_table_columns) {
      throw formats::Unreadable(
          fmt::format("it has over {} cells or {} columns; make a database of it", max_cells,
                      max_table_columns));
    }
  }

  void addNote(std::string_view text) {
    std::string& notes = notes_by_sheet[sheet_];
    if (notes.size() < max_notes_bytes && !text.empty()) {
      notes.append(notes.empty() ? "" : "; ").append(shorten(text, max_notes_bytes));
    }
  }

  std::string sheet_;
  std::size_t width_ = 0;
  std::size_t cells_ = 0;
  std::size_t earlier_cells_ = 0;  // in the tables before the last
};

/// A column's own name if no other has it, and otherwise with its group.
std::string wantedName(const std::vector<formats::Column>& columns, std::size_t index) {
  if (index >= columns.size() || columns[index].name.empty())
    return fmt::format("column_{}", index + 1);
  const formats::Column& column = columns[index];
  return std::ranges::count(columns, column.name, &formats::Column::name) > 1 ? labelOf(column)
                                                                              : column.name;
}

class TableWriter {
 public:
  TableWriter(const RawTable& raw, std::string name, const NumberSpelling& spelling,
              Imported& imported)
      : raw_(raw), name_(std::move(name)), imported_(imported) {
    for (std::size_t index = 0, width = widthOf(raw); index < width; ++index) {
      addColumn(index, typeColumn(raw, index, spelling));
    }
    totals_ = findTotals(columns_, raw.rows.size());
  }

  /// Totals go to a table of their own, which takes its name from `names`.
  void write(sqlite::Database& database, UniqueNames& names, const std::string& notes) {
    if (columns_.empty()) return;
    std::string remarks = asComment(notes);
    const auto add_caveat = [&](const std::vector<std::size_t>& rows, const std::string& what) {
      const std::string more =
          rows.size() > 1 ? fmt::format(", like {} more,", rows.size() - 1) : "";
      const std::string text =
          fmt::format("row {}{} {}", raw_.rows[rows.front()].number, more, what);
      imported_.caveats.insert({{name_, ""}, {text}});
      remarks += asComment(text);
    };
    if (!totals_.doubtful.empty())
      add_caveat(totals_.doubtful, "calls itself a total, but does not add up, and is kept");
    if (!totals_.sure.empty()) {
      const std::string apart = names.add(name_ + "_totals");
      add_caveat(totals_.sure, "only adds up others, so it is in the table " + apart);
      writeTable(database, apart, "", true);
    }
    writeTable(database, name_, remarks, false);
  }

 private:
  void addColumn(std::size_t index, TypedColumn typed) {
    const std::vector<formats::Column>& header = raw_.head.columns;
    const bool is_named = index < header.size() && !header[index].name.empty();
    const auto is_null = [](const Value& value) { return value.index() == 0; };
    if (!is_named && std::ranges::all_of(typed.values, is_null)) return;
    const std::string name = names_.add(wantedName(header, index));
    if (index >= header.size() && !header.empty()) {
      typed.caveats.push_back(
          {"it has no header, so perhaps a value holds the separator and has no quotes"});
    }
    std::vector<std::string> remarks;
    if (is_named && labelOf(header[index]) != name) remarks.push_back(labelOf(header[index]));
    if (!typed.unit.empty()) remarks.push_back("in " + typed.unit);
    for (const Caveat& caveat : typed.caveats) {
      imported_.caveats.insert({{name_, name}, caveat});
      if (caveat.functions.empty()) remarks.push_back(caveat.text);
    }
    definitions_.emplace_back(fmt::format("{} {}", quotedName(name), typed.type),
                              join(remarks, "; "));
    columns_.push_back(std::move(typed));
  }

  void writeTable(sqlite::Database& database, const std::string& name, const std::string& remarks,
                  bool of_totals) const {
    std::string creation = fmt::format("CREATE TABLE {} ({}", quotedName(name), remarks);
    for (const auto& [definition, remark] : definitions_) {
      const bool is_last = &definition == &definitions_.back().first;
      creation += fmt::format("\n  {}{}{}", definition, is_last ? "" : ",", asComment(remark));
    }
    database.runScript(creation + "\n)");

    const std::string sql = fmt::format("INSERT INTO {} VALUES ({})", quotedName(name),
                                        join(std::vector<std::string>(columns_.size(), "?"), ","));
    for (std::size_t row = 0; row < raw_.rows.size(); ++row) {
      if (std::ranges::binary_search(totals_.sure, row) != of_totals) continue;
      sqlite::Query insert = database.query(sql);
      sqlite3_stmt* statement = insert.handle();
      for (int at = 0; const TypedColumn& column : columns_) {
        ++at;
        database.check(std::visit(
            Overloaded{[&](std::monostate /*null*/) { return sqlite3_bind_null(statement, at); },
                       [&](std::int64_t whole) { return sqlite3_bind_int64(statement, at, whole); },
                       [&](double real) { return sqlite3_bind_double(statement, at, real); },
                       [&](const std::string& text) {
                         return sqlite3_bind_text64(statement, at, text.data(), text.size(),
                                                    nullptr, SQLITE_UTF8);
                       }},
            column.values[row]));
      }
      insert.next();
    }
  }

  const RawTable& raw_;
  std::string name_;
  Imported& imported_;
  UniqueNames names_;
  std::vector<TypedColumn> columns_;
  std::vector<std::pair<std::string, std::string>> definitions_;  // each with its remark
  Totals totals_;
};

std::string imageOf(const sqlite::Database& database) {
  sqlite3_int64 size = 0;
  const std::unique_ptr<unsigned char, decltype(&sqlite3_free)> bytes(
      sqlite3_serialize(database.handle(), "main", &size, 0), sqlite3_free);
  if (!bytes) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(bytes.get()), static_cast<std::size_t>(size)};
}

}  // namespace

bool isSpreadsheet(const std::filesystem::path& file) {
  const formats::Kind kind = formats::kindOfName(file.filename().native());
  return kind == formats::Kind::csv || kind == formats::Kind::office;
}

Imported importFile(const std::filesystem::path& file, const ImportSettings& settings,
                    formats::Reader& reader) {
  const std::filesystem::path real = canonical(file);
  Gatherer gathered(mendUtf8(file.stem().native()));
  reader.read({.kind = formats::kindOfName(file.filename().native()),
               .bytes = common::Root(real.parent_path()).readBytes(real.filename()),
               .encoding = settings.encoding},
              [&](formats::Block block) { gathered.add(std::move(block)); });
  if (gathered.tables.empty()) throw formats::Unreadable("it holds no table");

  NumberSpelling spelling{settings.decimal};
  for (const RawTable& table : gathered.tables) spelling.learnFrom(table);
  // Of the tables on one sheet, the longest takes the sheet's name.
  std::ranges::stable_sort(gathered.tables, std::greater(),
                           [](const RawTable& table) { return table.rows.size(); });

  Imported imported{.warnings = gathered.warnings.text()};
  common::SqliteFile database(":memory:", SQLITE_OPEN_READWRITE);
  sqlite::Transaction transaction(database);
  UniqueNames names;
  std::vector<std::string> given;  // first, so that no table of totals takes a sheet's name
  given.reserve(gathered.tables.size());
  for (const RawTable& table : gathered.tables) given.push_back(names.add(table.name));
  for (std::size_t at = 0; RawTable & table : gathered.tables) {
    const std::string& name = given[at++];
    TableWriter(table, name, spelling, imported)
        .write(database, names, gathered.notes_by_sheet[table.name]);
    table.rows = {};
    if (equalsIgnoringCase(name, table.name)) continue;
    imported.caveats.insert({{table.name, ""}, {"more rows are in the table " + name}});
  }
  transaction.commit();
  imported.image = imageOf(database);
  return imported;
}

}  // namespace mortise::sql
