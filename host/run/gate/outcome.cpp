#include "run/gate/outcome.hpp"

#include <algorithm>

#include <mortise/base64.hpp>
#include <mortise/text.hpp>

#include "run/context/files.hpp"
#include "run/context/ledger.hpp"
#include "run/effects/retrieval.hpp"
#include "run/messages.hpp"
#include "run/policy/exposure.hpp"
#include "types/schema/from_schema.hpp"
#include "types/schema/to_schema.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_error_bytes = 1990;
constexpr std::size_t max_images = 8;
constexpr std::string_view void_result = "Done.";
constexpr std::size_t max_image_bytes = 3'750'000;  // in base64, the 5 MB that Anthropic allows

/// Those of a kind and a size that every API takes. The result's text names them all.
std::vector<model::Image> imagesOf(const loader::Outcome& outcome) {
  std::vector<model::Image> images;
  for (const loader::Part& part : outcome.parts) {
    if (part.kind != loader::PartKind::bytes || images.size() == max_images) continue;
    const std::string type = plainMediaType(part.media_type);
    const bool known =
        type == "image/png" || type == "image/jpeg" || type == "image/gif" || type == "image/webp";
    if (known && !part.data.empty() && part.data.size() <= max_image_bytes) {
      images.push_back({type, encodeBase64(part.data)});
    }
  }
  return images;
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

CallOutcome checkedOutcome(const agent::Tool& tool, const loader::Outcome& answer) {
  if (!answer.ok()) return CallOutcome::failed(Ran::yes, answer.text());
  if (answer.parts.empty()) return {.ran = Ran::yes, .value = Json(void_result)};
  if (tool.kind == agent::ToolKind::search) {
    const std::vector<journal::Hit> hits = readHits(answer);
    return {.ran = Ran::yes, .value = Json(describeHits(hits)), .no_hits = hits.empty()};
  }
  const types::Type* type = tool.signature.result.get();
  std::optional<Json> value = valueOf(answer, type);
  if (!value) return {.ran = Ran::yes, .value = Json(answer.text()), .images = imagesOf(answer)};
  const types::Faults faults = type ? faultsOfResult(*type, *value) : types::Faults();
  if (faults.empty()) return {.ran = Ran::yes, .value = std::move(*value)};
  if (tool.effect == manifest::Effect::read) {
    return CallOutcome::failed(Ran::yes,
                               "its result breaks its own signature.\n" + types::describe(faults));
  }
  // Told that a write failed, a model would make it again.
  return {.ran = Ran::yes, .value = std::move(*value), .misfit = types::describe(faults)};
}

std::size_t textSize(const Json& value) {
  return value.is_string() ? value.get_string().size() : writeJson(value).size();
}

std::optional<std::size_t> cutFor(const agent::Agent& agent, const Json& value) {
  const std::size_t max_bytes = shownBytes(agent);
  return textSize(value) > max_bytes ? std::optional(max_bytes) : std::nullopt;
}

std::string detailOf(const CallFailure& failure) {
  return failure.detail.empty() ? "it gave no reason." : failure.detail;
}

std::string_view describe(Ran ran) {
  if (ran == Ran::unknown) return "was started, and its outcome is unknown";
  return ran == Ran::yes ? "ran and failed" : "was not run";
}

}  // namespace

CallOutcome CallOutcome::pastLimit(const Limit& limit) {
  return {.failure = CallFailure{messages::pastLimit(limit), journal::Refusal::limit, limit.name}};
}

types::Faults faultsOfResult(const types::Type& type, const Json& value) {
  if (types::fits(type, value)) return {};
  return types::validate(*types::fromSchema(types::toOpenSchema(type)), value);
}

CallOutcome outcomeOf(const agent::Agent& agent, const agent::Tool& tool,
                      const loader::Outcome& answer) {
  CallOutcome outcome = checkedOutcome(tool, answer);
  if (!outcome.failure) outcome.cut_at = cutFor(agent, outcome.value);
  return outcome;
}

std::size_t shownBytes(const agent::Agent& agent) {
  const manifest::AgentManifest& manifest = agent.manifest();
  // A quarter of the context's tokens, at about four bytes each.
  const auto quarter = manifest.model.context_tokens;
  return std::min(manifest.limits.tool_output,
                  quarter ? static_cast<std::size_t>(*quarter) : SIZE_MAX);
}

void replaceValue(const agent::Agent& agent, CallOutcome& outcome, Json value) {
  if (outcome.failure) {
    outcome.failure->detail = toText(value);
    return;
  }
  outcome.cut_at = cutFor(agent, value);
  outcome.value = std::move(value);
  if (!outcome.misfit.empty())
    outcome.misfit = "A policy has changed it since.";  // it quoted the value
}

bool holdsWords(const agent::Tool& tool, const CallOutcome& outcome) {
  if (outcome.ran == Ran::no || outcome.no_hits) return false;
  if (outcome.failure || !outcome.images.empty()) return true;
  return outcome.value != Json(void_result) && !isWordless(tool, outcome.value);
}

std::string renderForModel(std::string_view tool, const CallOutcome& outcome) {
  std::string notes;
  if (!outcome.edited_arguments.is_null()) {
    notes = fmt::format("\n(A person changed the arguments. It ran with: {})",
                        shorten(writeJson(outcome.edited_arguments), 1000));
  }
  if (!outcome.misfit.empty()) {
    notes += fmt::format("\n(It was done, but this result breaks its own signature.\n{})",
                         outcome.misfit);
  }
  if (outcome.failure) {
    notes += listDeeds(outcome.deeds, ledger_handle);
    const std::string error = fmt::format("Error: {} {}: {}", shorten(tool, 80),
                                          describe(outcome.ran), detailOf(*outcome.failure));
    return shorten(error, max_error_bytes - notes.size()) + notes;
  }
  const std::string text = toText(outcome.value);
  if (!outcome.cut_at) return text + notes;
  const std::string_view kept = cutUtf8(text, *outcome.cut_at);
  if (outcome.handle != 0)
    return std::string(kept) + model::truncationMark(outcome.handle, text.size()) + notes;
  return fmt::format("{}\n[truncated: the first {} of {} bytes]{}", kept, kept.size(), text.size(),
                     notes);
}

journal::Result toEntry(std::string_view tool, CallOutcome outcome) {
  journal::Result result{.text = renderForModel(tool, outcome),
                         .images = std::move(outcome.images),
                         .found = std::move(outcome.found),
                         .deeds = std::move(outcome.deeds),
                         .handle = outcome.handle,
                         .ran = outcome.ran != Ran::no,
                         .unknown = outcome.ran == Ran::unknown,
                         .failed = outcome.failure.has_value()};
  result.cut = outcome.cut_at.has_value();
  result.edited = !outcome.edited_arguments.is_null();
  result.no_hits = outcome.no_hits;
  result.misfit = !outcome.misfit.empty();
  result.exposed_by = std::move(outcome.exposed_by);
  if (!result.ran) {
    result.reason = outcome.failure->reason;
    result.limit = outcome.failure->limit;
  } else if (result.failed) {
    result.detail = shorten(detailOf(*outcome.failure), max_error_bytes);
  } else if (!result.cut && !result.edited && !result.misfit) {
    result.json = !outcome.value.is_string();
  } else if (result.cut) {
    result.size = textSize(outcome.value);
    result.cut_json = !outcome.value.is_string();
  } else {
    result.value = std::move(outcome.value);
  }
  return result;
}

model::ToolResult shownResult(const journal::Result& result) {
  return {.content = model::Content(result.text, result.images),
          .failed = result.failed,
          .handle = result.handle,
          .size = result.size};
}

journal::Result toRepeatedEntry(const journal::Result& earlier) {
  journal::Result result{
      .text = earlier.text +
              "\n(That is from earlier in this task. The call was not made a second time.)",
      .value = earlier.value,
      .handle = earlier.handle,
      .size = earlier.size,
      .cut_json = earlier.cut_json,
      .failed = earlier.failed,
      .reason = journal::Refusal::repeated};
  static_cast<journal::ResultNotes&>(result) = static_cast<const journal::ResultNotes&>(earlier);
  if (!result.value && !result.cut && !result.failed) {
    result.value = earlier.json ? parseJson(earlier.text) : Json(earlier.text);
  }
  return result;
}

}  // namespace mortise::run
