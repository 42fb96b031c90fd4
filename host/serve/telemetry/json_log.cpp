#include "serve/telemetry/json_log.hpp"

#include <unistd.h>

#include <mortise/text.hpp>

#include "base/system/file.hpp"
#include "run/record_json.hpp"

namespace mortise::serve {
namespace {

std::string logLine(LogLevel level, std::string_view message) {
  JsonObject line{
      {"time", run::isoTime(store::now())}, {"level", nameOf(level)}, {"message", message}};
  LogFields::addTo(line);
  return printable(writeJson(line)) + '\n';  // its escapes are JSON's too
}

void writeLogLines(const std::vector<std::string>& lines, std::size_t dropped) {
  std::string text = join(lines, "");
  if (dropped > 0) {
    text +=
        logLine(LogLevel::warning,
                fmt::format("{} lines were dropped, since the log is read too slowly", dropped));
  }
  writeAll(STDERR_FILENO, text);
}

}  // namespace

JsonLog::JsonLog() : lines_(Duration::zero(), writeLogLines) {
  setLogReceiver(
      [this](LogLevel level, std::string_view message) { lines_.post(logLine(level, message)); });
}

JsonLog::~JsonLog() {
  setLogReceiver(nullptr);
}

void logWith(LogLevel level, std::string_view message, JsonObject fields) {
  if (!isLogged(level)) return;
  const LogFields in_log(std::move(fields));
  logText(level, message);
}

}  // namespace mortise::serve
