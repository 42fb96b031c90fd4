// Anthropic's Messages API.
#include <algorithm>
#include <map>

#include <mortise/language.hpp>
#include <mortise/text.hpp>

#include "base/json_codec.hpp"
#include "model/apis/layout.hpp"
#include "model/apis/schema.hpp"
#include "model/apis/strict.hpp"
#include "model/apis/wire.hpp"

namespace mortise::model {
namespace {

/// The API demands a cap. Thinking counts against it, and most models allow this much.
constexpr std::int64_t usual_max_tokens = 16'000;
constexpr std::int64_t least_max_tokens = 1024;

std::int64_t ownOutputCap(const Prompt& prompt) {
  return prompt.max_output != 0 ? prompt.max_output : usual_max_tokens;
}

/// The server pauses a long turn with tools of its own. What was said until then is no answer.
constexpr std::string_view turn_paused =
    "Error: your turn was paused before its end. Go on, and then give your whole answer.";

/// A block of the content, as far as it has come.
struct ContentBlock {
  Json json = JsonObject{{"type", "text"}};  // a text may begin unannounced
  std::size_t text_bytes = 0;
  std::string arguments;  // as they were streamed

  bool is(std::string_view type) const { return textField(json, "type") == type; }
};

class AnthropicDecoder final : public Decoder {
 public:
  explicit AnthropicDecoder(ReplyText& text) : text_(text) {}

  bool readEvent(const net::Event& event) override {
    const EventMessage parsed(event);
    const Json& message = parsed.json();
    const std::string_view type =
        findField(message, "type") != nullptr ? textField(message, "type") : event.name;
    const std::int64_t index = integerField(message, "index").value_or(0);
    if (type == "message_start") {
      readUsage(field(message, "message"));
    } else if (type == "content_block_start") {
      openBlock(index, objectField(message, "content_block"), event.data);
    } else if (type == "content_block_delta") {
      extend(blocks_[index], field(message, "delta"));
    } else if (type == "message_delta") {
      readUsage(message);
      readStop(textField(field(message, "delta"), "stop_reason"));
    } else if (type == "message_stop") {
      markEnded();
    } else {
      return type == "content_block_stop";
    }
    return true;
  }

  void readWhole(std::string_view body) override {
    const Json message = readMessage(body);
    if (!field(message, "content").is_array()) throw unreadableReplyError(body);
    for (const Json& block : arrayField(message, "content")) {
      if (block.is_object()) openBlock(std::ssize(blocks_), block.get_object(), {});
    }
    if (std::ranges::any_of(blocks_, [](const auto& at) { return at.second.is("tool_use"); })) {
      refuseIfMisread(body, reply_);
    }
    readUsage(message);
    readStop(textField(message, "stop_reason"));
    // Arguments that came as an object look whole even if they were cut, so mark the last block's.
    if (reply_.cut_short && !blocks_.empty())
      blocks_.rbegin()->second.arguments = std::string(unfinished_arguments);
    markEnded();
  }

  Reply take() override {
    Layout layout;
    bool any_opaque = false;
    for (auto& [index, block] : blocks_) {
      if (block.is("text")) {
        layout.addText(block.text_bytes);
      } else if (block.is("tool_use")) {
        reply_.calls.push_back(callOf(block));
        layout.addCall();
      } else {
        layout.addOpaque(std::move(block.json.as_object()));
        any_opaque = true;
      }
    }
    if (any_opaque) std::move(layout).saveIn(reply_);
    if (!reply_.refusal.empty()) reply_.calls.clear();
    if (paused_ && reply_.calls.empty() && reply_.refusal.empty()) reply_.refusal = turn_paused;
    reply_.usage.input_tokens =
        uncached_tokens_ + reply_.usage.cached_tokens + reply_.usage.cache_write_tokens;
    return std::move(reply_);
  }

 private:
  static ToolCall callOf(const ContentBlock& block) {
    const JsonObject& whole = objectField(block.json, "input");
    return {.id = std::string(textField(block.json, "id")),
            .name = std::string(textField(block.json, "name")),
            .arguments =
                block.arguments.empty() && !whole.empty() ? writeJson(whole) : block.arguments};
  }

  /// `event` is the text that it came in, if that was an event.
  void openBlock(std::int64_t index, const JsonObject& start, std::string_view event) {
    if (text_.stopped()) return;
    ContentBlock& block = blocks_[index] = {.json = start};
    if (block.is("text")) addText(block, textField(block.json, "text"));
    if (!event.empty() && !objectField(block.json, "input").empty()) refuseIfMisread(event, reply_);
  }

  void extend(ContentBlock& block, const Json& delta) {
    addText(block, textField(delta, "text"));
    block.arguments += textField(delta, "partial_json");
    for (const std::string_view key : {"thinking", "signature"}) {
      if (findField(delta, key) == nullptr) continue;
      appendToField(block.json.as_object()[key], textField(delta, key));
    }
  }

  void addText(ContentBlock& block, std::string_view more) {
    block.text_bytes += more.size();
    text_.append(more);
  }

  /// Each count is a running total, and may be left out.
  void readUsage(const Json& message) {
    const Json& usage = field(message, "usage");
    const auto read = [&](std::string_view key, std::int64_t& count) {
      if (const std::int64_t tokens = tokensField(usage, key); tokens > 0) count = tokens;
    };
    read("input_tokens", uncached_tokens_);
    read("cache_read_input_tokens", reply_.usage.cached_tokens);
    read("cache_creation_input_tokens", reply_.usage.cache_write_tokens);
    read("output_tokens", reply_.usage.output_tokens);
  }

  void readStop(std::string_view reason) {
    if (reason.empty()) return;
    paused_ = reason == "pause_turn";
    readFinishReason(reason, reply_);
    markComplete();
  }

  ReplyText& text_;
  std::map<std::int64_t, ContentBlock> blocks_;
  Reply reply_;
  std::int64_t uncached_tokens_ = 0;
  bool paused_ = false;
};

/// Another server's ids may have characters that this one refuses.
std::string toolUseId(const ToolCall& call) {
  return std::ranges::all_of(call.id, isNameCharacter) ? call.id : plainId(call.id);
}

JsonObject blockOf(Piece piece) {
  if (piece.opaque()) return std::move(piece.fields);
  if (piece.call == nullptr) return textPart(piece.text);
  return {{"type", "tool_use"},
          {"id", toolUseId(*piece.call)},
          {"name", piece.call->name},
          {"input", parseJson(piece.call->arguments, JsonRules::lenient)}};
}

Json contentOf(const Content& content) {
  const auto image_block = [](const Image& image) {
    JsonObject source{{"type", "base64"}, {"media_type", image.media_type}, {"data", image.base64}};
    return JsonObject{{"type", "image"}, {"source", std::move(source)}};
  };
  return encodeContent(
      content, Overloaded{[](const std::string& text) { return textPart(text); }, image_block});
}

/// The results, and then whatever the user said after them.
JsonArray resultBlocks(const Step& step) {
  JsonArray blocks;
  for (std::size_t index = 0; index < step.results.size(); ++index) {
    const Content& content = step.results[index].content;
    JsonObject block{{"type", "tool_result"}, {"tool_use_id", toolUseId(step.calls[index])}};
    if (!content.isText() || !trim(content.text()).empty()) block["content"] = contentOf(content);
    if (step.results[index].failed) block["is_error"] = true;
    blocks.emplace_back(std::move(block));
  }
  if (!step.user.empty()) blocks.emplace_back(textPart(step.user.text()));
  return blocks;
}

std::string encodeAnthropicTools(const Toolset& tools, Quirks quirks) {
  StrictRules rules(Vendor::anthropic);
  JsonArray all;
  for (const types::Signature& signature : tools.signatures()) {
    JsonObject tool{{"name", signature.name}};
    if (const std::string text = descriptionOf(signature); !text.empty()) {
      tool["description"] = text;
    }
    Json schema = withoutOddNames(schemaOfTool(signature, quirks));
    if (!quirks.has(Quirk::no_strict) && rules.admit(schema)) tool["strict"] = true;
    tool["input_schema"] = std::move(schema);
    all.emplace_back(std::move(tool));
  }
  return writeJson(all);
}

class AnthropicApi final : public Api {
 public:
  std::string_view path() const override { return "/messages"; }

  net::Headers headers(const std::string& key) const override {
    net::Headers headers{{"anthropic-version", "2023-06-01"}};
    if (!key.empty()) headers.emplace_back("x-api-key", key);
    return headers;
  }

  /// This API forces only strict schemas.
  Format forcible(Format format) const override {
    if (format.schema.empty()) return {};
    format.strict =
        StrictRules(Vendor::anthropic).admit(parseJson(format.schema, JsonRules::lenient));
    return format.strict ? std::move(format) : Format();
  }

  std::string encodeStep(const Step& step, Quirks /*quirks*/) const override {
    JsonArray messages;
    if (step.hasReply()) {
      JsonArray blocks;
      for (Piece& piece : piecesOf(step)) blocks.emplace_back(blockOf(std::move(piece)));
      messages.emplace_back(JsonObject{{"role", "assistant"}, {"content", std::move(blocks)}});
    }
    Json told = step.results.empty() ? contentOf(step.user) : Json(resultBlocks(step));
    messages.emplace_back(JsonObject{{"role", "user"}, {"content", std::move(told)}});
    return encodeItems(messages);
  }

  std::string encodeRequest(const Prompt& prompt,
                            const manifest::ModelSettings& settings) const override {
    const JsonObject fields = options(prompt, settings);
    std::string out = openBody(fields, prompt, toolsOf(prompt));
    if (hasSystemText(prompt)) {
      out += R"(,"system":[{"type":"text","text":)";
      appendSystemText(out, prompt);
      // The top-level `cache_control` caches the prompt for this run's next step. This one caches
      // the system text, which the agent's other runs share.
      if (const Json* mark = fields.if_contains("cache_control")) {
        out.append(R"(,"cache_control":)").append(writeJson(*mark));
      }
      out += "}]";
    }
    out += R"(,"messages":[)";
    appendSteps(out, prompt);
    out += '}';
    return out;
  }

  std::unique_ptr<Decoder> decoder(ReplyText& text) const override {
    return std::make_unique<AnthropicDecoder>(text);
  }

  /// The largest number in the server's message that is below our cap, or else half of that.
  std::optional<std::int64_t> lowerOutputCap(
      const ApiError& fault, const Prompt& prompt,
      const manifest::ModelSettings& settings) const override {
    const std::int64_t asked = ownOutputCap(prompt);
    const bool says_less = fault.says("maximum") || fault.says("too large") ||
                           fault.says("less than") || fault.says("at most") || fault.says("range");
    if (settings.max_tokens || !fault.names("max_tokens") || !says_less ||
        asked < 2 * least_max_tokens) {
      return std::nullopt;
    }
    std::int64_t named = 0;
    for (const std::string& word : words(fault.what())) {
      const auto number = decodeJson<std::int64_t>(tryParseJson(word).value_or(nullptr));
      if (number < asked) named = std::max(named, number);
    }
    return named >= least_max_tokens ? named : asked / 2;
  }

  std::optional<Quirk> remedy(const ApiError& fault, const Prompt& prompt,
                              const manifest::ModelSettings& settings) const override {
    Diagnosis diagnosis(fault, prompt, options(prompt, settings));
    const bool blames_schema =
        fault.says("grammar") || fault.says("too complex") || fault.says("structured output");
    diagnosis.suspect(Quirk::no_stop, diagnosis.blames("stop_sequences"));
    diagnosis.suspect(Quirk::no_cache_control, diagnosis.blames("cache_control"));
    diagnosis.suspect(Quirk::no_strict,
                      toolsOf(prompt).find(R"("strict":true)") != std::string::npos &&
                          (blames_schema || fault.names("strict") || fault.names("input_schema")));
    diagnosis.suspect(Quirk::no_response_format,
                      !prompt.format.schema.empty() &&
                          (blames_schema || fault.names("output_config") || fault.names("format")));
    return diagnosis.remedy();
  }

 private:
  static std::string_view toolsOf(const Prompt& prompt) {
    const Toolset* tools = prompt.tools != nullptr ? prompt.tools : prompt.tools_off;
    if (tools == nullptr) return {};
    return tools->rendered(encodeAnthropicTools, prompt.quirks);
  }

  static JsonObject options(const Prompt& prompt, const manifest::ModelSettings& settings) {
    JsonObject options{{"model", settings.name},
                       {"max_tokens", settings.max_tokens.value_or(ownOutputCap(prompt))}};
    if (streams(prompt, settings)) options["stream"] = true;
    options["cache_control"].emplace_object()["type"] = "ephemeral";
    addSettings(options, prompt, settings, {"messages", "system"});

    JsonArray stop;
    for (const std::string& sequence : prompt.stop) {
      if (!trim(sequence).empty()) stop.emplace_back(sequence);
    }
    if (!stop.empty()) options["stop_sequences"] = std::move(stop);
    if (prompt.quirks.has(Quirk::no_stop)) options.erase("stop_sequences");
    if (prompt.quirks.has(Quirk::no_cache_control)) options.erase("cache_control");
    if (prompt.tools_off != nullptr) options["tool_choice"].emplace_object()["type"] = "none";
    if (!prompt.format.schema.empty()) {
      objectAt(options, "output_config")["format"] = JsonObject{
          {"type", "json_schema"}, {"schema", parseJson(prompt.format.schema, JsonRules::lenient)}};
    }
    return options;
  }
};

}  // namespace

const Api& anthropicApi() {
  static const AnthropicApi api;
  return api;
}

}  // namespace mortise::model
