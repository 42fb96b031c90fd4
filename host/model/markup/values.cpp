// Calls and arguments that are written as values: in JSON, in Python's way, or in Gemma's.

#include "model/markup/forms.hpp"
#include "model/markup/tags.hpp"

namespace mortise::model::markup {
namespace {

constexpr std::string_view gemma_quote = "<|\"|>";

/// The members of the JSON object around a call, as they were written.
struct Envelope {
  std::string_view name;
  std::optional<ValueText> arguments;
  std::optional<ValueText> inner;  ///< another envelope, as in OpenAI's API
  bool has_id = false;
  bool has_foreign = false;  ///< a member of another name, or a repeated one
  bool well_formed = false;
};

void addMember(Envelope& envelope, std::string_view key, const ValueText& value) {
  const auto is = [&](const auto&... keys) { return ((key == keys) || ...); };
  if (is("function") && value.text.starts_with('{') && !envelope.inner) {
    envelope.inner = value;
  } else if (is("name", "function", "tool") && envelope.name.empty()) {
    envelope.name = unquoted(value.text);
  } else if (is("arguments", "parameters", "args") && !envelope.arguments) {
    envelope.arguments = value;
  } else if (is("id")) {
    envelope.has_id = true;
  } else if (!is("type") || unquoted(value.text) != "function") {
    envelope.has_foreign = true;
  }
}

Envelope readEnvelope(std::string_view object) {
  Envelope envelope;
  Cursor in(object);
  in.take("{");
  while (!in.at("}")) {
    const auto key = in.at("\"") || in.at("'") ? unquoted(in.takeValue().text) : in.takeName();
    if (!in.take(":")) break;
    addMember(envelope, key, in.takeValue());
    if (!in.take(",")) break;
  }
  envelope.well_formed = in.take("}") && in.atEnd();
  return envelope;
}

/// Nothing that the model wrote is dropped: where a part has no place, the result is not JSON.
std::string_view argumentsOf(const Envelope& envelope, const ValueText& object) {
  const std::optional<ValueText>& arguments = envelope.arguments;
  const bool written = arguments && !arguments->text.empty();
  if (!object.closed) return written && !arguments->closed ? arguments->text : object.text;
  const bool regular = envelope.well_formed && !envelope.has_foreign;
  if (regular && written) return arguments->text;
  if (regular && !arguments && !envelope.has_id) return "{}";
  return object.text.substr(1);
}

std::optional<ToolCall> readJsonCall(Cursor& in, Shape shape) {
  const ValueText object = in.takeValue();
  Envelope envelope = readEnvelope(object.text);
  if (envelope.inner && envelope.name.empty() && !envelope.arguments && !envelope.has_foreign) {
    const bool outer_well_formed = envelope.well_formed;
    envelope = readEnvelope(envelope.inner->text);
    envelope.well_formed &= outer_well_formed;
  }
  envelope.has_foreign |= envelope.inner.has_value();
  if (shape == Shape::exact && (!envelope.arguments || envelope.has_foreign)) return std::nullopt;
  return ToolCall{.name = std::string(envelope.name),
                  .arguments = std::string(argumentsOf(envelope, object))};
}

std::optional<ToolCall> readPythonCall(Cursor& in) {
  const std::string_view name = in.takeName();
  if (name.empty() || !in.rest().starts_with('(')) return std::nullopt;
  return ToolCall{.name = std::string(name), .arguments = readPythonArguments(in)};
}

/// Returns false if the text ends inside the string.
bool copyGemmaString(Cursor& in, std::string& json) {
  appendJsonString(json, in.advance(in.rest().find(gemma_quote)));
  if (in.take(gemma_quote)) return true;
  json.pop_back();
  return false;
}

}  // namespace

Calls readCallValues(Cursor& in, Shape shape) {
  Calls calls;
  const bool listed = in.take("[");
  for (;;) {
    std::optional<ToolCall> call = in.at("{") ? readJsonCall(in, shape) : readPythonCall(in);
    if (!call) return {};
    calls.push_back(std::move(*call));

    Cursor next = in;
    const bool separated = next.takeAny(tagList(",", ";"));
    if (listed && next.take("]")) {
      in = next;
      return calls;
    }
    const bool more = next.at("{") || (listed && separated && !next.atEnd());
    if (!more) return calls;
    in = next;
  }
}

std::string readPythonArguments(Cursor& in) {
  const std::string_view written = in.takeValue().text;
  Cursor inside(written.substr(1));
  std::string json = "{";
  while (!inside.at(")") && !inside.atEnd()) {
    if (json.size() > 1) json += ',';
    appendJsonString(json, inside.takeName());
    if (!inside.take("=")) return std::string(written);
    json.append(":").append(inside.takeValue().text);
    if (!inside.take(",")) break;
  }
  if (inside.atEnd()) return json;
  return inside.take(")") && inside.atEnd() ? json + "}" : std::string(written);
}

std::string readGemmaArguments(Cursor& in) {
  std::string json;
  std::size_t depth = 0;
  do {
    const Cursor before_space = in;
    in.skipSpace();
    json += in.since(before_space);
    if (in.take(gemma_quote)) {
      if (!copyGemmaString(in, json)) break;
    } else if (in.atEnd() || in.at("<")) {
      break;
    } else if (in.at("\"") || in.at("'")) {
      json += in.takeValue().text;
    } else if (const std::string_view word = in.takeName(); word.empty()) {
      json += in.advance(1);
      if (json.back() == '{' || json.back() == '[') ++depth;
      if (json.back() == '}' || json.back() == ']') --depth;
    } else if (in.at(":")) {
      appendJsonString(json, word);
    } else {
      json += word;
    }
  } while (depth > 0);
  return json;
}

}  // namespace mortise::model::markup
