// Each target takes any bytes, and throws only if a property of its parser does not hold.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace mortise::fuzz {

void signature(std::string_view input);
void schema(std::string_view input);
void repair(std::string_view input);
void events(std::string_view input);
void calls(std::string_view input);
void files(std::string_view input);
void markers(std::string_view input);
void worker(std::string_view input);

inline void require(bool holds, std::string_view property, std::string_view evidence = {}) {
  if (holds) return;
  throw std::logic_error(std::string("not so: ").append(property).append("\n").append(evidence));
}

/// What comes before the first line of `---`, and what comes after it.
inline std::pair<std::string_view, std::string_view> halves(std::string_view input) {
  constexpr std::string_view rule = "\n---\n";
  const std::size_t at = input.find(rule);
  if (at == std::string_view::npos) return {input, {}};
  return {input.substr(0, at), input.substr(at + rule.size())};
}

}  // namespace mortise::fuzz
