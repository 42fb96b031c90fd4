// Arguments that are written as bare text, each in a tag of its own.
#include <set>
#include <utility>

#include <mortise/text.hpp>

#include "model/markup/forms.hpp"
#include "model/markup/tags.hpp"
#include "types/validate/repair.hpp"

namespace mortise::model::markup {
namespace {

struct Dialect {
  std::string_view before_name;
  std::string_view after_name;
  std::string_view before_value;
  std::string_view after_value;
  bool padded = false;  ///< a line break on each side of a value is no part of it
};

constexpr std::array dialects{
    Dialect{"<parameter=", ">", "", "</parameter>", true},                 // Qwen
    Dialect{"<parameter name=", ">", "", "</parameter>"},                  // MiniMax
    Dialect{"<param name=", ">", "", "</param>"},                          // MiniCPM
    Dialect{"<arg_key>", "</arg_key>", "<arg_value>", "</arg_value>"},     // GLM
    Dialect{"<｜DSML｜parameter name=", ">", "", "</｜DSML｜parameter>"},  // DeepSeek
};

const Dialect* dialectAt(const Cursor& in) {
  const auto* const found = std::ranges::find_if(
      dialects, [&](const Dialect& dialect) { return in.at(dialect.before_name); });
  return found == dialects.end() ? nullptr : found;
}

bool atEndOfCall(const Cursor& in) {
  return in.atEnd() || in.atAny(closing_tags) || in.atAny(opening_tags) || in.atAny(naming_tags) ||
         in.atAny(framing_tags);
}

/// Nothing in a value is escaped, so a tag ends it only if more markup, or the end, comes next.
ValueText readBareValue(Cursor& in, const Dialect& dialect) {
  const Cursor start = in;
  std::optional<Cursor> end_of_call;  // where the value ends if its own closing tag is missing
  bool quotes_call = false;           // then a closing tag may be part of the quotation
  for (;; in.advance(1)) {
    in.advance(in.rest().find('<'));
    if (in.atEnd() || in.at(dialect.before_name)) break;
    Cursor after = in;
    if (after.take(dialect.after_value) && (after.at(dialect.before_name) || atEndOfCall(after))) {
      return {std::exchange(in, after).since(start)};
    }
    quotes_call |= in.atAny(opening_tags) || in.atAny(naming_tags);
    if (quotes_call) continue;
    after = in;
    if (!end_of_call && after.takeAny(closing_tags) && atEndOfCall(after)) end_of_call = in;
  }
  in = end_of_call.value_or(in);
  return {in.since(start), !in.atEnd()};
}

std::string_view withoutPadding(std::string_view value) {
  for (const std::string_view line_break : {"\r\n", "\n"}) {
    if (!value.starts_with(line_break)) continue;
    value.remove_prefix(line_break.size());
    // The closing tag may be indented.
    const std::string_view line = value.substr(0, value.find_last_not_of(" \t") + 1);
    return line.ends_with(line_break) ? line.substr(0, line.size() - line_break.size()) : value;
  }
  return value;
}

/// Whether the type says that it takes strings, or says nothing of kinds.
bool takesStrings(const types::Type& type) {
  std::vector<const types::Type*> pending{&type};
  std::set<const types::Type*> seen;
  while (!pending.empty()) {
    const types::Type& next = types::resolved(*pending.back());
    pending.pop_back();
    if (!seen.insert(&next).second) continue;
    const std::size_t before = pending.size();
    for (const auto* members : {&next.any_of, &next.one_of, &next.all_of}) {
      pending.insert(pending.end(), members->begin(), members->end());
    }
    if (next.kinds.empty() && pending.size() == before) return true;
    if (std::ranges::count(next.kinds, types::Kind::string) != 0) return true;
  }
  return false;
}

bool isLooseJson(std::string_view text) {
  try {
    std::vector<std::string> repairs;
    types::parseLooseJson(text, repairs);
    return !text.starts_with('`');
  } catch (const JsonError&) {
    return false;
  }
}

/// Whether bare text stands for the JSON value that it spells, and not for a string. Only one whole
/// value ever does, so that it cannot bring other arguments with it.
bool spellsValue(std::string_view text, const types::Type* type) {
  const std::optional<Json> value = tryParseJson(text, JsonRules::lenient);
  if (type && !takesStrings(*type)) return value || isLooseJson(text);
  return value && !value->is_string() && (!type || types::fits(*type, *value));
}

const types::Type* typeOfArgument(const types::Signature* tool, std::string_view name) {
  if (!tool) return nullptr;
  const types::Property* const property = types::findProperty(*tool->parameters, name);
  return property ? property->type : types::resolved(*tool->parameters).object.others;
}

/// Adds `"name":value`, and returns false if that was cut short.
bool readArgument(Cursor& in, const Dialect& dialect, const types::Signature* tool,
                  std::string& json) {
  in.take(dialect.before_name);
  const std::string_view tag = trim(in.takeUntil(dialect.after_name));
  if (tag.empty() || (!dialect.before_value.empty() && !in.take(dialect.before_value)))
    return false;
  const std::string_view name = unquoted(tag.substr(0, tag.find(" string=")));
  appendJsonString(json, name);
  json += ':';

  const auto [written, closed] = readBareValue(in, dialect);
  const std::string_view value = dialect.padded ? withoutPadding(written) : written;
  const types::Type* const type =
      tag.ends_with(" string=\"false\"") ? nullptr : typeOfArgument(tool, name);
  if (closed && !tag.ends_with(" string=\"true\"") && spellsValue(trim(value), type)) {
    json += trim(value);
  } else {
    appendJsonString(json, value);
  }
  if (!closed) json.pop_back();
  return closed;
}

}  // namespace

bool atTaggedArgument(const Cursor& in) {
  return dialectAt(in) != nullptr;
}

std::string readTaggedArguments(Cursor& in, std::string_view tool, Tools tools) {
  const types::Signature* const signature = findTool(tools, tool);
  std::string json = "{";
  while (const Dialect* const dialect = dialectAt(in)) {
    if (json.size() > 1) json += ',';
    if (!readArgument(in, *dialect, signature, json)) return json;
  }
  const bool cut_after_name = in.atEnd() && json.size() == 1;
  return cut_after_name ? json : json + "}";
}

}  // namespace mortise::model::markup
