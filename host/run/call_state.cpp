#include "run/call_state.hpp"

#include <unordered_map>

#include "base/names.hpp"
#include "run/entry_kinds.hpp"

namespace mortise::run {
namespace {

constexpr auto verdicts = enumNames<Verdict>("approve", "deny", "edit", "answer", "result");

}  // namespace

std::string_view nameOf(Verdict verdict) {
  return verdicts.of(verdict);
}

JsonObject toJson(const CallResult& result) {
  JsonObject json(6);  // the gate adds to it
  json["text"] = result.text;
  if (result.is_json) json["json"] = true;
  if (result.failed) json["failed"] = true;
  if (result.ran) json["ran"] = true;
  if (!result.images.empty()) {
    JsonArray& images = json["images"].emplace_array();
    for (const auto& [media_type, base64] : result.images) {
      images.emplace_back(JsonObject{{"media_type", media_type}, {"base64", base64}});
    }
  }
  if (!result.found.empty()) json["found"] = toJsonArray(result.found);
  return json;
}

void CallState::apply(std::string_view kind, const Json& body) {
  if (phase == Phase::unrecorded) {
    tool = textField(body, "tool");
    agent = textField(body, "agent");
    arguments = field(body, "arguments");
    admitted = flagField(body, "admitted");
  }
  if (kind == entry::pending) {
    phase = Phase::waiting;
    pending = pendingFromJson(field(body, "pending"));
    ++waits;
  } else if (kind == entry::decision) {
    phase = Phase::decided;
    verdict = verdicts.find(textField(body, "verdict")).value_or(Verdict::deny);
    decided = field(body, "value");
    if (verdict == Verdict::edit) {
      arguments = decided;
      edited = true;
    }
  } else if (kind == entry::intent) {
    phase = Phase::started;
  } else {
    phase = Phase::finished;
    result = {.text = std::string(textField(body, "text")),
              .is_json = flagField(body, "json"),
              .failed = flagField(body, "failed"),
              .ran = flagField(body, "ran"),
              .found = textsField(body, "found")};
    for (const Json& image : arrayField(body, "images")) {
      result.images.push_back(
          {std::string(textField(image, "media_type")), std::string(textField(image, "base64"))});
    }
  }
}

std::vector<KeyedCall> callsIn(const std::vector<Record>& records) {
  std::vector<KeyedCall> calls;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const Record& record : records) {
    if (entry::effectOf(record.kind) != "call") continue;
    const auto [position, is_new] = positions.emplace(record.key, calls.size());
    if (is_new) calls.push_back({.key = record.key});
    calls[position->second].state.apply(record.kind, record.body);
  }
  return calls;
}

}  // namespace mortise::run
