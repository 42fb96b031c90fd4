#include "types/validate/wording.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <mortise/suggest.hpp>
#include <mortise/text.hpp>

#include "types/format.hpp"
#include "types/print/print.hpp"
#include "types/schema/to_schema.hpp"
#include "types/values.hpp"

namespace mortise::types::wording {
namespace {

std::string expectation(const Type& type, const Audience& audience) {
  const Type& plain = resolved(type);
  if (const Format* format = findFormat(plain.string.format)) {
    return fmt::format("{} ({})", summarise(type), format->form);
  }
  const auto is_table = [](const Type* part) {
    return part && summarise(*part) == nameOf(Kind::object);
  };
  if (audience.wrote_toml && is_table(&plain)) return "a table";
  if (audience.wrote_toml && plain.kinds.size() == 1 && is_table(plain.array.items)) {
    return "an array of tables, with headings in [[double brackets]]";
  }
  return summarise(type);
}

}  // namespace

std::string mismatch(const Type& type, const JsonArray& listed, const Json& value,
                     const std::optional<std::string>& concealed, const Audience& audience) {
  std::string message = fmt::format("expected {}, got {}", expectation(type, audience),
                                    concealed.value_or(excerpt(value)));
  if (!value.is_string() || concealed) return message;
  std::vector<std::string> names;
  for (const Json& choice : listed) {
    if (choice.is_string()) names.emplace_back(choice.get_string());
  }
  for (const std::string& nearest : nearestNames(value.get_string(), names, 1)) {
    message += fmt::format("; did you mean {}?", excerpt(Json(nearest)));
  }
  return message;
}

std::string missing(const Type* type, const Audience& audience) {
  return type ? "required but missing; expected " + expectation(*type, audience)
              : "required but missing";
}

std::string unknownProperty(std::string_view name, const std::vector<const Type*>& declaring,
                            const JsonObject& object, const Audience& audience) {
  std::vector<std::string> known;
  std::vector<std::string> absent;
  for (const Type* type : declaring) {
    for (const Property& property : type->object.properties) {
      if (property.type->never) continue;
      known.push_back(property.name);
      if (!object.contains(property.name)) absent.push_back(property.name);
    }
  }
  const std::string fault = audience.wrote_toml ? "unknown key" : "unknown property";
  if (!nearestNames(name, absent, 1).empty()) return fault + suggestion(name, absent);
  // A model cannot have meant a property that it also gave, but `--set model.nmae=x` does mean one.
  if (audience.wrote_toml && !nearestNames(name, known, 1).empty())
    return fault + suggestion(name, known);
  return fault + (known.empty() ? "; leave it out" : "; expected one of: " + listNames(known));
}

std::string asSchema(const Type& type) {
  return shorten(writeJson(toSchema(type)), 120);
}

std::string inexactInteger(const Json& number, std::string_view quoted) {
  const bool in_range = number.is_double() && std::abs(number.get_double()) < 0x1p63;
  return fmt::format(
      "{}, got {}",
      in_range ? "an integer this large must be written in full, with no point or exponent"
               : "must be an integer that fits in 64 bits with its sign",
      quoted);
}

std::string wrongCount(std::string_view relation, std::size_t bound, std::string_view noun,
                       std::size_t count) {
  std::string counted(noun);
  if (bound != 1) counted = noun == "property" ? "properties" : counted + "s";
  return fmt::format("must have {} {} {}, got {}", relation, bound, counted, count);
}

std::string alternatives(const std::vector<Fault>& faults, std::size_t depth) {
  constexpr std::size_t max_shown = 3;
  std::vector<std::string> parts;
  for (const Fault& fault : faults) {
    if (parts.size() == max_shown) break;
    parts.push_back(fault.path.size() == depth ? fault.message : describe(fault));
  }
  return "fits no alternative: " + join(parts, "; or ");
}

}  // namespace mortise::types::wording
