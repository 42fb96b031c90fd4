#pragma once

#include <string_view>

#include "formats/blocks.hpp"

namespace mortise::formats {

/// Takes any YAML front matter off `text`, and gives it without its rules.
std::string_view takeFrontMatter(std::string_view& text);

/// Finds headings of either style, and tables, outside code. The rest is Prose, as it was written.
void readMarkdown(std::string_view text, const BlockSink& sink);

/// Takes the first line off `text`, and gives it without its line break.
std::string_view takeLine(std::string_view& text);

}  // namespace mortise::formats
