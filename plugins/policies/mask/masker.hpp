#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace mortise::mask {

/// Replaces one kind of value with a label. Any number of threads may use it.
class Masker {
 public:
  /// How many bytes at the start of a match are really such a value, as by its check digits.
  using Measure = std::size_t (*)(std::string_view match);

  /// Throws a ToolError that says what is wrong with `pattern`. A pattern with a `measure` must
  /// begin with an ASCII character.
  Masker(std::string_view pattern, std::string label, Measure measure = nullptr);

  /// `text` must be UTF-8. Throws a ToolError if the search takes too many steps.
  std::string mask(const std::string& text) const;

 private:
  struct Compiled;

  std::shared_ptr<const Compiled> compiled_;
  std::string label_;
  Measure measure_;
};

}  // namespace mortise::mask
