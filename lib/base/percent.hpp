#pragma once

#include <string>
#include <string_view>

namespace mortise {

/// Undoes the percent-encoding of a URI. A `%` that begins no escape stays as it is.
std::string percentDecoded(std::string_view text);

}  // namespace mortise
