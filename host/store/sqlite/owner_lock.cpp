#include "store/sqlite/owner_lock.hpp"

#include <cerrno>
#include <functional>

#include <fcntl.h>
#include <sys/stat.h>

#include "base/random.hpp"
#include "store/sqlite/connection.hpp"

namespace mortise::store::sqlite {
namespace {

struct flock byteOf(std::int64_t owner) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = owner, .l_len = 1};
}

/// A random number from 1 to 2^62. Collisions are so unlikely that hosts need not coordinate.
std::int64_t drawOwnerNumber() {
  return static_cast<std::int64_t>(std::hash<std::string>()(randomId(16)) >> 2U) + 1;
}

/// Opens the lock file, and makes it if need be with the database's mode and owner. So whoever may
/// use the database may use it, even if root made it. SQLite does the same for its own side files.
Descriptor openLockFile(const std::filesystem::path& database, const std::filesystem::path& path) {
  constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
  if (Descriptor file(::open(path.c_str(), flags)); file) return file;

  struct stat status{};
  if (::stat(database.c_str(), &status) != 0) throw unusable(database, errno);
  Descriptor file(::open(path.c_str(), flags | O_CREAT, S_IRUSR | S_IWUSR));
  if (!file) throw unusable(path, errno);
  // Some file systems know neither modes nor owners, and the lock works there all the same.
  std::ignore = ::fchmod(file.get(), status.st_mode & DEFFILEMODE);
  if (::geteuid() == 0) std::ignore = ::fchown(file.get(), status.st_uid, status.st_gid);
  return file;
}

}  // namespace

std::filesystem::path OwnerLock::fileFor(const std::filesystem::path& database) {
  return database.string() + "-lock";
}

OwnerLock::OwnerLock(const std::filesystem::path& database)
    : path_(fileFor(database)), file_(openLockFile(database, path_)), number_(drawOwnerNumber()) {
  struct flock lock = byteOf(number_);
  if (::fcntl(file_.get(), F_OFD_SETLK, &lock) != 0) {
    throw unusable(database, "it cannot be locked: " + describeErrno(errno),
                   "keep it on a local file system");
  }
}

bool OwnerLock::isAlive(std::int64_t owner) const {
  if (owner == number_) return true;  // the kernel reports only the locks of others
  struct flock lock = byteOf(owner);
  if (::fcntl(file_.get(), F_OFD_GETLK, &lock) != 0) throw unusable(path_, errno);
  return lock.l_type != F_UNLCK;
}

}  // namespace mortise::store::sqlite
