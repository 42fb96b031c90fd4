#pragma once

#include <string>
#include <string_view>

namespace mortise::readers {

struct Page {
  std::string title;  ///< its <title>, or else its first heading
  std::string text;
};

/// The charset that a page names near its start, or else empty.
std::string_view declaredCharset(std::string_view bytes);

/// What a reader sees of a page: no scripts, styles, navigation or hidden parts. Headings, list
/// items, tables and preformatted text are written as in Markdown, with a blank line between
/// paragraphs. `bytes` may be in any encoding that toUtf8 reads; `charset`, from a header, outranks
/// the page's own. Throws as toUtf8 does, or Unreadable if parsing needs over a second and a
/// further one for each MiB, which takes nesting tens of thousands deep.
Page readHtml(std::string_view bytes, std::string_view charset = {});

}  // namespace mortise::readers
