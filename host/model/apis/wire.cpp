#include "model/apis/wire.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <mortise/detail/json_storage.hpp>
#include <mortise/text.hpp>

namespace mortise::model {
namespace {

/// Far above any real count, and low enough that sums cannot overflow.
constexpr std::int64_t max_token_count = 1'000'000'000;

Json messageIn(std::string_view data, const detail::JsonStorage& storage) {
  std::optional<Json> message = detail::tryParseJson(data, JsonRules::lenient, storage);
  if (!message)
    throw unreadableReplyError(data);  // to skip it could leave a hole in some arguments
  if (reportsError(*message)) throw errorFromMessage(*message);
  return std::move(*message);
}

Json messageIn(const net::Event& event, const detail::JsonStorage& storage) {
  const std::string_view data = trim(event.data);
  if (event.name == "error") {
    throw errorFromMessage(tryParseJson(data, JsonRules::lenient).value_or(Json(data)));
  }
  if (!data.starts_with('{') && !data.starts_with("[{")) return nullptr;
  return messageIn(data, storage);
}

}  // namespace

net::Headers bearerHeaders(const std::string& key) {
  if (key.empty()) return {};
  return {{"Authorization", "Bearer " + key}};
}

bool streams(const Prompt& prompt, const manifest::ModelSettings& settings) {
  return !prompt.quirks.has(Quirk::no_stream) &&
         (settings.stream || prompt.quirks.has(Quirk::only_stream));
}

void addSettings(JsonObject& options, const Prompt& prompt, const manifest::ModelSettings& settings,
                 std::initializer_list<std::string_view> ours) {
  if (settings.temperature) options["temperature"] = *settings.temperature;
  for (const auto& member : settings.extra) {
    const std::string_view key = member.key();
    const bool taken = key == "tools" || key == "stream" || std::ranges::count(ours, key) > 0;
    const bool needs_tools = key == "tool_choice" || key == "parallel_tool_calls";
    if (taken || (needs_tools && prompt.tools == nullptr)) continue;
    if (std::ranges::count(prompt.dropped, key) == 0) options[key] = member.value();
  }
  if (prompt.temperature) options["temperature"] = *prompt.temperature;
  if (prompt.quirks.has(Quirk::no_temperature)) options.erase("temperature");
}

JsonObject& objectAt(JsonObject& parent, std::string_view key) {
  Json& value = parent[key];
  return value.is_object() ? value.get_object() : value.emplace_object();
}

std::string openBody(const JsonObject& options, const Prompt& prompt, std::string_view tools) {
  constexpr std::size_t usual_options = 512;
  std::size_t size = usual_options + prompt.instructions.size() + prompt.tool_guide.size() +
                     tools.size() + prompt.format.schema.size();
  for (const std::string_view step : prompt.steps) size += step.size() + 1;

  std::string out;
  out.reserve(size);
  appendJson(out, options);
  out.pop_back();
  if (!tools.empty()) out.append(R"(,"tools":)").append(tools);
  return out;
}

bool hasSystemText(const Prompt& prompt) {
  return !prompt.instructions.empty() || !prompt.tool_guide.empty();
}

void appendSystemText(std::string& out, const Prompt& prompt) {
  // The guide is already escaped, so it is spliced in before the closing quote.
  appendJsonString(out, prompt.instructions);
  out.pop_back();
  if (!prompt.instructions.empty() && !prompt.tool_guide.empty()) out += R"(\n\n)";
  out += prompt.tool_guide;
  out += '"';
}

void appendSteps(std::string& out, const Prompt& prompt) {
  for (const std::string_view step : prompt.steps) {
    out += step;
    out += ',';
  }
  out.back() = ']';
}

std::string encodeItems(const JsonArray& items) {
  std::string out;
  for (const Json& item : items) {
    if (!out.empty()) out += ',';
    appendJson(out, item);
  }
  return out;
}

std::string descriptionOf(const types::Signature& tool) {
  std::string description = tool.description;
  for (const Json& example : tool.examples) {
    description += (description.empty() ? "Example: " : "\nExample: ") + writeJson(example);
  }
  return description;
}

JsonObject textPart(std::string_view text) {
  return {{"type", "text"}, {"text", text}};
}

std::string dataUrl(const Image& image) {
  return fmt::format("data:{};base64,{}", image.media_type, image.base64);
}

Diagnosis::Diagnosis(const ApiError& fault, const Prompt& prompt, JsonObject options)
    : fault_(fault),
      quirks_(prompt.quirks),
      has_tools_(prompt.tools != nullptr || prompt.tools_off != nullptr),
      options_(std::move(options)) {
  const bool streamed = options_.contains("stream");
  suspect(Quirk::no_temperature, blames("temperature"));
  suspect(Quirk::no_stream, streamed && fault.parameter == "stream");
  suspect(Quirk::only_stream,
          !streamed && (fault.says("support stream") || fault.says("non-streaming") ||
                        fault.says("stream must be")));
}

void Diagnosis::suspect(Quirk quirk, bool blamed) {
  if (!remedy_ && blamed && !quirks_.has(quirk)) remedy_ = quirk;
}

std::optional<Quirk> Diagnosis::remedy() {
  const bool blames_schema =
      has_tools_ && (fault_.says("schema") || fault_.says("regex") || fault_.says("grammar") ||
                     fault_.says(".parameters") || fault_.parameter.ends_with(".parameters"));
  suspect(Quirk::plain_schemas, blames_schema);
  suspect(Quirk::no_schemas, blames_schema);
  return remedy_;
}

bool Diagnosis::blames(std::string_view field) const {
  return options_.contains(field) && fault_.names(field);
}

void readFinishReason(std::string_view reason, Reply& reply) {
  if (reason == "stop" || reason == "tool_calls") return;  // the usual ones need no search
  const auto has = [&](const auto&... words) {
    return (containsIgnoringCase(reason, words) || ...);
  };
  if (has("malformed", "unexpected_tool")) {
    reply.refusal = "Error: nothing was run, as your call cannot be read. Write it again.";
  } else if (has("refusal")) {
    reply.blocked = Block::refusal;
  } else if (has("filter", "safety", "sensitive", "prohibited", "block", "recitation", "guardrail",
                 "policy", "moderat", "censor", "spii")) {
    reply.blocked = Block::filter;
  } else if (has("length", "tokens", "context_window", "max_", "limit", "truncat", "incomplete")) {
    reply.cut_short = true;
  } else if (has("error", "abort", "insufficient", "timeout", "cancel", "interrupt", "other")) {
    throw ApiError(ApiErrorKind::transient,
                   fmt::format("the reply broke off ({})", shorten(reason, 100)));
  }
}

Json readMessage(std::string_view data) {
  return messageIn(data, {});
}

EventMessage::EventMessage(const net::Event& event) : json_(messageIn(event, &memory_)) {}

std::int64_t tokensField(const Json& json, std::string_view key) {
  return std::clamp<std::int64_t>(integerField(json, key).value_or(0), 0, max_token_count);
}

Usage usageOf(const Json& json, const std::string& input_key, std::string_view output_key) {
  Usage usage{.input_tokens = tokensField(json, input_key),
              .output_tokens = tokensField(json, output_key),
              .cost = std::max(numberField(json, "cost").value_or(0), 0.0)};
  const Json& details = field(json, input_key + "_details");
  const std::int64_t cached =
      std::max(tokensField(details, "cached_tokens"), tokensField(json, "prompt_cache_hit_tokens"));
  usage.cached_tokens = std::min(cached, usage.input_tokens);
  usage.cache_write_tokens = std::min(tokensField(details, "cache_write_tokens"),
                                      usage.input_tokens - usage.cached_tokens);
  if (usage.input_tokens > 0) {  // Gemini counts thinking only in the total
    const std::int64_t rest = tokensField(json, "total_tokens") - usage.input_tokens;
    usage.output_tokens = std::max(usage.output_tokens, rest);
  }
  return usage;
}

void appendToField(Json& value, std::string_view text) {
  (value.is_string() ? value.get_string() : value.emplace_string()).append(text);
}

void refuseIfMisread(std::string_view data, Reply& reply) {
  try {
    parseJson(data, JsonRules::exact);
  } catch (const JsonError& error) {
    reply.refusal = fmt::format("Error: no call was run, as the arguments are not valid JSON: {}",
                                error.what());
  }
}

}  // namespace mortise::model
