#pragma once

#include <memory>
#include <string>

struct editline;
struct history;

namespace mortise::cli {

/// Reads lines from the terminal, with editing and history. Nothing typed is written to disk.
class LineEditor {
 public:
  struct Input {
    enum class Kind { line, interrupted, ended };
    Kind kind = Kind::ended;
    std::string text;
  };

  LineEditor();

  /// `draft` is put in the line, to be edited.
  Input read(std::string prompt, const std::string& draft = {});

  /// Lets the arrow keys find `line`.
  void remember(const std::string& line);

 private:
  std::string prompt_;
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace mortise::cli
