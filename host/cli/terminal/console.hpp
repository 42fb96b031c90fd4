#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/system/descriptor.hpp"

namespace mortise::cli {

enum class Tone { plain, faint, strong, call, good, bad, waiting };

/// The program's standard streams. It keeps the real stdout to itself and points descriptor 1 at
/// stderr, so that a plugin which prints cannot spoil the output.
class Console {
 public:
  Console();

  /// To stdout. On a terminal, control characters are spelt out. Throws if it cannot be written.
  void print(std::string_view text, Tone tone = Tone::plain) const;
  void printLine(std::string_view text, Tone tone = Tone::plain) const;
  bool tryPrint(std::string_view text, Tone tone = Tone::plain) const;

  /// To stderr, always with control characters spelt out.
  void tell(Tone tone, std::string_view text) const;
  void tellLine(Tone tone, std::string_view text) const;

  /// The next line of stdin, without its line break, or nothing at the end.
  std::optional<std::string> readLine();
  std::string readAll();

  bool outputIsTerminal() const { return output_is_terminal_; }
  bool errorIsTerminal() const { return error_is_terminal_; }

  /// Whether stdout and stderr go to one place, as on a terminal or after `2>&1`.
  bool isOneStream() const { return is_one_stream_; }

  /// Whether a person can see a question and answer it.
  bool interactive() const;

 private:
  std::string styled(Tone tone, std::string_view text) const;
  bool readMore();

  Descriptor output_;
  bool output_is_terminal_ = false;
  bool error_is_terminal_ = false;
  bool is_one_stream_ = false;
  bool colours_ = false;
  std::string input_;
  std::size_t consumed_ = 0;  // of input_
  bool input_ended_ = false;
};

}  // namespace mortise::cli
