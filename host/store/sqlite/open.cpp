#include "store/sqlite/open.hpp"

#include <cerrno>
#include <fstream>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace mortise::store::sqlite {
namespace {

namespace fs = std::filesystem;

/// An append writes a whole page. This size measured cheaper than both half and twice as much.
constexpr int page_size = 2048;

constexpr std::string_view name_another = "name another file with --store";

/// `location` with every symbolic link followed, even one to a file that is yet to be made, so that
/// hosts which know the store by different names share one lock file.
fs::path realPath(const fs::path& location) {
  constexpr int most_links = 40;
  try {
    fs::path path = fs::absolute(location);
    for (int links = 0; links < most_links && fs::is_symlink(path); ++links) {
      path = path.parent_path() / fs::read_symlink(path);
    }
    return fs::weakly_canonical(path);
  } catch (const fs::filesystem_error& error) {
    throw unusable(location, error.code().value());
  }
}

std::optional<struct stat> statusOf(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

bool hasBytes(const fs::path& path) {
  const auto status = statusOf(path);
  return status && status->st_size > 0;
}

Descriptor openFolder(const fs::path& folder) {
  return Descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

void makeFoldersAbove(const fs::path& file) {
  if (statusOf(file.parent_path())) return;
  fs::path folder;
  for (const fs::path& name : file.parent_path()) {
    folder /= name;
    if (statusOf(folder)) continue;
    if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw unusable(file, errno);
    // Sync the parent, or a loss of power could lose the new folder and the store in it.
    ::fsync(openFolder(folder.parent_path()).get());
  }
}

/// Makes the missing folders, and refuses a path that cannot hold a store before SQLite touches it.
void preparePath(const fs::path& file) {
  const auto status = statusOf(file);
  if (!file.has_filename() || (status && S_ISDIR(status->st_mode))) {
    throw unusable(file, "it is a folder", "name a file in it, such as store.db");
  }
  if (status && !S_ISREG(status->st_mode)) {
    throw unusable(file, "it is not a regular file", "name a file, or \"memory\", with --store");
  }
  makeFoldersAbove(file);
  const fs::path folder = file.parent_path() / ".";
  if (::faccessat(AT_FDCWD, folder.c_str(), W_OK, AT_EACCESS) != 0 ||
      (status && ::faccessat(AT_FDCWD, file.c_str(), R_OK | W_OK, AT_EACCESS) != 0)) {
    throw unusable(file, errno);
  }
}

/// Hosts take turns at making a store. They lock the folder, since a lock file would be left
/// behind if the store were then refused.
Descriptor lockFolderOf(const fs::path& file) {
  Descriptor folder = openFolder(file.parent_path());
  if (!folder) throw unusable(file, errno);
  Backoff backoff;
  while (::flock(folder.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw unusable(file, errno);
    if (!backoff.wait()) {
      throw unusable(file, "another program keeps its folder locked", "close that program");
    }
  }
  return folder;
}

void refuseIfNewer(const fs::path& file, std::int64_t version, Migrations steps) {
  if (version >= 0 && version <= std::ssize(steps)) return;
  throw unusable(
      file,
      fmt::format("it has format {}, and this Mortise knows none after {}", version, steps.size()),
      "upgrade Mortise, or name another file with --store");
}

constexpr std::size_t header_size = 100;
constexpr std::size_t version_at = 60;
constexpr std::size_t application_at = 68;

bool isDatabaseHeader(std::string_view header) {
  return header.size() >= header_size && header.starts_with("SQLite format 3");
}

std::int64_t headerField(std::string_view header, std::size_t at) {
  std::int64_t value = 0;
  for (const char byte : header.substr(at, 4)) value = value * 256 + (byte & 0xFF);
  return value;
}

/// Judges the file by its first bytes, since SQLite may write to a database even to read it.
void checkHeader(Connection& connection, Migrations steps) {
  const std::string header = connection.readHeader(header_size);
  if (!isDatabaseHeader(header)) {
    throw unusable(connection.file(), "it is not a database", name_another);
  }
  if (headerField(header, application_at) != application_id) {
    throw unusable(connection.file(), "it is another program's database", name_another);
  }
  refuseIfNewer(connection.file(), headerField(header, version_at), steps);
}

std::int64_t versionOf(Connection& connection) {
  Query version = connection.query("PRAGMA user_version");
  version.next();
  return version.integer(0);
}

/// Runs the migrations that the file lacks, in one transaction.
void migrate(Connection& connection, Migrations steps) {
  if (versionOf(connection) == std::ssize(steps)) return;
  Transaction transaction(connection);
  const std::int64_t version = versionOf(connection);  // another host may have been first
  // A newer store is about to be refused, and must be left exactly as it is.
  if (version > std::ssize(steps)) connection.skipCheckpointOnClose();
  refuseIfNewer(connection.file(), version, steps);
  for (const std::string_view step : steps.subspan(static_cast<std::size_t>(version))) {
    connection.runScript(std::string(step));
  }
  connection.runScript(fmt::format("PRAGMA user_version = {}", steps.size()));
  transaction.commit();
}

/// Takes `connection` only on success, so that the caller can clean up with it after a failure.
OpenFile bringUpToDate(std::unique_ptr<Connection>& connection, Migrations steps) {
  // With synchronous = NORMAL, a commit does not sync. Committer::sync does that, for the commits
  // that need it.
  connection->runScript(
      "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON;"
      "PRAGMA journal_size_limit = 16777216");
  migrate(*connection, steps);
  connection->startScrubbing();
  OwnerLock lock(connection->file());
  return {std::move(connection), std::move(lock)};
}

void removeSideFiles(const fs::path& file) {
  ::unlink(logOf(file).c_str());
  ::unlink((file.string() + "-shm").c_str());
}

OpenFile openExisting(const fs::path& file, Migrations steps) {
  auto connection = std::make_unique<Connection>(file);
  checkHeader(*connection, steps);
  try {
    return bringUpToDate(connection, steps);
  } catch (const Error&) {
    // On a full disk, SQLite makes the -wal and -shm files and then cannot remove them. That is
    // safe to do here only if nobody else has the store open and the log is empty.
    if (connection->tryLockExclusive() && !hasBytes(logOf(file))) {
      connection->skipCheckpointOnClose();
      removeSideFiles(file);
    }
    throw;
  }
}

/// Makes a store of a file that is missing or empty. The folder must be locked.
OpenFile makeNew(const fs::path& file, Migrations steps) {
  constexpr mode_t owner_only = S_IRUSR | S_IWUSR;
  const bool existed = statusOf(file).has_value();
  ::unlink(OwnerLock::fileFor(file).c_str());  // left by a store that was deleted
  removeSideFiles(file);
  if (!Descriptor(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, owner_only))) {
    throw unusable(file, errno);
  }
  ::chmod(file.c_str(), owner_only);
  try {
    // The first write is one page that marks the file as ours. Whenever this process may die, it
    // leaves an empty file or a store of format 0, and the next host goes on from either.
    auto connection = std::make_unique<Connection>(file);
    connection->runScript(fmt::format(
        "PRAGMA page_size = {}; PRAGMA journal_mode = MEMORY; PRAGMA application_id = {}",
        page_size, application_id));
    return bringUpToDate(connection, steps);
  } catch (const Error&) {
    removeSideFiles(file);
    std::ignore = existed ? ::truncate(file.c_str(), 0) : ::unlink(file.c_str());
    throw;
  }
}

}  // namespace

OpenFile openFile(const fs::path& location, Migrations steps) {
  const fs::path file = realPath(location);
  preparePath(file);
  // The lock file is made last, so it tells a finished store from one in the making.
  if (hasBytes(file) && statusOf(OwnerLock::fileFor(file))) return openExisting(file, steps);

  const Descriptor folder_lock = lockFolderOf(file);
  return hasBytes(file) ? openExisting(file, steps) : makeNew(file, steps);
}

fs::path logOf(const fs::path& file) {
  return file.string() + "-wal";
}

bool isStoreFile(const std::filesystem::path& file) {
  std::string header(header_size, '\0');
  return std::ifstream(file, std::ios::binary).read(header.data(), std::ssize(header)) &&
         isDatabaseHeader(header) && headerField(header, application_at) == application_id;
}

}  // namespace mortise::store::sqlite
