// The host's log. It is apart from spdlog's default logger, which belongs to the program.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include <fmt/format.h>

#include "base/names.hpp"

namespace mortise {

enum class LogLevel { debug, info, warning, error, off };

constexpr auto namesOf(LogLevel /*level*/) {
  return enumNames<LogLevel>("debug", "info", "warning", "error", "off");
}

/// Gets one message at a time, on any thread.
using LogReceiver = std::function<void(LogLevel, std::string_view)>;

/// Until these are called, warnings and errors go to stderr. An empty receiver means stderr again.
void setLogLevel(LogLevel least);
void setLogReceiver(LogReceiver receiver);

bool isLogged(LogLevel level);
void logText(LogLevel level, std::string_view text);

template <typename... Args>
void logAt(LogLevel level, fmt::format_string<Args...> format, Args&&... args) {
  if (isLogged(level)) logText(level, fmt::format(format, std::forward<Args>(args)...));
}

/// `text` with control characters other than line breaks and tabs spelt out, so that it cannot
/// drive a terminal or reorder what a person reads.
std::string printable(std::string_view text);

}  // namespace mortise
