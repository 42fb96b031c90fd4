#include <mortise/text.hpp>

#include "cli/commands.hpp"
#include "types/schema/from_schema.hpp"
#include "types/signature/parse.hpp"

namespace mortise::cli {
namespace {

types::TypePtr typeIn(const JsonObject& line) {
  const Json* signature = line.if_contains("signature");
  const Json* schema = line.if_contains("schema");
  if (schema && !signature) return types::fromSchema(*schema);
  if (schema || !signature || !signature->is_string()) {
    throw Error(ErrorKind::usage, "a line needs either `signature`, a string, or `schema`");
  }
  try {
    return types::parseSignature(signature->get_string()).parameters;
  } catch (const types::SyntaxError& error) {
    const Position at = positionOf(signature->get_string(), error.offset());
    throw Error(ErrorKind::usage, "signature:{}:{}: {}", at.line, at.column, error.what());
  }
}

/// Why the gate's strict parser would refuse `text`, as for a repeated property, if it would.
std::optional<std::string> strictParseError(std::string_view text) {
  try {
    parseJson(text);
    return std::nullopt;
  } catch (const JsonError& error) {
    return error.what();
  }
}

JsonObject judgeLine(std::string_view text) {
  const Json line = parseJson(text, JsonRules::lenient);
  const Json* arguments = line.is_object() ? line.get_object().if_contains("arguments") : nullptr;
  if (!arguments) throw Error(ErrorKind::usage, "a line must be an object with `arguments`");
  const types::TypePtr type = typeIn(line.get_object());

  JsonArray errors;
  for (const types::Fault& fault : types::validate(*type, *arguments).first) {
    errors.emplace_back(types::describe(fault));
  }
  // Real schemas have bounds past 64 bits, so a line that has a schema is not parsed strictly.
  if (!findField(line, "schema")) {
    if (const auto fault = strictParseError(text)) errors.emplace_back(*fault);
  }
  return {{"valid", errors.empty()}, {"errors", errors}};
}

JsonObject verdictOn(std::string_view text) {
  try {
    return judgeLine(text);
  } catch (const JsonError& error) {
    return {{"error", fmt::format("the line is not JSON: {}", error.what())}};
  } catch (const Error& error) {
    return {{"error", error.what()}};
  }
}

}  // namespace

int validateCommand(const Options& /*options*/, Console& console) {
  while (const auto line = console.readLine()) {
    if (!trim(*line).empty()) console.printLine(writeJson(verdictOn(*line)));
  }
  return exit_status::done;
}

}  // namespace mortise::cli
