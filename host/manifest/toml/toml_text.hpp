// What has to be known about the text of a TOML file beyond what its parser tells.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

#include <mortise/text.hpp>

namespace mortise::manifest {

/// Whether `text` is one or more of A-Z, a-z, 0-9, _ and -.
bool isBareKey(std::string_view text);

/// A fault after which a file cannot be read any further.
class TomlError : public std::runtime_error {
 public:
  TomlError(Position position, const std::string& message)
      : std::runtime_error(message), position_(position) {}

  Position position() const { return position_; }

 private:
  Position position_;
};

/// Throws a TomlError for more structure than the parser's stack can take.
void limitParts(std::string_view text);

/// Puts the parser's `complaint` in plain words, with the cure. It never quotes a value.
TomlError explainTomlError(std::string_view text, Position position, std::string_view complaint);

/// Where the byte at `offset` of a string's value was written, given where the string opens.
Position positionInString(std::string_view text, Position quote, std::size_t offset);

inline constexpr std::string_view stray_backslash =
    "a stray backslash: between double quotes a backslash starts an escape, so double it, or put "
    "the text between 'single quotes'";

}  // namespace mortise::manifest
