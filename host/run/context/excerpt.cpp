#include "run/context/excerpt.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <mortise/json.hpp>
#include <mortise/language.hpp>
#include <mortise/text.hpp>

namespace mortise::run {
namespace {

constexpr std::size_t room_for_notes = 80;
constexpr std::size_t least_excerpt_bytes = 120;
constexpr std::size_t context_bytes = 200;

std::size_t roomIn(std::size_t most) {
  return std::max(most, least_excerpt_bytes + room_for_notes) - room_for_notes;
}

std::size_t characterStart(std::string_view text, std::size_t at) {
  return cutUtf8(text, at).size();
}

/// `text` with its letters in one case. A letter whose other case has another length stays as it
/// is, so an offset holds in both.
std::string foldedInPlace(std::string_view text) {
  std::string folded = toLower(text);
  for (std::size_t at = 0; at < text.size();) {
    if (static_cast<unsigned char>(text[at]) < 0x80) {
      ++at;
      continue;
    }
    const std::size_t size = firstCharacter(text.substr(at)).size;
    const std::string letter = foldCase(text.substr(at, size));
    if (letter.size() == size) folded.replace(at, size, letter);
    at += size;
  }
  return folded;
}

}  // namespace

std::string partFrom(std::string_view text, std::size_t offset, std::size_t most) {
  if (offset >= text.size()) return fmt::format("[It ends at byte {}.]", text.size());
  const std::size_t start = characterStart(text, offset);
  const std::string_view part = cutUtf8(text.substr(start), roomIn(most));
  const std::size_t end = start + part.size();
  if (end == text.size()) return std::string(part);
  return fmt::format("{}\n[It goes on at offset {}, of {}.]", part, end, text.size());
}

std::string passagesAround(std::string_view text, std::string_view wanted, std::size_t offset,
                           std::size_t most) {
  const std::string folded = foldedInPlace(text);
  const std::string needle = foldedInPlace(wanted);
  const std::boyer_moore_searcher searcher(needle.begin(), needle.end());
  const std::size_t room = roomIn(most);
  const std::size_t around = std::min(context_bytes, room / 3);

  std::string passages;
  std::size_t shown_to = 0;
  for (std::size_t from = std::min(offset, text.size());;) {
    const auto hit =
        searcher(folded.begin() + static_cast<std::ptrdiff_t>(from), folded.end()).first;
    if (hit == folded.end()) break;
    const auto at = static_cast<std::size_t>(hit - folded.begin());
    const std::size_t start = std::max(shown_to, characterStart(text, at - std::min(at, around)));
    const std::size_t end = characterStart(text, at + needle.size() + around);
    const bool joins = !passages.empty() && start == shown_to;
    const std::string passage = fmt::format(
        "{}{}", joins ? "" : fmt::format("\n[offset {}] ", start), text.substr(start, end - start));
    if (!passages.empty() && passages.size() + passage.size() > room) {
      passages += fmt::format("\n[There are more from offset {}.]", at);
      break;
    }
    passages += passage;
    shown_to = end;
    from = at + needle.size();
  }
  if (!passages.empty()) return passages.substr(1);
  return fmt::format("[{} is not there. Try a single word, or read by offset; it has {} bytes.]",
                     writeJson(Json(wanted)), text.size());
}

}  // namespace mortise::run
