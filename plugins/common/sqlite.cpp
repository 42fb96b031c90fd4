#include "common/sqlite.hpp"

#include <system_error>

namespace mortise::common {

SqliteFile::SqliteFile(std::filesystem::path file, int flags) : Database(std::move(file)) {
  constexpr int longest_wait_ms = 5000;
  open(flags);
  sqlite3_busy_timeout(handle(), longest_wait_ms);
}

void SqliteFile::fail(int code) const {
  std::string message = sqlite3_errmsg(handle());
  const int cause = sqlite3_system_errno(handle());
  if (code == SQLITE_CANTOPEN && cause != 0) {
    message += ": " + std::generic_category().message(cause);
  }
  throw SqliteError(code, message);
}

}  // namespace mortise::common
