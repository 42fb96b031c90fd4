#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mortise::serve {

/// 32 hexadecimal digits that follow from `text`, on every machine and in every version.
std::string digest(std::string_view text);

/// The same number of digits, at random.
std::string randomHex();

/// Reads `name=value` pairs with `separator` between them, and unescapes both sides.
std::vector<std::pair<std::string, std::string>> readPairs(std::string_view text, char separator);

/// One server-sent event. `data` has no line break in it.
std::string sentEvent(std::string_view name, std::string_view data);

}  // namespace mortise::serve
