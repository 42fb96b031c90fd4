#include "store/store.hpp"

#include <filesystem>

#include "base/error.hpp"
#include "base/system/file.hpp"
#include "base/system/user_folders.hpp"
#include "store/memory_store.hpp"
#include "store/postgres/postgres_store.hpp"
#include "store/rules.hpp"
#include "store/sqlite/sqlite_store.hpp"

namespace mortise::store {
namespace {

std::filesystem::path folderOfStore() {
  if (const auto state = stateFolder()) return *state;
  throw Error(ErrorKind::store,
              "there is no place for the store, since neither XDG_STATE_HOME nor HOME is set; "
              "name a file, or \"memory\", with --store or MORTISE_STORE");
}

/// The word before "://", if `location` is a URL.
std::optional<std::string_view> schemeOf(std::string_view location) {
  const std::size_t end = location.find("://");
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view before = location.substr(0, end);
  return before.substr(before.find_last_of(":/@= ") + 1);
}

}  // namespace

Time now() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

std::string ofUser(std::string name, std::string_view user) {
  return user.empty() ? name : name.append(1, user_separator).append(user);
}

void forEachRun(Store& store, RunFilter filter, Detail detail,
                const std::function<void(RunRecord&)>& visit) {
  constexpr std::size_t page_size = 500;
  for (bool more = true; more;) {
    std::vector<RunRecord> page = store.list(filter, page_size, detail);
    more = page.size() == page_size;
    if (more) filter.number_below = page.back().number;
    std::ranges::for_each(page, visit);
  }
}

std::unique_ptr<Store> openStore(const std::string& location) {
  if (location == "memory") return openMemoryStore();
  if (location.starts_with("postgresql://") || location.starts_with("postgres://")) {
    return postgres::openPostgresStore(location);
  }
  constexpr std::string_view choices = "name a SQLite file, a postgresql:// URL, or \"memory\"";
  if (location.empty()) throw Error(ErrorKind::store, "the store's name is empty; {}", choices);
  if (const auto scheme = schemeOf(location)) {
    // The rest of a URL may hold a password.
    throw Error(ErrorKind::store, "a {}:// store is not supported; {}", *scheme, choices);
  }
  // libpq's other form, "host=db password=...", would become the name of a file.
  if (location.find("password=") != std::string::npos) {
    throw Error(ErrorKind::store, "a store cannot be named by key=value settings; {}", choices);
  }
  return sqlite::openSqliteStore(location);
}

bool isUrl(std::string_view location) {
  return schemeOf(location).has_value();
}

std::string defaultLocation() {
  std::string named = environmentVariable("MORTISE_STORE").value_or("");
  if (!named.empty()) return named;
  return folderOfStore() / "store.db";
}

}  // namespace mortise::store
