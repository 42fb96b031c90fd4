#include "loader/mcp/content.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/base64.hpp"
#include "types/validate/validate.hpp"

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

/// Whether `parts` say nothing that `value` does not.
bool onlyRepeats(const std::vector<Part>& parts, const Json& value) {
  return std::ranges::all_of(parts, [&](const Part& part) {
    const auto parsed = tryParseJson(part.data, JsonRules::lenient);
    return parsed && sameJson(*parsed, value);
  });
}

}  // namespace

Outcome outcomeOf(const RemoteTool& tool, const Json& result) {
  Outcome outcome{.status = flagField(result, "isError") ? Status::failed : Status::ok};
  for (const Json& block : arrayField(result, "content")) outcome.parts.push_back(partOf(block));

  const Json* value = findField(result, "structuredContent");
  if (!value) return outcome;
  if (tool.output && outcome.ok()) {
    const types::Faults faults = types::validate(*tool.output, *value);
    if (!faults.empty()) {
      return Outcome::failure(Status::failed,
                              "what it did stands, but its result breaks its outputSchema.\n" +
                                  types::describe(faults));
    }
  }
  // Other content was written for a model, and is easier to read than the same as escaped JSON.
  if (onlyRepeats(outcome.parts, *value)) outcome.parts = Outcome::ofJson(*value).parts;
  return outcome;
}

}  // namespace mortise::loader::mcp
