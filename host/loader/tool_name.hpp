#pragma once

#include <cstddef>

namespace mortise::loader {

/// The least that any model API allows.
inline constexpr std::size_t max_tool_name_size = 64;

}  // namespace mortise::loader
