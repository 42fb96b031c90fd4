#include "cli/terminal/typing.hpp"

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include <unistd.h>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "base/system/stream.hpp"

namespace mortise::cli {

Typing::Typing(Take take)
    : reader_(startThread([take = std::move(take), stop = stop_.get_token()] {
        pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
        // Between prompts the terminal edits the line itself, and gives one whole line at a time.
        std::array<char, 4096> line{};
        while (awaitAny({&input, 1}, {.token = stop})) {
          const ssize_t count = ::read(STDIN_FILENO, line.data(), line.size());
          if (count <= 0) return;
          const std::string_view text = trim({line.data(), static_cast<std::size_t>(count)});
          if (!text.empty()) take(text, stop);
        }
      })) {}

Typing::~Typing() {
  stop_.request_stop();
  reader_.join();
}

}  // namespace mortise::cli
