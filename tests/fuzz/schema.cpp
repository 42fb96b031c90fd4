// The input is a JSON Schema, a line of `---`, and a value on each further line.
#include <mortise/text.hpp>

#include "base/error.hpp"
#include "targets.hpp"
#include "types/print/print.hpp"
#include "types/schema/from_schema.hpp"
#include "types/schema/to_schema.hpp"
#include "types/validate/validate.hpp"

namespace mortise::fuzz {
namespace {

void checkPrinting(const types::Type& type) {
  require(isUtf8(summarise(type)), "a summary is UTF-8");
  for (const types::Style style : {types::Style::full, types::Style::compact}) {
    const std::string printed = printType(type, style);
    require(!printed.empty() && isUtf8(printed), "it is printed in UTF-8", printed);
  }
}

void checkValue(const types::Type& type, const types::Type& reimported, Json value) {
  const types::Faults faults = validate(type, value);
  const std::string words = describe(faults);
  require(words.size() <= 1400 && isUtf8(words), "faults are told briefly, in UTF-8", words);
  require(fits(type, value) == faults.empty(), "a value fits if it has no faults", words);
  require(fits(reimported, value) == faults.empty(), "the exported schema takes the same values",
          writeJson(toSchema(type)) + "\n" + writeJson(value));
  if (!faults.empty()) return;
  fillDefaults(type, value);
  require(fits(type, value), "a value still fits with its defaults", writeJson(value));
}

}  // namespace

void schema(std::string_view input) {
  const auto [source, values] = halves(input);
  const std::optional<Json> json = tryParseJson(source, JsonRules::lenient);
  if (!json) return;
  types::TypePtr type;
  try {
    type = types::fromSchema(*json);
  } catch (const Error& error) {
    require(error.kind() == ErrorKind::usage, "the schema is blamed", error.what());
    return;
  }

  checkPrinting(*type);
  const types::TypePtr reimported = types::fromSchema(toSchema(*type));
  for (const std::string_view line : split(values, '\n')) {
    if (auto value = tryParseJson(line)) checkValue(*type, *reimported, std::move(*value));
  }
}

}  // namespace mortise::fuzz
