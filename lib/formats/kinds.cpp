#include "formats/kinds.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <mortise/text.hpp>

#include "formats/encoding.hpp"

namespace mortise::formats {
namespace {

/// Formats that have no reader count as `office` too, so that they are named and not passed over.
/// Many programs export a table of text as "xls".
constexpr auto endings = std::to_array<std::pair<Kind, std::string_view>>({
    {Kind::text, "txt text rst adoc"},
    {Kind::markdown, "md markdown mdx"},
    {Kind::csv, "csv tsv xls"},
    {Kind::json_lines, "jsonl ndjson"},
    {Kind::html, "html htm xhtml"},
    {Kind::pdf, "pdf"},
    {Kind::office, "docx docm dotx dotm xlsx xlsm xltx xltm pptx pptm ppsx ppsm odt ods odp"},
    {Kind::office, "doc ppt xlsb rtf msg pages numbers"},
    {Kind::mail, "eml"},
});

}  // namespace

Kind kindOfName(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return Kind::unknown;
  const std::string ending = toLower(name.substr(dot + 1));
  for (const auto& [kind, list] : endings) {
    if (std::ranges::count(split(list, ' '), ending) > 0) return kind;
  }
  return Kind::unknown;
}

Kind kindOfMediaType(std::string_view type) {
  if (containsIgnoringCase(type, "message/rfc822")) return Kind::mail;
  return containsIgnoringCase(type, "html") ? Kind::html : Kind::text;
}

Kind kindOfContents(std::string_view bytes, Kind named) {
  if (bytes.starts_with("%PDF-")) return Kind::pdf;
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0")) return Kind::office;
  if (named != Kind::csv) return named;

  // Programs export markup under a table's name, perhaps in UTF-16.
  std::string start(bytes.substr(0, 4096));
  std::erase(start, '\0');
  if (start.find('<') != start.find_first_not_of(" \t\r\n\xEF\xBB\xBF\xFF\xFE")) return named;
  if (containsIgnoringCase(start, "<workbook")) return Kind::office;
  return containsIgnoringCase(start, "<table") || containsIgnoringCase(start, "<html") ? Kind::html
                                                                                       : named;
}

bool isPacked(Kind kind) {
  return kind == Kind::pdf || kind == Kind::office || kind == Kind::mail;
}

bool needsReader(std::string_view bytes, Kind named) {
  const Kind kind = kindOfContents(bytes, named);
  if (kind == Kind::office) return isBinary(bytes);  // endings such as "msg" have other uses too
  return kind == Kind::html || isPacked(kind);
}

}  // namespace mortise::formats
