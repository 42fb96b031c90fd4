#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace mortise::formats {

/// The message reads well after "cannot read X: ".
class EncodingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Text as valid UTF-8, with no byte order mark. A mark decides the encoding; then `charset`, the
/// name that a header or a page declared, if it is known and the bytes are not plainly UTF-8; then
/// uchardet. Broken parts become U+FFFD. Throws an EncodingError if none of those can tell.
std::string toUtf8(std::string_view bytes, std::string_view charset = {});

/// Whether `charset` names an encoding, other than Unicode's or ASCII, that toUtf8 can read.
bool isLegacyCharset(std::string_view charset);

/// Whether `bytes` start as no text does, in any of those encodings.
bool isBinary(std::string_view bytes);

/// The charset in a value of Content-Type, such as "text/html; charset=gbk", or else empty.
std::string_view charsetOf(std::string_view content_type);

}  // namespace mortise::formats
