// Durations and sizes, as people write them.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace mortise {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::milliseconds;

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;

/// Reads "200ms", "1.5 s", "2m", "1h" or "30d", up to 100 years.
std::optional<Duration> parseDuration(std::string_view text);

/// Reads "512B", "32 KB", "32KiB", "1MB" or "1.5MiB", up to 1 TiB.
std::optional<std::size_t> parseSize(std::string_view text);

/// To three digits or so, in a form that the functions above read.
std::string formatDuration(Duration duration);
std::string formatSize(std::size_t bytes);

Duration since(Clock::time_point start);

}  // namespace mortise
