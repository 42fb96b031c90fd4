#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/names.hpp"

namespace mortise::formats {

/// `office` is any file of an office suite. Its contents tell which, and whether it can be read.
enum class Kind { unknown, text, markdown, csv, json_lines, html, pdf, office, mail };

constexpr auto namesOf(Kind /*kind*/) {
  return enumNames<Kind>("unknown", "text", "markdown", "csv", "json_lines", "html", "pdf",
                         "office", "mail");
}

/// By the ending of a file's name.
Kind kindOfName(std::string_view name);

/// By a media type. PDFs and office files are told by their contents instead.
Kind kindOfMediaType(std::string_view type);

/// `named`, unless the first bytes show a PDF or an office file. Names and servers often lie.
Kind kindOfContents(std::string_view bytes, Kind named);

/// Whether the text of such a file differs from its bytes so much that only a reader can get it.
bool isPacked(Kind kind);

/// Whether a file that starts with `bytes` is anything but plain text to be shown as it is.
bool needsReader(std::string_view bytes, Kind named);

/// A file to be read.
struct Input {
  Kind kind = Kind::unknown;  ///< which is read as text
  std::string bytes;
  std::string charset;         ///< that came with it, as in a header; it outranks the file's own
  std::string encoding;        ///< for text that is not Unicode and declares none
  std::size_t pages_done = 0;  ///< of a PDF, which are passed over
};

}  // namespace mortise::formats
