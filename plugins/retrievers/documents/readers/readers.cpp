#include "readers.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <mortise/json.hpp>
#include <mortise/text.hpp>

#include "common/html.hpp"
#include "formats/encoding.hpp"

namespace mortise::documents {
namespace {

using Ending = std::pair<std::string_view, Kind>;

constexpr auto endings = std::to_array<Ending>({
    {"txt", Kind::text},     {"text", Kind::text},        {"rst", Kind::text},
    {"adoc", Kind::text},    {"md", Kind::markdown},      {"markdown", Kind::markdown},
    {"mdx", Kind::markdown}, {"html", Kind::html},        {"htm", Kind::html},
    {"xhtml", Kind::html},   {"pdf", Kind::pdf},          {"csv", Kind::table},
    {"tsv", Kind::table},    {"jsonl", Kind::json_lines}, {"ndjson", Kind::json_lines},
    {"doc", Kind::office},   {"docx", Kind::office},      {"odt", Kind::office},
    {"rtf", Kind::office},   {"xls", Kind::office},       {"xlsx", Kind::office},
    {"ods", Kind::office},   {"ppt", Kind::office},       {"pptx", Kind::office},
});

/// Some exports pad their text with NULs, but binary data has other control characters too.
bool isText(std::string_view bytes) {
  constexpr std::size_t sample_bytes = 8192;
  return !formats::isBinary(bytes) ||
         bytes.substr(0, sample_bytes).find_first_of("\1\2\3\4\5\6\b\x1A\xFF") == std::string::npos;
}

/// UTF-8 with LF line ends and plain spaces. Most files are that already, and a large one is then
/// not copied.
std::string plainText(std::string bytes, std::string_view encoding) {
  const bool plain =
      !bytes.starts_with(byte_order_mark) && bytes.find('\0') == std::string::npos && isUtf8(bytes);
  if (!plain) bytes = formats::toUtf8(bytes, encoding);
  for (const auto& [odd, usual] : {std::pair{"\r\n", "\n"}, {"\u00A0", " "}}) {
    if (bytes.find(odd) != std::string::npos) bytes = replaceAll(bytes, odd, usual);
  }
  std::ranges::replace(bytes, '\0', ' ');
  std::ranges::replace(bytes, '\r', '\n');
  return bytes;
}

void readPage(std::string_view bytes, std::string_view encoding, const DocumentSink& sink) {
  try {
    const common::Page page =
        common::readHtml(bytes, common::declaredCharset(bytes).empty() ? encoding : "");
    sink({.title = page.title, .text = page.text, .has_headings = true});
  } catch (const common::HtmlError& error) {
    throw Unreadable(error.what());
  }
}

/// A record with no `text` is searched by all of its fields.
void readRecord(const Json& record, const std::string& place, const DocumentSink& sink) {
  const auto value = [&](std::string_view key) {
    return field(record, key).is_null() ? "" : toText(field(record, key));
  };
  std::string text = value("text");
  if (!findField(record, "text")) {
    for (const auto& [key, content] : record.get_object()) {
      text += fmt::format("{}: {}\n", std::string_view(key), toText(content));
    }
  }
  const std::string id = value("id");
  sink({.id = id, .place = id.empty() ? place : id, .title = value("title"), .text = text});
}

/// For records that were saved as one array. Returns false if the text is no such thing.
bool readJsonArray(std::string_view text, const DocumentSink& sink) {
  if (!trim(text).starts_with('[')) return false;
  const auto records = tryParseJson(text, JsonRules::lenient);
  if (!records || !std::ranges::all_of(records->get_array(), &Json::is_object)) return false;
  for (std::size_t number = 0; const Json& record : records->get_array()) {
    readRecord(record, fmt::format("item={}", ++number), sink);
  }
  return true;
}

std::string readJsonLines(std::string_view text, const DocumentSink& sink) {
  if (readJsonArray(text, sink)) return {};
  std::size_t bad_lines = 0;
  std::size_t first_bad = 0;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trim(takeLine(text));
    if (line.empty()) continue;
    const auto record = tryParseJson(line, JsonRules::lenient);
    if (record && record->is_object()) {
      readRecord(*record, fmt::format("line={}", number), sink);
    } else if (bad_lines++ == 0) {
      first_bad = number;
    }
  }
  if (bad_lines == 0) return {};
  return fmt::format("skipped line {}{}: a line must be one JSON object", first_bad,
                     bad_lines > 1 ? fmt::format(" and {} more", bad_lines - 1) : "");
}

}  // namespace

Kind kindOf(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return Kind::unknown;
  const auto* found = std::ranges::find(endings, toLower(name.substr(dot + 1)), &Ending::first);
  return found == endings.end() ? Kind::unknown : found->second;
}

std::string readDocuments(Kind kind, std::string bytes, std::string_view encoding,
                          const DocumentSink& sink) {
  if (kind == Kind::office) throw Unreadable("its format is not read; save it as PDF or CSV");
  if (kind == Kind::pdf) return readPdf(bytes, sink);
  if (!isText(bytes)) throw Unreadable("it is not text");
  if (kind == Kind::html) {
    readPage(bytes, encoding, sink);
    return {};
  }
  const std::string text = plainText(std::move(bytes), encoding);
  if (kind == Kind::table) return readTable(text, sink);
  if (kind == Kind::json_lines) return readJsonLines(text, sink);
  sink({.text = text, .has_headings = kind == Kind::markdown});
  return {};
}

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace mortise::documents
