#pragma once

#include <string>
#include <string_view>

namespace mortise {

/// Writes each byte as `%2F`, but for ASCII letters and digits and those that `stays` accepts.
std::string percentEncoded(std::string_view text, bool (*stays)(char));

/// Undoes the percent-encoding of a URI. A `%` that begins no escape stays as it is.
std::string percentDecoded(std::string_view text);

}  // namespace mortise
