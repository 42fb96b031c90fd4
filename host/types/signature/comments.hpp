// What comments say: a description, and tags.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "types/signature/lexer.hpp"

namespace mortise::types {

struct Tag {
  std::string name;   ///< without the @; a trailing `default:` is the tag `default`
  std::string value;  ///< as written
  std::size_t offset = 0;
};

struct Notes {
  std::string description;  ///< trimmed lines, none empty; JSDoc that is not ours stays in it
  std::vector<Tag> tags;
};

/// Throws SyntaxError for what looks like one of our tags, misspelt.
Notes readNotes(const Comments& comments);

/// Adds `more` to a description, on a line of its own.
void addLine(std::string& description, std::string_view more);

/// `description` with a backslash before each @ that would be read as a tag.
std::string escapeTags(std::string_view description);

}  // namespace mortise::types
