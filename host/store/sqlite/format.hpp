// The format of a store's file. host/store/README.md describes it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace mortise::store::sqlite {

/// "Mrts", in the header of every store.
inline constexpr std::int64_t application_id = 0x4D72'7473;

/// Scripts of SQL. The one at index N turns format N into format N + 1, and format 0 is a file with
/// no tables. So their number is the version of the format.
using Migrations = std::span<const std::string_view>;

Migrations migrations();

}  // namespace mortise::store::sqlite
