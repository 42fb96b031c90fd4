// A plugin as one file, and the cache that such files are unpacked into. Every function throws an
// Error of kind `usage`.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mortise::loader {

/// Whether `path` is a tar, gzipped or not, by its first bytes or the ending `.gz`.
bool isArchive(const std::filesystem::path& path);

/// Writes these files of `folder` as a gzipped tar. The same files give the same bytes.
void writeArchive(const std::filesystem::path& folder, std::vector<std::string> files,
                  const std::filesystem::path& out);

/// The folder of the plugin in the archive with this hash, if that has been unpacked before.
std::optional<std::filesystem::path> findCachedPackage(const std::string& hash);

/// The folder of the plugin in an archive, which is unpacked unless that has been done.
std::filesystem::path unpackArchive(std::string_view archive, const std::string& hash);

/// `path` itself, or if it is an archive, the folder of the plugin in it.
std::filesystem::path unpackedIfArchive(const std::filesystem::path& path);

}  // namespace mortise::loader
