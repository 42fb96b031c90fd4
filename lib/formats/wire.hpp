// What passes between a Reader and mortise-reader. Both are built together, so it has no version.
//
// A request is a line of JSON and then the file's bytes. The answer is a line for each block, and
// then one that starts with `end_mark` and goes on with the reason, if the file was unreadable.
// The program says that it has started with such a line too.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/blocks.hpp"
#include "formats/kinds.hpp"

namespace mortise::formats::wire {

inline constexpr char end_mark = '.';

std::string requestLine(const Input& input);

/// Its bytes are as many zeros as are to follow.
Input parseRequestLine(std::string_view line);

/// With its line break.
void appendBlock(std::string& out, const Block& block);

/// Gives nothing for a line that appendBlock did not write.
std::optional<Block> parseBlock(std::string_view line);

}  // namespace mortise::formats::wire
