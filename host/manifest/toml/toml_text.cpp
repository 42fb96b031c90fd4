#include "manifest/toml/toml_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include <fmt/format.h>

#include "manifest/secrets/secrets.hpp"

namespace mortise::manifest {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_parts = 20'000;

constexpr std::string_view bare_key_characters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
constexpr auto curly_quotes = std::to_array<std::string_view>({"“", "”", "„", "‘", "’"});
constexpr std::string_view curly_quote_cure = "a curly quote; write a straight one, \" or '";

bool hasAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != npos; });
}

bool hasCurlyQuote(std::string_view text) {
  return std::ranges::any_of(curly_quotes, [&](auto quote) { return text.find(quote) != npos; });
}

std::size_t offsetOf(std::string_view text, Position position) {
  std::size_t offset = 0;
  for (std::size_t line = 1; line < position.line && offset < text.size(); ++line) {
    offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  }
  for (std::size_t column = 1; column < position.column && offset < text.size(); ++column) {
    offset += firstCharacter(text.substr(offset)).size;
  }
  return offset;
}

/// The one or three quotes that open the string at the start of `text`.
std::string_view delimiterOf(std::string_view text) {
  return text.substr(0, text.starts_with("\"\"\"") || text.starts_with("'''") ? 3 : 1);
}

/// The length of the string at the start of `text`, with its quotes, or as far as it goes.
std::size_t stringLength(std::string_view text) {
  const std::string_view delimiter = delimiterOf(text);
  const bool one_line = delimiter.size() == 1;
  for (std::size_t at = delimiter.size(); at < text.size(); ++at) {
    if (text.substr(at).starts_with(delimiter)) {
      return one_line ? at + 1 : std::min(text.find_first_not_of(text[0], at), text.size());
    }
    if (one_line && text[at] == '\n') return at;
    if (text[0] == '"' && text[at] == '\\') ++at;
  }
  return text.size();
}

/// A piece of a string: its bytes in the file, and in the value.
struct Piece {
  std::size_t written = 1;
  std::size_t meant = 1;
};

/// Of the valid escape at the start of `text`.
Piece escapeAt(std::string_view text) {
  if (text[1] == 'u' || text[1] == 'U') {
    const std::size_t written = text[1] == 'u' ? 6 : 10;
    std::uint32_t code = 0;
    std::from_chars(&text[2], &text[written], code, 16);
    std::string character;
    appendCharacter(character, code);
    return {written, character.size()};
  }
  const std::size_t after_blanks = text.find_first_not_of(" \t\r\n", 1);
  return after_blanks > 1 ? Piece{after_blanks, 0} : Piece{2, 1};
}

/// Where the text first is not UTF-8, as UTF-16 is not.
std::optional<std::size_t> firstUnreadable(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const Character character = firstCharacter(text.substr(at));
    if (!character.valid || character.code == 0) return at;
    at += character.size;
  }
  return std::nullopt;
}

/// For a character beyond ASCII, which TOML allows only in strings and comments.
std::string explainCharacter(std::string_view text) {
  const Character character = firstCharacter(text);
  if (hasCurlyQuote(text.substr(0, character.size))) return std::string(curly_quote_cure);
  const char32_t code = character.code;
  const bool blank = code == 0xA0 || (code >= 0x2000 && code <= 0x200F) || code == 0x202F ||
                     code == 0x3000 || code == 0xFEFF;
  return fmt::format("{} (U+{:04X}) outside quotes; {}",
                     blank ? "an unusual space" : "a character beyond ASCII",
                     static_cast<std::uint32_t>(code),
                     blank ? "write a plain space" : "put the name or the text in quotes");
}

bool setsSecret(std::string_view line) {
  const std::string_view before = trim(line.substr(0, line.find_last_of("=:")));
  const std::string_view key = before.substr(before.find_last_not_of(bare_key_characters) + 1);
  return before.size() < trim(line).size() && mayNameSecret(key);
}

/// `line` is the line of the fault, and `rest` the part of it that the parser had not yet read.
std::string explainLine(std::string_view line, std::string_view rest, std::string_view complaint) {
  const bool in_string = hasAny(complaint, {"parsing string", "parsing literal string"});
  if (hasAny(complaint, {"escape sequence", "unicode scalar", "backslash"}) ||
      (in_string && rest.empty() && hasAny(line, {"\\\""}))) {
    return std::string(stray_backslash);
  }
  if (in_string && (rest.empty() || hasAny(complaint, {"end-of-file"}))) {
    if (hasCurlyQuote(line)) return std::string(curly_quote_cure);
    return "a string is not closed; add the quote, or use three quotes for several lines";
  }
  if (!rest.empty() && static_cast<unsigned char>(rest.front()) >= 0x80)
    return explainCharacter(rest);
  if (hasAny(complaint, {"parsing inline table"}) && (rest.empty() || rest.starts_with('#'))) {
    return "an inline table { ... } must close on the line where it opens; for several lines, "
           "write a [table] with a heading of its own";
  }
  if (hasAny(complaint, {"value type", "parsing boolean", "floating-point",
                         " integer:", "parsing date", "parsing time"})) {
    return "this is not a TOML value; put text, durations and sizes in quotes, and write true "
           "and false in lower case";
  }
  if (hasAny(complaint, {"nested value depth"})) return "this is nested too deeply; flatten it";
  if (line.starts_with("```")) return "a Markdown fence is not part of TOML; remove this line";
  if (hasAny(complaint, {"expected a comment or whitespace"})) {
    return "the line should end here; check its quotes, and start a comment with #";
  }
  const std::string_view cause = complaint.substr(complaint.find(": ") + 1);
  return fmt::format("this is not TOML: {}", trim(cause.substr(0, cause.find(", saw '"))));
}

}  // namespace

bool isBareKey(std::string_view text) {
  return !text.empty() && text.find_first_not_of(bare_key_characters) == npos;
}

void limitParts(std::string_view text) {
  std::size_t parts = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const char first = rest.front();
    if (std::string_view(".,=[").find(first) != npos && ++parts > max_parts) {
      throw TomlError(positionOf(text, at),
                      fmt::format("past the limit of {} keys, tables and items", max_parts));
    }
    if (first == '#') {
      at += std::min(rest.find('\n'), rest.size());
    } else {
      at += first == '"' || first == '\'' ? stringLength(rest) : 1;
    }
  }
}

TomlError explainTomlError(std::string_view text, Position position, std::string_view complaint) {
  if (const auto at = firstUnreadable(text)) {
    return {positionOf(text, *at), "the text is not UTF-8; save it as UTF-8"};
  }
  const auto rest_of_line = [&](std::size_t from) {
    return text.substr(from, text.find_first_of("\r\n", from) - from);
  };
  const std::string_view line = rest_of_line(offsetOf(text, {position.line, 1}));
  std::string message = explainLine(line, rest_of_line(offsetOf(text, position)), complaint);
  if (setsSecret(line)) message += fmt::format("; also, {}", key_in_manifest);
  return {position, message};
}

Position positionInString(std::string_view text, Position quote, std::size_t offset) {
  std::size_t at = offsetOf(text, quote);
  const std::string_view delimiter = delimiterOf(text.substr(at));
  at += delimiter.size();
  if (text.substr(at).starts_with("\r\n")) ++at;
  if (text.substr(at).starts_with('\n')) ++at;  // the first line break is not part of the value
  while (at < text.size()) {
    Piece piece;
    if (text[at] == '\r') piece.meant = 0;
    if (text[at] == '\\' && delimiter.starts_with('"')) piece = escapeAt(text.substr(at));
    if (piece.meant > offset) break;
    offset -= piece.meant;
    at += piece.written;
  }
  return positionOf(text, at);
}

}  // namespace mortise::manifest
