// A signature as tokens, each with the comments around it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "types/signature/parse.hpp"

namespace mortise::types {

template <typename... Args>
[[noreturn]] void failAt(std::size_t offset, fmt::format_string<Args...> format, Args&&... args) {
  throw SyntaxError(fmt::format(format, std::forward<Args>(args)...), offset);
}

struct Comment {
  std::string_view text;  ///< with its markers
  std::size_t offset = 0;
  bool trailing = false;  ///< it follows what it describes
};
using Comments = std::vector<Comment>;

struct Token {
  /// A template literal is cut at its types, into `template_text` such as "`a${" and "}b`".
  enum class Kind { word, string, template_text, number, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;  ///< as written, so a string never equals a word or a symbol
  std::size_t offset = 0;
  bool starts_line = false;
  Comments leading;
  Comments trailing;
};

/// Whether `text` may be a name without quotes.
bool isIdentifier(std::string_view text);

/// The position after the closing quote, if a string opens at `start` and closes on the same line.
/// `start` must be inside `text`.
std::optional<std::size_t> endOfQuoted(std::string_view text, std::size_t start);

/// The JSON value of a string, a template's text or a number.
Json literalOf(const Token& token);

/// A word or a number as it is, or a string without its quotes.
std::string nameIn(const Token& token);

/// The tokens of a text, which must outlive them, and a cursor. Taking a comment removes it, so
/// `untaken` can list those that describe nothing.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  /// Past the last token there is always one of kind `end`.
  const Token& peek(std::size_t ahead = 0) const;
  const Token& next();
  bool at(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
  bool atEnd() const { return peek().kind == Token::Kind::end; }
  bool accept(std::string_view text);

  /// `why` ends the phrase "expected `text` ...".
  void expect(std::string_view text, std::string_view why);

  /// Throws "expected WHAT, found ..." at the next token.
  [[noreturn]] void unexpected(std::string_view what) const;

  /// Adds the comments before the next token.
  void takeLeading(Comments& into);

  /// The comments after the last token that was read, on its line.
  const Comments& trailing() const;
  void takeTrailing(Comments& into);

  Comments untaken() const;

 private:
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace mortise::types
