// SHA-256, of bytes, of JSON and of a plugin's folder.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <mortise/json.hpp>

#include "loader/packages/limits.hpp"

namespace mortise::loader {

std::string sha256(std::string_view bytes);

/// As sha256sum prints it. So do the two below.
std::string hexSha256(std::string_view bytes);

/// The order of an object's members makes no difference.
std::string hashOfJson(const Json& value);

/// The files that make up the plugin in `folder`, relative to it and sorted. It leaves out hidden
/// names, Python's bytecode, and the packages and locks that Mortise itself may have written there.
/// Throws an Error of kind `usage` if they cannot be listed, or are past a limit.
std::vector<std::string> filesOfPlugin(const std::filesystem::path& folder,
                                       std::size_t max_bytes = max_package_bytes);

/// Of those files: their names, their contents and whether they may be executed. Throws likewise.
std::string hashOfPlugin(const std::filesystem::path& folder,
                         std::size_t max_bytes = max_package_bytes);

/// Changes whenever one of those files does, and is found without reading them. Throws likewise.
std::string stampOfPlugin(const std::filesystem::path& folder);

}  // namespace mortise::loader
