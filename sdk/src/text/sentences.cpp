#include <algorithm>
#include <array>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

namespace mortise {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::u32string_view narrow_stops = U".!?…।؟";  // these need a space after them
constexpr std::u32string_view wide_stops = U"。！？｡";
constexpr std::u32string_view closers = U"\"')]*_”’»」』）】》.!?…。！？";

/// These come before a name, or are otherwise seldom last in a sentence.
constexpr auto titles = std::to_array<std::string_view>(
    {"Capt", "Col", "Dr",   "Ft",  "Gen", "Gov", "Hon", "Lt", "Maj",    "Messrs", "Mr",  "Mrs",
     "Ms",   "Mt",  "Prof", "Rep", "Rev", "Sen", "Sgt", "St", "approx", "cf",     "viz", "vs"});

/// These are abbreviations if a number follows.
constexpr auto counters = std::to_array<std::string_view>(
    {"apr", "art", "aug", "ca",  "ch",  "dec", "eq", "est", "feb", "fig", "jan",  "jul",
     "jun", "mar", "no",  "nos", "nov", "oct", "op", "pp",  "sec", "sep", "sept", "vol"});

bool isOneOf(char32_t code, std::u32string_view codes) {
  return codes.find(code) != std::u32string_view::npos;
}

bool isSmallLetter(char byte) {
  return byte >= 'a' && byte <= 'z';
}

bool isLetter(char byte) {
  return isSmallLetter(byte) || (byte >= 'A' && byte <= 'Z');
}

std::string_view skipBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r"), text.size()));
}

bool startsBlock(std::string_view line) {
  if (line.starts_with('#') || line.starts_with('|') || line.starts_with("•")) return true;
  if (line.starts_with("- ") || line.starts_with("* ") || line.starts_with("```")) return true;
  const std::size_t number = line.substr(0, 4).find_first_not_of(digits);
  if (number == 0 || number == std::string_view::npos) return false;
  return line.substr(number, 2) == ". " || line.substr(number, 2) == ") ";
}

/// Whether the line break between `before` and `after` ends a sentence.
bool breakEnds(std::string_view before, std::string_view after) {
  const std::string_view next = skipBlanks(after);
  return next.starts_with('\n') || startsBlock(next) || before.starts_with('#') ||
         before.starts_with('|');
}

/// Whether the full stop between `before` and `next` belongs to the word that it follows.
bool isAbbreviation(std::string_view before, std::string_view next) {
  if (before.size() <= 3 && before.find_first_not_of(digits) == std::string_view::npos) {
    return true;  // the number of a list's item
  }
  std::size_t start = before.size();
  while (start > 0 && isLetter(before[start - 1])) --start;
  const std::string_view word = before.substr(start);
  if (word.size() == 1) {  // an initial, or the end of "e.g."
    return start == 0 || std::string_view(" \n.(-\"").find(before[start - 1]) != std::string::npos;
  }
  if (std::ranges::find(titles, word) != titles.end()) return true;
  return next.substr(0, 1).find_first_of(digits) == 0 &&
         std::ranges::find(counters, toLower(word)) != counters.end();
}

/// Whether `marks`, such as `?"`, end the sentence `before` them.
bool marksEnd(std::string_view before, std::string_view marks, std::string_view after) {
  if (isOneOf(firstCharacter(marks).code, wide_stops)) return !after.starts_with("と");
  const std::string_view next = skipBlanks(after);
  if (next.empty()) return true;
  if (next.size() == after.size() && !next.starts_with('\n')) {
    return !marks.starts_with('.') && firstCharacter(next).code >= U'一';
  }
  if (isSmallLetter(next.front())) return false;
  return marks != "." || !isAbbreviation(before, next);
}

std::size_t skipClosers(std::string_view text, std::size_t at) {
  while (at < text.size()) {
    const Character character = firstCharacter(text.substr(at));
    if (!isOneOf(character.code, closers)) break;
    at += character.size;
  }
  return at;
}

std::size_t firstSentenceSize(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const Character character = firstCharacter(text.substr(at));
    const std::string_view before = text.substr(0, at);
    at += character.size;
    if (character.code == '\n' && breakEnds(before, text.substr(at))) return at;
    if (isOneOf(character.code, narrow_stops) || isOneOf(character.code, wide_stops)) {
      at = skipClosers(text, at);
      const std::string_view marks = text.substr(before.size(), at - before.size());
      if (marksEnd(before, marks, text.substr(at))) return at;
    }
  }
  return text.size();
}

}  // namespace

std::vector<std::string_view> sentences(std::string_view text) {
  std::vector<std::string_view> found;
  for (text = trim(text); !text.empty();) {
    const std::size_t size = firstSentenceSize(text);
    found.push_back(trim(text.substr(0, size)));
    text = trim(text.substr(size));
  }
  return found;
}

}  // namespace mortise
