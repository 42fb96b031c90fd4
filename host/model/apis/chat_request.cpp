#include "model/apis/chat.hpp"
#include "model/apis/schema.hpp"
#include "model/apis/wire.hpp"

namespace mortise::model {
namespace {

using manifest::ModelSettings;

constexpr std::size_t max_stop_sequences = 4;

void appendField(std::string& out, std::string_view key, const Json& value) {
  out += ',';
  appendJsonString(out, key);
  out += ':';
  appendJson(out, value);
}

void appendChatCall(std::string& out, const ToolCall& call, bool needs_signature) {
  out += R"({"id":)";
  appendJsonString(out, call.id);
  out += R"(,"type":"function","function":{"name":)";
  appendJsonString(out, call.name);
  out += R"(,"arguments":)";
  appendJsonString(out, call.arguments);
  out += '}';
  for (const auto& [key, value] : call.provider) appendField(out, key, value);
  if (needs_signature && call.provider.empty()) {
    out +=
        R"(,"extra_content":{"google":{"thought_signature":"skip_thought_signature_validator"}})";
  }
  out += '}';
}

/// Mistral keeps reasoning among the parts of the content.
Json contentWithThinking(std::string_view text, const Json& thinking) {
  JsonArray thoughts;
  thoughts.emplace_back(textPart(toText(thinking)));
  JsonArray parts;
  parts.emplace_back(JsonObject{{"type", "thinking"}, {"thinking", std::move(thoughts)}});
  if (!text.empty()) parts.emplace_back(textPart(text));
  return parts;
}

void appendContentAndReasoning(std::string& out, const Step& step, Quirks quirks) {
  static const JsonObject none;
  const JsonObject& reasoning = quirks.has(Quirk::no_reasoning) ? none : step.provider;
  out += R"("content":)";
  if (const Json* thinking = reasoning.if_contains("thinking")) {
    appendJson(out, contentWithThinking(step.text, *thinking));
  } else if (step.text.empty() && !quirks.has(Quirk::no_null_content)) {
    out += "null";
  } else {
    appendJsonString(out, step.text);
  }
  for (const auto& [key, value] : reasoning) {
    if (key != "thinking") appendField(out, key, value);
  }
  if (quirks.has(Quirk::always_reasoning) && !reasoning.contains("reasoning_content")) {
    out += R"(,"reasoning_content":"")";
  }
}

void appendAssistantMessage(std::string& out, const Step& step, Quirks quirks) {
  out += R"({"role":"assistant",)";
  appendContentAndReasoning(out, step, quirks);
  for (const ToolCall& call : step.calls) {
    const bool first = &call == step.calls.data();
    out += first ? R"(,"tool_calls":[)" : ",";
    appendChatCall(out, call, first && quirks.has(Quirk::always_signatures));
  }
  out += step.calls.empty() ? "}" : "]}";
}

/// `afterword` joins the last result.
void appendToolMessages(std::string& out, const Step& step, std::string_view afterword) {
  for (std::size_t index = 0; index < step.results.size(); ++index) {
    std::string text = step.results[index].content.text();
    if (index + 1 == step.results.size()) appendParagraph(text, afterword);
    out += R"(,{"role":"tool","tool_call_id":)";
    appendJsonString(out, step.calls[index].id);
    out += R"(,"content":)";
    appendJsonString(out, text);
    out += '}';
  }
}

void appendUserMessage(std::string& out, const Content& content) {
  const auto text_part = [](const std::string& text) { return textPart(text); };
  const auto image_part = [](const Image& image) {
    JsonObject part{{"type", "image_url"}};
    part["image_url"].emplace_object()["url"] = dataUrl(image);
    return part;
  };
  out += out.empty() ? R"({"role":"user","content":)" : R"(,{"role":"user","content":)";
  appendJson(out, encodeContent(content, Overloaded{text_part, image_part}));
  out += '}';
}

/// Only a user's message may have images, so those of the results follow in one. A reply comes
/// between, for the servers that refuse a user's message straight after a result.
void appendResultsAndUser(std::string& out, const Step& step, Quirks quirks) {
  std::vector<Image> images;
  for (const ToolResult& result : step.results) {
    std::ranges::move(result.content.images(), std::back_inserter(images));
  }
  const bool joins =
      quirks.has(Quirk::no_user_after_result) && images.empty() && !step.results.empty();
  appendToolMessages(out, step, joins ? step.user.text() : "");

  Content told;
  if (!images.empty()) {
    out += ',';
    appendAssistantMessage(out, {.text = "I need to see the images."}, quirks);
    told = Content("These are the images of those results, in order.", images);
  }
  if (!joins) told.add(step.user);
  if (!told.empty()) appendUserMessage(out, told);
}

/// In JSON that we wrote, quotes within a text are escaped, so these can only be messages.
bool hasUserAfterResult(const Prompt& prompt) {
  return std::ranges::any_of(prompt.steps, [](std::string_view step) {
    const std::size_t result = step.find(R"({"role":"tool")");
    return step.find(R"({"role":"user")", result) != std::string_view::npos;
  });
}

JsonArray stopSequences(std::span<const std::string> all) {
  JsonArray sent;
  for (const std::string& stop : all) {
    if (!stop.empty() && sent.size() < max_stop_sequences) sent.emplace_back(stop);
  }
  return sent;
}

void applyQuirks(JsonObject& options, Quirks quirks) {
  if (quirks == Quirks()) return;
  if (quirks.has(Quirk::no_stop)) options.erase("stop");
  if (quirks.has(Quirk::no_stream_options)) options.erase("stream_options");
  if (quirks.has(Quirk::no_response_format)) options.erase("response_format");
  if (quirks.has(Quirk::no_reasoning_effort)) options["reasoning_effort"] = "none";
  if (quirks.has(Quirk::max_completion_tokens) && options.contains("max_tokens")) {
    const Json cap = options["max_tokens"];
    options.erase("max_tokens");
    options["max_completion_tokens"] = cap;
  }
}

/// The small fields of a request: as few as will do, since some servers refuse what they do not
/// know.
JsonObject optionsOf(const Prompt& prompt, const ModelSettings& settings) {
  JsonObject options(8);
  options["model"] = settings.name;
  if (streams(prompt, settings)) {
    options["stream"] = true;
    options["stream_options"].emplace_object()["include_usage"] = true;
  }
  if (settings.max_tokens) options["max_tokens"] = *settings.max_tokens;
  addSettings(options, prompt, settings, {"messages"});
  if (!prompt.format.schema.empty()) options.erase("response_format");
  if (JsonArray stop = stopSequences(prompt.stop); !stop.empty()) options["stop"] = std::move(stop);
  if (!streams(prompt, settings)) options.erase("stream_options");
  applyQuirks(options, prompt.quirks);
  return options;
}

class ChatApi final : public Api {
 public:
  std::string_view path() const override { return "/chat/completions"; }

  net::Headers headers(const std::string& key) const override { return bearerHeaders(key); }

  Quirks knownQuirks(const ModelSettings& settings) const override {
    Quirks quirks;
    for (const std::string_view host : {"://api.openai.com/", ".openai.azure.com/"}) {
      if (settings.url.find(host) != std::string::npos) quirks.add(Quirk::max_completion_tokens);
    }
    if (settings.url.find("://api.mistral.ai/") != std::string::npos) {
      quirks.add(Quirk::no_user_after_result);
    }
    return quirks;
  }

  std::string encodeStep(const Step& step, Quirks quirks) const override {
    std::string out;
    out.reserve(256);
    if (step.hasReply()) appendAssistantMessage(out, step, quirks);
    appendResultsAndUser(out, step, quirks);
    return out;
  }

  std::string encodeRequest(const Prompt& prompt, const ModelSettings& settings) const override {
    // Tools that are off are left out, since some servers ignore `tool_choice`.
    const std::string_view tools =
        prompt.tools ? prompt.tools->rendered(encodeChatTools, prompt.quirks) : std::string_view();
    std::string out = openBody(optionsOf(prompt, settings), prompt, tools);
    if (!prompt.format.schema.empty()) {
      out += R"(,"response_format":{"type":"json_schema","json_schema":{"name":"reply",)";
      if (prompt.format.strict) out += R"("strict":true,)";
      out.append(R"("schema":)").append(prompt.format.schema).append("}}");
    }
    out += R"(,"messages":[)";
    if (hasSystemText(prompt)) {
      out += R"({"role":"system","content":)";
      appendSystemText(out, prompt);
      out += "},";
    }
    appendSteps(out, prompt);
    out += '}';
    return out;
  }

  std::unique_ptr<Decoder> decoder(ReplyText& text) const override { return makeChatDecoder(text); }

  std::optional<Quirk> remedy(const ApiError& fault, const Prompt& prompt,
                              const ModelSettings& settings) const override {
    Diagnosis diagnosis(fault, prompt, optionsOf(prompt, settings));
    const bool wants_back = fault.says("missing") || fault.says("passed back");
    diagnosis.suspect(Quirk::no_stop, diagnosis.blames("stop"));
    diagnosis.suspect(Quirk::no_stream_options, diagnosis.blames("stream_options"));
    diagnosis.suspect(Quirk::max_completion_tokens,
                      diagnosis.blames("max_tokens") &&
                          (fault.saysUnknown() || fault.names("max_completion_tokens")));
    diagnosis.suspect(Quirk::no_response_format,
                      !prompt.format.schema.empty() &&
                          (fault.names("response_format") || fault.says("json_schema") ||
                           fault.says("json schema") || fault.says("grammar")));
    diagnosis.suspect(Quirk::no_reasoning_effort, fault.says("tools with reasoning_effort"));
    diagnosis.suspect(Quirk::always_reasoning, fault.names("reasoning_content") && wants_back);
    diagnosis.suspect(Quirk::no_reasoning,
                      !wants_back && fault.says("messages") &&
                          (fault.names("reasoning_content") || fault.names("reasoning")));
    diagnosis.suspect(Quirk::always_signatures, fault.says("thought_signature"));
    diagnosis.suspect(Quirk::plain_ids, fault.says("tool call id was") ||
                                            (fault.says("tool_calls[") && fault.says("].id")));
    diagnosis.suspect(Quirk::no_user_after_result,
                      (fault.says("role") || fault.names("user")) && hasUserAfterResult(prompt));
    diagnosis.suspect(Quirk::no_null_content,
                      fault.says("content") && (fault.names("null") || fault.names("none")));
    return diagnosis.remedy();
  }
};

}  // namespace

const Api& chatApi() {
  static const ChatApi api;
  return api;
}

std::string encodeChatTools(const Toolset& tools, Quirks quirks) {
  JsonArray all;
  for (const types::Signature& tool : tools.signatures()) {
    JsonObject function{{"name", tool.name}};
    const std::string description = descriptionOf(tool);
    if (!description.empty()) function["description"] = description;
    function["parameters"] = schemaOfTool(tool, quirks);
    all.emplace_back(JsonObject{{"type", "function"}, {"function", std::move(function)}});
  }
  return writeJson(all);
}

}  // namespace mortise::model
