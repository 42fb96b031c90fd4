#include "formats/reader.hpp"

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "formats/encoding.hpp"
#include "formats/plain.hpp"
#include "formats/wire.hpp"

namespace mortise::formats {

void Reader::read(Input input, const BlockSink& sink) {
  input.kind = kindOfContents(input.bytes, input.kind);
  if (isPlain(input.kind)) {
    readPlain(std::move(input), sink);
    return;
  }
  output_bytes_ = 0;
  waited_ = {};
  try {
    if (!process_) start();
    exchange(input, sink);
  } catch (...) {
    process_.reset();  // it may be in the middle of this file, or damaged by it
    throw;
  }
}

Text Reader::text(Input input) {
  if (!needsReader(input.bytes, input.kind)) {
    if (isBinary(input.bytes)) throw Unreadable("it is a binary file, of a kind that is not read");
    return {.body = toUtf8(input.bytes, input.charset.empty() ? input.encoding : input.charset)};
  }
  TextWriter writer;
  read(std::move(input), [&](const Block& block) { writer.add(block); });
  return std::move(writer).finish();
}

void Reader::start() {
  if (std::error_code ignored; !exists(program_, ignored)) {
    throw Error(ErrorKind::usage, "{} is missing; install the whole of Mortise, built with libxml2",
                program_.string());
  }
  received_.clear();
  taken_ = 0;
  process_.emplace(ProcessOptions{.command = {program_},
                                  .environment = plainEnvironment(),
                                  .input = Joint::pipe,
                                  .output = Joint::pipe,
                                  .errors = Joint::nothing});
  // Its first line tells a program that cannot start from a file that makes it crash.
  std::string reason;
  try {
    if (nextLine()) return;
    reason = describeEnd();
  } catch (const Unreadable&) {
    reason = "did not answer";
  }
  throw Error(ErrorKind::usage, "{} {} as it started; run it to see why", program_.string(),
              reason);
}

void Reader::exchange(const Input& input, const BlockSink& sink) {
  // The program takes the whole request before it parses any of it, so these do not wait long.
  const Cancellation patience = Cancellation().within(limits_.silence);
  process_->input().write(wire::requestLine(input), patience);
  process_->input().write(input.bytes, patience);
  while (const auto line = nextLine()) {
    if (line->starts_with(wire::end_mark)) {
      if (line->size() > 1) throw Unreadable(mendUtf8(line->substr(1)));
      return;
    }
    auto block = wire::parseBlock(*line);
    if (!block) throw Unreadable("its reader gave nonsense");
    sink(std::move(*block));
  }
  throw Unreadable("its reader " + describeEnd());
}

std::optional<std::string_view> Reader::nextLine() {
  for (std::size_t searched = taken_;;) {
    if (const std::size_t end = received_.find('\n', searched); end != std::string::npos) {
      const std::size_t first = std::exchange(taken_, end + 1);
      return std::string_view(received_).substr(first, end - first);
    }
    received_.erase(0, std::exchange(taken_, 0));
    searched = received_.size();
    awaitOutput();
    if (!process_->output().read(received_, {})) return std::nullopt;
    output_bytes_ += received_.size() - searched;
    if (output_bytes_ > limits_.output) {
      throw Unreadable(
          fmt::format("it holds over {} of text; split it", formatSize(limits_.output)));
    }
  }
}

void Reader::awaitOutput() {
  constexpr Duration between_looks{50};
  const Clock::time_point began = Clock::now();
  pollfd output{.fd = process_->output().descriptor(), .events = POLLIN};
  for (bool ready = false; !ready;) {
    while_waiting_();
    ready = awaitAny({&output, 1}, Cancellation().within(between_looks));
    if (!ready && since(began) > limits_.silence) {
      throw Unreadable(fmt::format("its reader was stuck for {}", formatDuration(limits_.silence)));
    }
  }
  waited_ += Clock::now() - began;
  if (waited_ > limits_.waiting) {
    throw Unreadable(
        fmt::format("it takes over {} to read; split it", formatDuration(limits_.waiting)));
  }
}

std::string Reader::describeEnd() const {
  const auto exit = process_->wait(Cancellation().within(std::chrono::seconds(1)));
  return exit ? describe(*exit) : "stopped answering";
}

}  // namespace mortise::formats
