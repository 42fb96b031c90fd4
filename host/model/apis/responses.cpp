// OpenAI's Responses API. Nothing is stored on the server, so each request has the whole history.
#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "model/apis/layout.hpp"
#include "model/apis/schema.hpp"
#include "model/apis/strict.hpp"
#include "model/apis/wire.hpp"

namespace mortise::model {
namespace {

constexpr std::int64_t least_output_tokens = 16;

std::string textOfMessage(const Json& item) {
  std::string text(textField(item, "content"));
  for (const Json& part : arrayField(item, "content")) {
    text.append(textField(part, "text")).append(textField(part, "refusal"));
  }
  return text;
}

JsonObject withoutFields(const Json& item, std::initializer_list<std::string_view> keys) {
  JsonObject rest = item.as_object();
  for (const std::string_view key : keys) rest.erase(key);
  return rest;
}

/// An item of the output, as far as it has come.
struct OutputItem {
  Json json = JsonObject{{"type", "message"}};  // a text may begin unannounced
  std::string streamed;                         // its text or its arguments
  bool done = false;

  bool is(std::string_view type) const { return textField(json, "type") == type; }

  /// What a model says on its way to a call, which is not part of the answer.
  bool isCommentary() const { return textField(json, "phase") == "commentary"; }

  /// The server keeps nothing, so it could not look this up by its id.
  bool isBareReasoning() const {
    return is("reasoning") && textField(json, "encrypted_content").empty() &&
           arrayField(json, "content").empty();
  }
};

class ResponsesDecoder final : public Decoder {
 public:
  explicit ResponsesDecoder(ReplyText& text) : text_(text) {}

  bool readEvent(const net::Event& event) override {
    const EventMessage parsed(event);
    const Json& message = parsed.json();
    const std::string_view type =
        findField(message, "type") != nullptr ? textField(message, "type") : event.name;
    const std::int64_t index = integerField(message, "output_index").value_or(latest_);
    if (type == "response.output_item.added") {
      openItem(integerField(message, "output_index").value_or(std::ssize(items_)), message);
    } else if (type == "response.output_item.done") {
      closeItem(index, field(message, "item"));
    } else if (type == "response.output_text.delta" || type == "response.refusal.delta") {
      if (type == "response.refusal.delta") reply_.blocked = Block::refusal;
      addText(items_[index], textField(message, "delta"));
    } else if (type == "response.function_call_arguments.delta") {
      items_[index].streamed += textField(message, "delta");
    } else if (type == "response.completed" || type == "response.incomplete") {
      reply_.cut_short = type == "response.incomplete";
      readResponse(field(message, "response"));
    } else if (type == "response.failed") {
      throw errorFromMessage(field(message, "response"));
    }
    return type.starts_with("response.") && type != "response.in_progress";
  }

  void readWhole(std::string_view body) override {
    const Json response = readMessage(body);
    if (!field(response, "output").is_array()) throw unreadableReplyError(body);
    readResponse(response);
  }

  Reply take() override {
    const bool only_commentary =
        text_.bytes() == 0 && !any([](const OutputItem& item) { return item.is("function_call"); });
    Layout layout;
    for (const auto& [index, item] : items_) {
      if (item.is("function_call")) {
        takeCall(item, layout);
      } else if (item.is("message") && (only_commentary || !item.isCommentary())) {
        if (item.isCommentary()) text_.append(item.streamed);
        layout.addText(item.streamed.size(), withoutFields(item.json, {"content"}));
      } else if (item.done) {
        layout.addOpaque(item.json.as_object());
      }
    }
    // An item that goes back with its id needs its reasoning too. If that cannot go back, no layout
    // is saved, and so no id is sent.
    if (!any(&OutputItem::isBareReasoning)) std::move(layout).saveIn(reply_);
    return std::move(reply_);
  }

 private:
  bool any(const std::function<bool(const OutputItem&)>& holds) const {
    return std::ranges::any_of(items_, [&](const auto& item) { return holds(item.second); });
  }

  void openItem(std::int64_t index, const Json& message) {
    latest_ = index;
    items_[index].json = objectField(message, "item");
  }

  void addText(OutputItem& item, std::string_view more) {
    item.streamed += more;
    if (!item.isCommentary()) text_.append(more);
  }

  void closeItem(std::int64_t index, const Json& whole) {
    if (!whole.is_object() || text_.stopped()) return;
    OutputItem& item = items_[index];
    item.json = whole;
    item.done = true;
    if (item.is("message") && item.streamed.empty()) addText(item, textOfMessage(whole));
    for (const Json& part : arrayField(whole, "content")) {
      if (textField(part, "type") == "refusal") reply_.blocked = Block::refusal;
    }
    if (field(whole, "arguments").is_structured()) {
      throw ApiError(ApiErrorKind::permanent,
                     "a call's arguments are not a string, as this API has them");
    }
  }

  void readResponse(const Json& response) {
    const std::string_view status = textField(response, "status");
    if (reportsError(response)) throw errorFromMessage(response);
    if (!status.empty() && status != "completed" && status != "incomplete") {
      throw ApiError(ApiErrorKind::transient, fmt::format("the reply's status is {}", status));
    }
    if (!any([](const OutputItem& item) { return item.done; })) {
      std::int64_t index = items_.empty() ? 0 : items_.begin()->first;
      for (const Json& item : arrayField(response, "output")) closeItem(index++, item);
    }
    reply_.cut_short |= status == "incomplete";
    readFinishReason(textField(field(response, "incomplete_details"), "reason"), reply_);
    reply_.usage = usageOf(field(response, "usage"), "input_tokens", "output_tokens");
    markEnded();
  }

  void takeCall(const OutputItem& item, Layout& layout) {
    const std::string_view whole = textField(item.json, "arguments");
    reply_.calls.push_back({.id = std::string(textField(item.json, "call_id")),
                            .name = std::string(textField(item.json, "name")),
                            .arguments = whole.empty() ? item.streamed : std::string(whole)});
    layout.addCall(withoutFields(item.json, {"call_id", "name", "arguments"}));
  }

  ReplyText& text_;
  std::map<std::int64_t, OutputItem> items_;
  std::int64_t latest_ = 0;  // for events that lack an index
  Reply reply_;
};

JsonObject inputItem(Piece piece) {
  JsonObject item = std::move(piece.fields);
  if (piece.call != nullptr) {
    item["type"] = "function_call";
    item["call_id"] = piece.call->id;
    item["name"] = piece.call->name;
    item["arguments"] = piece.call->arguments;
  } else if (!piece.text.empty() && item.contains("id")) {
    item["role"] = "assistant";
    item["content"].emplace_array().emplace_back(
        JsonObject{{"type", "output_text"}, {"text", piece.text}, {"annotations", JsonArray()}});
  } else if (!piece.text.empty()) {
    item["role"] = "assistant";
    item["content"] = piece.text;
  }
  return item;
}

Json inputContent(const Content& content) {
  const auto text_part = [](const std::string& text) {
    return JsonObject{{"type", "input_text"}, {"text", text}};
  };
  const auto image_part = [](const Image& image) {
    return JsonObject{{"type", "input_image"}, {"image_url", dataUrl(image)}, {"detail", "auto"}};
  };
  return encodeContent(content, Overloaded{text_part, image_part});
}

/// `strict` is always sent. Without it the server makes a tool strict if it can, which changes the
/// type of the tool's arguments.
std::string encodeResponsesTools(const Toolset& tools, Quirks quirks) {
  StrictRules rules(Vendor::openai);
  JsonArray all;
  for (const types::Signature& signature : tools.signatures()) {
    JsonObject tool{{"type", "function"}, {"name", signature.name}};
    if (const std::string text = descriptionOf(signature); !text.empty()) {
      tool["description"] = text;
    }
    Json schema = schemaOfTool(signature, quirks);
    tool["strict"] = !quirks.has(Quirk::no_strict) && rules.admit(schema);
    tool["parameters"] = std::move(schema);
    all.emplace_back(std::move(tool));
  }
  return writeJson(all);
}

class ResponsesApi final : public Api {
 public:
  std::string_view path() const override { return "/responses"; }
  net::Headers headers(const std::string& key) const override { return bearerHeaders(key); }

  Quirks knownQuirks(const manifest::ModelSettings& /*settings*/) const override {
    Quirks quirks;
    quirks.add(Quirk::no_stop);
    return quirks;
  }

  std::string encodeStep(const Step& step, Quirks /*quirks*/) const override {
    JsonArray items;
    for (Piece& piece : piecesOf(step)) items.emplace_back(inputItem(std::move(piece)));
    for (std::size_t index = 0; index < step.results.size(); ++index) {
      items.emplace_back(JsonObject{{"type", "function_call_output"},
                                    {"call_id", step.calls[index].id},
                                    {"output", inputContent(step.results[index].content)}});
    }
    if (!step.user.empty()) {
      items.emplace_back(JsonObject{{"role", "user"}, {"content", inputContent(step.user)}});
    }
    return encodeItems(items);
  }

  std::string encodeRequest(const Prompt& prompt,
                            const manifest::ModelSettings& settings) const override {
    std::string out = openBody(options(prompt, settings), prompt, toolsOf(prompt));
    if (hasSystemText(prompt)) {
      out += R"(,"instructions":)";
      appendSystemText(out, prompt);
    }
    out += R"(,"input":[)";
    appendSteps(out, prompt);
    out += '}';
    return out;
  }

  std::unique_ptr<Decoder> decoder(ReplyText& text) const override {
    return std::make_unique<ResponsesDecoder>(text);
  }

  std::optional<Quirk> remedy(const ApiError& fault, const Prompt& prompt,
                              const manifest::ModelSettings& settings) const override {
    Diagnosis diagnosis(fault, prompt, options(prompt, settings));
    diagnosis.suspect(Quirk::no_include, fault.parameter == "include" ||
                                             fault.says("encrypted content is not supported") ||
                                             (diagnosis.blames("include") && fault.saysUnknown()));
    diagnosis.suspect(
        Quirk::no_response_format,
        !prompt.format.schema.empty() &&
            (fault.parameter.starts_with("text.format") || fault.says("text.format") ||
             fault.names("response_format") || fault.says("json_schema")));
    diagnosis.suspect(
        Quirk::no_strict,
        !toolsOf(prompt).empty() && (fault.names("strict") || fault.says("schema for function")));
    return diagnosis.remedy();
  }

 private:
  static std::string_view toolsOf(const Prompt& prompt) {
    const Toolset* tools = prompt.tools != nullptr ? prompt.tools : prompt.tools_off;
    if (tools == nullptr) return {};
    return tools->rendered(encodeResponsesTools, prompt.quirks);
  }

  static JsonObject options(const Prompt& prompt, const manifest::ModelSettings& settings) {
    JsonObject options{{"model", settings.name}, {"store", false}};
    if (streams(prompt, settings)) options["stream"] = true;
    if (settings.max_tokens) {
      options["max_output_tokens"] = std::max(*settings.max_tokens, least_output_tokens);
    }
    options["include"].emplace_array().emplace_back("reasoning.encrypted_content");
    addSettings(options, prompt, settings, {"input", "instructions"});
    if (prompt.quirks.has(Quirk::no_include)) options.erase("include");
    if (prompt.tools_off != nullptr) options["tool_choice"] = "none";
    if (!prompt.format.schema.empty()) {
      objectAt(options, "text")["format"] =
          JsonObject{{"type", "json_schema"},
                     {"name", "reply"},
                     {"strict", prompt.format.strict},
                     {"schema", parseJson(prompt.format.schema, JsonRules::lenient)}};
    }
    return options;
  }
};

}  // namespace

const Api& responsesApi() {
  static const ResponsesApi api;
  return api;
}

}  // namespace mortise::model
