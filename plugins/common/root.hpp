// A folder that no path can leave.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <dirent.h>
#include <sys/stat.h>

#include "formats/reader.hpp"

namespace mortise::common {

struct Entry {
  enum class Kind { file, folder, link, special };

  std::string name;
  Kind kind = Kind::file;
  std::int64_t bytes = 0;
};

/// The kernel resolves every path from the folder's descriptor, and refuses one that leaves it. So
/// there is no moment between a check and a use in which a link could be swapped in. Whatever fails
/// throws a ToolError, which never shows where the folder is.
class Root {
 public:
  static constexpr std::size_t max_file_bytes = std::size_t{64} << 20U;
  static constexpr std::size_t max_entries = 100'000;

  explicit Root(const std::filesystem::path& folder);

  bool isFolder(const std::string& path) const;

  /// Sorted by name.
  std::vector<Entry> list(const std::string& path) const;

  /// Of a regular file. It stops once it has `max_bytes`, or a little more.
  std::string readBytes(const std::string& path, std::size_t max_bytes = SIZE_MAX) const;

  /// The same, for a file of any kind that `convert` can read.
  formats::Text readText(const std::string& path,
                         const std::function<formats::Text(formats::Input)>& convert) const;

  /// Readers see the old file or the new one, even after a crash. Returns whether it is new.
  /// A PDF, an office file or a mail is not replaced.
  bool write(const std::string& path, std::string_view text) const;

 private:
  struct Close {
    void operator()(DIR* folder) const { ::closedir(folder); }
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  using Folder = std::unique_ptr<DIR, Close>;
  using File = std::unique_ptr<std::FILE, Close>;

  /// A descriptor, which the caller owns.
  int openBeneath(const std::string& path, int flags) const;

  struct stat statusOf(const std::string& path) const;
  Folder openFolder(const std::string& path) const;
  Folder makeFolders(const std::filesystem::path& path) const;
  static File streamOf(int descriptor, const char* mode, const std::string& path);

  Folder folder_;
};

/// A path as a model wrote it, without `.` and `..`; the root itself is ".". It throws a ToolError
/// for one that plainly leaves the root.
std::string tidyPath(std::string_view path);

}  // namespace mortise::common
