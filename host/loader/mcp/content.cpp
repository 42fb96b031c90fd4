#include "loader/mcp/content.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/base64.hpp>

namespace mortise::loader::mcp {
namespace {

Part textPart(std::string_view text) {
  return {.kind = PartKind::text, .data = std::string(text)};
}

Part bytesPart(const Json& holder, std::string_view key) {
  std::string type(textField(holder, "mimeType"));
  if (type.empty()) type = "application/octet-stream";
  auto bytes = decodeBase64(textField(holder, key));
  if (!bytes) return textPart(fmt::format("[{}, which is not valid base64]", type));
  return {.kind = PartKind::bytes, .data = std::move(*bytes), .media_type = std::move(type)};
}

Part partOf(const Json& block) {
  const std::string_view type = textField(block, "type");
  if (type == "text") return textPart(textField(block, "text"));
  if (type == "image" || type == "audio") return bytesPart(block, "data");
  if (type == "resource_link") {
    return textPart(fmt::format("{}: {}", textField(block, "name"), textField(block, "uri")));
  }
  const Json& resource = field(block, "resource");
  if (findField(resource, "text")) return textPart(textField(resource, "text"));
  if (findField(resource, "blob")) return bytesPart(resource, "blob");
  return textPart(writeJson(block));
}

bool spells(const Part& part, const Json& value) {
  const auto parsed = tryParseJson(part.data, JsonRules::lenient);
  return parsed && sameJson(*parsed, value);
}

/// SDKs wrap a result that is no object in one, as {"result": ...}, and give the bare one as text.
bool says(const Part& part, const Json& value) {
  if (spells(part, value)) return true;
  if (!value.is_object() || value.get_object().size() != 1) return false;
  const Json& wrapped = value.get_object().begin()->value();
  return toText(wrapped) == part.data || spells(part, wrapped);
}

}  // namespace

Outcome outcomeOf(const Json& result) {
  Outcome outcome{.status = flagField(result, "isError") ? Status::failed : Status::ok};
  for (const Json& block : arrayField(result, "content")) outcome.parts.push_back(partOf(block));
  const Json* value = findField(result, "structuredContent");
  if (!value) return outcome;

  // The text may be a mere summary, or have what the value lacks, so neither is dropped.
  const auto is_same = [&](const Part& part) { return spells(part, *value); };
  const auto has_it = [&](const Part& part) { return says(part, *value); };
  if (std::ranges::all_of(outcome.parts, is_same)) outcome.parts.clear();
  if (std::ranges::none_of(outcome.parts, has_it)) {
    outcome.parts.push_back({.kind = PartKind::json, .data = writeJson(*value)});
  }
  return outcome;
}

}  // namespace mortise::loader::mcp
