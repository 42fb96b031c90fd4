#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "manifest/toml/document.hpp"

namespace mortise::manifest {

/// Reads TOML into JSON with places. Keys keep the file's order, and dates become strings. It gives
/// nothing, and reports why, if `text` is not TOML or is past a limit on its size.
std::optional<Document> parseToml(std::string_view text, const std::string& file,
                                  Diagnostics& diagnostics);

}  // namespace mortise::manifest
