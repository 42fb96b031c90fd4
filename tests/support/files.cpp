#include "support/files.hpp"

#include <fstream>
#include <sstream>

#include "base/random.hpp"

namespace mortise::test {

std::filesystem::path sourceDir() {
  return MORTISE_SOURCE_DIR;
}

std::filesystem::path buildDir() {
  return MORTISE_BUILD_DIR;
}

std::string readFile(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

TempFolder::TempFolder()
    : path_(std::filesystem::temp_directory_path() / ("mortise-test-" + randomId(10))) {
  std::filesystem::create_directory(path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  if (std::filesystem::remove_all(path_, ignored); !ignored) return;
  // A package is unpacked into read-only folders.
  for (std::filesystem::recursive_directory_iterator entry(path_, ignored); entry != end(entry);
       entry.increment(ignored)) {
    if (!is_directory(entry->symlink_status(ignored))) continue;
    permissions(*entry, std::filesystem::perms::owner_all, ignored);
  }
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::write(const std::filesystem::path& name,
                                        std::string_view bytes) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

}  // namespace mortise::test
