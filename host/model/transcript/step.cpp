#include "model/transcript/step.hpp"

#include <cstdint>

#include <fmt/format.h>

#include <mortise/detail/fingerprint.hpp>

#include "base/units.hpp"

namespace mortise::model {

std::string handleName(std::int64_t handle) {
  return fmt::format("r{}", handle);
}

std::string truncationMark(std::int64_t handle, std::size_t size) {
  return fmt::format("\n[truncated: result {}, {}]", handleName(handle), formatSize(size));
}

ToolResult missingResult() {
  return {.content = Content("Error: this call was not run."), .failed = true};
}

std::string callAsJson(const ToolCall& call) {
  return fmt::format(R"({{"name": "{}", "arguments": {}}})", call.name, call.arguments);
}

std::string labelResult(std::string_view tool, std::string_view text) {
  return fmt::format("Result of {}: {}", tool, text);
}

std::string escapeForJson(std::string_view text) {
  std::string quoted;
  appendJsonString(quoted, text);
  return quoted.substr(1, quoted.size() - 2);
}

bool isNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '-';
}

std::string_view withoutNamespace(std::string_view name) {
  constexpr std::string_view prefix = "functions.";
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

std::string plainId(std::string_view seed) {
  std::uint64_t hash = detail::Fingerprint().add(seed).value();
  constexpr std::string_view alphabet =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string id(9, '0');
  for (char& letter : id) {
    letter = alphabet[hash % alphabet.size()];
    hash /= alphabet.size();
  }
  return id;
}

}  // namespace mortise::model
