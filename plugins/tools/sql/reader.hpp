#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <mortise/context.hpp>

#include "common/sqlite.hpp"

namespace mortise::sql {

/// A connection that can only read, for the length of one call. Whatever fails throws a ToolError.
class Reader {
 public:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Finalize>;

  /// A file whose name ends in .sql is run, to make a database in memory.
  Reader(const std::filesystem::path& file, std::chrono::duration<double> time_limit,
         const Context& context);

  /// Refuses all but one statement that only reads.
  Statement prepare(const std::string& sql);

  /// Moves to the next row, if there is one.
  bool next(const Statement& statement);

 private:
  void open(const std::filesystem::path& file);
  void runScript(const std::string& script);
  void check(int code) const;
  static int mustStop(void* self);

  std::chrono::duration<double> time_limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::int64_t memory_at_start_ = sqlite3_memory_used();
  const Context& context_;
  std::string why_stopped_;
  bool denied_ = false;
  std::optional<common::SqliteFile> database_;
};

}  // namespace mortise::sql
