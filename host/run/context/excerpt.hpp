// The parts of a long text that `readResult` gives. Each is of about `most` bytes at most.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace mortise::run {

/// It starts at the character that has the byte `offset`, and says where the next part starts.
std::string partFrom(std::string_view text, std::size_t offset, std::size_t most);

/// The passages from `offset` on that have `wanted`, in any letter case, each with its offset.
std::string passagesAround(std::string_view text, std::string_view wanted, std::size_t offset,
                           std::size_t most);

}  // namespace mortise::run
