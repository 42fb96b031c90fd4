#include "markdown.hpp"

#include <optional>
#include <utility>

#include <mortise/text.hpp>

#include "readers.hpp"

namespace mortise::documents {
namespace {

constexpr std::size_t deepest_heading = 6;

/// A line such as "## Refunds ##".
std::optional<Section> markedHeading(std::string_view line) {
  const std::size_t level = line.find_first_not_of('#');
  if (level == 0 || level > deepest_heading) return std::nullopt;
  if (line[level] != ' ' && line[level] != '\t') return std::nullopt;
  const std::size_t last = line.find_last_not_of('#');
  const bool closed = line[last] == ' ';  // unlike "C#"
  return Section{level, trim(line.substr(level, closed ? last - level : line.size()))};
}

/// A line that is underlined by the first of `rest`, which is then taken too.
std::optional<Section> underlinedHeading(std::string_view line, std::string_view& rest) {
  if (line.empty() || !(rest.starts_with("==") || rest.starts_with("--"))) return std::nullopt;
  std::string_view after = rest;
  const std::string_view underline = trim(takeLine(after));
  if (underline.find_first_not_of(underline.front()) != std::string::npos) return std::nullopt;
  rest = after;
  return Section{underline.front() == '=' ? 1U : 2U, line};
}

/// The run of backquotes or tildes with which `line` opens or closes code, or else nothing.
std::string_view fenceOf(std::string_view line) {
  if (!line.starts_with("```") && !line.starts_with("~~~")) return {};
  const std::string_view fence = line.substr(0, line.find_first_not_of(line.front()));
  return line.find('`', fence.size()) == std::string_view::npos ? fence : "";
}

}  // namespace

std::string takeFrontMatter(std::string_view& text) {
  constexpr std::string_view key = "title:";
  std::string_view rest = text;
  if (trim(takeLine(rest)) != "---") return {};
  std::string_view title;
  while (!rest.empty()) {
    const std::string_view line = takeLine(rest);
    if (trim(line) == "---") {
      if (title.size() > 1 && (title.front() == '"' || title.front() == '\'')) {
        title = title.substr(1, title.size() - 2);
      }
      text = rest;
      return std::string(title);
    }
    if (line.starts_with(key)) title = trim(line.substr(key.size()));
    const bool is_yaml = line.find(':') != std::string::npos || line.find_first_of(" -") == 0;
    if (!is_yaml && !line.empty()) break;  // the first line was only a rule
  }
  return {};
}

void forEachSection(std::string_view text, const std::function<void(const Section&)>& sink) {
  Section section{.body = text};
  std::string_view open_fence;
  bool after_gap = true;
  while (!text.empty()) {
    const std::size_t left = text.size();
    const bool is_indented = text.starts_with("    ") || text.starts_with('\t');  // so, code
    const std::string_view line = trim(takeLine(text));
    const std::string_view fence = fenceOf(line);
    const bool starts_block = std::exchange(after_gap, line.empty());
    if (!open_fence.empty() || !fence.empty()) {
      if (fence.starts_with(open_fence)) open_fence = open_fence.empty() ? fence : "";
      continue;
    }
    if (is_indented) continue;
    auto next = markedHeading(line);
    if (!next && starts_block) next = underlinedHeading(line, text);
    if (!next) continue;
    section.body.remove_suffix(left);
    sink(section);
    section = {next->level, next->heading, text};
    after_gap = true;
  }
  sink(section);
}

}  // namespace mortise::documents
