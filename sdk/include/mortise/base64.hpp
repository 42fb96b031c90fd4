#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mortise {

/// In the standard alphabet, with padding.
std::string encodeBase64(std::string_view bytes);

/// Padding may be missing, and line breaks are skipped. Gives nothing for any other character.
std::optional<std::string> decodeBase64(std::string_view text);

}  // namespace mortise
