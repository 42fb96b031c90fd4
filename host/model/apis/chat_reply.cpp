#include <algorithm>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "model/apis/chat.hpp"
#include "model/apis/chat_calls.hpp"
#include "model/apis/wire.hpp"

namespace mortise::model {
namespace {

/// OpenRouter streams a detail in pieces that share its type and index; a signature comes last.
void mergeDetail(JsonArray& details, const Json& piece, bool whole) {
  const bool in_pieces = !whole && textField(piece, "type") != "reasoning.encrypted";
  if (!in_pieces || details.empty() || field(details.back(), "type") != field(piece, "type") ||
      field(details.back(), "index") != field(piece, "index")) {
    details.push_back(piece);
    return;
  }
  JsonObject& detail = details.back().get_object();
  for (const auto& [key, value] : piece.get_object()) {
    if ((key == "text" || key == "summary") && value.is_string()) {
      appendToField(detail[key], value.get_string());
    } else if (!value.is_null() && value != "") {
      detail[key] = value;
    }
  }
}

bool hasObjectArguments(const JsonArray& calls) {
  return std::ranges::any_of(calls, [](const Json& call) {
    return field(field(call, "function"), "arguments").is_structured();
  });
}

const Json& firstChoice(const Json& message) {
  static const Json none;
  for (const Json& choice : arrayField(message, "choices")) {
    if (integerField(choice, "index").value_or(0) == 0) return choice;
  }
  return none;
}

/// The chunks of a stream begin with the same id, time and model, which are about half of their
/// bytes. Those need be parsed only once.
class RepeatedHead {
 public:
  /// `chunk` without the members that it shares with the last one. Valid until the next call.
  std::string_view strip(std::string_view chunk) {
    if (!head_.empty() && chunk.starts_with(head_)) {
      return rest_.assign("{").append(chunk.substr(head_.size() - choices.size() + 1));
    }
    // With no other bracket before it, the key is the chunk's own, and the head has no usage.
    const std::size_t key = chunk.find(choices);
    const bool is_flat = key != std::string_view::npos && chunk.find_first_of("{[", 1) > key;
    head_ = is_flat && chunk.starts_with('{') ? chunk.substr(0, key + choices.size()) : "";
    return chunk;
  }

 private:
  static constexpr std::string_view choices = R"(,"choices":)";

  std::string head_;  // ends with `choices`
  std::string rest_;
};

class ChatDecoder final : public Decoder {
 public:
  explicit ChatDecoder(ReplyText& text) : text_(text) {}

  bool readEvent(const net::Event& event) override {
    const std::string_view data = trim(event.data);
    if (data == "[DONE]") {
      if (!answered_) throw unreadableReplyError("");
      markEnded();
      return true;
    }
    return read(EventMessage({event.name, head_.strip(data)}).json(), data);
  }

  void readWhole(std::string_view body) override {
    read(readMessage(body), body);
    if (!answered_) throw unreadableReplyError(body);
    markEnded();
  }

  Reply take() override {
    reply_.calls = calls_.take();
    if (!reply_.calls.empty() && reply_.calls[0].provider.empty() && !signature_.empty()) {
      reply_.calls[0].provider["extra_content"] = std::move(signature_);
    }
    if (!reply_.refusal.empty()) reply_.calls.clear();
    return std::move(reply_);
  }

 private:
  bool read(const Json& message, std::string_view data) {
    const Json& groq = field(message, "x_groq");
    const Json& choice = firstChoice(message);
    for (const Json* part : {&message, &choice, &groq}) {
      if (part->is_null()) continue;
      if (part != &message && reportsError(*part)) throw errorFromMessage(*part);
      if (const Json& usage = field(*part, "usage"); usage.is_object()) readUsage(usage);
    }
    if (choice.is_null()) return false;

    answered_ = true;
    const Json& delta = field(choice, "delta");
    const bool whole = !delta.is_object();
    const Json& said = whole ? field(choice, "message") : delta;
    const bool reasoned = readReasoning(said, whole);
    const bool wrote = readContent(said);
    const bool called = !text_.stopped() && readCalls(said, whole, data);
    const bool finished = readFinish(textField(choice, "finish_reason"));
    return reasoned || wrote || called || finished;
  }

  void readUsage(const Json& json) {
    const Usage usage = usageOf(json, "prompt_tokens", "completion_tokens");
    if (usage.input_tokens + usage.output_tokens > 0) reply_.usage = usage;
  }

  bool readReasoning(const Json& said, bool whole) {
    bool any = false;
    for (const std::string_view key : {"reasoning_content", "reasoning"}) {
      const std::string_view text = textField(said, key);
      if (text.empty()) continue;
      appendToField(reply_.provider[key], text);
      any = true;
    }
    for (const Json& piece : arrayField(said, "reasoning_details")) {
      if (!piece.is_object()) continue;
      Json& details = reply_.provider["reasoning_details"];
      mergeDetail(details.is_array() ? details.get_array() : details.emplace_array(), piece, whole);
      any = true;
    }
    if (const auto& extra = objectField(said, "extra_content"); !extra.empty()) signature_ = extra;
    return any;
  }

  bool readContent(const Json& said) {
    bool any = false;
    for (const std::string_view key : {"content", "refusal"}) {
      const std::string_view text = textField(said, key);
      text_.append(text);
      any = any || !text.empty();
    }
    if (!textField(said, "refusal").empty()) reply_.blocked = Block::refusal;
    for (const Json& part : arrayField(said, "content")) {
      text_.append(textField(part, "text"));
      text_.append(textField(part, "refusal"));
      if (textField(part, "type") == "refusal") reply_.blocked = Block::refusal;
      for (const Json& thought : arrayField(part, "thinking")) {
        appendToField(reply_.provider["thinking"], textField(thought, "text"));
      }
      any = true;
    }
    return any;
  }

  bool readCalls(const Json& said, bool whole, std::string_view data) {
    const JsonArray& fragments = arrayField(said, "tool_calls");
    if (hasObjectArguments(fragments)) refuseIfMisread(data, reply_);
    calls_.add(fragments, whole);
    return !fragments.empty();
  }

  bool readFinish(std::string_view reason) {
    if (reason.empty()) return false;
    readFinishReason(reason, reply_);
    markComplete();
    return true;
  }

  ReplyText& text_;
  RepeatedHead head_;
  ChatCalls calls_;
  Reply reply_;
  JsonObject signature_;  // Gemini's, when it came beside the calls
  bool answered_ = false;
};

}  // namespace

std::unique_ptr<Decoder> makeChatDecoder(ReplyText& text) {
  return std::make_unique<ChatDecoder>(text);
}

}  // namespace mortise::model
