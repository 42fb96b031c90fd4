#pragma once

#include <cstddef>

namespace mortise::loader {

/// The longest name of a tool that every model API accepts.
inline constexpr std::size_t max_tool_name_size = 64;

}  // namespace mortise::loader
