#pragma once

#include <optional>
#include <string>

#include "support/files.hpp"
#include "support/program.hpp"

namespace mortise::test {

/// A real PostgreSQL server of the test's own, which listens only on a socket in its folder.
class Database {
 public:
  Database();
  ~Database() { crash(); }
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  /// It ends in a query, so more options can follow an "&".
  std::string url() const;

  /// Starts PgBouncer in front of it, in transaction mode, and gives the URL of that.
  std::string startPooler();

  /// Stops it at once, with no checkpoint.
  void crash();

  /// Returns when it takes connections.
  void start();

  /// What psql prints for `sql`.
  std::string ask(const std::string& sql) const;

 private:
  TempFolder folder_;
  std::optional<Program> server_;
  std::optional<Program> pooler_;
};

}  // namespace mortise::test
