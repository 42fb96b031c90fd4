#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace mortise::loader {

/// Runs the program mortise-NAME of host/helpers in `folder`, and gives what it prints. `words` are
/// NAME and its arguments. Throws an Error of kind `usage` with the program's reason if it fails.
std::string runHelper(std::vector<std::string> words, std::string_view input,
                      const std::filesystem::path& folder = {});

}  // namespace mortise::loader
