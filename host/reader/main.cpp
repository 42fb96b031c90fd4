// mortise-reader, which turns files into blocks for a formats::Reader (see formats/wire.hpp).
#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <iostream>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/system/file.hpp"
#include "base/units.hpp"
#include "formats/wire.hpp"
#include "readers/readers.hpp"
#include "worker/sandbox.hpp"

namespace mortise::readers {
namespace {

constexpr std::size_t max_memory_bytes = 1536 * mebibyte;

void confine() {
#ifndef MORTISE_UNCONFINED
  worker::enterSandbox(JsonObject{{"memory", max_memory_bytes}, {"network", true}});
  try {
    worker::enterSandbox(JsonObject{{"read", JsonArray{"/etc/fonts", "/var/cache/fontconfig"}}});
  } catch (const Error& error) {
    // Without Landlock or seccomp, a crash or a hang still costs one file.
    std::fprintf(stderr, "%s\n", error.what());
  }
#endif
}

/// Blocks go out in batches, but soon enough to show that the reading goes on.
class Output {
 public:
  void add(const Block& block) {
    formats::wire::appendBlock(pending_, block);
    const bool starts_document = std::holds_alternative<Document>(block);
    if (starts_document || pending_.size() > 64 * kibibyte || since(flushed_) > Duration(500))
      flush();
  }

  void end(std::string reason) {
    std::ranges::replace(reason, '\n', ' ');
    pending_ += fmt::format("{}{}\n", formats::wire::end_mark, reason);
    flush();
  }

 private:
  void flush() {
    if (!writeAll(STDOUT_FILENO, pending_))
      throw Error(ErrorKind::cancelled, "nobody is listening");
    pending_.clear();
    flushed_ = Clock::now();
  }

  std::string pending_;
  Clock::time_point flushed_;
};

/// Gives the reason if the file cannot be read.
std::string tryToRead(Input input, Output& output) {
  try {
    readFile(std::move(input), [&](const Block& block) { output.add(block); });
    return {};
  } catch (const Unreadable& error) {
    return error.what();
  } catch (const std::bad_alloc&) {
    return fmt::format("it needs over {} of memory; split it", formatSize(max_memory_bytes));
  }
}

void serve() {
  if (isatty(STDIN_FILENO) != 0) {
    throw Error(ErrorKind::usage, "Mortise starts this program itself, to read documents");
  }
  confine();
  Output output;
  output.end("");
  for (std::string line; std::getline(std::cin, line);) {
    Input input = formats::wire::parseRequestLine(line);
    if (!std::cin.read(input.bytes.data(), std::ssize(input.bytes))) return;
    output.end(tryToRead(std::move(input), output));
  }
}

}  // namespace
}  // namespace mortise::readers

int main() {
  try {
    mortise::readers::serve();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
