// Paths in a plugin's settings that hold `${scope}`, so that each tenant has its own.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <base/system/scope_files.hpp>

#include <mortise/text.hpp>

namespace mortise::common {

inline bool holdsScope(std::string_view setting) {
  return setting.find("${scope}") != std::string_view::npos;
}

/// `setting`, for one scope, from the agent manifest's `folder`.
inline std::filesystem::path scopedPath(const std::filesystem::path& folder,
                                        std::string_view setting, std::string_view scope) {
  return folder / replaceAll(setting, "${scope}", scopeComponent(scope));
}

}  // namespace mortise::common
