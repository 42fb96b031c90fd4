// Where Mortise keeps a user's files, by the XDG rules. Each is absent if there is no home.
#pragma once

#include <filesystem>
#include <optional>

namespace mortise {

/// For what can be made again.
std::optional<std::filesystem::path> cacheFolder();

/// For what must last.
std::optional<std::filesystem::path> stateFolder();

}  // namespace mortise
