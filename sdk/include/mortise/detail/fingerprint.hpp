#pragma once

#include <cstdint>
#include <string_view>

namespace mortise::detail {

/// 64-bit FNV-1a. Unlike std::hash it is the same in every build, so it may be stored. Stores and
/// built plugins hold these values, so they must never change.
class Fingerprint {
 public:
  Fingerprint& add(std::string_view bytes) {
    for (const char byte : bytes) mix(static_cast<unsigned char>(byte));
    return *this;
  }

  Fingerprint& add(std::uint64_t number) {
    for (unsigned shift = 0; shift < 64; shift += 8) mix((number >> shift) & 0xFFU);
    return *this;
  }

  std::uint64_t value() const { return state_; }

 private:
  void mix(std::uint64_t byte) { state_ = (state_ ^ byte) * 0x100000001B3U; }

  std::uint64_t state_ = 0xCBF29CE484222325U;
};

}  // namespace mortise::detail
