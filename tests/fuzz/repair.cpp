// The input is a type or a JSON Schema, a line of `---`, and what a model wrote for it.
#include "types/validate/repair.hpp"

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "targets.hpp"
#include "types/schema/from_schema.hpp"
#include "types/signature/parse.hpp"

namespace mortise::fuzz {
namespace {

types::TypePtr typeOrAny(std::string_view source) {
  try {
    const std::optional<Json> json = tryParseJson(source);
    return json && json->is_object() ? types::fromSchema(*json) : types::parseType(source);
  } catch (const types::SyntaxError&) {
    return types::parseType("any");
  } catch (const Error&) {
    return types::parseType("any");
  }
}

}  // namespace

void repair(std::string_view input) {
  const auto [source, text] = halves(input);
  const types::TypePtr type = typeOrAny(source);
  const types::Reading plain = readValue(*type, text, types::Repair::off);
  const types::Reading mended = readValue(*type, text, types::Repair::on);
  const std::string written = writeJson(mended.value);

  require(plain.repairs.empty(), "nothing is repaired unasked");
  require(isUtf8(describe(mended.faults) + join(mended.repairs, "\n")), "all is told in UTF-8");
  if (plain.faults.empty()) {
    require(mended.faults.empty() && mended.repairs.empty() && mended.value == plain.value,
            "a valid text is left alone", written);
  } else if (mended.faults.empty()) {
    require(!mended.repairs.empty(), "a repair is noted", written);
    const types::Faults faults = readValue(*type, written, types::Repair::off).faults;
    require(faults.empty(), "a repaired value validates", written + "\n" + describe(faults));
  }
}

}  // namespace mortise::fuzz
