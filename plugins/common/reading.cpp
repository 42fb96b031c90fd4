#include "common/reading.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <mortise/text.hpp>

namespace mortise::common {
namespace {

std::size_t countLines(std::string_view text) {
  return std::ranges::count(text, '\n') + (text.ends_with('\n') ? 0 : 1);
}

/// `text`, from a line and a column on.
std::string_view textFrom(std::string_view text, std::int64_t line, std::int64_t column) {
  const std::size_t lines = countLines(text);
  if (std::cmp_greater(line, lines)) {
    throw ToolError(fmt::format("the file ends at line {}. Start at or before it.", lines));
  }
  for (; line > 1; --line) text.remove_prefix(text.find('\n') + 1);
  for (std::int64_t at = 1; at < column; ++at) {
    if (text.empty() || text.front() == '\n') {
      throw ToolError(fmt::format("that line ends at column {}. Start at or before it.", at));
    }
    text.remove_prefix(firstCharacter(text).size);
  }
  return text;
}

/// The start of `text`. It ends with a line, unless that would waste half the room.
std::string_view firstPart(std::string_view text, std::size_t bytes) {
  const std::string_view part = cutUtf8(text, bytes);
  const std::size_t whole_lines = part.rfind('\n') + 1;
  return part.size() < text.size() && whole_lines > bytes / 2 ? part.substr(0, whole_lines) : part;
}

}  // namespace

formats::Text TextCache::text(formats::Input input, const Context& context) const {
  formats::Reader reader = readerFor(host_folder_, context);
  if (!needsReader(input.bytes, input.kind)) return reader.text(std::move(input));
  // The scope is in the key, so that no collision of hashes can give away another's text.
  const auto kept = kept_.get(fmt::format("{} {} {} {:?} {}", input.bytes.size(),
                                          std::hash<std::string>()(input.bytes), nameOf(input.kind),
                                          input.charset, context.scope()));
  const std::scoped_lock lock(kept->mutex);
  if (!kept->text) kept->text = reader.text(std::move(input));
  return *kept->text;
}

std::string partOfText(std::string_view text, std::int64_t line, std::int64_t column,
                       std::size_t max_bytes) {
  if (text.empty()) return "[The file is empty.]";
  const std::string_view rest = textFrom(text, line, column);
  const std::string_view part = firstPart(rest, max_bytes);
  if (part.size() == rest.size()) return std::string(part);
  const Position next = positionOf(text, text.size() - rest.size() + part.size());
  return fmt::format("{}\n[More follows, up to line {}. Read on with line {}, column {}.]", part,
                     countLines(text), next.line, next.column);
}

}  // namespace mortise::common
