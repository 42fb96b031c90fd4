#include "base/random.hpp"

#include <cerrno>
#include <cstdint>
#include <span>

#include <sys/random.h>

#include "base/error.hpp"

namespace mortise {
namespace {

void fillRandomly(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t filled = getrandom(bytes.data(), bytes.size(), 0);
    if (filled < 0 && errno != EINTR) {
      throw Error(ErrorKind::internal, "no random numbers: {}", describeErrno(errno));
    }
    if (filled > 0) bytes = bytes.subspan(static_cast<std::size_t>(filled));
  }
}

}  // namespace

std::string randomId(std::size_t length) {
  constexpr std::string_view alphabet = "0123456789abcdefghjkmnpqrstvwxyz";  // Crockford's
  std::string id(length, '\0');
  fillRandomly(std::as_writable_bytes(std::span(id)));
  for (char& letter : id) letter = alphabet[static_cast<unsigned char>(letter) % alphabet.size()];
  return id;
}

double randomFraction() {
  std::uint32_t bits = 0;
  fillRandomly(std::as_writable_bytes(std::span(&bits, 1)));
  return bits / 0x1p32;
}

}  // namespace mortise
