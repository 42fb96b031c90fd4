// From a file's bytes to its documents.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mortise::documents {

/// A file, a page of a PDF, a row of a table or a line of JSON Lines.
struct Document {
  std::string id;     ///< empty unless it has one of its own
  std::string place;  ///< within its file, as a URL's fragment: "page=3"
  std::string title;
  std::string_view text;
  bool has_headings = false;  ///< whether the text is Markdown
};

using DocumentSink = std::function<void(const Document&)>;

/// The message is the reason, for after "FILE: skipped: ".
class Unreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Kind { unknown, text, markdown, html, pdf, table, json_lines, office };

/// By the ending of a file's name.
Kind kindOf(std::string_view name);

/// Gives each document to `sink`, and returns a warning about what it left out, or else nothing.
/// An unknown kind is read as text. `encoding`, unless empty, is that of text that is not Unicode
/// and that declares none. Throws Unreadable.
std::string readDocuments(Kind kind, std::string bytes, std::string_view encoding,
                          const DocumentSink& sink);

// The readers that have files of their own.
std::string readPdf(std::string_view bytes, const DocumentSink& sink);
std::string readTable(std::string_view text, const DocumentSink& sink);

/// Takes the first line off `text`, and gives it without its line break.
std::string_view takeLine(std::string_view& text);

}  // namespace mortise::documents
