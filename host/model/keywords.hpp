// What the rules for grammars and those for strict schemas have in common.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace mortise::model {

inline bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Grammars know only patterns that are anchored, and few escapes.
inline bool isSimplePattern(std::string_view pattern) {
  return pattern.starts_with('^') && pattern.ends_with('$') &&
         pattern.substr(1, pattern.size() - 2).find_first_of("\\$|.") == std::string_view::npos &&
         pattern.find("(?") == std::string_view::npos &&
         pattern.find("[^") == std::string_view::npos;
}

}  // namespace mortise::model
