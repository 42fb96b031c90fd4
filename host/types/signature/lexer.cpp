#include "types/signature/lexer.hpp"

#include <algorithm>
#include <utility>

#include <mortise/text.hpp>

#include "base/units.hpp"

namespace mortise::types {
namespace {

constexpr std::size_t max_signature_bytes = 256 * kibibyte;
constexpr std::size_t max_shown_token = 40;

bool isDecimal(char32_t code) {
  return code >= '0' && code <= '9';
}

bool isBlank(char32_t code) {
  return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xA0 || code == 0x3000 ||
         code == 0xFEFF;
}

/// Any non-ASCII character counts as a letter, except spaces and the punctuation that word
/// processors and input methods substitute for ASCII, such as curly quotes.
bool isNamePart(const Character& character) {
  const char32_t code = character.code;
  if (code < 0x80) {
    const char32_t lower = code | 0x20U;
    return (lower >= 'a' && lower <= 'z') || isDecimal(code) || code == '_' || code == '$';
  }
  const bool punctuation = (code >= 0x2000 && code <= 0x206F) ||
                           std::u32string_view(U"、。，：；？｜＝（）［］｛｝＜＞").find(code) !=
                               std::u32string_view::npos;
  return character.valid && !punctuation && !isBlank(code);
}

std::size_t wordSize(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size()) {
    const Character character = firstCharacter(text.substr(size));
    if (!isNamePart(character)) break;
    size += character.size;
  }
  return size;
}

/// Includes any letters, dots and signs that follow the digits, so that `1e-3` is one token, and so
/// is `0x1F`.
std::size_t numberSize(std::string_view text) {
  std::size_t size = 1 + wordSize(text.substr(1));
  while (size < text.size() && (text[size] == '.' || text[size] == '+' || text[size] == '-')) {
    size += 1 + wordSize(text.substr(size + 1));
  }
  return size;
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  std::vector<Token> readAll() {
    std::vector<Token> tokens;
    tokens.reserve(text_.size() / 4);
    while (tokens.empty() || tokens.back().kind != Token::Kind::end) {
      Token token;
      readSpaceAndComments(tokens.empty() ? nullptr : &tokens.back(), token);
      token.offset = position_;
      const auto [kind, size] = measure();
      token.kind = kind;
      token.text = take(size);
      trackBraces(token);
      tokens.push_back(std::move(token));
    }
    return tokens;
  }

 private:
  std::string_view rest() const { return text_.substr(position_); }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest().substr(0, size);
    position_ += taken.size();
    return taken;
  }

  /// Reads what lies between two tokens. A comment on the same line as `before` trails it, if the
  /// line ends there or a separator or closing bracket follows. Any other comment leads `after`.
  void readSpaceAndComments(Token* before, Token& after) {
    Comments on_this_line;
    while (!rest().empty()) {
      const std::size_t offset = position_;
      const Character character = firstCharacter(rest());
      if (rest().starts_with("//") || rest().starts_with("/*")) {
        (after.starts_line ? after.leading : on_this_line).push_back({take(commentSize()), offset});
      } else if (isBlank(character.code)) {
        after.starts_line = take(character.size) == "\n" || after.starts_line;
      } else {
        break;
      }
    }
    const bool closes = rest().empty() || rest().substr(0, 1).find_first_of(",;)]}>|") == 0;
    if (before != nullptr && (after.starts_line || closes)) {
      for (Comment& comment : on_this_line) comment.trailing = true;
      before->trailing = std::move(on_this_line);
    } else {
      after.leading.insert(after.leading.begin(), on_this_line.begin(), on_this_line.end());
    }
  }

  std::size_t commentSize() const {
    if (rest().starts_with("//")) return rest().find('\n');
    const std::size_t end = rest().find("*/", 2);
    if (end == std::string_view::npos) failAt(position_, "this comment is never closed; add */");
    return end + 2;
  }

  std::size_t stringSize() const {
    if (const auto end = endOfQuoted(text_, position_)) return *end - position_;
    failAt(position_, "this string is not closed on its line; add {}", text_[position_]);
  }

  std::size_t templateTextSize() const {
    const std::string_view text = rest();
    for (std::size_t at = 1; at < text.size() && text[at] != '\n'; ++at) {
      if (text[at] == '`') return at + 1;
      if (text.substr(at).starts_with("${")) return at + 2;
      if (text[at] == '\\') ++at;
    }
    failAt(position_, "this template literal is not closed on its line; add `");
  }

  void trackBraces(const Token& token) {
    if (token.text.starts_with('}') && !open_braces_.empty()) open_braces_.pop_back();
    if (token.text.ends_with('{')) open_braces_.push_back(token.kind);
  }

  std::pair<Token::Kind, std::size_t> measure() const {
    using enum Token::Kind;
    const std::string_view text = rest();
    if (text.empty()) return {end, 0};
    if (text.front() == '"' || text.front() == '\'') return {string, stringSize()};
    const bool in_template = !open_braces_.empty() && open_braces_.back() == template_text;
    if (text.front() == '`' || (text.front() == '}' && in_template)) {
      return {template_text, templateTextSize()};
    }
    const Character first = firstCharacter(text);
    const bool negative = first.code == '-' && text.size() > 1 && text[1] >= '0' && text[1] <= '9';
    if (negative || isDecimal(first.code)) return {number, numberSize(text)};
    if (isNamePart(first)) return {word, wordSize(text)};
    if (first.code >= 0x80) {
      failAt(position_, "{} (U+{:04X}) cannot be used here; write ASCII quotes and punctuation",
             text.substr(0, first.size), static_cast<std::uint32_t>(first.code));
    }
    if (text.starts_with("=>")) return {symbol, 2};
    return {symbol, text.starts_with("...") ? 3 : 1};
  }

  std::string_view text_;
  std::size_t position_ = 0;
  std::vector<Token::Kind> open_braces_;  // the kind of the token that opened each
};

void checkText(std::string_view text) {
  if (text.size() > max_signature_bytes) {
    failAt(0, "the text has {}, and the limit is {}", formatSize(text.size()),
           formatSize(max_signature_bytes));
  }
  if (isUtf8(text)) return;
  for (std::size_t offset = 0; offset < text.size();) {
    const Character character = firstCharacter(text.substr(offset));
    if (!character.valid) failAt(offset, "this is not UTF-8; save the text as UTF-8");
    offset += character.size;
  }
}

/// Text between any two marks, as JSON spells it.
std::string doubleQuoted(std::string_view text) {
  std::string json = "\"";
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] == '\\') {
      if (std::string_view("'`$").find(text[++i]) == std::string_view::npos) json += '\\';
    } else if (text[i] == '"') {
      json += '\\';
    }
    json += text[i];
  }
  return json + '"';
}

void moveComments(Comments& from, Comments& into) {
  into.insert(into.end(), from.begin(), from.end());
  from.clear();
}

}  // namespace

bool isIdentifier(std::string_view text) {
  return !text.empty() && wordSize(text) == text.size() && !isDecimal(firstCharacter(text).code);
}

std::optional<std::size_t> endOfQuoted(std::string_view text, std::size_t start) {
  if (text[start] != '"' && text[start] != '\'') return std::nullopt;
  for (std::size_t at = start + 1; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == text[start]) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return std::nullopt;
}

Json literalOf(const Token& token) {
  const bool quoted = token.kind != Token::Kind::number;
  const std::string_view text =
      token.text.substr(0, token.text.size() - (token.text.ends_with("${") ? 1 : 0));
  if (auto value = tryParseJson(quoted ? doubleQuoted(text) : std::string(text))) {
    return *std::move(value);
  }
  failAt(token.offset, "{} cannot be read; {}", shorten(token.text, max_shown_token),
         quoted ? "use only JSON's escapes, and \\\\ for a backslash"
                : "write a number as JSON does, within 64 bits");
}

std::string nameIn(const Token& token) {
  return token.kind == Token::Kind::string ? toText(literalOf(token)) : std::string(token.text);
}

Tokens::Tokens(std::string_view text) {
  checkText(text);
  tokens_ = Lexer(text).readAll();
}

const Token& Tokens::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::next() {
  return atEnd() ? peek() : tokens_[next_++];
}

bool Tokens::accept(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

void Tokens::expect(std::string_view text, std::string_view why) {
  if (!accept(text)) unexpected(fmt::format("`{}` {}", text, why));
}

void Tokens::unexpected(std::string_view what) const {
  if (!atEnd()) {
    failAt(peek().offset, "expected {}, found `{}`", what, shorten(peek().text, max_shown_token));
  }
  // What is missing belongs after the last token, not after the blank lines that follow it.
  const Token& last = tokens_[next_ == 0 ? 0 : next_ - 1];
  failAt(last.offset + last.text.size(), "expected {}, found the end of the text", what);
}

void Tokens::takeLeading(Comments& into) {
  moveComments(tokens_[next_].leading, into);
}

const Comments& Tokens::trailing() const {
  return tokens_.at(next_ - 1).trailing;
}

void Tokens::takeTrailing(Comments& into) {
  moveComments(tokens_.at(next_ - 1).trailing, into);
}

Comments Tokens::untaken() const {
  Comments left;
  for (const Token& token : tokens_) {
    left.insert(left.end(), token.leading.begin(), token.leading.end());
    left.insert(left.end(), token.trailing.begin(), token.trailing.end());
  }
  return left;
}

}  // namespace mortise::types
