#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include <mortise/detail/fingerprint.hpp>

namespace mortise::documents {

/// Of some texts, with a zero after each. It is stored.
inline std::uint64_t fingerprint(std::initializer_list<std::string_view> texts) {
  detail::Fingerprint print;
  for (const std::string_view text : texts) print.add(text).add(std::string_view("\0", 1));
  return print.value();
}

}  // namespace mortise::documents
