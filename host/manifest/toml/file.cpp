#include "manifest/toml/file.hpp"

namespace mortise::manifest {

std::filesystem::path folderOf(const std::filesystem::path& file) {
  const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
  std::error_code error;
  const std::filesystem::path plain = std::filesystem::canonical(folder, error);
  return error ? folder : plain;
}

}  // namespace mortise::manifest
