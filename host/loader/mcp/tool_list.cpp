#include "loader/mcp/tool_list.hpp"

#include <algorithm>
#include <set>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "loader/mcp/protocol.hpp"
#include "loader/packages/digest.hpp"
#include "loader/tool_name.hpp"
#include "net/token.hpp"
#include "types/schema/from_schema.hpp"
#include "types/schema/subschemas.hpp"

namespace mortise::loader::mcp {
namespace {

constexpr std::string_view mirror_keyword = "x-mcp-header";

/// Counts the uses of mirror_keyword anywhere in a schema, but not in the values that it quotes.
std::size_t countMirrors(const Json& schema) {
  std::size_t count = 0;
  if (const JsonArray* items = schema.if_array()) {
    for (const Json& item : *items) count += countMirrors(item);
  } else if (const JsonObject* members = schema.if_object()) {
    for (const auto& [key, value] : *members) {
      if (key == "default" || key == "examples" || key == "const" || key == "enum") continue;
      count += key == mirror_keyword && !value.is_object() ? 1 : countMirrors(value);
    }
  }
  return count;
}

Mirror checkedMirror(const Json& property, const std::vector<std::string>& path,
                     const std::vector<Mirror>& earlier) {
  const std::string_view name = textField(property, mirror_keyword);
  Mirror mirror{fmt::format("Mcp-Param-{}", name), path};
  const std::string_view type = textField(property, "type");
  const auto same = [&](const Mirror& other) {
    return equalsIgnoringCase(other.header, mirror.header);
  };
  std::string_view fault;
  if (!net::isToken(name)) fault = "is no name for a header";
  if (type != "string" && type != "integer" && type != "boolean") {
    fault = "is not on a string, an integer or a boolean";
  }
  if (std::ranges::any_of(earlier, same)) fault = "is used twice";
  if (fault.empty()) return mirror;
  throw Error(ErrorKind::usage, "the {} of {} {}", mirror_keyword, join(path, "."), fault);
}

void gatherMirrors(const Json& schema, std::vector<std::string>& path, std::vector<Mirror>& found) {
  for (const auto& [name, property] : objectField(schema, "properties")) {
    path.emplace_back(name);
    if (findField(property, mirror_keyword)) found.push_back(checkedMirror(property, path, found));
    gatherMirrors(property, path, found);
    path.pop_back();
  }
}

std::vector<Mirror> mirrorsOf(const Json& schema) {
  std::vector<Mirror> mirrors;
  std::vector<std::string> path;
  gatherMirrors(schema, path, mirrors);
  if (countMirrors(schema) > mirrors.size()) {
    throw Error(ErrorKind::usage, "an {} is not reached by `properties` alone", mirror_keyword);
  }
  return mirrors;
}

/// `idempotentHint` is left out: only the operator may let a write be repeated.
manifest::Effect effectOf(const Json& annotations) {
  if (flagField(annotations, "readOnlyHint")) return manifest::Effect::read;
  const bool destroys = flagField(annotations, "destructiveHint", true);
  return destroys ? manifest::Effect::dangerous : manifest::Effect::write;
}

/// Throws an Error that says why the tool cannot be used.
RemoteTool readTool(const Json& entry) {
  static const auto anything = std::make_shared<const types::Type>();
  const std::string name(textField(entry, "name"));
  if (name.empty()) throw Error(ErrorKind::usage, "it has no name");
  if (textField(field(entry, "execution"), "taskSupport") == "required") {
    throw Error(ErrorKind::usage, "it runs only as a task, which is not supported");
  }
  const Json& schema = field(entry, "inputSchema");
  const std::string_view type = textField(schema, "type");
  if (!schema.is_object() || !(type.empty() || type == "object")) {
    throw Error(ErrorKind::usage, "its inputSchema does not describe an object");
  }
  // Not in one initializer: GCC 12 destroys a nested aggregate twice if a later member throws.
  RemoteTool tool{.name = name};
  tool.mirrors = mirrorsOf(schema);
  tool.declared.effect = effectOf(field(entry, "annotations"));
  tool.declared.trusted = !flagField(field(entry, "annotations"), "openWorldHint", true);
  types::Signature& signature = tool.declared.signature;
  signature.parameters = types::fromSchema(types::withoutSlips(schema));
  signature.result = anything;
  signature.description = trim(textField(entry, "description"));
  if (signature.description.empty()) signature.description = textField(entry, "title");
  tool.declared.digest =
      hashOfJson(JsonArray{name, signature.description, schema, field(entry, "annotations")});
  return tool;
}

/// A tool keeps its name if model APIs accept it. Otherwise it gets its `plainName`, with a number
/// added if that is `taken`.
void assignNames(std::vector<RemoteTool>& tools, std::set<std::string> taken) {
  for (RemoteTool& tool : tools) {
    tool.declared.signature.name =
        manifest::isToolName(tool.name) ? tool.name : claimToolName(tool.name, taken);
  }
}

}  // namespace

ToolList readToolList(const JsonArray& listed) {
  ToolList list;
  std::set<std::string> names;
  for (const Json& entry : listed) {
    try {
      RemoteTool tool = readTool(entry);
      if (!names.insert(tool.name).second) throw Error(ErrorKind::usage, "it is listed twice");
      list.tools.push_back(std::move(tool));
    } catch (const Error& error) {
      list.skipped.emplace(shorten(toText(field(entry, "name")), 128), error.what());
    }
  }
  assignNames(list.tools, std::move(names));
  return list;
}

net::Headers mirroredHeaders(const RemoteTool& tool, const Json& arguments) {
  net::Headers headers;
  for (const Mirror& mirror : tool.mirrors) {
    const Json* value = &arguments;
    for (const std::string& step : mirror.path) value = &field(*value, step);
    if (!value->is_null()) headers.emplace_back(mirror.header, headerValue(toText(*value)));
  }
  return headers;
}

}  // namespace mortise::loader::mcp
