#include "base/log.hpp"

#include <mutex>

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <mortise/text.hpp>

namespace mortise {
namespace {

constexpr std::array spdlog_levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                   spdlog::level::err, spdlog::level::off};

spdlog::level::level_enum toSpdlog(LogLevel level) {
  return spdlog_levels.at(static_cast<std::size_t>(level));
}

class ReceiverSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit ReceiverSink(LogReceiver receiver) : receiver_(std::move(receiver)) {}

 private:
  // NOLINTBEGIN(readability-identifier-naming): spdlog's names
  void sink_it_(const spdlog::details::log_msg& message) override {
    const auto level = std::ranges::find(spdlog_levels, message.level) - spdlog_levels.begin();
    receiver_(static_cast<LogLevel>(level), {message.payload.data(), message.payload.size()});
  }
  void flush_() override {}
  // NOLINTEND(readability-identifier-naming)

  LogReceiver receiver_;
};

spdlog::sink_ptr stderrSink() {
  auto sink = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  sink->set_pattern("mortise: %l: %v");
  return sink;
}

struct Log {
  Log() {
    sinks->add_sink(stderrSink());
    logger.set_level(spdlog::level::warn);
  }

  std::shared_ptr<spdlog::sinks::dist_sink_mt> sinks =
      std::make_shared<spdlog::sinks::dist_sink_mt>();
  spdlog::logger logger{"mortise", sinks};
};

// Never destroyed: a call that was abandoned may still log while the program exits.
Log& theLog() {
  static Log& log = *new Log;
  return log;
}

bool isUnsafeToPrint(char32_t code) {
  const bool control =
      (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0);
  const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || reorders;
}

}  // namespace

void setLogLevel(LogLevel least) {
  theLog().logger.set_level(toSpdlog(least));
}

void setLogReceiver(LogReceiver receiver) {
  theLog().sinks->set_sinks(
      {receiver ? std::make_shared<ReceiverSink>(std::move(receiver)) : stderrSink()});
}

bool isLogged(LogLevel level) {
  return theLog().logger.should_log(toSpdlog(level));
}

void logText(LogLevel level, std::string_view text) {
  const std::string safe = printable(text);
  theLog().logger.log(toSpdlog(level), spdlog::string_view_t(safe));
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    text.remove_prefix(character.size);
    if (character.code == '\r' && text.starts_with('\n')) continue;
    if (isUnsafeToPrint(character.code)) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(character.code));
    } else {
      appendCharacter(out, character.code);
    }
  }
  return out;
}

}  // namespace mortise
