#pragma once

#include <functional>
#include <string>

#include "cli/terminal/console.hpp"

namespace mortise::cli {

/// Renders Markdown for a terminal while it streams. Plain words are written at once, and from a
/// mark on, the rest of a line is held until it is whole. Lists, tables and code stay as they are
/// written, since they read well so.
class MarkdownWriter {
 public:
  using Output = std::function<void(Tone, std::string_view)>;

  explicit MarkdownWriter(Output output) : output_(std::move(output)) {}

  void add(std::string_view text);

  /// Writes what is held, and starts afresh.
  void finish();

 private:
  void writeRestOfLine();

  /// Gives whether the line opens or closes a block of code.
  bool followFence(std::string_view line);

  Output output_;
  std::string line_;
  std::size_t written_ = 0;  // bytes of line_
  std::string fence_;        // that opened the block of code, while in one
};

}  // namespace mortise::cli
