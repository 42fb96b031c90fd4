#pragma once

#include <string_view>

namespace mortise {

/// The host's version, such as "1.2.3".
std::string_view version();

}  // namespace mortise
