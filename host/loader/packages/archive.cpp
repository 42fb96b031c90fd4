#include "loader/packages/archive.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/random.hpp"
#include "base/system/descriptor.hpp"
#include "base/system/file.hpp"
#include "base/system/user_folders.hpp"
#include "loader/packages/digest.hpp"
#include "loader/packages/helper.hpp"

namespace mortise::loader {
namespace {

// An archive's files are in packages/HASH-OF-ARCHIVE/HASH-OF-FILES. The second name lets a load see
// that they have been changed or partly removed since. The archive is kept beside the first, so
// that they can then be had again.
std::filesystem::path packageCache() {
  if (const auto cache = cacheFolder()) return *cache / "packages";
  throw Error(ErrorKind::usage, "there is no place to unpack it; set XDG_CACHE_HOME or HOME");
}

std::filesystem::path keptArchive(const std::string& hash) {
  return packageCache() / (hash + ".tar.gz");
}

/// Keeps one process from replacing a damaged folder while another reads it. `how` is as for flock.
Descriptor lockCache(int how) {
  Descriptor cache(::open(packageCache().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (cache && ::flock(cache.get(), how) != 0 && errno == EINTR) continue;
  return cache;
}

/// The caller holds the cache's lock.
std::optional<std::filesystem::path> findSound(const std::string& hash) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(packageCache() / hash, ignored)) {
    if (entry.path().filename() == hashOfPlugin(entry)) return entry;
  }
  return std::nullopt;
}

std::optional<std::filesystem::path> findUnpacked(const std::string& hash) {
  const Descriptor lock = lockCache(LOCK_SH);
  return findSound(hash);
}

/// `tar czf` of a folder puts the files one level down.
std::filesystem::path pluginWithin(const std::filesystem::path& unpacked) {
  if (exists(unpacked / "plugin.toml")) return unpacked;
  const std::vector<std::filesystem::path> entries(std::filesystem::directory_iterator(unpacked),
                                                   {});
  if (entries.size() == 1 && exists(entries.front() / "plugin.toml")) return entries.front();
  throw Error(ErrorKind::usage, "it holds no plugin.toml");
}

/// A package's folders are read-only, so that a plugin which would keep data there fails at its
/// first write and not at the next load.
void setWritable(const std::filesystem::path& folder, bool writable) {
  namespace fs = std::filesystem;
  const auto how = writable ? fs::perm_options::add : fs::perm_options::remove;
  const fs::perms others =
      writable ? fs::perms::none : fs::perms::group_write | fs::perms::others_write;
  permissions(folder, fs::perms::owner_write | others, how);
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (is_directory(entry.symlink_status())) setWritable(entry, writable);
  }
}

/// Root can write there all the same. What it wrote must not be run, and must not be lost.
void rescueChanges(const std::filesystem::path& changed, const std::filesystem::path& fresh) {
  const std::filesystem::path kept = packageCache() / "written" / randomId(8);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(changed)) {
    if (!is_regular_file(entry.symlink_status())) continue;
    const std::filesystem::path name = entry.path().lexically_relative(changed);
    if (is_regular_file(fresh / name) && file_size(fresh / name) == entry.file_size() &&
        readFile(fresh / name, max_package_bytes) == readFile(entry, max_package_bytes)) {
      continue;
    }
    create_directories((kept / name).parent_path());
    copy_file(entry, kept / name);
  }
  if (!exists(kept)) return;
  logAt(LogLevel::warning,
        "files that were written in the package {} are now in {}; have the plugin keep its data "
        "outside its own folder",
        changed.string(), kept.string());
}

/// A folder that goes, with all that is left in it, when this does.
class ScratchFolder {
 public:
  explicit ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {
    create_directories(path_);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace

bool isArchive(const std::filesystem::path& path) {
  if (std::error_code ignored; !is_regular_file(path, ignored)) return false;
  constexpr std::size_t tar_mark_at = 257;
  std::string head(tar_mark_at + 6, '\n');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  // A download that went wrong has only its name to show what it was meant to be.
  return path.extension() == ".gz" || head.starts_with("\x1F\x8B") ||
         (head[tar_mark_at - 1] == '\0' && head.substr(tar_mark_at).starts_with("ustar"));
}

void writeArchive(const std::filesystem::path& folder, std::vector<std::string> files,
                  const std::filesystem::path& out) {
  std::erase_if(files, [&](const std::string& name) {
    std::error_code ignored;
    return equivalent(folder / name, out, ignored);
  });
  replaceFile(out, runHelper({"archive", "pack"}, writeJson(toJsonArray(files)), folder));
}

std::optional<std::filesystem::path> findCachedPackage(const std::string& hash) {
  if (auto folder = findUnpacked(hash)) return folder;
  if (!isArchive(keptArchive(hash))) return std::nullopt;
  const std::string archive = readFile(keptArchive(hash), max_package_bytes);
  if (hexSha256(archive) != hash) return std::nullopt;
  return unpackArchive(archive, hash);
}

std::filesystem::path unpackArchive(std::string_view archive, const std::string& hash) try {
  if (auto folder = findUnpacked(hash)) return *std::move(folder);
  const ScratchFolder scratch(packageCache() / ('.' + randomId(16)));
  const std::filesystem::path fresh = scratch.path() / "fresh";
  create_directory(fresh);
  try {
    runHelper({"archive", "unpack"}, archive, fresh);
  } catch (const Error& error) {
    throw Error(ErrorKind::usage, "it is no package that `mortise pack` writes: {}", error.what());
  }

  const std::filesystem::path plugin = pluginWithin(fresh);
  std::filesystem::path folder = packageCache() / hash / hashOfPlugin(plugin);
  create_directories(folder.parent_path());
  replaceFile(keptArchive(hash), archive);
  const Descriptor lock = lockCache(LOCK_EX);
  std::error_code is_taken;
  rename(plugin, folder, is_taken);
  // What is there may be the same files, which another process has just unpacked and is using.
  if (is_taken && !findSound(hash)) {
    rescueChanges(folder, plugin);
    setWritable(folder, true);
    rename(folder, scratch.path() / "damaged");
    rename(plugin, folder);
  }
  setWritable(folder, false);
  return folder;
} catch (const std::filesystem::filesystem_error& error) {
  throw Error(ErrorKind::usage,
              "cannot unpack it into {}: {}; set XDG_CACHE_HOME to a folder that may be written",
              packageCache().string(), error.code().message());
}

std::filesystem::path unpackedIfArchive(const std::filesystem::path& path) try {
  if (!isArchive(path)) return path;
  const std::string archive = readFile(path, max_package_bytes);
  return unpackArchive(archive, hexSha256(archive));
} catch (const Error& error) {
  throw Error(ErrorKind::usage, "{}: {}", path.string(), error.what());
}

}  // namespace mortise::loader
