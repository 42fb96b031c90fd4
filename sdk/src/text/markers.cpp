#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <span>

#include <mortise/language.hpp>
#include <mortise/markers.hpp>
#include <mortise/text.hpp>

namespace mortise {
namespace {

constexpr std::size_t max_ornament_bytes = 12;  // beside a marker; this keeps the search linear
constexpr auto word_gaps = std::to_array<std::string_view>({" ", "-", "_", ",", "，", "‑", "–"});
constexpr auto colons = std::to_array<std::string_view>({":", "："});
constexpr auto sentence_ends = std::to_array<std::string_view>({".", "?", "!", "。", "？", "！"});
constexpr auto pauses = std::to_array<std::string_view>({",", ";", "…"});

/// Where a marker stands, with its bullet, emphasis, number and colon.
struct Sighting {
  const Marker* marker = nullptr;
  std::size_t start = 0;
  std::size_t end = 0;
  std::size_t open_stars = 0;  ///< of emphasis that runs on into the text
};

bool isWordByte(char byte) {
  return static_cast<unsigned char>(byte) < 0x80 && std::isalnum(byte) != 0;
}

bool skipOne(std::string_view& text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find_if(choices, [&](auto one) { return text.starts_with(one); });
  if (found != choices.end()) text.remove_prefix(found->size());
  return found != choices.end();
}

bool dropLast(std::string_view& text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find_if(choices, [&](auto one) { return text.ends_with(one); });
  if (found != choices.end()) text.remove_suffix(found->size());
  return found != choices.end();
}

/// How many of the first bytes of `text`, or of the last, are among `bytes`.
std::size_t leading(std::string_view text, std::string_view bytes) {
  return std::min(text.find_first_not_of(bytes), text.size());
}

std::size_t trailing(std::string_view text, std::string_view bytes) {
  text.remove_prefix(text.size() - std::min(text.size(), max_ornament_bytes));
  return text.size() - (text.find_last_not_of(bytes) + 1);
}

/// What follows the spelling, if `text` starts with it.
std::optional<std::string_view> after(std::string_view text, std::string_view spelling) {
  for (const char letter : spelling) {
    if (letter == ' ') {
      if (skipOne(text, word_gaps)) skipOne(text, word_gaps);
    } else if (equalsIgnoringCase(text.substr(0, 1), {&letter, 1})) {
      text.remove_prefix(1);
    } else {
      return std::nullopt;
    }
  }
  return text;
}

/// Where the marker that follows `before` starts, if one of its kind can stand there.
std::optional<std::size_t> startOfMarker(std::string_view before, Marker::Kind kind) {
  std::string_view line = before;
  line.remove_suffix(trailing(before, " \t*_#>-+•0123456789.)"));
  if (line.empty() || line.ends_with('\n')) return line.size();
  if (kind == Marker::Kind::line) return std::nullopt;

  before.remove_suffix(trailing(before, " \t*_"));
  const std::size_t start = before.size();
  if (kind == Marker::Kind::label && !dropLast(before, sentence_ends)) return std::nullopt;
  return start;
}

/// Passes over the number and the colon, and gives false if `rest` does not end such a marker.
bool skipEnding(std::string_view& rest, Marker::Kind kind) {
  const bool is_label = kind != Marker::Kind::phrase;
  std::string_view ending = rest;
  ending.remove_prefix(
      leading(ending.substr(0, max_ornament_bytes), is_label ? " *_#()0123456789" : " *_"));
  if (!skipOne(ending, colons)) return !is_label;
  rest = ending;
  return true;
}

std::optional<Sighting> sight(std::string_view text, std::size_t at, const Marker& marker,
                              std::string_view spelling) {
  const std::string_view before = text.substr(0, at);
  auto rest = after(text.substr(at), spelling);
  if (!rest || (at > 0 && isWordByte(before.back()) && isWordByte(text[at]))) return std::nullopt;
  const bool within_word =
      !rest->empty() && isWordByte(rest->front()) && isWordByte(spelling.back());
  if (within_word && marker.kind == Marker::Kind::phrase) return std::nullopt;
  const auto start = startOfMarker(before, marker.kind);
  if (!start || !skipEnding(*rest, marker.kind)) return std::nullopt;

  std::size_t end = text.size() - rest->size();
  const bool closed = text.substr(at, end - at).find_first_of("*_") != std::string_view::npos;
  const std::size_t opened = closed ? 0 : trailing(before, "*_");
  const std::size_t closing = leading(rest->substr(0, opened), "*_");
  return Sighting{&marker, *start, end + closing,
                  closing == 0 && !closed ? trailing(before, "*") : 0};
}

std::optional<Sighting> sightAny(std::string_view text, std::size_t at,
                                 std::initializer_list<const Marker*> markers) {
  for (const Marker* marker : markers) {
    for (const std::string_view spelling : marker->spellings) {
      if (auto sighting = sight(text, at, *marker, spelling)) return sighting;
    }
  }
  return std::nullopt;
}

/// `text` less white space and the Markdown emphasis around the whole of it.
std::string withoutEmphasis(std::string_view text) {
  text = trim(text);
  const std::string_view stars = text.substr(0, leading(text, "*"));
  const std::string_view inner = text.substr(stars.size());
  const std::size_t close = inner.find('*');
  if (stars.empty() || close == std::string_view::npos || inner.starts_with(' ')) {
    return std::string(text);
  }
  const std::size_t closing = leading(inner.substr(close), "*");
  const std::string_view rest = inner.substr(close + closing);
  if (closing != stars.size() || !comparable(rest).empty()) return std::string(text);
  return std::string(trim(inner.substr(0, close))).append(rest);
}

}  // namespace

std::string Section::line() const {
  return withoutEmphasis(std::string_view(text).substr(0, text.find('\n')));
}

std::vector<Section> readSections(std::string_view reply,
                                  std::initializer_list<const Marker*> markers) {
  std::vector<Section> sections;
  Sighting last;
  const auto close_section = [&](std::size_t end) {
    const std::string_view text = trim(reply.substr(last.end, std::max(end, last.end) - last.end));
    sections.push_back({last.marker,
                        withoutEmphasis(std::string(last.open_stars, '*').append(text)),
                        reply.substr(last.end)});
  };
  for (std::size_t at = 0; at < reply.size(); at = std::max(at + 1, last.end)) {
    if (const auto next = sightAny(reply, at, markers)) {
      close_section(next->start);
      last = *next;
    }
  }
  close_section(reply.size());
  return sections;
}

std::vector<std::string> stopsBefore(std::string_view label) {
  std::string title(label);
  std::string capitals(label);
  for (std::size_t at = 0; at < label.size(); ++at) {
    capitals[at] = static_cast<char>(std::toupper(static_cast<unsigned char>(label[at])));
    if (at == 0 || label[at - 1] == ' ') title[at] = capitals[at];
  }
  std::vector<std::string> stops;
  for (const std::string& form : {std::string(label), title, toLower(label), capitals}) {
    for (const char* opening : {"\n", "\n**"}) {
      for (const char* ending : {":", " ", "：", "**"}) {
        std::string stop = opening + form + ending;
        if (std::ranges::count(stops, stop) == 0) stops.push_back(std::move(stop));
      }
    }
  }
  return stops;
}

Chain readChain(const std::string& reply) {
  static const Marker conclusion = {{"so the answer is", "so the final answer is", "所以 答案是"},
                                    Marker::Kind::phrase};
  // These words may also be part of the reasoning, so they count only in want of those above.
  static const Marker loose_conclusion = {
      {"the answer is", "the final answer is", "final answer:", "答案是", "答案为"},
      Marker::Kind::phrase};

  for (const Marker* marker : {&conclusion, &loose_conclusion}) {
    const std::vector<Section> sections = readSections(reply, {marker});
    if (sections.size() == 1 || sections.back().text.empty()) continue;
    return {sections.size() == 2 ? sections.front().text : reply, sections.back().text, true};
  }
  return {.answer = reply};
}

std::string comparable(std::string_view text) {
  std::string folded = foldCase(replaceAll(text, "　", ""));
  std::erase_if(folded, [](char byte) { return trim({&byte, 1}).empty(); });
  std::string_view kept = folded;
  while (dropLast(kept, sentence_ends) || dropLast(kept, pauses)) continue;
  return std::string(kept);
}

}  // namespace mortise
