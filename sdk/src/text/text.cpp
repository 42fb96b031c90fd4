#include <algorithm>

#include <mortise/text.hpp>

namespace mortise {
namespace {

constexpr char32_t replacement_code = 0xFFFD;

bool isContinuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

char lowered(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// How many bytes the character that starts with `lead` has, or 0 if none starts so.
std::size_t sizeFromLead(unsigned char lead) {
  if (lead < 0x80) return 1;
  if (lead < 0xC2) return 0;
  if (lead < 0xE0) return 2;
  if (lead < 0xF0) return 3;
  return lead < 0xF5 ? 4 : 0;
}

std::size_t sizeFromCode(char32_t code) {
  if (code < 0x80) return 1;
  if (code < 0x800) return 2;
  return code < 0x10000 ? 3 : 4;
}

bool isScalarValue(char32_t code) {
  return code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

}  // namespace

Character firstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t size = sizeFromLead(lead);
  if (size == 1) return {lead, 1, true};
  if (size == 0) return {replacement_code, 1, false};

  char32_t code = lead & (0x7FU >> size);
  for (std::size_t at = 1; at < size; ++at) {
    if (at == text.size() || !isContinuation(text[at])) return {replacement_code, at, false};
    code = code << 6U | (static_cast<unsigned char>(text[at]) & 0x3FU);
  }
  const bool valid = isScalarValue(code) && sizeFromCode(code) == size;
  return {valid ? code : replacement_code, size, valid};
}

void appendCharacter(std::string& out, char32_t code) {
  if (!isScalarValue(code)) code = replacement_code;
  const std::size_t size = sizeFromCode(code);
  const unsigned lead = size == 1 ? 0 : 0xF00U >> size;
  out += static_cast<char>(lead | code >> 6 * (size - 1));
  for (std::size_t left = size - 1; left > 0; --left) {
    out += static_cast<char>(0x80U | (code >> 6 * (left - 1) & 0x3FU));
  }
}

std::size_t countCharacters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, isContinuation));
}

bool isUtf8(std::string_view text) {
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    if (!character.valid) return false;
    text.remove_prefix(character.size);
  }
  return true;
}

std::string mendUtf8(std::string_view text) {
  if (isUtf8(text)) return std::string(text);
  std::string mended;
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    mended += character.valid ? text.substr(0, character.size) : replacement_character;
    text.remove_prefix(character.size);
  }
  return mended;
}

std::string_view cutUtf8(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  std::size_t end = bytes;
  while (end > 0 && bytes - end < 3 && isContinuation(text[end])) --end;
  return text.substr(0, end);
}

std::string shorten(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  return std::string(cutUtf8(text, bytes)) + "...";
}

Position positionOf(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const auto breaks = static_cast<std::size_t>(std::ranges::count(before, '\n'));
  const std::size_t line_start = breaks == 0 ? 0 : before.rfind('\n') + 1;
  return {.line = breaks + 1, .column = countCharacters(before.substr(line_start)) + 1};
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\n\r\f\v";
  const auto first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string toLower(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), lowered);
  return lower;
}

bool equalsIgnoringCase(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lowered, lowered);
}

bool containsIgnoringCase(std::string_view text, std::string_view part) {
  return part.empty() || !std::ranges::search(text, part, {}, lowered, lowered).empty();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
  if (from.empty()) return std::string(text);
  std::string out;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    out.append(text, 0, at).append(to);
    text.remove_prefix(at + from.size());
  }
  return out.append(text);
}

std::string expand(std::string_view text, const Lookup& lookup) {
  std::string out;
  for (auto close = text.find('}'); close != std::string_view::npos; close = text.find('}')) {
    const std::string_view piece = text.substr(0, close + 1);
    const auto open = piece.rfind("${");
    const auto value = open == std::string_view::npos
                           ? std::nullopt
                           : lookup(piece.substr(open + 2, close - open - 2));
    if (value) {
      out.append(piece, 0, open).append(*value);
    } else {
      out += piece;
    }
    text.remove_prefix(piece.size());
  }
  return out.append(text);
}

}  // namespace mortise
