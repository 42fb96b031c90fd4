#include "base/percent.hpp"

#include <charconv>

namespace mortise {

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
