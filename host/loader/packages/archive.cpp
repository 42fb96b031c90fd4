#include "loader/packages/archive.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/random.hpp"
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

std::optional<std::filesystem::path> findUnpacked(const std::string& hash) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(packageCache() / hash, ignored)) {
    if (entry.path().filename() == hashOfPlugin(entry)) return entry;
  }
  return std::nullopt;
}

/// `tar czf` of a folder puts the files one level down.
std::filesystem::path pluginWithin(const std::filesystem::path& unpacked) {
  if (exists(unpacked / "plugin.toml")) return unpacked;
  const std::vector<std::filesystem::path> entries(std::filesystem::directory_iterator(unpacked),
                                                   {});
  if (entries.size() == 1 && exists(entries.front() / "plugin.toml")) return entries.front();
  throw Error(ErrorKind::usage, "it holds no plugin.toml");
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
  std::error_code ignored;
  return path.extension() != ".toml" && is_regular_file(path, ignored);
}

void writeArchive(const std::filesystem::path& folder, const std::filesystem::path& out) {
  std::vector<std::string> files = filesOfPlugin(folder);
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
  std::error_code is_taken;
  rename(plugin, folder, is_taken);
  // What is there may be the same files, which another process has just unpacked and is using.
  if (is_taken && !findUnpacked(hash)) {
    rename(folder, scratch.path() / "damaged");
    rename(plugin, folder);
  }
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
