#include "model/markup/cursor.hpp"

#include <mortise/text.hpp>

#include "base/words.hpp"

namespace mortise::model::markup {
namespace {

constexpr std::size_t max_tag_bytes = 256;

bool isLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

ValueText stringAt(std::string_view text) {
  for (std::size_t index = 1; index < text.size(); ++index) {
    if (text[index] == text.front()) return {text.substr(0, index + 1)};
    if (text[index] == '\\') ++index;
  }
  return {text, false};
}

ValueText bracketsAt(std::string_view text) {
  std::size_t depth = 0;
  std::size_t index = 0;
  for (; index < text.size(); ++index) {
    const char c = text[index];
    if (c == '<' || c == '`' || text.substr(index).starts_with("[TOOL_CALLS]")) break;
    if (c == '"' || (c == '\'' && !isLetter(text[index - 1]))) {
      index += stringAt(text.substr(index)).text.size() - 1;
    } else if (isAmong(c, "{[(")) {
      ++depth;
    } else if (isAmong(c, "}])") && --depth == 0) {
      return {text.substr(0, index + 1)};
    }
  }
  return {trim(text.substr(0, index)), false};
}

ValueText valueAt(std::string_view text) {
  if (text.empty()) return {text, false};
  if (isAmong(text.front(), "\"'")) return stringAt(text);
  if (isAmong(text.front(), "{[(")) return bracketsAt(text);
  return {trim(text.substr(0, text.find_first_of(",}])<\n")))};
}

}  // namespace

bool mayBeInCalledName(char c) {
  return isLetter(c) || (c >= '0' && c <= '9') || c == '_' || c == '-' || c == '.' ||
         static_cast<unsigned char>(c) >= 0x80;
}

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool quoted =
      text.size() >= 2 && isAmong(text.front(), "\"'") && text.front() == text.back();
  return quoted ? text.substr(1, text.size() - 2) : text;
}

std::string_view Cursor::since(const Cursor& earlier) const {
  return earlier.rest_.substr(0, earlier.rest_.size() - rest_.size());
}

std::string_view Cursor::advance(std::size_t bytes) {
  const std::string_view passed = rest_.substr(0, bytes);
  rest_.remove_prefix(passed.size());
  return passed;
}

void Cursor::skipSpace() {
  rest_ = ahead();
}

bool Cursor::take(std::string_view word) {
  const std::string_view next = ahead();
  if (!next.starts_with(word)) return false;
  rest_ = next.substr(word.size());
  return true;
}

std::string_view Cursor::takeName() {
  skipSpace();
  return advance(std::ranges::find_if_not(rest_, mayBeInCalledName) - rest_.begin());
}

std::string_view Cursor::takeUntil(std::string_view end) {
  const std::string_view near = rest_.substr(0, max_tag_bytes);
  const std::size_t found = near.substr(0, near.find('\n')).find(end);
  if (found == std::string_view::npos) return {};
  return advance(found + end.size()).substr(0, found);
}

ValueText Cursor::takeValue() {
  skipSpace();
  const ValueText value = valueAt(rest_);
  advance(value.text.size());
  return value;
}

bool Cursor::takeFence() {
  if (!take("```")) return false;
  advance(rest_.find_first_not_of('`'));
  advance(std::ranges::find_if_not(rest_, [](char c) { return isLetter(c) || c == '_'; }) -
          rest_.begin());
  return true;
}

std::string_view Cursor::ahead() const {
  const auto* const first = std::ranges::find_if(
      rest_, [](char c) { return c != ' ' && c != '\n' && c != '\t' && c != '\r'; });
  return {first, rest_.end()};
}

}  // namespace mortise::model::markup
