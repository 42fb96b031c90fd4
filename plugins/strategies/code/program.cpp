// The strategy's end of the exchange that engine/driver.js describes.

#include "program.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <mortise/result.hpp>
#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/system/process.hpp"
#include "base/units.hpp"

namespace mortise::code {
namespace {

constexpr std::size_t max_line_bytes = 64 * mebibyte;
constexpr std::size_t max_log_bytes = 16 * mebibyte;

/// Refused calls count against no limit of the host's, and a program may catch them in a loop.
constexpr std::size_t max_refused_calls = 1000;

constexpr std::size_t log_bytes_in_error = 400;
constexpr std::size_t max_error_bytes = 600;

class Program {
 public:
  Program(const Run& run, const Engine& engine, const ClockReading& clock)
      : run_(run),
        engine_(engine),
        process_({.command = {engine.file.string(), std::to_string(engine.cpu_seconds),
                              std::to_string(engine.memory_mib),
                              std::to_string(clock.time.time_since_epoch().count())},
                  .environment = {{"TZ", "UTC"}},
                  .input = Joint::pipe,
                  .output = Joint::pipe,
                  .errors = Joint::nothing}) {}

  std::string finish(const JsonObject& start) {
    for (send(start);;) {
      const Json said = receive();
      if (findField(said, "log")) {
        addLog(textField(said, "log"));
      } else if (findField(said, "calls")) {
        send(makeCalls(arrayField(said, "calls")));
      } else if (findField(said, "error")) {
        fail(textField(said, "error"));
      } else {
        const std::string output = log_ + std::string(textField(said, "returned"));
        return output.empty() ? "It ran, and gave nothing. To see a value, `return` it." : output;
      }
    }
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    std::string message = shorten(why, max_error_bytes);
    if (!log_.empty()) {
      const std::size_t skipped = log_.size() - std::min(log_.size(), log_bytes_in_error);
      message += "\nThe end of its log:\n" + log_.substr(cutUtf8(log_, skipped).size());
    }
    throw ToolError(std::string(trim(message)));
  }

  void addLog(std::string_view line) {
    log_.append(line) += '\n';
    if (log_.size() > max_log_bytes) fail("it logged more than " + formatSize(max_log_bytes) + '.');
  }

  JsonArray makeCalls(const JsonArray& wanted) {
    std::vector<Call> calls;
    for (const Json& call : wanted) {
      calls.push_back({.name = std::string(textField(call, "name")),
                       .arguments = objectField(call, "arguments")});
    }
    JsonArray outcomes;
    for (Outcome<CallResult>& outcome : run_.call(calls)) {
      CallResult result = *std::move(outcome);
      if (result.superseded) fail("it was stopped, because the user sent a message.");
      if (result.failed && !result.ran && ++refused_ > max_refused_calls) {
        fail(fmt::format("over {} of its calls were refused. The last: {}", max_refused_calls,
                         result.text));
      }
      if (!result.failed && !result.ran) {
        addLog(fmt::format(
            "(A program that failed had already called {}, so it was not called again.)",
            shorten(calls[outcomes.size()].name + writeJson(calls[outcomes.size()].arguments),
                    200)));
      }
      JsonObject& told = outcomes.emplace_back(JsonObject()).get_object();
      told[result.failed ? "error" : "value"] =
          result.has_value ? std::move(result.value) : Json(result.text);
    }
    return outcomes;
  }

  /// If the engine has died, the next `receive` says so.
  void send(const Json& value) { process_.input().write(writeJson(value) + '\n', {}); }

  Json receive() {
    std::size_t end = received_.find('\n', taken_);
    while (end == std::string::npos) {
      received_.erase(0, std::exchange(taken_, 0));
      const std::size_t searched = received_.size();
      if (searched > max_line_bytes)
        fail("it gave more than " + formatSize(max_line_bytes) + " at once.");
      awaitOutput();
      if (!process_.output().read(received_, {})) fail(describeEnd());
      end = received_.find('\n', searched);
    }
    const std::size_t start = std::exchange(taken_, end + 1);
    auto said = tryParseJson(std::string_view(received_).substr(start, end - start));
    if (!said) fail("it gave a value that is nested too deeply.");
    return std::move(*said);
  }

  void awaitOutput() {
    constexpr Duration between_looks{50};
    pollfd output{.fd = process_.output().descriptor(), .events = POLLIN};
    while (!awaitAny({&output, 1}, Cancellation().within(between_looks))) {
      if (run_.cancelled()) fail("the run is stopping.");
    }
  }

  /// The engine reports its own limits where it can. Within one long operation, it cannot.
  std::string describeEnd() const {
    const auto exit = process_.wait(Cancellation().within(std::chrono::seconds(1)));
    if (exit && exit->status > 0) {
      throw FatalError(
          fmt::format("{} {}; run it to see why", engine_.file.string(), describe(*exit)));
    }
    return fmt::format("it needed more than {} s of computing or {} MiB of memory.",
                       engine_.cpu_seconds, engine_.memory_mib);
  }

  const Run& run_;
  const Engine& engine_;
  Process process_;
  std::string received_;
  std::size_t taken_ = 0;  // of received_
  std::string log_;
  std::size_t refused_ = 0;
};

}  // namespace

std::string runProgram(const Run& run, std::string_view code, const Engine& engine) {
  const ClockReading clock = run.readClock();
  return Program(run, engine, clock).finish({{"code", code}, {"seed", clock.seed}});
}

}  // namespace mortise::code
