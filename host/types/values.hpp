// Questions about JSON values, answered as JSON Schema asks them.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <utility>

#include "types/type.hpp"

namespace mortise::types {

/// The narrowest kind: that of 2.0 is `integer`.
Kind narrowestKind(const Json& value);

/// Whether `kinds`, as a Type has them, let in a value of `kind`.
bool allowsKind(const std::vector<Kind>& kinds, Kind kind);

/// `number` as an int64, if it is exactly one. A double of 2^53 or more never is, since it may have
/// lost digits.
std::optional<std::int64_t> exactInteger(const Json& number);

std::partial_ordering compareNumbers(const Json& left, const Json& right);

/// By the decimal digits, so 0.3 is a multiple of 0.1.
bool isMultipleOf(const Json& number, const Json& divisor);

bool containsJson(const JsonArray& values, const Json& value);

/// The positions of two equal items, the earlier first.
std::optional<std::pair<std::size_t, std::size_t>> findEqualItems(const JsonArray& items);

/// In steps of Effort, what it takes to read or copy all of `value`.
std::size_t weightOf(const Json& value);

/// As JSON for a message, and cut if long.
std::string excerpt(const Json& value);

}  // namespace mortise::types
