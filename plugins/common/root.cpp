#include "common/root.hpp"

#include <algorithm>
#include <cerrno>
#include <optional>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <mortise/result.hpp>
#include <mortise/text.hpp>

#include "common/permissions.hpp"
#include "formats/encoding.hpp"

namespace mortise::common {
namespace {

constexpr std::size_t block_bytes = 65'536;

std::string causeOf(int code) {
  switch (code) {
    case EXDEV:
      return "it leads outside the root folder. Use a relative path that stays inside";
    case ENOENT:
      return "there is no such file or folder. See what there is with listFiles";
    case ENOTDIR:
      return "a file is where a folder should be. Read a file with readFile";
    case EISDIR:
      return "it is a folder. Name a file, or see what it holds with listFiles";
    case ENOSYS:
      return "this system lacks openat2, which came with Linux 5.6";
    default:
      return std::generic_category().message(code);
  }
}

[[noreturn]] void failOn(std::string_view path, int code = errno) {
  throw ToolError(fmt::format("{}: {}.", path, causeOf(code)));
}

Entry::Kind kindOf(const struct stat& status) {
  if (S_ISREG(status.st_mode)) return Entry::Kind::file;
  if (S_ISDIR(status.st_mode)) return Entry::Kind::folder;
  return S_ISLNK(status.st_mode) ? Entry::Kind::link : Entry::Kind::special;
}

void requireRegular(const struct stat& status, const std::string& path) {
  const Entry::Kind kind = kindOf(status);
  if (kind == Entry::Kind::file) return;
  if (kind == Entry::Kind::folder) failOn(path, EISDIR);
  throw ToolError(fmt::format("{} is {}. Name a regular file.", path,
                              kind == Entry::Kind::link ? "a link" : "a pipe, socket or device"));
}

[[noreturn]] void failTooLarge(const std::string& path) {
  throw ToolError(
      fmt::format("{} is over the limit of {} MiB for a file.", path, Root::max_file_bytes >> 20U));
}

/// A page or a table is given as it is written, so that it can be edited.
formats::Kind kindToRead(std::string_view path) {
  const formats::Kind kind = formats::kindOfName(path);
  return isPacked(kind) ? kind : formats::Kind::text;
}

/// Whether there is a file that a write would replace. Throws if it may not be replaced.
bool willReplace(int folder, const std::string& name, const std::string& path) {
  struct stat status{};
  if (::fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == ENOENT) return false;
    failOn(path);
  }
  requireRegular(status, path);
  // A rename asks only the folder's permission.
  const bool is_locked = (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0;
  if (is_locked || ::faccessat(folder, name.c_str(), W_OK, AT_EACCESS) != 0) {
    throw ToolError(fmt::format("{} is read-only. Write to another file.", path));
  }
  return true;
}

bool writeToDisk(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
         ::fsync(::fileno(file)) == 0;
}

}  // namespace

std::string tidyPath(std::string_view path) {
  if (path.find('\0') != std::string_view::npos) throw ToolError("a path cannot hold a NUL.");
  if (path.empty() || path == "/") return ".";
  std::string tidy = std::filesystem::path(path).lexically_normal();
  if (tidy.starts_with('/') || tidy == ".." || tidy.starts_with("../")) failOn(path, EXDEV);
  return tidy;
}

Root::Root(const std::filesystem::path& folder) : folder_(::opendir(folder.c_str())) {
  if (folder_) return;
  throw ToolError("the root folder cannot be opened: " + std::generic_category().message(errno));
}

int Root::openBeneath(const std::string& path, int flags) const {
  open_how how{.flags = static_cast<unsigned>(flags | O_CLOEXEC),
               .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
  constexpr int most_tries = 20;  // the kernel asks for another if a rename raced with it
  for (int tries = 1;; ++tries) {
    const long opened =
        ::syscall(SYS_openat2, ::dirfd(folder_.get()), path.c_str(), &how, sizeof how);
    if (opened >= 0) return static_cast<int>(opened);
    if (errno != EAGAIN || tries == most_tries) failOn(path);
  }
}

struct stat Root::statusOf(const std::string& path) const {
  const int place = openBeneath(path, O_PATH);  // which wakes no device and no pipe's writer
  struct stat status{};
  const int failure = ::fstat(place, &status) == 0 ? 0 : errno;
  ::close(place);
  if (failure != 0) failOn(path, failure);
  return status;
}

Root::Folder Root::openFolder(const std::string& path) const {
  const int descriptor = openBeneath(path, O_RDONLY | O_DIRECTORY);
  if (Folder folder{::fdopendir(descriptor)}) return folder;
  ::close(descriptor);
  failOn(path, ENOMEM);
}

Root::File Root::streamOf(int descriptor, const char* mode, const std::string& path) {
  if (descriptor < 0) failOn(path);
  if (File file{::fdopen(descriptor, mode)}) return file;
  ::close(descriptor);
  failOn(path, ENOMEM);
}

bool Root::isFolder(const std::string& path) const {
  return kindOf(statusOf(path)) == Entry::Kind::folder;
}

std::vector<Entry> Root::list(const std::string& path) const {
  const Folder folder = openFolder(path);
  std::vector<Entry> entries;
  while (const dirent* found = ::readdir(folder.get())) {
    const std::string name = found->d_name;
    struct stat status{};
    if (name == "." || name == ".." ||
        ::fstatat(::dirfd(folder.get()), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
      continue;
    }
    if (entries.size() == max_entries) {
      throw ToolError(fmt::format("{} has over {} entries, too many to list.", path, max_entries));
    }
    entries.push_back({name, kindOf(status), status.st_size});
  }
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

std::string Root::readBytes(const std::string& path, std::size_t max_bytes) const {
  struct stat status = statusOf(path);
  requireRegular(status, path);

  // It may have been swapped since, so it is opened without waiting and looked at again.
  const File file = streamOf(openBeneath(path, O_RDONLY | O_NONBLOCK | O_NOCTTY), "r", path);
  if (::fstat(::fileno(file.get()), &status) != 0) failOn(path);
  requireRegular(status, path);
  if (std::cmp_greater(status.st_size, max_file_bytes)) failTooLarge(path);

  std::string bytes;
  for (std::string block(block_bytes, '\0');
       std::feof(file.get()) == 0 && bytes.size() < max_bytes;) {
    bytes.append(block, 0, std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) failOn(path);
    if (bytes.size() > max_file_bytes) failTooLarge(path);
  }
  return bytes;
}

formats::Text Root::readText(const std::string& path,
                             const std::function<formats::Text(formats::Input)>& convert) const {
  formats::Input input{kindToRead(path), readBytes(path, block_bytes)};
  // The start of a binary file is enough to have it refused.
  const bool is_readable =
      !formats::isBinary(input.bytes) || formats::needsReader(input.bytes, input.kind);
  if (is_readable && input.bytes.size() == block_bytes) input.bytes = readBytes(path);
  try {
    return convert(std::move(input));
  } catch (const formats::Unreadable& error) {
    throw ToolError(fmt::format("Cannot read {}: {}.", path, error.what()));
  }
}

Root::Folder Root::makeFolders(const std::filesystem::path& path) const {
  Folder folder = openFolder(".");
  std::filesystem::path reached;
  for (const std::filesystem::path& name : path) {
    reached /= name;
    if (::mkdirat(::dirfd(folder.get()), name.c_str(), ACCESSPERMS) != 0 && errno != EEXIST) {
      failOn(reached.string());
    }
    folder = openFolder(reached);
  }
  return folder;
}

bool Root::write(const std::string& path, std::string_view text) const {
  if (text.size() > max_file_bytes) failTooLarge(path);
  const std::string name = std::filesystem::path(path).filename();
  if (name.empty()) failOn(path, EISDIR);
  const Folder folder = makeFolders(std::filesystem::path(path).parent_path());
  const int in = ::dirfd(folder.get());
  const int to_read = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
  const File old =
      willReplace(in, name, path) ? streamOf(openBeneath(path, to_read), "r", path) : nullptr;
  if (old && formats::needsReader(readBytes(path, block_bytes), kindToRead(path))) {
    throw ToolError(fmt::format(
        "{} is more than its text, and the rest would be lost. Write to another file.", path));
  }

  const std::string draft = fmt::format(".mortise-{:08x}.tmp", std::random_device()());
  const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
  const File file = streamOf(
      ::openat(in, draft.c_str(), flags, old ? S_IRUSR | S_IWUSR : DEFFILEMODE), "w", path);
  if (!writeToDisk(file.get(), text) ||
      (old && !copyPermissions(::fileno(old.get()), ::fileno(file.get()))) ||
      ::renameat(in, draft.c_str(), in, name.c_str()) != 0) {
    const int failure = errno;
    ::unlinkat(in, draft.c_str(), 0);
    failOn(path, failure);
  }
  ::fsync(in);
  return !old;
}

}  // namespace mortise::common
