#include "manifest/declared_tool.hpp"

#include <string>
#include <string_view>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "types/schema/from_schema.hpp"

namespace mortise::manifest {
namespace {

types::Signature parsedSignature(std::string_view text) {
  try {
    return types::parseSignature(text);
  } catch (const types::SyntaxError& error) {
    const Position at = positionOf(text, error.offset());
    throw Error(ErrorKind::usage, "signature:{}:{}: {}", at.line, at.column, error.what());
  }
}

types::Signature signatureIn(const Json& input) {
  const Json& given = field(input, "signature");
  if (given.is_string()) return parsedSignature(textField(input, "signature"));
  types::Signature signature{.name = std::string(textField(given, "name")),
                             .description = std::string(textField(given, "description")),
                             .parameters = types::fromSchema(field(given, "parameters")),
                             .result = types::parseType("unknown")};
  if (textField(field(given, "parameters"), "type") != "object") {
    throw Error(ErrorKind::usage, R"(the parameters of {} must have "type": "object")",
                signature.name);
  }
  return signature;
}

}  // namespace

ToolDeclaration readDeclaredTool(const Json& input) {
  ToolDeclaration tool{.signature = signatureIn(input),
                       .idempotent = flagField(input, "idempotent"),
                       .trusted = flagField(input, "trusted", true),
                       .external = flagField(input, "external"),
                       .concurrent = flagField(input, "concurrent"),
                       .validates = flagField(input, "validates")};
  tool.effect = effect_names.find(textField(input, "effect")).value_or(tool.effect);
  if (const auto timeout = integerField(input, "timeout_ms")) tool.timeout = Duration(*timeout);
  if (!isToolName(tool.signature.name)) {
    throw Error(ErrorKind::usage,
                "model APIs refuse the name {}; use 1 to 64 of A-Z, a-z, digits, _ and -",
                shorten(tool.signature.name, 80));
  }
  return tool;
}

}  // namespace mortise::manifest
