#include "model/reply.hpp"

namespace mortise::model {
namespace {

JsonObject callToJson(const ToolCall& call) {
  JsonObject json(4);
  json["id"] = call.id;
  json["name"] = call.name;
  json["arguments"] = call.arguments;
  if (!call.provider.empty()) json["provider"] = call.provider;
  return json;
}

ToolCall callFromJson(const Json& json) {
  return {.id = std::string(textField(json, "id")),
          .name = std::string(textField(json, "name")),
          .arguments = std::string(textField(json, "arguments")),
          .provider = objectField(json, "provider")};
}

JsonObject usageToJson(const Usage& usage) {
  JsonObject json(3);
  if (usage.input_tokens != 0) json["input_tokens"] = usage.input_tokens;
  if (usage.cached_tokens != 0) json["cached_tokens"] = usage.cached_tokens;
  if (usage.cache_write_tokens != 0) json["cache_write_tokens"] = usage.cache_write_tokens;
  if (usage.output_tokens != 0) json["output_tokens"] = usage.output_tokens;
  if (usage.cost != 0) json["cost"] = usage.cost;
  return json;
}

Usage usageFromJson(const Json& json) {
  return {.input_tokens = integerField(json, "input_tokens").value_or(0),
          .cached_tokens = integerField(json, "cached_tokens").value_or(0),
          .cache_write_tokens = integerField(json, "cache_write_tokens").value_or(0),
          .output_tokens = integerField(json, "output_tokens").value_or(0),
          .cost = numberField(json, "cost").value_or(0)};
}

}  // namespace

JsonObject toJson(const Reply& reply) {
  JsonObject json(6);
  if (!reply.text.empty()) json["text"] = reply.text;
  if (!reply.calls.empty()) {
    JsonArray& calls = json["calls"].emplace_array();
    for (const ToolCall& call : reply.calls) calls.emplace_back(callToJson(call));
  }
  if (JsonObject usage = usageToJson(reply.usage); !usage.empty()) json["usage"] = std::move(usage);
  if (reply.cut_short) json["cut_short"] = true;
  if (reply.constrained) json["constrained"] = true;
  if (reply.counted_bytes != 0) json["counted_bytes"] = reply.counted_bytes;
  if (!reply.refusal.empty()) json["refusal"] = reply.refusal;
  if (!reply.repairs.empty()) json["repairs"] = toJsonArray(reply.repairs);
  if (!reply.provider.empty()) json["provider"] = reply.provider;
  if (!reply.adjustments.empty()) json["adjustments"] = reply.adjustments;
  return json;
}

Reply replyFromJson(const Json& json) {
  Reply reply{.text = std::string(textField(json, "text")),
              .usage = usageFromJson(field(json, "usage")),
              .cut_short = flagField(json, "cut_short"),
              .constrained = flagField(json, "constrained"),
              .counted_bytes = integerField(json, "counted_bytes").value_or(0),
              .refusal = std::string(textField(json, "refusal")),
              .repairs = textsField(json, "repairs"),
              .provider = objectField(json, "provider"),
              .adjustments = objectField(json, "adjustments")};
  for (const Json& call : arrayField(json, "calls")) reply.calls.push_back(callFromJson(call));
  return reply;
}

}  // namespace mortise::model
