#include "formats/plain.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <mortise/json.hpp>
#include <mortise/text.hpp>

#include "formats/encoding.hpp"
#include "formats/markdown.hpp"
#include "formats/tables/csv.hpp"

namespace mortise::formats {
namespace {

std::string titleIn(std::string_view front_matter) {
  constexpr std::string_view key = "title:";
  std::string_view title;
  for (const std::string_view line : split(front_matter, '\n')) {
    if (line.starts_with(key)) title = trim(line.substr(key.size()));
  }
  const bool is_quoted = title.size() > 1 && (title.front() == '"' || title.front() == '\'');
  return std::string(is_quoted ? title.substr(1, title.size() - 2) : title);
}

/// A record with no `text` is searched by all of its fields.
void readRecord(const Json& record, const std::string& place, const BlockSink& sink) {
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
  sink(Document{.id = id, .place = id.empty() ? place : id, .title = value("title")});
  sink(Prose{std::move(text)});
}

/// For records that were saved as one array. Returns false if the text is no such thing.
bool readJsonArray(std::string_view text, const BlockSink& sink) {
  if (!trim(text).starts_with('[')) return false;
  const auto records = tryParseJson(text, JsonRules::lenient);
  if (!records || !std::ranges::all_of(records->get_array(), &Json::is_object)) return false;
  for (std::size_t number = 0; const Json& record : records->get_array()) {
    readRecord(record, fmt::format("item={}", ++number), sink);
  }
  return true;
}

void readJsonLines(std::string_view text, const BlockSink& sink) {
  if (readJsonArray(text, sink)) return;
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
  if (bad_lines == 0) return;
  sink(Warning{fmt::format("skipped line {}{}: a line must be one JSON object", first_bad,
                           bad_lines > 1 ? fmt::format(" and {} more", bad_lines - 1) : "")});
}

}  // namespace

bool isPlain(Kind kind) {
  return kind != Kind::html && !isPacked(kind);
}

void readPlain(Input input, const BlockSink& sink) {
  std::string text =
      toPlainText(std::move(input.bytes), input.charset.empty() ? input.encoding : input.charset);
  if (input.kind == Kind::csv) {
    readCsv(text, sink);
  } else if (input.kind == Kind::json_lines) {
    readJsonLines(text, sink);
  } else if (input.kind == Kind::markdown) {
    std::string_view body = text;
    sink(Document{.title = titleIn(takeFrontMatter(body))});
    readMarkdown(body, sink);
  } else {
    sink(Prose{std::move(text)});
  }
}

}  // namespace mortise::formats
