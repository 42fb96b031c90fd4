#pragma once

#include <string>
#include <string_view>

#include "formats/blocks.hpp"

namespace mortise::formats {

class EncodingError : public Unreadable {
 public:
  using Unreadable::Unreadable;
};

/// Text as valid UTF-8, with no byte order mark. A mark decides the encoding; then `charset`, the
/// name that a header or a page declared, if it is known and the bytes are not plainly UTF-8; then
/// uchardet. Broken parts become U+FFFD. Throws an EncodingError if none of those can tell.
std::string toUtf8(std::string_view bytes, std::string_view charset = {});

/// The same, with LF line ends, and with plain spaces for no-break spaces and NULs. Most files are
/// that already, and a large one is then not copied. Throws Unreadable if it is binary.
std::string toPlainText(std::string bytes, std::string_view charset = {});

/// Whether `charset` names an encoding, other than Unicode's or ASCII, that toUtf8 can read.
bool isLegacyCharset(std::string_view charset);

/// For a setting that is none.
inline constexpr std::string_view charset_advice =
    "expected a name such as big5 or windows-1251; UTF-8 and UTF-16 need none";

/// Whether `bytes` start as no text does, in any of those encodings.
bool isBinary(std::string_view bytes);

/// The charset in a value of Content-Type, such as "text/html; charset=gbk", or else empty.
std::string_view charsetOf(std::string_view content_type);

}  // namespace mortise::formats
