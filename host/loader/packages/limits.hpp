// What a package may hold. The host and mortise-archive agree on these.
#pragma once

#include <cstddef>
#include <filesystem>

#include "base/units.hpp"

namespace mortise::loader {

inline constexpr std::size_t max_package_files = 20'000;
inline constexpr std::size_t max_package_bytes = 512 * mebibyte;
inline constexpr std::size_t max_package_depth = 32;

/// The only permission that a package keeps.
inline bool isExecutable(const std::filesystem::path& file) {
  using enum std::filesystem::perms;
  return (status(file).permissions() & owner_exec) != none;
}

}  // namespace mortise::loader
