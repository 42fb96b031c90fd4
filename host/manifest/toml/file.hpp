// What holds for the file of any manifest.
#pragma once

#include <filesystem>

#include "base/units.hpp"

namespace mortise::manifest {

inline constexpr std::size_t max_manifest_bytes = mebibyte;

/// The absolute folder that the paths in a manifest are relative to.
std::filesystem::path folderOf(const std::filesystem::path& file);

}  // namespace mortise::manifest
