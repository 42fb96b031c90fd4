// From a CSV file or a workbook to a database in memory. The file itself is only read.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "columns.hpp"
#include "formats/reader.hpp"
#include "formats/tables/values.hpp"

namespace mortise::sql {

/// A table's name, and a column's or else nothing.
using Subject = std::pair<std::string, std::string>;

struct Imported {
  std::string image;                       ///< as sqlite3_serialize gives it
  std::multimap<Subject, Caveat> caveats;  ///< for whoever reads that table or column
  std::string warnings;                    ///< about the whole file
};

struct ImportSettings {
  std::optional<formats::Convention> decimal;
  std::string encoding;
};

/// By the ending of its name.
bool isSpreadsheet(const std::filesystem::path& file);

/// Throws Unreadable.
Imported importFile(const std::filesystem::path& file, const ImportSettings& settings,
                    formats::Reader& reader);

}  // namespace mortise::sql
