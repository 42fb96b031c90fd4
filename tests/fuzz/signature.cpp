// The input is a signature.
#include <mortise/text.hpp>

#include "targets.hpp"
#include "types/print/print.hpp"
#include "types/schema/from_schema.hpp"
#include "types/schema/to_schema.hpp"
#include "types/signature/parse.hpp"
#include "types/validate/validate.hpp"

namespace mortise::fuzz {
namespace {

void checkRoundTrip(const types::Signature& parsed, types::Style style) {
  const std::string printed = printSignature(parsed, style);
  try {
    const std::string again = printSignature(types::parseSignature(printed), style);
    require(again == printed, "it parses back the same", printed + "\n" + again);
  } catch (const types::SyntaxError& error) {
    // The parentheses that printing adds count as levels.
    require(containsIgnoringCase(error.what(), "is nested more than"), "what is printed parses",
            printed + "\n" + error.what());
  }
}

}  // namespace

void signature(std::string_view input) {
  types::Signature parsed;
  try {
    parsed = types::parseSignature(input);
  } catch (const types::SyntaxError& error) {
    require(error.offset() <= input.size(), "a fault is placed in the text", error.what());
    require(isUtf8(error.what()), "a fault is told in UTF-8", error.what());
    return;
  }

  checkRoundTrip(parsed, types::Style::full);
  checkRoundTrip(parsed, types::Style::compact);
  require(!shapeHash(parsed).empty(), "it has a shape");

  const Json exported = parametersSchema(parsed);
  const types::TypePtr imported = types::fromSchema(exported);
  for (const Json& example : parsed.examples) {
    require(fits(*imported, example), "its examples fit its schema", writeJson(exported));
  }
}

}  // namespace mortise::fuzz
