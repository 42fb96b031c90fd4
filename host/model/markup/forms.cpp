#include "model/markup/forms.hpp"

#include <mortise/text.hpp>

#include "model/markup/tags.hpp"
#include "model/transcript/step.hpp"

namespace mortise::model::markup {
namespace {

Calls oneCall(std::string_view name, std::string_view arguments) {
  return {ToolCall{.name = std::string(name), .arguments = std::string(arguments)}};
}

std::optional<Calls> unlessEmpty(Calls calls) {
  if (calls.empty()) return std::nullopt;
  return calls;
}

std::string_view readJsonArguments(Cursor& in) {
  const bool fenced = in.takeFence();
  if (in.atEnd()) return "{";  // no text at all would be taken for no arguments
  const std::string_view arguments = in.takeValue().text;
  if (fenced) in.take("```");
  return arguments;
}

/// Gemma's, after `call:`.
std::optional<Calls> readGemmaCall(Cursor& in, bool opened) {
  const std::string_view name = in.takeName();
  if (name.empty() || !in.rest().starts_with('{')) return std::nullopt;
  const std::string arguments = readGemmaArguments(in);
  if (!opened && !in.atAny(closing_tags)) return std::nullopt;
  return oneCall(name, arguments);
}

/// gpt-oss's, after `to=`.
std::optional<Calls> readAddressedCall(Cursor& in) {
  const std::string_view name = in.takeName();
  const Cursor header = in;
  in.takeUntil("<|message|>");
  if (in.since(header).empty()) return std::nullopt;
  return oneCall(withoutNamespace(name), readJsonArguments(in));
}

/// Kimi puts a number after the name, and Mistral an id.
void skipCallId(Cursor& in) {
  Cursor after = in;
  if (after.take(":")) {
    after.advance(after.rest().find_first_not_of("0123456789"));
  } else if (after.take("[CALL_ID]")) {
    after.takeName();
  }
  if (after.atAny(separating_tags)) in = after;
}

/// A call that starts with a word. With no opening tag, only a tag after the word makes it one.
std::optional<Calls> readNamedCall(Cursor& in, Tools tools, bool opened) {
  if (in.take("call:")) return readGemmaCall(in, opened);
  if (in.take("to=")) return readAddressedCall(in);

  std::string_view name = in.takeName();
  if (name.empty()) return std::nullopt;
  skipCallId(in);
  if (in.takeAny(separating_tags)) {
    // DeepSeek V3 puts the kind of tool first.
    if (name == "function" && !in.at("{")) name = in.takeName();
    return oneCall(withoutNamespace(name), readJsonArguments(in));
  }
  if (in.at("<arg_key>")) return oneCall(name, readTaggedArguments(in, name, tools));

  if (!opened) return std::nullopt;
  if (in.rest().starts_with('(')) return oneCall(name, readPythonArguments(in));
  if (in.at("{") || in.atEnd()) return oneCall(name, readJsonArguments(in));
  if (in.atAny(closing_tags)) return oneCall(name, "{}");
  return std::nullopt;
}

/// After one of the naming tags has begun.
std::optional<Calls> readFunction(Cursor& in, Tools tools) {
  const std::string_view name = unquoted(in.takeUntil(">"));
  if (name.empty()) return std::nullopt;
  if (in.at("{")) return oneCall(name, readJsonArguments(in));
  if (!atTaggedArgument(in) && !in.atAny(closing_tags) && !in.atEnd()) return std::nullopt;
  return oneCall(name, readTaggedArguments(in, name, tools));
}

/// Whatever stands between a pair of tags was meant as a call, even if it has no name.
std::optional<Calls> readGarbledCall(Cursor& in) {
  Cursor ahead = in;
  const std::string_view contents = ahead.advance(ahead.rest().find_first_of("<["));
  if (!ahead.atAny(closing_tags)) return std::nullopt;
  in = ahead;
  return oneCall("", trim(contents));
}

/// After an opening tag.
std::optional<Calls> readOpenedCall(Cursor& in, Tools tools) {
  const Cursor start = in;
  const bool fenced = in.takeFence();
  std::optional<Calls> calls;
  if (in.takeAny(naming_tags)) {
    calls = readFunction(in, tools);
  } else if (in.at("{") || in.at("[")) {
    calls = unlessEmpty(readCallValues(in, Shape::any));
  } else {
    calls = readNamedCall(in, tools, true);
    if (!calls) {
      in = start;
      return readGarbledCall(in);
    }
  }
  if (calls && fenced) in.take("```");
  return calls;
}

/// JSON is a call if a closing tag follows. Otherwise all of it is prose, markup in its strings
/// too.
std::optional<Calls> readUnopenedJson(Cursor& in) {
  Cursor inside = in;
  inside.advance(1);
  if (!inside.at("\"") && !inside.at("'")) return std::nullopt;
  Calls calls = readCallValues(in, Shape::any);
  if (!in.atAny(closing_tags)) return std::nullopt;
  return unlessEmpty(std::move(calls));
}

std::optional<Calls> readTag(Cursor& in, Tools tools) {
  if (in.takeAny(opening_tags)) return readOpenedCall(in, tools);
  if (in.takeAny(naming_tags)) return readFunction(in, tools);
  if (in.take("<|channel|>analysis<|message|>")) {
    in.advance(in.rest().find("<|end|>"));  // reasoning, in which nothing is a call
    return Calls();
  }
  if (in.takeAny(closing_tags) || in.takeAny(framing_tags)) return Calls();
  return std::nullopt;
}

}  // namespace

const types::Signature* findTool(Tools tools, std::string_view name) {
  const auto found = std::ranges::find_if(tools, [&](const types::Signature& tool) {
    return tool.name == name || tool.name == withoutNamespace(name);
  });
  return found == tools.end() ? nullptr : &*found;
}

std::optional<Calls> readPiece(Cursor& in, Tools tools) {
  const char first = in.rest().front();
  if (first == '<' || first == '[') return readTag(in, tools);
  if (first == '{') return readUnopenedJson(in);
  if (mayBeInCalledName(first)) return readNamedCall(in, tools, false);
  return std::nullopt;
}

}  // namespace mortise::model::markup
