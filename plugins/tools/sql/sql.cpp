#include <cmath>
#include <mutex>

#include <fmt/format.h>

#include <mortise/suggest.hpp>

#include "base/concurrency/lru_cache.hpp"
#include "common/reading.hpp"
#include "common/scoped_path.hpp"
#include "common/stamp.hpp"
#include "formats/encoding.hpp"
#include "reader.hpp"
#include "sql.gen.hpp"

namespace mortise::sql {
namespace {

struct Table {
  std::string name;
  std::string definition;
};

std::string_view textOf(sqlite3_stmt* row, int column) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(row, column));
  return {text, static_cast<std::size_t>(sqlite3_column_bytes(row, column))};
}

Json cellOf(sqlite3_stmt* row, int column, std::size_t max_bytes) {
  switch (sqlite3_column_type(row, column)) {
    case SQLITE_NULL:
      return nullptr;
    case SQLITE_INTEGER:
      return sqlite3_column_int64(row, column);
    case SQLITE_BLOB:
      return toJson(fmt::format("[a blob of {} bytes]", sqlite3_column_bytes(row, column)));
    case SQLITE_FLOAT: {
      const double number = sqlite3_column_double(row, column);
      if (std::isfinite(number)) return number;
      break;  // JSON has no infinity, so it goes as text
    }
    default:
      break;
  }
  const std::string_view text = textOf(row, column);
  if (text.size() <= max_bytes) return toJson(text);
  return toJson(fmt::format("{}... [cut from {} bytes]", cutUtf8(text, max_bytes), text.size()));
}

std::vector<Table> tablesOf(Reader& reader) {
  const Reader::Statement rows = reader.prepare(R"(
    SELECT name, sql FROM sqlite_schema
    WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
      AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
    ORDER BY name)");
  std::vector<Table> tables;
  while (reader.next(rows)) {
    tables.push_back({std::string(textOf(rows.get(), 0)), std::string(textOf(rows.get(), 1))});
  }
  return tables;
}

std::string stampOf(const std::filesystem::path& file) {
  struct stat facts{};
  ::stat(file.c_str(), &facts);
  common::awaitNextTick(facts);
  return common::stampOf(facts);
}

class Sql {
 public:
  Sql(Config config, Setup setup) : config_(std::move(config)), setup_(std::move(setup)) {}

  static void check(const Config& config, Check& check) {
    if (config.encoding && !formats::isLegacyCharset(*config.encoding)) {
      check.faults.push_back({std::string(formats::charset_advice), {"encoding"}});
    }
    if (common::holdsScope(config.path)) return;
    const std::filesystem::path file = check.setup.folder / config.path;
    try {
      const Reader reader = Sql(config, check.setup).open(file, check.context);
      if (const std::string caveats = reader.caveats(); !caveats.empty()) {
        check.warnings.push_back({fmt::format("{}: {}", file.string(), caveats), {"path"}});
      }
    } catch (const std::runtime_error& error) {
      check.faults.push_back({fmt::format("{}: {}", file.string(), error.what()), {"path"}});
    }
  }

  std::string describeDatabase(const DescribeDatabase& args, const Context& context) const {
    Reader reader = open(context);
    const std::string wanted = args.table.value_or("");
    std::vector<std::string> names;
    std::vector<std::string> definitions;
    for (const Table& table : tablesOf(reader)) {
      if (equalsIgnoringCase(table.name, wanted)) return table.definition + ";";
      names.push_back(table.name);
      definitions.push_back(table.definition + ";");
    }
    if (names.empty()) return "The database has no tables.";
    if (!wanted.empty()) throw ToolError("there is no table " + wanted + suggestion(wanted, names));

    const auto room = static_cast<std::size_t>(config_.max_result_bytes);
    std::string schema = join(definitions, "\n");
    if (schema.size() <= room) return schema;
    return "The schema is long, so ask for one table at a time: " +
           shorten(join(names, ", "), room);
  }

  QueryDatabaseResult queryDatabase(const QueryDatabase& args, const Context& context) const {
    Reader reader = open(context);
    const Reader::Statement rows = reader.prepare(args.sql);
    QueryDatabaseResult result;
    for (int column = 0; column < sqlite3_column_count(rows.get()); ++column) {
      result.columns.emplace_back(sqlite3_column_name(rows.get(), column));
    }

    std::int64_t bytes = std::ssize(writeJson(toJson(result)));
    while (reader.next(rows)) {
      std::vector<Json> row = cellsOf(rows.get());
      bytes += std::ssize(writeJson(toJson(row))) + 1;
      if (std::ssize(result.rows) == config_.max_rows || bytes > config_.max_result_bytes) {
        result.note = fmt::format(
            "There are more rows than these {}. Aggregate, select less, or page with OFFSET.",
            result.rows.size());
        break;
      }
      result.rows.push_back(std::move(row));
    }
    if (const std::string caveats = reader.caveats(); !caveats.empty()) {
      result.note = result.note ? *result.note + ' ' + caveats : caveats;
    }
    return result;
  }

 private:
  /// The last import of one file.
  struct Kept {
    std::mutex mutex;
    std::string stamp;
    std::shared_ptr<const Imported> imported;
  };

  Reader open(const Context& context) const {
    return open(common::scopedPath(setup_.folder, config_.path, context.scope()), context);
  }

  Reader open(const std::filesystem::path& file, const Context& context) const {
    std::error_code ignored;
    if (!is_regular_file(file, ignored)) throw ToolError("there is no database file.");
    return {{file, config_.encoding.value_or(""),
             isSpreadsheet(file) ? importOf(file, context) : nullptr},
            std::chrono::duration<double>(config_.max_seconds),
            context};
  }

  /// It is made again whenever the file has changed.
  std::shared_ptr<const Imported> importOf(const std::filesystem::path& file,
                                           const Context& context) const {
    const std::shared_ptr<Kept> kept = imports_.get(file);
    const std::scoped_lock lock(kept->mutex);
    const std::string stamp = stampOf(file);
    if (kept->imported && kept->stamp == stamp) return kept->imported;

    ImportSettings settings{.encoding = config_.encoding.value_or("")};
    if (config_.decimal) {
      settings.decimal = toJson(*config_.decimal) == "," ? formats::Convention::european
                                                         : formats::Convention::american;
    }
    formats::Reader reader = common::readerFor(setup_.host_folder, context);
    try {
      kept->imported = std::make_shared<Imported>(importFile(file, settings, reader));
    } catch (const formats::Unreadable& error) {
      throw ToolError(fmt::format("the file cannot be read: {}.", error.what()));
    }
    kept->stamp = stamp;
    return kept->imported;
  }

  std::vector<Json> cellsOf(sqlite3_stmt* row) const {
    std::vector<Json> cells(static_cast<std::size_t>(sqlite3_column_count(row)));
    for (int column = 0; Json & cell : cells) {
      cell = cellOf(row, column++, static_cast<std::size_t>(config_.max_cell_bytes));
    }
    return cells;
  }

  Config config_;
  Setup setup_;
  mutable LruCache<std::filesystem::path, Kept> imports_{8};
};

}  // namespace
}  // namespace mortise::sql

MORTISE_PLUGIN(mortise::sql::Sql)
