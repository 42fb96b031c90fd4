#include "gen/spelling.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "base/log.hpp"

namespace mortise::gen {
namespace {

/// Keywords, then the macros in lower case that compilers and the C library define.
constexpr std::string_view unusable_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue contract_assert decltype default delete do double dynamic_cast else enum"
    " explicit export extern false float for friend goto if inline int long mutable namespace new"
    " noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct"
    " switch template this thread_local throw true try typedef typeid typename typeof union"
    " unsigned using virtual void volatile wchar_t while xor xor_eq"
    " alloca assert errno h_errno i386 linux math_errhandling offsetof sa_handler sched_priority"
    " setjmp si_pid si_status si_uid si_value st_atime st_ctime st_mtime stderr stdin stdout unix"
    " va_arg va_copy va_end va_start ";

/// Letters that every compiler takes in a name: Latin, Greek, Cyrillic, kana, Chinese and Hangul.
constexpr auto non_ascii_letters = std::to_array<std::pair<char32_t, char32_t>>({
    {0xC0, 0xD6},
    {0xD8, 0xF6},
    {0xF8, 0x24F},
    {0x3B1, 0x3C9},
    {0x400, 0x481},
    {0x3041, 0x3096},
    {0x30A1, 0x30FA},
    {0x4E00, 0x9FFF},
    {0xAC00, 0xD7A3},
});

bool isUpper(char32_t code) {
  return code >= 'A' && code <= 'Z';
}

bool isLower(char32_t code) {
  return code >= 'a' && code <= 'z';
}

bool isDigit(char32_t code) {
  return code >= '0' && code <= '9';
}

bool isWordCharacter(char32_t code) {
  const auto holds = [&](const auto& range) { return code >= range.first && code <= range.second; };
  return isUpper(code) || isLower(code) || isDigit(code) ||
         std::ranges::any_of(non_ascii_letters, holds);
}

/// `name` in letters, digits and single underscores. A character that cannot be written becomes its
/// code, as `u1f600`; so does punctuation, if there is nothing else.
std::string inWordCharacters(std::string_view name) {
  const bool only_punctuation = std::ranges::none_of(
      name, [](unsigned char byte) { return byte >= 0x80 || isWordCharacter(byte); });
  std::string word;
  while (!name.empty()) {
    const Character next = firstCharacter(name);
    if (isWordCharacter(next.code)) {
      word += name.substr(0, next.size);
    } else if (next.code >= 0x80 || only_punctuation) {
      word += fmt::format("u{:04x}", static_cast<std::uint32_t>(next.code));
    } else if (!word.ends_with('_')) {
      word += '_';
    }
    name.remove_prefix(next.size);
  }
  if (word.empty()) return "empty";
  return std::ranges::none_of(word, isLower) ? toLower(word) : word;
}

}  // namespace

std::string memberName(std::string_view name) {
  std::string word = inWordCharacters(name);
  if (word.starts_with('_') && isUpper(word[1])) word.erase(0, 1);  // such names are reserved
  if (isDigit(word.front())) return "_" + word;
  return unusable_words.find(" " + word + " ") == std::string_view::npos ? word : word + "_";
}

std::string typeName(std::string_view name) {
  const std::string words = inWordCharacters(name);
  std::string joined;
  for (const std::string_view word : split(words, '_')) {
    if (word.empty()) continue;
    joined += isLower(word.front()) ? static_cast<char>(word.front() - 'a' + 'A') : word.front();
    joined += word.substr(1);
  }
  return isDigit(joined.front()) ? "N" + joined : joined;
}

std::vector<std::string> memberNames(const std::vector<std::string>& names,
                                     const std::set<std::string>& reserved) {
  const auto wanted = [&](const std::string& name) {
    return memberName(name) + (reserved.contains(name) ? "_" : "");
  };
  // Names that are valid as they stand are claimed first, so that no respelt name can take one.
  std::set<std::string> taken = reserved;
  std::vector<std::string> given(names.size());
  for (const bool unchanged : {true, false}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string name = wanted(names[i]);
      if ((name == names[i]) == unchanged) given[i] = claimName(taken, name);
    }
  }
  return given;
}

std::string claimName(std::set<std::string>& taken, const std::string& wanted) {
  std::string name = wanted;
  for (int number = 2; !taken.insert(name).second; ++number) {
    name = fmt::format("{}{}", wanted, number);
  }
  return name;
}

std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char byte : text) {
    // A second question mark is escaped, since two in a row may start a trigraph.
    if (byte == '"' || byte == '\\' || (byte == '?' && literal.ends_with('?'))) literal += '\\';
    if (byte >= ' ' && byte <= '~') {
      literal += byte;
    } else {
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    }
  }
  return literal + '"';
}

std::string comment(std::string_view text, std::string_view indent) {
  const std::string safe = printable(text);
  std::string lines;
  for (const std::string_view whole_line : split(safe, '\n')) {
    const std::string_view line = trim(whole_line);
    if (line.empty()) continue;
    // A backslash at the end, even as a trigraph, would take the next line into the comment.
    const bool continues = line.ends_with('\\') || line.ends_with("?/");
    lines += fmt::format("{}/// {}{}\n", indent, line, continues ? " ." : "");
  }
  return lines;
}

}  // namespace mortise::gen
