// Characters and names, for the layers that pick text apart.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mortise {

constexpr bool isAmong(char c, std::string_view characters) {
  return characters.find(c) != std::string_view::npos;
}

constexpr bool isCapital(char c) {
  return c >= 'A' && c <= 'Z';
}

/// In lower case, of `order_id`, `order-id`, `orderId` and `orderID` alike.
std::vector<std::string> wordsOfName(std::string_view name);

}  // namespace mortise
