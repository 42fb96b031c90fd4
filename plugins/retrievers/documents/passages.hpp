// From a document to the passages that are searched.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "readers/readers.hpp"

namespace mortise::documents {

struct Passage {
  std::string id;     ///< as of its document
  std::string place;  ///< likewise
  std::string title;  ///< the document's, and the headings above it: "Handbook > Leave"
  std::string text;
  std::string name;  ///< the document's title, on its first passage alone
};

using PassageSink = std::function<void(const Passage&)>;

/// Cuts at headings, and a long section between paragraphs, or failing that between sentences.
/// A passage with no title or heading takes `file_title`.
void cutPassages(const Document& document, std::string_view file_title, const PassageSink& sink);

}  // namespace mortise::documents
