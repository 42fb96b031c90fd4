#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <mortise/strategy.hpp>

namespace mortise::code {

struct Engine {
  std::filesystem::path file;  ///< mortise-js
  std::int64_t cpu_seconds = 0;
  std::int64_t memory_mib = 0;
};

/// Runs `code` in a process of its own, and makes its calls through `run`. Gives what it logged and
/// returned. Throws a ToolError, in words for the model, if it fails.
std::string runProgram(const Run& run, std::string_view code, const Engine& engine);

}  // namespace mortise::code
