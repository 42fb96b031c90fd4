#include "run/gate/tool_result.hpp"

#include <algorithm>

#include <mortise/text.hpp>

#include "base/base64.hpp"
#include "run/effects/retrieval.hpp"
#include "run/messages.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_images = 8;
constexpr std::size_t max_image_bytes = 3'750'000;  // in base64, the 5 MB that Anthropic allows

/// Those of a kind and a size that every API takes. The result's text names them all.
std::vector<model::Image> imagesOf(const loader::Outcome& outcome) {
  std::vector<model::Image> images;
  for (const loader::Part& part : outcome.parts) {
    if (part.kind != loader::PartKind::bytes || images.size() == max_images) continue;
    const std::string type = toLower(part.media_type);
    const bool known =
        type == "image/png" || type == "image/jpeg" || type == "image/gif" || type == "image/webp";
    if (known && !part.data.empty() && part.data.size() <= max_image_bytes) {
      images.push_back({type, encodeBase64(part.data)});
    }
  }
  return images;
}

CallResult failedResult(const agent::Tool& tool, std::string_view reason) {
  return {.text = messages::failed(tool.name(), reason), .failed = true, .ran = true};
}

/// The one value that a tool gave. Several parts, or bytes, are no value, and go unchecked.
std::optional<Json> valueOf(const loader::Outcome& outcome, const types::Type* type) {
  if (outcome.parts.size() != 1) return std::nullopt;
  const loader::Part& part = outcome.parts.front();
  if (part.kind == loader::PartKind::bytes) return std::nullopt;
  const std::string text = mendUtf8(part.data);
  if (part.kind == loader::PartKind::text) {
    Json string(text);
    if (!type || types::fits(*type, string)) return string;
  }
  return tryParseJson(text).value_or(Json(text));
}

CallResult checkedResult(const agent::Tool& tool, const loader::Outcome& outcome) {
  if (outcome.parts.empty()) return {.text = "Done.", .ran = true};
  if (tool.kind == agent::ToolKind::search) return {.text = describeHits(outcome), .ran = true};
  const types::Type* type = tool.signature.result.get();
  const std::optional<Json> value = valueOf(outcome, type);
  if (!value) return {.text = outcome.text(), .ran = true, .images = imagesOf(outcome)};
  if (type) {
    const types::Faults faults = types::validate(*type, *value);
    if (!faults.empty()) {
      return failedResult(tool, "what it did stands, but its result breaks its own signature.\n" +
                                    types::describe(faults));
    }
  }
  return {.text = toText(*value), .is_json = !value->is_string(), .ran = true};
}

}  // namespace

CallResult resultOf(const agent::Tool& tool, const loader::Outcome& outcome,
                    std::size_t max_bytes) {
  if (!outcome.ok()) return failedResult(tool, outcome.text());
  CallResult result = checkedResult(tool, outcome);
  if (!result.failed && result.text.size() > max_bytes) {
    const std::string_view kept = cutUtf8(result.text, max_bytes);
    result.text = fmt::format("{}\n[truncated: the first {} of {} bytes]", kept, kept.size(),
                              result.text.size());
    result.is_json = false;
  }
  return result;
}

std::size_t maxResultBytes(const agent::Agent& agent) {
  const manifest::AgentManifest& manifest = agent.manifest();
  // A quarter of the context's tokens, at about four bytes each.
  const auto quarter = manifest.model.context_tokens;
  return std::min(manifest.limits.tool_output,
                  quarter ? static_cast<std::size_t>(*quarter) : SIZE_MAX);
}

}  // namespace mortise::run
