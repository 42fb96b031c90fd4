#pragma once

#include <cstdint>

namespace mortise::code {

/// From now on no thread of this process can do more than compute, and use the descriptors that it
/// has. Throws a std::system_error if the system cannot enforce that.
void confine(std::uint64_t cpu_seconds, std::uint64_t memory_bytes);

}  // namespace mortise::code
