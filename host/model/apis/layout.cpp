#include "model/apis/layout.hpp"

#include <algorithm>

#include <mortise/text.hpp>

namespace mortise::model {
namespace {

constexpr std::string_view layout_key = "layout";

JsonObject slotOf(std::string_view kind, JsonObject fields) {
  JsonObject slot;
  slot[kind] = std::move(fields);
  return slot;
}

bool isTextSlot(const Json& slot) {
  return findField(slot, "text") != nullptr;
}

const JsonArray& slotsOf(const Step& step) {
  static const JsonArray none;
  const Json* slots = step.provider.if_contains(layout_key);
  return slots != nullptr && slots->is_array() ? slots->get_array() : none;
}

}  // namespace

void Layout::addOpaque(JsonObject item) {
  slots_.emplace_back(slotOf("opaque", std::move(item)));
}

void Layout::addText(std::size_t bytes, JsonObject fields) {
  JsonObject slot = slotOf("text", std::move(fields));
  slot["bytes"] = static_cast<std::int64_t>(bytes);
  slots_.emplace_back(std::move(slot));
}

void Layout::addCall(JsonObject fields) {
  slots_.emplace_back(slotOf("call", std::move(fields)));
}

void Layout::saveIn(Reply& reply) && {
  if (!slots_.empty()) reply.provider[layout_key] = std::move(slots_);
}

std::vector<Piece> piecesOf(const Step& step) {
  const JsonArray& slots = slotsOf(step);
  auto texts_left = std::ranges::count_if(slots, isTextSlot);
  std::string_view text = step.text;
  auto call = step.calls.begin();

  std::vector<Piece> pieces;
  for (const Json& slot : slots) {
    if (isTextSlot(slot)) {
      const auto bytes = static_cast<std::size_t>(integerField(slot, "bytes").value_or(0));
      const std::string_view own = --texts_left == 0 ? text : cutUtf8(text, bytes);
      text.remove_prefix(own.size());
      if (!trim(own).empty()) pieces.push_back({.fields = objectField(slot, "text"), .text = own});
    } else if (findField(slot, "call") == nullptr) {
      pieces.push_back({.fields = objectField(slot, "opaque")});
    } else if (call != step.calls.end()) {
      pieces.push_back({.fields = objectField(slot, "call"), .call = &*call++});
    }
  }
  if (!text.empty()) pieces.push_back({.text = text});
  for (; call != step.calls.end(); ++call) pieces.push_back({.call = &*call});

  // Servers refuse reasoning that leads to nothing.
  while (!pieces.empty() && pieces.back().opaque()) pieces.pop_back();
  return pieces;
}

}  // namespace mortise::model
