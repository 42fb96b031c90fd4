#include "base/percent.hpp"

#include <charconv>

#include "base/words.hpp"

namespace mortise {

std::string percentEncoded(std::string_view text, bool (*stays)(char)) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if ((c >= 'a' && c <= 'z') || isCapital(c) || (c >= '0' && c <= '9') || stays(c)) {
      encoded += c;
    } else {
      encoded += {'%', hex[byte / 16], hex[byte % 16]};
    }
  }
  return encoded;
}

std::string percentDecoded(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::string_view digits = text.substr(1, 2);
    unsigned char byte = 0;
    const bool escape = text.front() == '%' && digits.size() == 2 &&
                        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    plain += escape ? static_cast<char>(byte) : text.front();
    text.remove_prefix(escape ? 3 : 1);
  }
  return plain;
}

}  // namespace mortise
