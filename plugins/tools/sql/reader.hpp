#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include <mortise/context.hpp>

#include "common/sqlite.hpp"
#include "import.hpp"

namespace mortise::sql {

struct Source {
  std::filesystem::path file;
  std::string encoding;                      ///< of a script, if it is not to be detected
  std::shared_ptr<const Imported> imported;  ///< of a spreadsheet
};

/// A connection that can only read, for the length of one call. Whatever fails throws a ToolError.
class Reader {
 public:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Finalize>;

  /// A file whose name ends in .sql is run, to make a database in memory.
  Reader(Source source, std::chrono::duration<double> time_limit, const Context& context);

  /// Refuses all but one statement that only reads.
  Statement prepare(const std::string& sql);

  /// Moves to the next row, if there is one.
  bool next(const Statement& statement);

  /// What may be wrong with the results so far, for what they read of a spreadsheet. Or else empty.
  std::string caveats() const;

 private:
  void open();
  static int authorize(void* self, int action, const char* first, const char* second,
                       const char* database, const char* trigger);
  void runScript(const std::string& script);
  void check(int code) const;
  static int mustStop(void* self);

  Source source_;
  std::chrono::duration<double> time_limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::int64_t memory_at_start_ = sqlite3_memory_used();
  const Context& context_;
  std::string why_stopped_;
  bool denied_ = false;
  std::set<Subject> read_;
  std::set<std::string> functions_;  // that were called
  std::optional<common::SqliteFile> database_;
};

}  // namespace mortise::sql
