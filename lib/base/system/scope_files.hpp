// The names of a scope's files. The `documents` plugin makes its indexes by these rules, so the
// host can erase them with no manifest at hand.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace mortise {

/// One name in a folder, which no other scope has. The empty scope is `_default`. Letters, digits,
/// `-`, `@` and, except at the start, `.` and `_` stay; the rest of ASCII is written as `%2F`.
std::string scopeComponent(std::string_view scope);

/// The default folder for indexes, if there is a cache or a home. A scope's index that is kept
/// elsewhere has a link here, which is named as an index of that scope.
std::optional<std::filesystem::path> indexCache();

/// The file's name for the index that `scope` has under some settings.
std::string scopeIndexName(std::uint64_t settings_print, std::string_view scope);

/// Throws an Error of kind `store` if one remains.
void eraseScopeIndexes(std::string_view scope);

}  // namespace mortise
