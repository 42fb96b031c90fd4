#include "cli/terminal/markdown.hpp"

#include <algorithm>
#include <vector>

#include <md4c.h>

#include <mortise/text.hpp>

namespace mortise::cli {
namespace {

constexpr std::string_view markdown_marks = "*_`[\\#";

/// One line, in pieces of one tone each.
struct StyledLine {
  std::vector<Tone> tones{Tone::plain};  ///< of the spans that are open
  std::vector<std::pair<Tone, std::string>> pieces{{Tone::plain, ""}};

  static StyledLine& at(void* self) { return *static_cast<StyledLine*>(self); }

  static int enterSpan(MD_SPANTYPE type, void* /*detail*/, void* self) {
    if (type == MD_SPAN_IMG) at(self).pieces.emplace_back(Tone::plain, "!");
    at(self).tones.push_back(type == MD_SPAN_CODE ? Tone::call : Tone::strong);
    return 0;
  }

  static int leaveSpan(MD_SPANTYPE type, void* detail, void* self) {
    at(self).tones.pop_back();
    if (type != MD_SPAN_A) return 0;
    const MD_ATTRIBUTE& target = static_cast<MD_SPAN_A_DETAIL*>(detail)->href;
    const std::string url(target.text, target.size);
    if (at(self).pieces.back().second != url)
      at(self).pieces.emplace_back(Tone::faint, " (" + url + ')');
    return 0;
  }

  static int addText(MD_TEXTTYPE /*type*/, const MD_CHAR* text, MD_SIZE size, void* self) {
    at(self).pieces.emplace_back(at(self).tones.back(), std::string(text, size));
    return 0;
  }

  void parse(const std::string& source) {
    const auto ignore = [](MD_BLOCKTYPE /*type*/, void* /*detail*/, void* /*self*/) { return 0; };
    const MD_PARSER parser{.flags = MD_FLAG_NOHTML,
                           .enter_block = ignore,
                           .leave_block = ignore,
                           .enter_span = enterSpan,
                           .leave_span = leaveSpan,
                           .text = addText};
    md_parse(source.data(), static_cast<MD_SIZE>(source.size()), &parser, this);
  }
};

bool isHeading(std::string_view line) {
  const std::size_t marks = line.find_first_not_of('#');
  return marks >= 1 && marks <= 6 && line[marks] == ' ';
}

}  // namespace

void MarkdownWriter::add(std::string_view text) {
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    line_ += text.substr(0, end);
    writeRestOfLine();
    output_(Tone::plain, "\n");
  }
  line_ += text;
  const std::size_t plain = std::min(line_.find_first_of(markdown_marks, written_), line_.size());
  if (plain > written_) output_(Tone::plain, line_.substr(written_, plain - written_));
  written_ = plain;
}

void MarkdownWriter::finish() {
  writeRestOfLine();
  fence_.clear();
}

bool MarkdownWriter::followFence(std::string_view line) {
  if (!line.starts_with("```") && !line.starts_with("~~~")) return false;
  const std::string_view marks = line.substr(0, line.find_first_not_of(line.front()));
  const bool opens = fence_.empty() && line.find('`', marks.size()) == std::string_view::npos;
  const bool closes = !fence_.empty() && line == marks && marks.starts_with(fence_);
  if (opens || closes) fence_ = opens ? marks : "";
  return opens || closes;
}

void MarkdownWriter::writeRestOfLine() {
  const std::string line = std::exchange(line_, {});
  std::size_t skipped = std::exchange(written_, 0);
  const bool is_fence = followFence(trim(line));
  const bool is_code = !fence_.empty() || line.starts_with("    ") || line.starts_with('\t');
  if (is_fence || is_code || line.find_first_of(markdown_marks) == std::string::npos) {
    if (skipped < line.size()) output_(is_fence ? Tone::faint : Tone::plain, line.substr(skipped));
    return;
  }
  StyledLine styled;
  if (isHeading(line)) {
    styled.tones = {Tone::strong};
    styled.parse(line);
  } else {
    // With a word before it, the parser takes no line for a list, whose marks it would drop.
    constexpr std::string_view word = "x ";
    styled.parse(std::string(word) + line);
    skipped += word.size();
  }
  for (const auto& [tone, text] : styled.pieces) {
    if (skipped < text.size()) output_(tone, text.substr(skipped));
    skipped -= std::min(skipped, text.size());
  }
}

}  // namespace mortise::cli
