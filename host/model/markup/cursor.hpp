#pragma once

#include <algorithm>
#include <string_view>

namespace mortise::model::markup {

/// Text that looks like a JSON or Python value. It has been delimited, not checked.
struct ValueText {
  std::string_view text;
  bool closed = true;  ///< false if a string or a bracket was left open
};

/// A place in a model's text. Whatever looks for something passes over white space first.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  std::string_view since(const Cursor& earlier) const;
  std::string_view advance(std::size_t bytes);
  void skipSpace();

  bool atEnd() const { return ahead().empty(); }
  bool at(std::string_view word) const { return ahead().starts_with(word); }
  bool atAny(const auto& words) const {
    const std::string_view next = ahead();
    return std::ranges::any_of(words, [&](std::string_view w) { return next.starts_with(w); });
  }

  /// Moves only if the word is next.
  bool take(std::string_view word);
  bool takeAny(const auto& words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return take(word); });
  }

  /// What may be the name of a tool or of an argument; empty if none is next.
  std::string_view takeName();

  /// The rest of a tag, up to `end`, which is taken too. Moves only if that is near, on this line.
  std::string_view takeUntil(std::string_view end);

  /// A value that is left open ends where markup starts.
  ValueText takeValue();

  /// The opening of a code fence, with its language, or its closing.
  bool takeFence();

 private:
  std::string_view ahead() const;

  std::string_view rest_;
};

bool mayBeInCalledName(char c);

/// Trimmed, and without the quotes that it has at both ends, if any.
std::string_view unquoted(std::string_view text);

}  // namespace mortise::model::markup
